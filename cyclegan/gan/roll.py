"""Piano-rolls as the models see them: one row per sixteenth, one column per pitch."""

import numpy as np
from numpy.typing import NDArray

from cyclegan.song.grid import STEPS_PER_BAR, Grid
from cyclegan.song.held import held_counts
from cyclegan.song.song import Ints, Mask, Notes, Part, Song, new_notes
from cyclegan.song.sounding import concert_notes, sounding_notes

Roll = NDArray[np.uint8]  # (..., steps, 84); each cell is 0 (silent), HELD or ONSET
HELD, ONSET = 1, 2

LOWEST_PITCH, PITCHES = 24, 84
MIDDLE_C = 60 - LOWEST_PITCH
PHRASE_STEPS = 4 * STEPS_PER_BAR
FEWEST_PHRASE_NOTES = 16


def in_model_range(song: Song) -> Mask:
    """The notes that a model can see and change."""
    sounding = sounding_notes(song)
    return sounding.is_heard & (sounding.pitch >= LOWEST_PITCH) & (sounding.pitch < LOWEST_PITCH + PITCHES)


def model_notes(song: Song) -> Notes:
    """Those notes, at concert pitch."""
    return concert_notes(song)[in_model_range(song)]


def note_cells(notes: Notes, grid: Grid) -> tuple[Ints, Ints, Ints]:
    """Each note's first step, the step after its last, and its column. A note fills at least one cell."""
    start = np.minimum(grid.nearest_step(notes["start"]), grid.steps - 1)
    return start, np.maximum(grid.nearest_step(notes["end"]), start + 1), notes["pitch"].astype(np.int64) - LOWEST_PITCH


def draw_notes(notes: Notes, grid: Grid) -> Roll:
    return draw_cells(*note_cells(notes, grid), grid.steps)


def draw_cells(start: Ints, end: Ints, column: Ints, steps: int) -> Roll:
    roll = (held_counts(start, end, column, steps, PITCHES) > 0).astype(np.uint8)
    roll[start, column] = ONSET
    return roll


def song_roll(song: Song, grid: Grid) -> Roll:
    """All pitched tracks merged, as in the paper."""
    return draw_notes(model_notes(song), grid)


def with_onsets(sounding: Mask) -> Roll:
    """For rolls that only say what sounds: a note starts wherever a pitch begins to sound."""
    starts = sounding.copy()
    starts[..., 1:, :] &= ~sounding[..., :-1, :]
    return sounding.astype(np.uint8) + starts


def roll_notes(roll: Roll) -> tuple[Ints, Ints, Ints]:
    """The inverse of `note_cells` for a (steps, 84) roll, sorted by column and then by step."""
    lanes, length = np.pad(roll, ((1, 1), (0, 0))).T.ravel(), len(roll) + 2  # end to end, with silence between them
    here, before, after = lanes[1:-1], lanes[:-2], lanes[2:]
    column, start = np.divmod(np.flatnonzero((here == ONSET) | ((here == HELD) & (before == 0))), length)
    return start, np.flatnonzero((here > 0) & (after != HELD)) % length + 1, column


def roll_song(roll: Roll) -> Song:
    """A (steps, 84) roll as a piano piece."""
    start, end, column = roll_notes(roll)
    ticks = 120
    notes = new_notes(start * ticks, end * ticks, column + LOWEST_PITCH, 80, 0)
    return Song("phrases.mid", 4 * ticks, notes, (Part(0, 0, 0, "pitched"),), (), (len(roll) * ticks,))


def mean_pitch(rolls: Roll) -> int:
    """In whole numbers throughout, so that it moves exactly as the music does."""
    counts = (rolls == ONSET).reshape(-1, PITCHES).sum(0)
    return LOWEST_PITCH + int((2 * counts @ np.arange(PITCHES) + counts.sum()) // (2 * counts.sum()))


def top_line(roll: Roll) -> Mask:
    """Onsets of the highest sounding note, from middle C up."""
    top = PITCHES - 1 - (roll[..., ::-1] > 0).argmax(-1)
    column = np.arange(PITCHES)
    return np.asarray((roll == ONSET) & (column == top[..., None]) & (column >= MIDDLE_C))


def top_line_notes(song: Song, grid: Grid) -> Mask:
    visible = in_model_range(song)
    start, _, column = note_cells(model_notes(song), grid)
    on_top = np.zeros(len(song.notes), bool)
    on_top[visible] = top_line(song_roll(song, grid))[start, column]
    return on_top


def cut_phrases[Cell: np.generic](roll: NDArray[Cell], first_step: int = 0) -> NDArray[Cell]:
    """(phrases, 64, columns) from `first_step` on; the last is filled up with silence."""
    rest = roll[first_step:]
    return np.pad(rest, ((0, -len(rest) % PHRASE_STEPS), (0, 0))).reshape(-1, PHRASE_STEPS, roll.shape[1])


def is_full_phrase(phrases: Roll) -> Mask:
    """Phrases with enough music to judge: no empty bar, and at least 16 notes."""
    every_bar_sounds = np.all(phrases.reshape(len(phrases), 4, STEPS_PER_BAR * PITCHES).any(2), 1)
    return np.asarray(every_bar_sounds & ((phrases == ONSET).sum((1, 2)) >= FEWEST_PHRASE_NOTES))
