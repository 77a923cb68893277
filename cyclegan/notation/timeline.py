"""Written time: a grid's bars and beats, in units that hold 32nds and triplets alike."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from cyclegan.song.grid import STEPS_PER_BAR, Grid, Meter

SIXTEENTH, EIGHTH, QUARTER, DOTTED_QUARTER = 6, 12, 24, 36


class Bar(NamedTuple):
    beats: tuple[int, ...]  # where each starts, and where the last ends
    meter: Meter

    @property
    def start(self) -> int:
        return self.beats[0]

    @property
    def end(self) -> int:
        return self.beats[-1]

    @property
    def is_short(self) -> bool:
        return self.end - self.start < _steps(self.meter) * SIXTEENTH


class Timeline:
    """Its beats are the grid's. It runs on to the end of a spare bar, for what is rounded past the last."""

    def __init__(self, grid: Grid, silent_beats: int) -> None:
        """A first bar that is half silent, or more, is written as a pickup."""
        steps, edges = grid.beat_steps.tolist(), grid.bar_beats.tolist()
        by_bar = [steps[first:end] for first, end in zip(edges, edges[1:], strict=False)]
        while (missing := _steps(grid.meters[-1]) - sum(by_bar[-1])) > 0:
            by_bar[-1].append(min(missing, by_bar[-1][0]))
        self.bars: list[Bar] = []
        for beats, meter in zip([*by_bar, by_bar[-1]], [*grid.meters, grid.meters[-1]], strict=True):
            start = self.bars[-1].end if self.bars else 0
            own = Meter.of_steps(sum(beats), meter.denominator) if sum(beats) > _steps(meter) else meter
            self.bars.append(Bar(tuple(accumulate((SIXTEENTH * count for count in beats), initial=start)), own))
        self.beats = [*(beat for bar in self.bars for beat in bar.beats[:-1]), self.bars[-1].end]
        if len(by_bar[0]) / 2 <= silent_beats < len(by_bar[0]):
            self.bars[0] = self.bars[0]._replace(beats=self.bars[0].beats[silent_beats:])
        self._bar_starts = [bar.start for bar in self.bars]

    def bar_at(self, time: float) -> int:
        return bisect_right(self._bar_starts, time) - 1

    def beat_around(self, time: float) -> tuple[int, int]:
        index = min(bisect_right(self.beats, time), len(self.beats) - 1)
        return self.beats[index - 1], self.beats[index]

    def time_of(self, beat: float) -> float:
        index = min(int(beat), len(self.beats) - 2)
        return self.beats[index] + (beat - index) * (self.beats[index + 1] - self.beats[index])


def _steps(meter: Meter) -> int:
    return meter.numerator * STEPS_PER_BAR // meter.denominator
