"""Takes a whole song's roll through a generator, so that it comes out the same in any key and at each repeat."""

import numpy as np

from cyclegan.gan.generator import Generator, to_cells, to_channels
from cyclegan.gan.places import step_places
from cyclegan.gan.roll import MIDDLE_C, ONSET, Roll, draw_cells, roll_notes
from cyclegan.gan.sheet import Sheet, read_harmony, transposed
from cyclegan.gan.studio.cells import MUDDY_BELOW, near
from cyclegan.gan.studio.footing import Footing
from cyclegan.gan.studio.generator import strikes_and_holds
from cyclegan.gan.studio.rules import LOW_E
from cyclegan.gan.studio.tune_rules import TuneRules
from cyclegan.gan.twins import alike
from cyclegan.networks.arrays import Array, pad
from cyclegan.song.grid import Grid

USUAL_CENTRE = MIDDLE_C  # of the corpus's songs


def rewritten(
    generator: Generator, roll: Roll, sheet: Sheet, grid: Grid, strength: float, protect: bool, in_any_key: bool
) -> Roll:
    """A generator that has learned `in_any_key` hears the song moved to the middle of the keyboard."""
    places, columns = step_places(grid)[None], np.nonzero(roll == ONSET)[1]
    if not len(columns):
        return roll
    up = in_any_key * (USUAL_CENTRE - int(2 * columns.sum() + len(columns)) // (2 * len(columns)))
    centred, its_sheet = pad(roll, (up, -up)), transposed(sheet[None], np.array([up]))
    made = generator.transfer(centred[None], places, strength, protect, its_sheet)[0]
    out_of_sight = roll - pad(centred, (-up, up))
    made, harmony = pad(made, (-up, up)) + out_of_sight, read_harmony(sheet[None])
    made = alike(roll, _clear_in_the_bass(roll, made, harmony.chord_tone[0]), grid)
    # A twin may stand under another chord, and not every kind of generator keeps to these rules by itself.
    sounding, onsets = to_channels(roll[None]).swapaxes(0, 1)
    footing = Footing(TuneRules(sounding, places, sheet[None], protect), onsets, places, harmony)
    mended, _ = footing.mended(*strikes_and_holds(to_channels(made[None])).swapaxes(0, 1))
    return np.asarray(to_cells(mended)[0])


def _clear_in_the_bass(before: Roll, after: Roll, chord_tone: Array) -> Roll:
    """Without the new notes that are too low at their real pitch: for any instrument, or to colour a chord."""
    start, end, column = roll_notes(after)
    is_new = near(before[None])[0, start, column] == 0
    muddies = (column < MUDDY_BELOW) & (end - start > 2) & (chord_tone[start, column] == 0)
    stays = ~(is_new & (muddies | (column < LOW_E)))
    return draw_cells(start[stays], end[stays], column[stays], len(after))
