"""Where it is the sixteenths that swing, and not the eighths. That never changes inside a bar or a run."""

import numpy as np

from cyclegan.gan.roll import song_roll
from cyclegan.gan.twins import first_twins
from cyclegan.song.grid import Grid
from cyclegan.song.song import Ints, Mask, Song
from cyclegan.song.sounding import audible_notes

OFF_THE_GRID = 0.07  # beats. Triplets and swung eighths are further than this from a sixteenth.
GROOVE_BEATS, GROOVE_SHARE = 17, 0.55


def double_time_beats(song: Song, grid: Grid, with_drums: bool) -> Mask:
    """Bars that a run joins are decided together, and so are bars that are the same."""
    return song.memo.recall(("double time", grid, with_drums), lambda: _decided(song, grid, with_drums))


def _decided(song: Song, grid: Grid, with_drums: bool) -> Mask:
    notes = audible_notes(song)
    is_drum = np.array([part.kind == "drums" for part in song.parts], bool)[notes["part"]]
    beats = grid.in_beats(notes["start"])
    step = np.rint(4 * beats).astype(np.int64)
    on_grid = (np.abs(beats - step / 4) < OFF_THE_GRID) & (step >= 0) & (step < 4 * len(grid.beat_steps))
    anyone, pitched = (_struck(step[on_grid & chosen], grid) for chosen in (~is_drum | with_drums, ~is_drum))
    is_groove, is_run = anyone[:, 1:].all(1), pitched[:, 1:].all(1)
    around = [
        np.convolve(marks, np.ones(GROOVE_BEATS))[GROOVE_BEATS // 2 :][: len(anyone)]
        for marks in (is_groove, anyone.any(1))
    ]
    # A drummer's fill does not change the feel, but a bar of runs is played as runs.
    share = np.maximum(around[0] / around[1].clip(1), is_run)

    lines = grid.bar_beats[1:-1]
    goes_on = pitched[lines - 1, 2:].all(1) & (pitched[lines, 1] | pitched[lines, 2:].all(1))
    passage = _joined(np.cumsum(np.append(0, ~goes_on)), first_twins(song_roll(song, grid), grid))[grid.bar_of_beat]
    weight = anyone[:, 1:].any(1)  # The others sound the same either way.
    return np.asarray((np.bincount(passage, share * weight) > GROOVE_SHARE * np.bincount(passage, weight))[passage])


def _struck(steps: Ints, grid: Grid) -> Mask:
    """(beats, 4)"""
    return np.bincount(steps, minlength=4 * len(grid.beat_steps)).reshape(-1, 4) > 0


def _joined(passage: Ints, twin: Ints) -> Ints:
    """One number for all bars that are linked, at any remove, by sharing a passage or a twin."""
    label = np.arange(len(passage))
    while True:
        earlier = label
        for group in (passage, twin):
            least = np.full(len(label), len(label))
            np.minimum.at(least, group, label)
            label = least[group]
        if (label := label[label]).sum() == earlier.sum():
            return label
