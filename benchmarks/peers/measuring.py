"""Checks and times a peer, by the method of `acl-tune bench`."""

import itertools
import math
import os
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
from cases import Case, Unsupported

BATCH_SECONDS = 5e-3
WARM_UP_BATCHES = 2
BATCHES = 21
FEWEST_BATCHES = 7
SECONDS_PER_CASE = 1


class Peer(Protocol):
    """Holds one case at a time. Each method may raise Unsupported."""

    def configure(self, case: Case) -> float:
        """Returns the seconds that it took, without allocating and filling the tensors."""

    def time(self, calls: int) -> float:
        """Returns the seconds for that many calls, back to back, and the wait for the last."""

    def output(self) -> np.ndarray: ...


@dataclass
class Timing:
    """A median and its 95% interval."""

    time_us: float
    low_us: float
    high_us: float


@dataclass
class Results:
    name: str
    times: dict[str, Timing] = field(default_factory=dict)  # By case, as are the next two.
    skipped: dict[str, str] = field(default_factory=dict)
    disagreements: dict[str, str] = field(default_factory=dict)
    startup_ms: dict[str, float] = field(default_factory=dict)  # By what it starts from.
    notes: list[str] = field(default_factory=list)


def say(text: str) -> None:
    print(time.strftime("%X"), text, file=sys.stderr, flush=True)


def with_empty_driver_caches(scratch: Path) -> dict[str, str]:
    """An environment in which PoCL and NVIDIA's driver remember no earlier build."""
    folder = tempfile.mkdtemp(dir=scratch)
    return {**os.environ, "POCL_CACHE_DIR": folder, "CUDA_CACHE_PATH": folder}


def summarize(samples: list[float]) -> Timing:
    ordered, count = sorted(samples), len(samples)
    tails = itertools.accumulate(math.comb(count, below) / 2**count for below in range(count))
    outside = max(sum(tail <= 0.025 for tail in tails) - 1, 0)
    return Timing(statistics.median(ordered), ordered[outside], ordered[-1 - outside])


def start(peer: Peer, case: Case) -> float:
    """The seconds to configure a case, and what its first call takes beyond the second."""
    return peer.configure(case) + max(peer.time(1) - peer.time(1), 0)


def time_calls(peer: Peer) -> Timing:
    shortest = peer.time(1)
    samples: list[float] = []
    end = time.monotonic() + SECONDS_PER_CASE
    for batch in range(-WARM_UP_BATCHES, BATCHES):
        if batch >= FEWEST_BATCHES and time.monotonic() > end:
            break
        calls = math.ceil(BATCH_SECONDS / shortest)
        samples.append(peer.time(calls) / calls)
        shortest = min(shortest, samples[-1])
    return summarize([1e6 * sample for sample in samples[WARM_UP_BATCHES:]])


def measure(peer: Peer, cases: list[Case], results: Results) -> float:
    """Times each case whose output agrees with acl-tune's. Returns the seconds of start-up."""
    startup = 0.0
    for case in cases:
        try:
            startup += start(peer, case)
            if disagreement := case.disagreement(peer.output()):
                results.disagreements[case.name] = disagreement
                outcome = f"disagrees: {disagreement}"
            else:
                results.times[case.name] = time_calls(peer)
                outcome = f"takes {results.times[case.name].time_us:.2f} us"
        except Unsupported as reason:
            results.skipped[case.name] = str(reason)
            outcome = f"cannot run: {reason}"
        say(f"{results.name}: {case.name} {outcome}")
    return startup
