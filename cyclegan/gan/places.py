"""The models know only 4/4, so each step of a grid is told to them as the place in such a bar that it is most like."""

import numpy as np

from cyclegan.song.grid import COMPOUND_BEAT_STEPS, STEPS_PER_BEAT, Grid
from cyclegan.song.song import Ints, Mask

COMPOUND_PLACES = np.array([0, 1, 2, 3, 2, 3])  # A dotted-quarter beat is told as a beat and two off-beat eighths.


def beat_places(grid: Grid) -> Ints:
    """For each beat, 0 to 3."""
    lengths = np.diff(grid.bar_beats)
    length = np.repeat(lengths, lengths)
    beat = np.arange(len(length))
    if grid.beats_per_bar <= 2:  # Bars of one or two beats join up into bars of four.
        return (beat - grid.pickup_beats) % 4
    index = beat - np.repeat(grid.bar_beats[:-1], lengths)
    places = np.where(index == 0, 0, np.where(index == length - 1, 3, 2 - index % 2))
    places[: grid.pickup_beats] = np.arange(-grid.pickup_beats, 0) % 4
    return places


def step_places(grid: Grid) -> Ints:
    """For each step, 0 to 15."""
    within = _step_in_beat(grid)
    within = np.where(_in_compound_beat(grid), COMPOUND_PLACES[within], within)
    return np.asarray(np.repeat(beat_places(grid), grid.beat_steps) * STEPS_PER_BEAT + within)


def between_compound_eighths(grid: Grid) -> Mask:
    return np.asarray(_in_compound_beat(grid) & (_step_in_beat(grid) % 2 == 1))


def _step_in_beat(grid: Grid) -> Ints:
    return np.arange(grid.steps) - np.repeat(grid.first_steps[:-1], grid.beat_steps)


def _in_compound_beat(grid: Grid) -> Mask:
    return np.asarray(np.repeat(grid.beat_steps == COMPOUND_BEAT_STEPS, grid.beat_steps))
