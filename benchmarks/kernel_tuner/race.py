#!/usr/bin/env python3
"""Tunes the example kernels with Kernel Tuner, then with acl-tune in half of the time that it took.

Both get the same source, space, sizes and device, check every configuration, and start with empty driver
caches. A time is that of the whole process. The winners are then timed side by side through pyopencl, so
that neither tuner's own clock counts. Needs the packages kernel_tuner and pyopencl.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "kernels"
# The best of Kernel Tuner's strategies on the benchmark hub's spaces, at 25 to 200 evaluations.
STRATEGIES = ["dual_annealing", "adaptive_tabu_greywolf", "genetic_algorithm"]
EXIT_SECONDS = 0.5  # Ending a process takes time that its budget does not cover.

Configuration = dict[str, int]


def find_device(name: str) -> tuple[int, int, Any]:
    for i, platform in enumerate(cl.get_platforms()):
        for j, device in enumerate(platform.get_devices()):
            if name.lower() in device.name.lower():
                return i, j, device
    raise SystemExit(f"no OpenCL device is named like '{name}'")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Example:
    """One of our own descriptions, whose expressions are Python."""

    def __init__(self, name: str, sizes: list[str], device: Any) -> None:
        self.path = EXAMPLES / f"{name}.json"
        self.json = json.loads(self.path.read_text())
        self.source = (EXAMPLES / self.json["source"]).read_text()
        given = {key: int(value) for key, value in (size.split("=") for size in sizes)}
        self.dimensions = {key: given.get(key, value) for key, value in self.json["dimensions"].items()}
        self.parameters = {key: self.value(values) for key, values in self.json["parameters"].items()}
        self.constraints = list(self.json["constraints"])
        self.grid = listed(self.json["global"])
        self.local = listed(self.json.get("local", ["local_x", "local_y", "local_z"][: len(self.grid)]))
        if "local" not in self.json:  # What acl-tune searches when it is left the local size.
            for axis, extent in zip(self.local, self.grid):
                self.parameters[axis] = [2**i for i in range(11)]
                self.constraints.append(f"{axis} // 2 < {extent}")
        self.constraints.append(f"{' * '.join(self.local)} <= {device.max_work_group_size}")

    def value(self, expression: Any, configuration: Configuration | None = None) -> Any:
        if not isinstance(expression, str):
            return expression
        return eval(
            expression, {"ceil_div": lambda a, b: -(-a // b), **self.dimensions, **(configuration or {})}
        )

    def restrictions(self) -> list[str]:
        """The constraints in plain Python, with the dimensions filled in."""
        texts = [re.sub(r"ceil_div\((\w+), (\w+)\)", r"-(-\1 // \2)", text) for text in self.constraints]
        return [
            re.sub(r"\w+", lambda word: str(self.dimensions.get(word[0], word[0])), text) for text in texts
        ]

    def groups(self, configuration: Configuration) -> tuple[int, ...]:
        pairs = zip(self.grid, self.local)
        return tuple(-(-self.value(extent, configuration) // configuration[axis]) for extent, axis in pairs)

    def arguments(self) -> list[Any]:
        generator = np.random.default_rng(1)
        values: list[Any] = []
        for argument in self.json["arguments"]:
            if "value" in argument:
                values.append(
                    {"int": np.int32, "float": np.float32}[argument["type"]](self.value(argument["value"]))
                )
                continue
            shape = [self.value(extent) for extent in listed(argument["shape"])]
            read = argument["access"] == "read"
            values.append(generator.random(shape, np.float32) if read else np.zeros(shape, np.float32))
        return values

    def answer(self, arguments: list[Any]) -> list[Any]:
        """The last argument as it should be afterwards, which is the only one that is checked."""
        right = arguments[-1].copy()
        if self.json["kernel"] == "gemm":
            right = arguments[2] @ arguments[3]
        elif self.json["kernel"] == "sum":
            right[0] = arguments[1].sum(dtype=np.float64)
        else:
            rate, grid = arguments[2:4]
            centre = grid[1:-1, 1:-1]
            around = grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]
            right[1:-1, 1:-1] = centre + rate * (around - 4 * centre)
        return [None] * (len(arguments) - 1) + [right]


def search_with_kernel_tuner(options: argparse.Namespace) -> None:
    """The child process. It prints the winner and the number of configurations tried."""
    sys.modules["torch"] = None  # type: ignore[assignment]  # It would spend seconds on importing that.
    import kernel_tuner

    platform, index, device = find_device(options.device)
    example = Example(options.kernels[0], options.size, device)
    random.seed(options.child)
    np.random.seed(options.child)
    arguments = example.arguments()
    names = list(example.parameters)
    results, _ = kernel_tuner.tune_kernel(
        example.json["kernel"],
        example.source,
        example.groups,
        arguments,
        example.parameters,
        grid_div_x=[],
        grid_div_y=[],
        block_size_names=example.local,
        restrictions=example.restrictions(),
        answer=example.answer(arguments),
        verify=lambda right, found, atol: np.allclose(
            found[-1].ravel(), right[-1].ravel(), rtol=1e-4, atol=1e-5
        ),
        lang="OpenCL",
        platform=platform,
        device=index,
        compiler_options=["-w", "-I", str(EXAMPLES)],
        strategy=options.strategies[0],
        strategy_options={"time_limit": options.seconds, "max_fevals": 100_000},
        quiet=True,
    )
    timed = [result for result in results if isinstance(result.get("time"), float)]
    best = min(timed, key=lambda result: result["time"])
    tried = {tuple(result[name] for name in names) for result in results}
    print(json.dumps({"winner": {name: int(best[name]) for name in names}, "tried": len(tried)}))


@dataclass
class Search:
    seconds: float
    tried: int
    winner: Configuration


def run_cold(command: list[Any], folder: str) -> tuple[float, Any]:
    caches = {
        "POCL_CACHE_DIR": f"{folder}/pocl",
        "CUDA_CACHE_PATH": f"{folder}/cuda",
        "PYOPENCL_NO_CACHE": "1",
    }
    began = time.monotonic()
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | caches, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return time.monotonic() - began, json.loads(done.stdout[done.stdout.index("{") :])


def theirs(options: argparse.Namespace, name: str, strategy: str, seed: int) -> Search:
    command = [
        sys.executable,
        __file__,
        name,
        "--child",
        seed,
        "--strategies",
        strategy,
        "--seconds",
        options.seconds,
    ]
    with tempfile.TemporaryDirectory() as folder:
        seconds, result = run_cold([*command, "--device", options.device, "--size", *options.size], folder)
    return Search(seconds, result["tried"], result["winner"])


def ours(options: argparse.Namespace, example: Example, device: Any, budget: float, seed: int) -> Search:
    with tempfile.TemporaryDirectory() as folder:
        workload = Path(folder) / "workload.json"
        case = {"name": "case", "op": example.json["kernel"], **example.dimensions}
        workload.write_text(json.dumps({"kernels": [str(example.path)], "cases": [case]}))
        command = [options.tool, "tune", workload, "--cache", f"{folder}/cache.db", "--device", device.name]
        seconds, result = run_cold([*command, "--budget", budget, "--seed", seed, "--json"], folder)
    found = result["cases"][0]
    if not found["choice"]:
        raise SystemExit(f"acl-tune found no winner in {budget:.1f} s")
    return Search(
        seconds,
        found["tried"],
        {key: int(value) for key, value in (s.split("=") for s in found["choice"].split())},
    )


def time_side_by_side(example: Example, device: Any, configurations: list[Configuration]) -> list[float]:
    """Microseconds for each: the median of 25 batches, which take turns."""
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    copy = cl.mem_flags.COPY_HOST_PTR
    arguments = [
        cl.Buffer(context, copy, hostbuf=a) if isinstance(a, np.ndarray) else a for a in example.arguments()
    ]
    launches = []
    for configuration in configurations:
        macros = "".join(f"#define {key} {value}\n" for key, value in configuration.items())
        program = cl.Program(context, macros + example.source).build(["-w", "-I", str(EXAMPLES)])
        kernel = cl.Kernel(program, example.json["kernel"])
        kernel.set_args(*arguments)
        local = [configuration[axis] for axis in example.local]
        launches.append(
            (kernel, [count * size for count, size in zip(example.groups(configuration), local)], local)
        )

    def batch(launch: Any, calls: int) -> float:
        began = time.perf_counter()
        for _ in range(calls):
            cl.enqueue_nd_range_kernel(queue, *launch)
        queue.finish()
        return (time.perf_counter() - began) / calls

    counts = [max(1, round(5e-3 / min(batch(launch, 1) for _ in range(3)))) for launch in launches]
    passes = [[batch(launch, calls) for launch, calls in zip(launches, counts)] for _ in range(25)]
    return [1e6 * statistics.median(times) for times in zip(*passes)]


def compare(options: argparse.Namespace, name: str, device: Any) -> None:
    example = Example(name, options.size, device)
    speeds: dict[str, list[float]] = {strategy: [] for strategy in options.strategies}
    for seed in range(options.first_seed, options.first_seed + options.runs):
        rivals = [theirs(options, name, strategy, seed) for strategy in options.strategies]
        own = ours(options, example, device, min(rival.seconds for rival in rivals) / 2 - EXIT_SECONDS, seed)
        own_us, *rivals_us = time_side_by_side(example, device, [search.winner for search in [own, *rivals]])
        for strategy, rival, us in zip(options.strategies, rivals, rivals_us):
            speeds[strategy].append(us / own_us)
            print(
                f"{name} seed {seed}: {strategy} {rival.seconds:.1f} s, {rival.tried} tried, {us:.1f} us;"
                f" acl-tune {own.seconds:.1f} s, {own.tried} tried, {own_us:.1f} us; {us / own_us:.2f}x",
                flush=True,
            )
    for strategy, ratios in speeds.items():
        print(
            f"{name}: our winner runs {statistics.median(ratios):.2f}x as fast as {strategy}'s (median of {len(ratios)})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["gemm", "diffuse", "sum"])
    parser.add_argument("--seconds", type=float, default=60, help="Kernel Tuner's time limit")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    parser.add_argument("--size", nargs="*", default=[], help="dimensions, such as m=2048")
    parser.add_argument("--device", default="", help="part of its name")
    parser.add_argument("--tool", default="acl-tune")
    parser.add_argument("--child", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.child is not None:
        search_with_kernel_tuner(options)
        return
    device = find_device(options.device)[2]
    print(device.name, flush=True)
    for name in options.kernels:
        compare(options, name, device)


if __name__ == "__main__":
    main()
