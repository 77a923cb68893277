"""The rules of a generator that reads a lead sheet: the tune stays whole, and the accompaniment keeps to its chords."""

from cyclegan.gan.generator import later
from cyclegan.gan.roll import PITCHES
from cyclegan.gan.sheet import read_harmony
from cyclegan.gan.studio.cells import (
    MUDDY_BELOW,
    any_pitch,
    beside,
    clashes,
    columns,
    either,
    highest,
    in_any_octave,
    lowest,
    near,
    sustain,
)
from cyclegan.gan.studio.footing import Footing
from cyclegan.gan.studio.rules import (
    ALWAYS_OPEN_BELOW,
    HARMONY_REACH,
    LOW_E,
    SILENCE_REACH,
    Rules,
    is_learning,
    with_gradient_of,
    written,
)
from cyclegan.gan.studio.tune_rules import TuneRules
from cyclegan.gan.studio.view import read_view
from cyclegan.networks.arrays import Array, flags, library, pad

TUNE_REACH, TUNE_MARGIN = 2, 2  # Within so many steps and semitones of the tune, a new note would be heard as its.
PASSING_NOTES = 2  # in a row


class SheetRules(Rules):
    def __init__(self, source: Array, places: Array, sheet: Array, protect: bool) -> None:
        xp, harmony = library(source), read_harmony(sheet)
        sounding, onsets = flags(source > 0.5).swapaxes(0, 1)
        self.view, self._tune = read_view(source, sheet), TuneRules(sounding, places, sheet, protect)
        tune, accompaniment, column = self._tune.cells, self._tune.accompaniment, columns(sounding)
        self._footing = Footing(self._tune, onsets, places, harmony)
        self._is_new, self._own_clashes = 1 - near(onsets), clashes(sounding)

        tune_floor = _lowest_near(tune, TUNE_REACH)
        under_the_tune = xp.maximum(tune_floor - 1, near(highest(accompaniment) + 1) - 1)
        in_its_rests = (near(highest(sounding) + 1, HARMONY_REACH) - 1).clip(min=ALWAYS_OPEN_BELOW - 1)
        has_room = column <= xp.where(tune_floor < PITCHES, under_the_tune, in_its_rests)
        has_room = has_room * (1 - near(beside(tune, *range(TUNE_MARGIN + 1)), TUNE_REACH)) * (column >= LOW_E)

        # The chord may have been misheard, so the song has a say: nothing is held a semitone above what it plays.
        played = in_any_octave(accompaniment)
        grates = in_any_octave(pad(played, (1, -1))) * (1 - played)
        colour = either(harmony.chord_tone, harmony.colour * (column >= MUDDY_BELOW)) * (1 - grates)
        # Under the song's own bass, any other note would change the chord.
        floor = xp.where(
            any_pitch(accompaniment) > 0, lowest(accompaniment), _lowest_near(accompaniment, HARMONY_REACH)
        )
        settled = colour * either(harmony.bass, flags(column >= floor))
        passing = harmony.scale * near(in_any_octave(sounding), HARMONY_REACH) * (places[..., None] % 4 > 0)
        fits = either(settled, passing) * near(any_pitch(sounding), SILENCE_REACH)
        self._may_strike = either(near(accompaniment), has_room * fits) * (1 - self._tune.zone)
        self._may_pass, self._must_resolve = self._may_strike * later(passing), self.view.foreign * (1 - settled)
        self._may_hold = either(
            accompaniment, self._may_strike * settled * (1 - harmony.change * (1 - harmony.chord_tone))
        )
        self._may_repeat = onsets * later(onsets)
        self._would_drag = (places[..., None] % 4 == 1) * (1 - onsets)
        self.open = either(self._may_strike, self._tune.zone)

    def decode(self, logits: Array) -> tuple[Array, Array]:
        onsets, holds = self._allowed(flags(logits > 0))
        may_start, may_hold = self._without_clashes(onsets, holds, self._in_lines(onsets))
        roll, repairs = self._footing.mended(onsets * may_start, holds * may_hold)
        if is_learning(logits):
            onsets, holds = self._allowed(logits.sigmoid())
            onsets, holds = onsets * may_start, holds * may_hold
            for made in repairs:
                onsets, holds = made.applied(onsets, holds)
            roll = with_gradient_of(roll, written(onsets, holds))
        return roll, repairs[0].strikes + repairs[1].strikes

    def _allowed(self, decisions: Array) -> tuple[Array, Array]:
        strikes, holds = decisions.swapaxes(0, 1)
        tune_onsets, tune_holds = self._tune.phrased(strikes, holds)
        onsets = strikes * self._may_strike
        onsets = onsets * (1 - (1 - self._may_repeat) * later(onsets))
        # A passing note may last an eighth.
        return onsets + tune_onsets, holds * either(self._may_hold, self._may_pass * later(onsets)) + tune_holds

    def _in_lines(self, onsets: Array) -> Array:
        """A note outside the chord has to go on by step, and one on a beat's second sixteenth to be in a run."""
        onsets = onsets * (1 - self._tune.zone)
        struck = any_pitch(onsets)
        on_time = 1 - self._would_drag * (1 - later(struck) * later(struck, -1))
        may_start = on_time * (1 - self._must_resolve)
        for _ in range(PASSING_NOTES):
            goal = beside(onsets * may_start, 1, 2)
            may_start = either(may_start, on_time * either(later(goal, -1), later(goal, -2)))
        return either(may_start, self._tune.zone)

    def _without_clashes(self, onsets: Array, holds: Array, may_start: Array) -> tuple[Array, Array]:
        """No note starts in a clash that the song does not have, or is held into one. A note may move into one."""
        free, onsets = (1 - self._tune.zone) * (1 - self._own_clashes * (1 - self.view.silent)), onsets * may_start
        may_start = may_start * (1 - free * self._is_new * clashes(sustain(onsets, holds)))
        onsets = onsets * may_start
        grates = either(self.view.silent * clashes(sustain(onsets, holds)), clashes(onsets))
        return may_start, 1 - free * grates


def _lowest_near(cells: Array, reach: int) -> Array:
    return PITCHES - near(PITCHES - lowest(cells), reach)
