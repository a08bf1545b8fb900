#!/usr/bin/env python3
"""Tunes a workload, and prints its cases from the slowest on as shares of a copy, with geometric means."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any


def run_tool(arguments: argparse.Namespace, *words: object) -> str:
    device = ["--device", arguments.device] if arguments.device else []
    command = [arguments.tool, *map(str, words), *device]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bench(arguments: argparse.Namespace, cache: Path) -> Any:
    return json.loads(run_tool(arguments, "bench", arguments.workload, "--cache", cache, "--json"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload")
    parser.add_argument("--others", help="a workload to tune first, to see what its winners do for this one")
    parser.add_argument("--binaries", help="a cache from `acl-tune compile`, which saves building them again")
    parser.add_argument("--mode", default="normal")
    parser.add_argument("--device")
    parser.add_argument("--tool", default="acl-tune")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "sweep.cache")
        if arguments.binaries:
            shutil.copyfile(arguments.binaries, cache)
        borrowed = []
        if arguments.others:
            run_tool(arguments, "tune", arguments.others, "--cache", cache, "--mode", arguments.mode)
            borrowed = bench(arguments, cache)["cases"]
        run_tool(arguments, "tune", arguments.workload, "--cache", cache, "--mode", arguments.mode)
        tuned = bench(arguments, cache)

    cases = sorted(tuned["cases"], key=lambda case: case["copy_us"] / case["time_us"])
    shares = {key: [case["copy_us"] / case[key] for case in cases] for key in ("time_us", "default_us")}
    print(f"{tuned['device']}\n{'case':60} {'us':>9}  tuned  default")
    for case, share, default in zip(cases, *shares.values()):
        print(f"{case['name']:60} {case['time_us']:9.1f} {share:6.0%} {default:8.0%}")
    print(f"{'geometric mean':70} {geometric_mean(shares['time_us']):6.1%} {geometric_mean(shares['default_us']):8.1%}")
    # Each time is taken beside its own run's default, since a device's speed drifts between runs.
    gains = [
        (other["default_us"] / other["time_us"]) / (own["default_us"] / own["time_us"])
        for own, other in zip(tuned["cases"], borrowed)
        if other["match"] == "nearest"
    ]
    if gains:
        print(f"The nearest winner gives {geometric_mean(gains):.1%} of the tuned speed over {len(gains)} cases.")


if __name__ == "__main__":
    main()
