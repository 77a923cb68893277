"""What a studio generator is shown of the source, beside the roll that it is to edit."""

from typing import NamedTuple

from cyclegan.gan.roll import MIDDLE_C
from cyclegan.gan.sheet import read_harmony, read_tune
from cyclegan.gan.studio.cells import columns, highest, near
from cyclegan.networks.arrays import Array, cast, flags, library

SHEET_FEATURES = 12  # the tune's seven octaves, and five of the chord


class View(NamedTuple):
    """Masks of (batch, steps, 84)."""

    melody: Array  # onsets of the tune, or without a lead sheet of the top line
    foreign: Array  # pitches that the source does not sound within a step
    silent: Array  # in the source
    voice: Array  # what sounds, numbered from 1 at the bottom
    sheet: Array  # the lead sheet, twelve columns to a feature; no columns without one


def read_view(source: Array, sheet: Array | None) -> View:
    sounding, onsets = flags(source > 0.5).swapaxes(0, 1)  # No gradient passes through a view.
    if sheet is None:
        column = columns(sounding)
        melody, shown = onsets * ((column == highest(sounding)) & (column >= MIDDLE_C)), sounding[..., :0]
    else:
        (tune, melody), chords = read_tune(sheet), read_harmony(sheet)
        of_chord = (chords.chord_tone, chords.bass, chords.third, chords.colour, chords.change)
        shown = library(source).concatenate([tune, *(mask[..., :12] for mask in of_chord)], 2)
    return View(melody, 1 - near(sounding), 1 - sounding, sounding * cast(sounding.cumsum(2), sounding.dtype), shown)
