#!/usr/bin/env python3
"""Compares several runs of normal tuning with one exhaustive run, and with each other.

Every winner is timed afresh by `acl-tune bench`, as a ratio to the untuned default in the same batches, so
that a machine whose speed changes between runs does not blur the comparison. Each cache is benched in several
processes, and runs that chose alike share their measurements.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Ratios = dict[tuple[str, str], list[float]]  # For a case and a choice, its times over the default's.


@dataclass
class Run:
    cache: Path
    choices: dict[str, str] = field(default_factory=dict)


def call(options: argparse.Namespace, verb: str, cache: Path, *words: object) -> Any:
    common = [options.workload, "--cache", cache, "--device", options.device, "--json"]
    command = [options.tool, verb, *map(str, [*common, *words])]
    driver_caches = {"POCL_CACHE_DIR": f"{cache}.pocl", "CUDA_CACHE_PATH": f"{cache}.cuda"}
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | driver_caches, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def tune(options: argparse.Namespace, folder: Path, mode: str, seed: int) -> Run:
    cache = folder / f"{mode}{seed}.db"
    tuned = call(options, "tune", cache, "--mode", mode, "--seed", seed)
    tried = sum(case["tried"] for case in tuned["cases"])
    print(f"{mode} {seed}: {tried} candidates in {tuned['seconds']:.1f} s on {tuned['device']}", flush=True)
    return Run(cache)


def bench(options: argparse.Namespace, runs: list[Run]) -> Ratios:
    ratios: Ratios = defaultdict(list)
    for run in runs * options.benches:
        for case in call(options, "bench", run.cache)["cases"]:
            run.choices[case["name"]] = case["choice"]
            ratios[case["name"], case["choice"]].append(case["time_us"] / case["default_us"])
    return ratios


def compare(exhaustive: Run, runs: list[Run], ratios: Ratios) -> None:
    def ratio(run: Run, name: str) -> float:
        return statistics.median(ratios[name, run.choices[name]])

    print(f"\nTime over the default's\n{'case':24}{'exhaustive':>11}{'noise':>7}  normal (= the same winner)")
    for name, choice in exhaustive.choices.items():
        repeats = [ratios[name, run.choices[name]] for run in [exhaustive, *runs]]
        noise = statistics.median(max(values) / min(values) - 1 for values in repeats)
        cells = [f"{ratio(run, name):.3f}{'=' if run.choices[name] == choice else ' '}" for run in runs]
        print(f"{name:24}{ratio(exhaustive, name):11.3f}{noise:7.1%}  {' '.join(cells)}")
    gaps = [
        statistics.geometric_mean(ratio(run, name) / ratio(exhaustive, name) for name in run.choices)
        for run in runs
    ]
    print("Noise is the range of one choice's measurements.")
    print("Normal over exhaustive, geometric mean:", " ".join(f"{gap:.3f}" for gap in gaps))
    slowest = max(ratio(run, name) for run in runs for name in run.choices)
    print(f"Slowest against its default: {slowest:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload")
    parser.add_argument("--runs", type=int, default=5, help="of normal mode")
    parser.add_argument("--benches", type=int, default=3, help="of each cache")
    parser.add_argument("--keep", type=Path, help="a folder for the caches; those already in it are resumed")
    parser.add_argument("--device", default="")
    parser.add_argument("--tool", default="acl-tune")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        exhaustive = tune(options, folder, "exhaustive", 1)
        runs = [tune(options, folder, "normal", seed + 1) for seed in range(options.runs)]
        compare(exhaustive, runs, bench(options, [exhaustive, *runs]))


if __name__ == "__main__":
    main()
