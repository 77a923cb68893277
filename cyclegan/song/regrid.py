"""A grid made from another: at half or double tempo, with its bar lines moved, or without a silent pickup."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cyclegan.song.grid import STEPS_PER_BEAT, Grid
from cyclegan.song.song import Floats, Song


class _Bar(NamedTuple):
    beat_steps: tuple[int, ...]
    denominator: int


def adjusted(grid: Grid, downbeat_shift: float = 0, tempo_factor: float = 1) -> Grid:
    """The tempo halved or doubled, then the bar lines moved later by some beats. Changes of meter stay."""
    if tempo_factor == 1 and not downbeat_shift:
        return grid
    beats_by_bar = np.split(grid.beat_steps, grid.bar_beats[1:-1])
    bars = [_Bar(tuple(beats_by_bar[bar].tolist()), grid.meters[bar].denominator) for bar in grid.whole_bars]
    # The first and last meters run on beyond the song, by an even number of bars so that halving pairs them alike.
    spare = 2 * (math.ceil(abs(downbeat_shift)) + len(beats_by_bar[0]) + len(beats_by_bar[-1]))
    first_step = grid.first_full_bar_step - spare * sum(bars[0].beat_steps)
    bars = _at_tempo([bars[0]] * spare + bars + [bars[-1]] * spare, tempo_factor)

    steps = np.concatenate([bar.beat_steps for bar in bars])
    whole, fraction = divmod(downbeat_shift, 1)
    is_downbeat = np.roll(np.concatenate([np.arange(len(bar.beat_steps)) == 0 for bar in bars]), int(whole))
    denominators = np.roll([bar.denominator for bar in bars for _ in bar.beat_steps], int(whole))
    old_steps = first_step + (np.cumsum(steps) - steps * (1 - fraction)) / tempo_factor
    first, last = np.searchsorted(old_steps, 0, "right") - 1, np.searchsorted(old_steps, grid.steps)
    kept = slice(first, last)
    return Grid(
        _ticks_of(old_steps[first : last + 1], grid), steps[kept], is_downbeat[kept], "adjusted", denominators[kept]
    )


def _at_tempo(bars: list[_Bar], factor: float) -> list[_Bar]:
    """Where halving leaves a bar over before a change of meter, it becomes a bar of half the length."""
    scaled: list[_Bar] = []
    for bar, run in groupby(bars):
        count, part = divmod(len(list(run)) * factor, 1)
        scaled += [bar] * int(count)
        if left := round(part * sum(bar.beat_steps)):
            beat = bar.beat_steps[0]
            scaled.append(bar._replace(beat_steps=tuple(min(beat, left - step) for step in range(0, left, beat))))
    return scaled


def _ticks_of(steps: Floats, grid: Grid) -> Floats:
    """Beyond the grid, its first and last tempos go on."""
    beat = (np.searchsorted(grid.first_steps, steps, "right") - 1).clip(0, len(grid.beat_steps) - 1)
    step_ticks = np.diff(grid.beat_ticks) / grid.beat_steps
    return np.asarray(grid.beat_ticks[beat] + (steps - grid.first_steps[beat]) * step_ticks[beat])


def without_silent_pickup(grid: Grid, song: Song) -> Grid:
    """What is left of a bar before the music starts is no bar 1. The file's own bars count from a beat's length up."""
    if len(grid.bar_beats) < 3 or not len(song.notes):
        return grid
    beats = int(grid.bar_beats[1])
    steps = grid.first_steps[beats]
    is_partial = steps < STEPS_PER_BEAT if grid.origin == "file" else grid.pickup_beats or grid.nearest_step(0) > 0
    downbeat, next_step = grid.step_ticks[steps : steps + 2]
    if not is_partial or song.notes["start"].min() < downbeat - (next_step - downbeat) / 2:
        return grid
    denominators = np.broadcast_to(grid.denominators, grid.beat_steps.shape)[beats:]
    return Grid(grid.beat_ticks[beats:], grid.beat_steps[beats:], grid.is_downbeat[beats:], grid.origin, denominators)
