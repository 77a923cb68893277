"""How loud a version is. The player cannot wait for that, so it is measured meanwhile, and estimated until then."""

import threading
import time
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from cyclegan.render.loudness import SILENT, equal_gains, gated_power, peak_of, window_powers
from cyclegan.render.performance import Levels, Performance
from cyclegan.render.room import BLOCK_FRAMES
from cyclegan.render.tone import Samples
from cyclegan.song.song import Floats

SPAN_BLOCKS, MOST_SPANS = 2, 75  # five minutes, spread over a song that is longer
MOST_WAITING = 16
LULL_S, LONGEST_HELD_S = 0.05, 1.0  # One click brings several requests, and a busy server has no lull.


class Meter:
    def __init__(self, performance: Performance) -> None:
        self.performance, self.peak = performance, 0.0
        self.powers: dict[int, Floats] = {}  # by block
        starts = range(0, performance.blocks, SPAN_BLOCKS)
        golden = np.argsort(np.arange(len(starts)) * (5**0.5 - 1) / 2 % 1)  # Any first few are spread evenly.
        self.unmeasured = deque(starts[index] for index in np.argsort(golden)[:MOST_SPANS])

    def block(self, index: int, levels: Levels | None) -> Samples:
        if index >= self.performance.blocks:
            return np.zeros((0, 2), np.float32)
        if index not in self.powers:
            whole = self._measured(range(index, index + 1))
            if levels is None:
                return whole
        return self.performance.sound(range(index, index + 1), levels)

    def measure_more(self) -> None:
        start = self.unmeasured[0]
        self._measured(range(start, min(start + SPAN_BLOCKS, self.performance.blocks)))
        self.unmeasured.popleft()

    def power(self, blocks: Iterable[int] | None = None) -> float:
        known = dict(self.powers)
        return gated_power(np.ravel([known[index] for index in (known if blocks is None else blocks)]))

    def _measured(self, blocks: range) -> Samples:
        samples = self.performance.sound(blocks)
        self.peak = max(self.peak, peak_of(samples))
        self.powers.update(zip(blocks, window_powers(samples).reshape(len(samples) // BLOCK_FRAMES, -1), strict=True))
        return samples


def matched_gains(before: Meter, after: Meter) -> list[float]:
    """A side that is still being measured is compared with the other in the same bars, which errs less."""
    less, more = sorted((before, after), key=lambda meter: len(meter.powers) / meter.performance.blocks)
    powers = {meter: meter.power() for meter in (before, after)}
    scale = more.performance.frames / less.performance.frames
    same = {index: other for index in list(less.powers) if (other := round(index * scale)) in more.powers}
    if less.unmeasured and min(own := less.power(same), theirs := more.power(same.values())) > SILENT:
        powers[less] = powers[more] * own / theirs
    return equal_gains([powers[before], powers[after]], [before.peak, after.peak])


class Metering:
    """One thread for all meters. It takes the one that was heard last, and keeps out of the way of requests."""

    def __init__(self) -> None:
        self._waiting: deque[weakref.ref[Meter]] = deque(maxlen=MOST_WAITING)
        self._requests, self._answered_at, self._is_running = 0, 0.0, False
        self._lock = threading.Lock()

    def add(self, meters: Iterable[Meter]) -> None:
        with self._lock:
            self._waiting.extend(weakref.ref(meter) for meter in meters if meter.unmeasured)
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, daemon=True).start()

    @contextmanager
    def holding_back(self) -> Iterator[None]:
        """Sharing Python's lock with it makes a take two or three times as slow."""
        with self._lock:
            self._requests += 1
        try:
            yield
        finally:
            with self._lock:
                self._requests, self._answered_at = self._requests - 1, time.monotonic()

    def _run(self) -> None:
        try:
            while meter := self._next():
                meter.measure_more()
        except BaseException:
            self._is_running = False
            raise

    def _next(self) -> Meter | None:
        latest = time.monotonic() + LONGEST_HELD_S
        while (now := time.monotonic()) < latest and (self._requests or now < self._answered_at + LULL_S):
            time.sleep(LULL_S)
        with self._lock:
            alive = [meter for waiting in self._waiting if (meter := waiting()) and meter.unmeasured]
            self._is_running = bool(alive)
            return alive[-1] if alive else None
