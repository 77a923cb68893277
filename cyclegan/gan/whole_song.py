"""Takes a whole song's roll through a generator, so that it comes out the same in any key and at each repeat."""

import numpy as np

from cyclegan.gan.generator import Generator, to_cells, to_channels
from cyclegan.gan.matching import RollNotes, written_starts
from cyclegan.gan.places import step_places
from cyclegan.gan.roll import Roll, draw_cells, mean_pitch
from cyclegan.gan.sheet import Sheet, read_harmony, transposed
from cyclegan.gan.studio.cells import MUDDY_BELOW, near
from cyclegan.gan.studio.footing import Footing
from cyclegan.gan.studio.generator import strikes_and_holds
from cyclegan.gan.studio.rules import LOW_E
from cyclegan.gan.studio.tune_rules import TuneRules
from cyclegan.gan.twins import alike
from cyclegan.networks.arrays import Array, pad
from cyclegan.song.grid import Grid
from cyclegan.song.song import Ints


def rewritten(
    generator: Generator, roll: Roll, sheet: Sheet, grid: Grid, strength: float, protect: bool, centre: int | None
) -> Roll:
    """The generator hears the song moved to `centre`, the mean pitch of the music that it learned from, if given."""
    if not roll.any():
        return roll
    places, up = step_places(grid)[None], 0 if centre is None else centre - mean_pitch(roll)
    centred, its_sheet = pad(roll, (up, -up)), transposed(sheet[None], np.array([up]))
    made = generator.transfer(centred[None], places, strength, protect, its_sheet)[0]
    out_of_sight = roll - pad(centred, (-up, up))
    made, harmony = pad(made, (-up, up)) + out_of_sight, read_harmony(sheet[None])
    made = alike(roll, _cleaned(roll, made, places[0], harmony.chord_tone[0]), grid)
    # A twin may stand under another chord, and not every kind of generator keeps to these rules by itself.
    sounding, onsets = to_channels(roll[None]).swapaxes(0, 1)
    footing = Footing(TuneRules(sounding, places, sheet[None], protect), onsets, places, harmony)
    mended, _ = footing.mended(*strikes_and_holds(to_channels(made[None])).swapaxes(0, 1))
    return np.asarray(to_cells(mended)[0])


def _cleaned(before: Roll, after: Roll, places: Ints, chord_tone: Array) -> Roll:
    """No note drags behind its beat, and no new one is, at its real pitch, too low to play or to colour a chord."""
    new = RollNotes(after)
    written = written_starts(RollNotes(before), new)
    start = np.where(places[written] % 4 == 0, np.minimum(new.start, written), new.start)
    end, column = new.end, new.column
    is_new = near(before[None])[0, start, column] == 0
    muddies = (column < MUDDY_BELOW) & (end - start > 2) & (chord_tone[start, column] == 0)
    stays = ~(is_new & (muddies | (column < LOW_E)))
    return draw_cells(start[stays], end[stays], column[stays], len(after))
