"""A roll's lead sheet: for each step the tune's note, and what each pitch class is to the chord."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyclegan.gan.roll import MIDDLE_C, PITCHES, Roll, roll_notes, top_line
from cyclegan.networks.arrays import Array, cast, count_to, flags, library, pad
from cyclegan.song.song import Ints

Sheet = NDArray[np.uint8]  # (..., steps, 15): twelve pitch classes, and then these
TUNE, STRUCK, CHANGE = 12, 13, 14  # the tune's column in the roll plus one, or 0; it starts; the chord changes
COLUMNS = 15
# A pitch class's bits. A colour may be held over the chord, and the rest of the scale only passes.
CHORD_TONE, BASS, THIRD, COLOUR, SCALE = 1, 2, 4, 8, 16
GUESSED_STEPS = 8


class Harmony(NamedTuple):
    """Masks of (batch, steps, 84)."""

    chord_tone: Array
    bass: Array
    third: Array
    colour: Array
    scale: Array
    change: Array


def read_harmony(sheet: Array) -> Harmony:
    xp = library(sheet)
    classes = xp.tile(sheet[..., :12], (1, 1, PITCHES // 12))
    roles = [classes & role for role in (CHORD_TONE, BASS, THIRD, COLOUR, SCALE)]
    return Harmony._make(flags(mask > 0) for mask in (*roles, xp.tile(sheet[..., CHANGE:], (1, 1, PITCHES))))


def read_tune(sheet: Array) -> tuple[Array, Array]:
    """The cells where it sounds, and where it starts. A note that a crop cuts into starts at the crop's edge."""
    sounding = flags(sheet[..., TUNE, None] == count_to(PITCHES, sheet) + 1)
    return sounding, sounding * (1 - (sheet[..., STRUCK, None] == 0) * pad(sounding, (0, 0, 1, -1)))


def with_tune(sheet: Array, sounding: Array, onsets: Array) -> Array:
    """The same chords under the tune in these cells."""
    xp, columns = library(sheet), count_to(PITCHES, sheet) + 1
    held, struck = (xp.amax(cells * columns, 2)[..., None] for cells in (sounding, onsets))
    lanes = (cast(lane, sheet.dtype) for lane in (xp.where(struck > 0, struck, held), struck > 0))
    return xp.concatenate([sheet[..., :TUNE], *lanes, sheet[..., CHANGE:]], 2)


def transposed(sheet: Array, semitones: Array) -> Array:
    """Each of a batch by its own interval."""
    xp, up = library(sheet), semitones[:, None, None]
    rows, steps = count_to(len(sheet), sheet)[:, None, None], count_to(sheet.shape[1], sheet)[:, None]
    tune = sheet[..., TUNE, None] + up
    tune = tune * (sheet[..., TUNE, None] > 0) * (tune > 0) * (tune <= PITCHES)
    classes = sheet[rows, steps, (count_to(12, sheet) - up) % 12]
    return xp.concatenate([classes, cast(tune, sheet.dtype), sheet[..., STRUCK:]], 2)


def tune_sheet(steps: int, start: Ints, end: Ints, column: Ints) -> Sheet:
    """With no chords yet. Of notes on one step the highest is the tune, and each ends as the next starts."""
    sheet = np.zeros((steps, COLUMNS), np.uint8)
    if len(start):
        order = np.lexsort((column, start))
        latest = order[(np.searchsorted(start[order], np.arange(steps), "right") - 1).clip(0)]
        sheet[:, TUNE] = (column[latest] + 1) * (start[latest] <= np.arange(steps)) * (np.arange(steps) < end[latest])
        sheet[start, STRUCK] = 1
    return sheet


def guessed_sheets(rolls: Roll) -> Sheet:
    """For rolls that come without their songs: the top line is the tune, and all in a half bar is its chord."""
    padded = np.pad(rolls, ((0, 0), (0, GUESSED_STEPS + -rolls.shape[1] % GUESSED_STEPS), (0, 0)))
    roll = padded.reshape(-1, PITCHES)
    notes = roll_notes(roll)
    on_top = top_line(roll)[notes[0], notes[2]]
    sheet = tune_sheet(len(roll), *(values[on_top] for values in notes))
    halves = sheet.reshape(-1, GUESSED_STEPS, COLUMNS)
    heard = roll.reshape(-1, GUESSED_STEPS * PITCHES // 12, 12).any(1)
    low = roll[::GUESSED_STEPS, :MIDDLE_C] > 0
    bass = (low.argmax(1)[:, None] % 12 == np.arange(12)) & low.any(1, keepdims=True)
    halves[..., :12] = (heard * (CHORD_TONE | COLOUR) + bass * BASS + SCALE)[:, None]
    halves[:, 0, CHANGE] = (bass != np.roll(bass, 1, 0)).any(1)
    return np.ascontiguousarray(sheet.reshape(*padded.shape[:2], COLUMNS)[:, : rolls.shape[1]])
