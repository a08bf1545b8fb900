"""Arm Compute Library as a peer, through the program that build-acl makes of acl_runner.cpp."""

import contextlib
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cases import Case, Unsupported
from measuring import Results, measure, say, start, with_empty_driver_caches


class Runner:
    def __init__(self, process: "subprocess.Popen[str]", log: Path) -> None:
        self.process = process
        self.log = log
        self.case: Case

    def ask(self, action: str, **arguments: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"do": action, **arguments}, default=str), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            log = self.log.read_text(errors="replace")[-2000:]
            raise RuntimeError(f"ACL's runner ended with status {self.process.wait()}\n{log}")
        reply = json.loads(line)
        if "error" not in reply:
            return reply["result"]
        if action in ("configure", "time"):
            raise Unsupported(reply["error"].splitlines()[0])
        raise RuntimeError(f"ACL: {reply['error']}")

    def configure(self, case: Case) -> float:
        self.case = case
        inputs = [
            {**tensor, "file": path, "file_offset": np.load(path, mmap_mode="r").offset}
            for tensor, path in zip(case.fields["inputs"], case.inputs, strict=True)
        ]
        expected = np.load(case.output, mmap_mode="r")
        # An output has the first input's type and quantisation, unless it is stored otherwise or says so.
        alike = expected.dtype == np.load(case.inputs[0], mmap_mode="r").dtype
        derived = case.fields["inputs"][0] if alike else {"dtype": "s16" if expected.itemsize == 2 else "f32"}
        given = (case.fields.get("outputs") or [{}])[0]
        output = {
            **derived,
            **({"zero_point": 0} if "scale" in given else {}),
            **given,
            "shape": expected.shape,
        }
        return self.ask("configure", case={**case.fields, "tensors": [*inputs, output]})

    def time(self, calls: int) -> float:
        return self.ask("time", calls=calls)

    def output(self) -> np.ndarray:
        path = self.case.folder / "acl.raw"
        self.ask("output", file=path)
        elements = np.fromfile(path, np.load(self.case.output, mmap_mode="r").dtype)
        path.unlink()
        return elements


@dataclass
class Acl:
    program: Path
    device: str
    mode: str
    tuning: Path
    scratch: Path
    emulated: bool = False

    @contextlib.contextmanager
    def runner(self) -> Iterator[Runner]:
        """A new process, which knows the tuning file and no earlier build."""
        log = self.scratch / "acl.log"
        environment = with_empty_driver_caches(self.scratch)
        pipe = subprocess.PIPE
        with (
            log.open("w") as errors,
            subprocess.Popen(
                [self.program], stdin=pipe, stdout=pipe, stderr=errors, text=True, env=environment
            ) as child,
        ):
            runner = Runner(child, log)
            self.emulated = runner.ask("open", device=self.device, mode=self.mode, tuning=self.tuning)
            yield runner

    def start_from_source(self, cases: list[Case], programs: Path) -> tuple[float, int]:
        """Saves the programs. Returns the seconds of start-up, and how many kernels had to be tuned in them."""
        seconds, tuned = 0.0, 0
        with self.runner() as runner:
            for case in cases:
                with contextlib.suppress(Unsupported):
                    seconds += start(runner, case)
                tuned = runner.ask("save_tuning", file=self.tuning)
            runner.ask("save_programs", file=programs)
        return seconds, tuned

    def run(self, cases: list[Case], results: Results, with_startup: bool) -> None:
        programs = self.scratch / "acl.programs"
        tuned = 0
        say(f"ACL: compiling, and tuning what {self.tuning.name} lacks")
        if with_startup:
            seconds, tuned = self.start_from_source(cases, programs)
            if tuned:
                say("ACL: compiling again, without the search")
                seconds, _ = self.start_from_source(cases, programs)
            results.startup_ms["source"] = 1e3 * seconds
            results.notes.append(f"its program cache takes {programs.stat().st_size / 1e3:.0f} KB")
        with self.runner() as runner:
            if self.emulated:
                results.notes.append(
                    "this device lacks non-uniform work-groups, so its local sizes were lowered to divisors"
                )
            loading = runner.ask("load_programs", file=programs) if with_startup else 0
            results.startup_ms["its cache"] = 1e3 * (loading + measure(runner, cases, results))
            tuned += runner.ask("save_tuning", file=self.tuning)
        if tuned:
            results.notes.append(f"it tuned {tuned} kernels in {self.mode} mode")
