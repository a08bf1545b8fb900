#!/usr/bin/env python3
"""Compares several runs of normal tuning with one exhaustive run, and with each other.

Every winner is timed afresh by `acl-tune bench`, as a ratio to the untuned default in the same batches, so
that a machine whose speed changes between runs does not blur the comparison.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Run:
    seconds: float
    tried: int
    choices: dict[str, str]
    ratios: dict[str, float]  # The winner's time over the default's.


def call(tool: str, *words: object) -> Any:
    command = [tool, *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def measure(options: argparse.Namespace, mode: str, seed: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        common = [options.workload, "--cache", Path(folder, "cache.db"), "--device", options.device]
        tuned = call(options.tool, "tune", *common, "--mode", mode, "--seed", seed)
        cases = call(options.tool, "bench", *common)["cases"]
    run = Run(
        tuned["seconds"],
        sum(case["tried"] for case in tuned["cases"]),
        {case["name"]: case["choice"] for case in cases},
        {case["name"]: case["time_us"] / case["default_us"] for case in cases},
    )
    print(f"{mode} {seed}: {run.tried} candidates in {run.seconds:.1f} s on {tuned['device']}", flush=True)
    return run


def compare(exhaustive: Run, runs: list[Run]) -> None:
    print(f"\nTime over the default's\n{'case':24}{'exhaustive':>11}  normal (= marks the same winner)")
    for name, best in exhaustive.ratios.items():
        marks = ["=" if run.choices[name] == exhaustive.choices[name] else " " for run in runs]
        cells = [f"{run.ratios[name]:.3f}{mark}" for run, mark in zip(runs, marks)]
        print(f"{name:24}{best:11.3f}  {' '.join(cells)}")
    gaps = [
        statistics.geometric_mean(run.ratios[name] / best for name, best in exhaustive.ratios.items())
        for run in runs
    ]
    print("Normal over exhaustive, geometric mean:", " ".join(f"{gap:.3f}" for gap in gaps))
    print(f"Slowest against its default: {max(max(run.ratios.values()) for run in runs):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload")
    parser.add_argument("--runs", type=int, default=5, help="of normal mode")
    parser.add_argument("--device", default="")
    parser.add_argument("--tool", default="acl-tune")
    options = parser.parse_args()
    exhaustive = measure(options, "exhaustive", 1)
    compare(exhaustive, [measure(options, "normal", seed + 1) for seed in range(options.runs)])


if __name__ == "__main__":
    main()
