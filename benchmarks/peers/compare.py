#!/usr/bin/env python3
"""Runs a workload on acl-tune and its peers, checks that their outputs agree, and prints their times.

The exit status is 1 if a peer disagrees or does not finish.
"""

import argparse
import dataclasses
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import tables
from acl import Acl
from cases import Case, read_cases
from measuring import Results, Timing, measure, say, with_empty_driver_caches

BUILD = Path(__file__).resolve().parents[2] / "build"
PEERS = {"acl": "ACL", "eager": "PyTorch eager", "compile": "torch.compile"}
MODES = ("rapid", "normal", "exhaustive")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workload", type=Path)
    add("--device", help="as for acl-tune")
    add("--peers", nargs="*", choices=PEERS, help="default: those that can run on the device")
    add("--cache", type=Path, help="acl-tune's cache; it is tuned first only if the file does not exist")
    add("--mode", choices=MODES, default="normal", help="of acl-tune's tuner (default: normal)")
    add("--acl-tuning", type=Path, metavar="FILE", help="ACL's tuning file; what it lacks is tuned and added")
    add("--acl-mode", choices=MODES, default="normal", help="of ACL's tuner (default: normal)")
    add(
        "--acl",
        type=Path,
        default=BUILD / "acl",
        metavar="FOLDER",
        help="from build-acl (default: build/acl)",
    )
    add("--from-source", action="store_true", help="also time acl-tune's start-up without a cache")
    add("--times-only", action="store_true", help="leave out start-up times, which cost extra passes")
    add("--json", type=Path, metavar="FILE", help="also write the results there")
    add(
        "--tool",
        default=shutil.which("acl-tune") or BUILD / "bin/acl-tune",
        help="default: on PATH, or in build",
    )
    return parser.parse_args()


def acl_tune(
    options: argparse.Namespace, command: str, *arguments: Any, env: dict[str, str] | None = None
) -> str:
    """Runs a command on the workload and the device, and returns its output."""
    device = ["--device", options.device] if options.device else []
    words = [options.tool, command, options.workload, *arguments, *device]
    done = subprocess.run(words, capture_output=True, text=True, env=env, check=False)
    if done.returncode != 0:
        say(done.stderr.rstrip())
        raise SystemExit(done.returncode)
    return done.stdout


def bench(options: argparse.Namespace, scratch: Path) -> tuple[dict[str, Any], Results]:
    if not options.cache.exists():
        say(f"acl-tune: tuning in {options.mode} mode")
        acl_tune(options, "tune", "--cache", options.cache, "--mode", options.mode)

    def cold_bench(*arguments: Any) -> dict[str, Any]:
        environment = None if options.times_only else with_empty_driver_caches(scratch)
        return json.loads(acl_tune(options, "bench", "--json", *arguments, env=environment))

    say("acl-tune: timing")
    answer = cold_bench("--cache", options.cache)
    results = Results("acl-tune", startup_ms={"its cache": answer["startup_ms"]})
    results.notes.append(f"its cache takes {options.cache.stat().st_size / 1e3:.0f} KB")
    if answer["source_builds"]:
        results.notes.append(f"its cache lacked {answer['source_builds']} programs, which start-up compiled")
    for case in answer["cases"]:
        results.times[case["name"]] = Timing(case["time_us"], case["time_low_us"], case["time_high_us"])
        say(f"acl-tune: {case['name']} takes {case['time_us']:.2f} us, and a copy {case['copy_us']:.2f}")
        if case["match"] != "exact":
            results.notes.append(f"{case['name']} is not tuned, and ran with the {case['match']} choice")
    if options.from_source:
        results.startup_ms["source"] = cold_bench()["startup_ms"]
    return answer, results


def write_data(options: argparse.Namespace, case: Case) -> None:
    case.write_inputs()
    inputs = [word for path in case.inputs for word in ("--input", path)]
    acl_tune(
        options, "run", f"--case={case.name}", "--cache", options.cache, "--output", case.output, *inputs
    )


def why_absent(peer: str, options: argparse.Namespace, device: str) -> str | None:
    if peer == "acl":
        return (
            None if (options.acl / "acl-runner").exists() else f"run benchmarks/peers/build-acl {options.acl}"
        )
    if not importlib.util.find_spec("torch"):
        return "PyTorch is not installed"
    import pytorch

    return None if pytorch.cuda_device(device) else f"{device} is not a CUDA device"


def run_peer(
    peer: str, options: argparse.Namespace, device: str, cases: list[Case], scratch: Path, results: Results
) -> None:
    if peer == "acl":
        tuning = options.acl_tuning or scratch / "tuning.csv"
        acl = Acl(options.acl.resolve() / "acl-runner", device, options.acl_mode, tuning, scratch)
        acl.run(cases, results, with_startup=not options.times_only)
        return
    import pytorch

    seconds = measure(pytorch.PyTorch(pytorch.cuda_device(device), peer == "compile"), cases, results)
    results.startup_ms["its libraries" if peer == "eager" else "source"] = 1e3 * seconds


def compare(options: argparse.Namespace, scratch: Path) -> bool:
    options.cache = options.cache or scratch / "cache.db"
    os.environ.update(
        TORCHINDUCTOR_CACHE_DIR=str(scratch / "inductor"), TRITON_CACHE_DIR=str(scratch / "triton")
    )
    answer, ours = bench(options, scratch)
    device = answer["device"]

    peers = list(PEERS) if options.peers is None else options.peers
    cases = []
    for case in read_cases(options.workload, scratch) if peers else []:
        if obstacle := case.obstacle():
            ours.notes.append(f"no peer ran {case.name}, as {obstacle}")
        else:
            cases.append(case)
    say("acl-tune: computing outputs")
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        list(pool.map(lambda case: write_data(options, case), cases))

    results, finished = [ours], True
    for peer in peers:
        results.append(Results(PEERS[peer]))
        try:
            if not (reason := why_absent(peer, options, device)):
                run_peer(peer, options, device, cases, scratch, results[-1])
            elif options.peers:
                raise RuntimeError(reason)
            else:
                say(f"Leaving out {results.pop().name}: {reason}")
        except (RuntimeError, OSError, KeyboardInterrupt) as error:
            results[-1].notes.append(f"it DID NOT FINISH: {str(error) or 'interrupted'}")
            finished = False
            if isinstance(error, KeyboardInterrupt):
                break
    if options.times_only:
        for it in results:
            it.startup_ms.clear()
    copy_us = {case["name"]: case["copy_us"] for case in answer["cases"]}
    print(tables.report(device, results, copy_us))
    if options.json:
        whole = {"device": device, "bench": answer, "results": [dataclasses.asdict(it) for it in results]}
        options.json.write_text(json.dumps(whole, indent=2) + "\n")
    return finished and not any(it.disagreements for it in results)


def main() -> int:
    options = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if options.device and options.device.lower() == "host":
        raise SystemExit("These peers need an OpenCL device; benchmarks/host has the host's")
    try:
        with tempfile.TemporaryDirectory(prefix="acl-tune-peers-") as scratch:
            return 0 if compare(options, Path(scratch)) else 1
    except OSError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    sys.exit(main())
