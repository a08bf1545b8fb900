"""Prints the results as Markdown. The first of them is acl-tune's."""

import statistics

from measuring import Results, Timing


def table(rows: list[list[str]]) -> str:
    """The first row holds the headings, and all columns but the first hold numbers."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = (
        [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in [rows[0], rule, *rows[1:]]
    )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def rounded(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def with_spread(timing: Timing) -> str:
    return f"{rounded(timing.time_us)} ±{50 * (timing.high_us - timing.low_us) / timing.time_us:.0f}%"


def times_table(results: list[Results], copy_us: dict[str, float]) -> str:
    ours, *peers = results
    shares = {name: copy_us[name] / timing.time_us for name, timing in ours.times.items()}
    rows = [["Case", ours.name, "Of copy"]]
    rows += [
        [name.replace("|", "\\|"), with_spread(it), f"{shares[name]:.0%}"] for name, it in ours.times.items()
    ]
    rows.append(["Geometric mean", "", f"{statistics.geometric_mean(shares.values()):.0%}"])
    for peer in peers:
        ratios = {name: timing.time_us / ours.times[name].time_us for name, timing in peer.times.items()}
        rows[0] += [peer.name, "Ratio"]
        for row, name in zip(rows[1:], ours.times, strict=False):
            if name in ratios:
                row += [with_spread(peer.times[name]), f"{ratios[name]:.2f}x"]
            else:
                row += ["disagrees" if name in peer.disagreements else "-", "-"]
        mean = f"{statistics.geometric_mean(ratios.values()):.2f}x" if ratios else "-"
        rows[-1] += [f"{len(ratios)} of {len(ours.times)}", mean]
    return table(rows)


def startup_table(results: list[Results]) -> str:
    rows = [
        [f"{it.name}, from {origin}", rounded(ms)] for it in results for origin, ms in it.startup_ms.items()
    ]
    return table([["Start-up, with empty driver caches", "ms"], *rows])


def remarks(results: list[Results]) -> str:
    lines = []
    for it in results:
        lines += [f"{it.name}: {note}" for note in it.notes]
        lines += [f"{it.name} did not run {name}: {reason}" for name, reason in it.skipped.items()]
        lines += [f"{it.name} DISAGREES on {name}: {how}" for name, how in it.disagreements.items()]
    if compared := sum(len(it.times) for it in results[1:]):
        lines.append(f"All {compared} outputs behind the peers' times agree with acl-tune's")
    return "\n".join(f"- {line}." for line in lines)


def report(device: str, results: list[Results], copy_us: dict[str, float]) -> str:
    caption = (
        f"{device}: microseconds a call, with 95% intervals. A ratio above 1 means that acl-tune is faster."
    )
    startup = [startup_table(results)] if any(it.startup_ms for it in results) else []
    return "\n\n".join([caption, times_table(results, copy_us), *startup, remarks(results)])
