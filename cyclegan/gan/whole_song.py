"""Takes a whole song's roll through a generator, so that it comes out the same in any key and at each repeat."""

from collections.abc import Callable

import numpy as np

from cyclegan.gan.generator import Generator, to_cells, to_channels
from cyclegan.gan.matching import RollNotes, written_starts
from cyclegan.gan.places import step_places
from cyclegan.gan.roll import PHRASE_STEPS, Roll, draw_cells, mean_pitch
from cyclegan.gan.sheet import CHORD_TONE, Sheet, read_harmony, transposed
from cyclegan.gan.studio.cells import MUDDY_BELOW, near
from cyclegan.gan.studio.footing import Footing
from cyclegan.gan.studio.generator import strikes_and_holds
from cyclegan.gan.studio.rules import LOW_E
from cyclegan.gan.studio.tune_rules import TuneRules
from cyclegan.gan.twins import alike
from cyclegan.networks.arrays import Array, pad
from cyclegan.song.grid import Grid
from cyclegan.song.song import Ints

STEPS_AT_ONCE, CONTEXT_STEPS = 256 * PHRASE_STEPS, 16 * PHRASE_STEPS  # Only a song of over 1,024 bars is divided.


def rewritten(
    generator: Generator, roll: Roll, sheet: Sheet, grid: Grid, strength: float, protect: bool, centre: int | None
) -> Roll:
    """The generator hears the song moved to `centre`, the mean pitch of the music that it learned from, if given."""
    if not roll.any():
        return roll
    places, up = step_places(grid), 0 if centre is None else centre - mean_pitch(roll)

    def generated(steps: slice) -> Array:
        centred, its_sheet = pad(roll[None, steps], (up, -up)), transposed(sheet[None, steps], np.array([up]))
        made = generator.transfer(centred, places[None, steps], strength, protect, its_sheet)
        out_of_sight = roll[steps] - pad(centred[0], (-up, up))
        return pad(made[0], (-up, up)) + out_of_sight

    made = alike(roll, _cleaned(roll, _in_stretches(generated, len(roll)), places, sheet), grid)

    def mended(steps: slice) -> Array:
        """A twin may stand under another chord, and not every kind of generator keeps to these rules by itself."""
        its_places, its_sheet = places[None, steps], sheet[None, steps]
        sounding, onsets = to_channels(roll[None, steps]).swapaxes(0, 1)
        tune = TuneRules(sounding, its_places, its_sheet, protect)
        footing = Footing(tune, onsets, its_places, read_harmony(its_sheet))
        return to_cells(footing.mended(*strikes_and_holds(to_channels(made[None, steps])).swapaxes(0, 1))[0])[0]

    return _in_stretches(mended, len(roll))


def _in_stretches(work: Callable[[slice], Array], steps: int) -> Roll:
    """The rules hold dozens of masks as large as their roll, which for the longest songs would be a gigabyte."""
    done = []
    for first in range(0, steps, STEPS_AT_ONCE):
        start = max(first - CONTEXT_STEPS, 0)
        done.append(work(slice(start, first + STEPS_AT_ONCE + CONTEXT_STEPS))[first - start :][:STEPS_AT_ONCE])
    return np.concatenate(done)


def _cleaned(before: Roll, after: Roll, places: Ints, sheet: Sheet) -> Roll:
    """No note drags behind its beat, and no new one is, at its real pitch, too low to play or to colour a chord."""
    new = RollNotes(after)
    written = written_starts(RollNotes(before), new)
    start = np.where(places[written] % 4 == 0, np.minimum(new.start, written), new.start)
    end, column = new.end, new.column
    is_new = near(before[None])[0, start, column] == 0
    muddies = (column < MUDDY_BELOW) & (end - start > 2) & (sheet[start, column % 12] & CHORD_TONE == 0)
    stays = ~(is_new & (muddies | (column < LOW_E)))
    return draw_cells(start[stays], end[stays], column[stays], len(after))
