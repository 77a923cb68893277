"""How a row of the tables is timed."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.forgetting import forget

RUNS, PATIENCE_S = 3, 1.5


class Timing(NamedTuple):
    seconds: float
    baseline_s: float | None = None

    def __str__(self) -> str:
        return f"{self.seconds:.2f}" + (f" ({self.baseline_s / self.seconds:.1f}×)" if self.baseline_s else "")


Rows = Iterator[tuple[str, Timing]]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def timed(work: Callable[[], object], before: Callable[[], object] = forget) -> float:
    """The median of three runs, or of fewer where they are slow. `before` each is not timed."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < PATIENCE_S:
        before()
        times.append(seconds(work))
    return median(times)


def module(*arguments: object) -> Callable[[], object]:
    """As a fresh process."""
    return lambda: subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)
