"""Lays a style's bars over the song's: in any meter, and in half or double time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cyclegan.arranger.style import METERS, Style
from cyclegan.song.grid import COMPOUND_BEAT_STEPS, STEPS_PER_BEAT, Grid
from cyclegan.song.song import Floats

ANOTHER_TEMPO = 1.3  # A section this much faster or slower than the song gets a pulse of its own.
# Players swing less as the tempo rises.
SWING_BPM, SWING_POINT = (60, 140, 280), (0.68, 2 / 3, 0.57)


class Measure(NamedTuple):
    """One bar of a pattern, or some beats of it."""

    start: float
    step: float  # the song's beats to one of the pattern's
    meter: str
    beats: tuple[int, ...]  # of the pattern
    short_end: bool = False  # The last beat is only an eighth, as in 7/8.

    @property
    def end(self) -> float:
        return self.start + self.step * len(self.beats)


def eighths_tempo(grid: Grid, beat_s: Floats, beats: slice = slice(None)) -> float:
    """In quarter notes a minute, whatever the beat is."""
    return float(np.median(60 * grid.beat_steps[beats] / STEPS_PER_BEAT / beat_s[beats]))


def section_pulse(
    style: Style, grid: Grid, beat_s: Floats, bars: range, song_bpm: float
) -> tuple[float, list[Measure]]:
    """The pattern's tempo, and its measures."""
    bpm = eighths_tempo(grid, beat_s, slice(grid.bar_beats[bars.start], grid.bar_beats[bars.stop]))
    bpm = song_bpm if 1 / ANOTHER_TEMPO < bpm / song_bpm < ANOTHER_TEMPO else bpm
    speed = 2 if bpm < style.tempo[0] else 0.5 if bpm > style.tempo[1] else 1
    measures: list[Measure] = []
    for bar in bars:
        pieces = list(_bar_measures(grid, bar, speed))
        last, first = measures[-1] if measures else None, pieces[0]
        # Bars of 2/4 or 3/8, or any in half time, pair up.
        if last and last[1:3] == first[1:3] and len(pieces) == 1 and last.beats[0] == 0 and not last.short_end:
            count = len(last.beats) + len(first.beats)
            if count <= METERS[first.meter] and not first.short_end and last.end == first.start:
                measures[-1] = last._replace(beats=tuple(range(count)))
                continue
        measures += pieces
    return bpm * speed, measures


def swing_point(bpm: float) -> float:
    return round(float(np.interp(bpm, SWING_BPM, SWING_POINT)), 2)


def _bar_measures(grid: Grid, bar: int, speed: float) -> Iterator[Measure]:
    first, end = grid.bar_beats[bar : bar + 2].tolist()
    count, is_compound = end - first, grid.beat_steps[first] == COMPOUND_BEAT_STEPS
    short_end = bool(grid.beat_steps[end - 1] < STEPS_PER_BEAT)
    if bar == 0 and grid.pickup_beats:
        meter = "6/8" if is_compound else "3/4" if grid.beats_per_bar == 3 else "4/4"
        yield from (Measure(beat, 1, meter, ((beat - end) % METERS[meter],)) for beat in range(first, end))
    elif is_compound and speed == 2:
        yield from (Measure(beat, 1 / 3, "3/4", (0, 1, 2)) for beat in range(first, end))
    elif is_compound:
        yield from (Measure(beat, 1, "6/8", (0, 1)[: end - beat]) for beat in range(first, end, 2))
    elif speed == 0.5 and count == 3 and not short_end:
        yield Measure(first, 3, "6/8", (0,))
    else:
        step = 1.0 if short_end or (speed == 0.5 and count % 2) else 1 / speed
        start, left = float(first), round(count / step)
        while left:
            size = 3 if left in (3, 5, 6, 9) and step == 1 else min(left, 4)
            left -= size
            yield Measure(start, step, "3/4" if size == 3 else "4/4", tuple(range(size)), short_end and not left)
            start += size * step
