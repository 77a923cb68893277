"""How many threads a run uses. They meet after every operation, so one that shares its core holds up all the others."""

import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import torch

TRIAL_STEPS, ROUND_STEPS = 3, 200


class Threads:
    """Starts each round of steps by timing a few with each count, and keeps the fastest for the rest."""

    def __init__(self, counts: list[int]) -> None:
        self._trials = [count for count in counts for _ in range(TRIAL_STEPS)]
        self.start_round()

    def start_round(self) -> None:
        self._steps = 0
        self._seconds: dict[int, list[float]] = defaultdict(list)

    @contextmanager
    def step(self) -> Iterator[None]:
        on_trial = self._steps < len(self._trials)
        if on_trial:
            _use(self._trials[self._steps])
        start = time.perf_counter()
        yield
        self._steps += 1
        if on_trial:
            self._seconds[torch.get_num_threads()].append(time.perf_counter() - start)
            _use(min(self._seconds, key=lambda count: statistics.median(self._seconds[count])))
        elif self._steps >= ROUND_STEPS:
            self.start_round()


@contextmanager
def run_threads(device: torch.device, follows_clock: bool) -> Iterator[Threads]:
    """Sums differ in their last bits with the count, so a run that can be repeated exactly keeps to one count."""
    most = torch.get_num_threads()
    if device.type == "cpu" and follows_clock:
        counts = sorted({1, max(most // 2, 1), most})
    else:
        counts = [most if os.environ.get("OMP_NUM_THREADS") else 1]
    _use(counts[0])
    try:
        yield Threads(counts)
    finally:
        _use(most)


def _use(count: int) -> None:
    if count != torch.get_num_threads():
        torch.set_num_threads(count)
