"""What the harmony stands on, and has to get back if a generator drops it: each chord's bass and its third."""

from collections.abc import Callable
from typing import NamedTuple

from cyclegan.gan.generator import later
from cyclegan.gan.roll import MIDDLE_C
from cyclegan.gan.sheet import Harmony
from cyclegan.gan.studio.cells import any_pitch, beside, columns, either, highest, in_any_octave, lowest, sustain
from cyclegan.gan.studio.rules import written
from cyclegan.gan.studio.tune_rules import TuneRules
from cyclegan.networks.arrays import Array, library


class Repair(NamedTuple):
    """Cells to leave alone, to strike and to hold."""

    stays: Array
    strikes: Array
    holds: Array

    def applied(self, onsets: Array, holds: Array) -> tuple[Array, Array]:
        onsets = onsets * self.stays * (1 - later(self.strikes))  # or it would come twice
        return either(self.strikes, onsets), either(self.holds, holds * self.stays)


class Footing:
    def __init__(self, tune: TuneRules, onsets: Array, places: Array, harmony: Harmony) -> None:
        accompaniment = tune.accompaniment
        self._accompaniment, self._held, self._free = accompaniment, accompaniment * (1 - onsets), 1 - tune.zone
        self._column, self._third, self._changes = columns(onsets), harmony.third, any_pitch(harmony.change)
        low = accompaniment * (self._column < MIDDLE_C)
        # At a change it is the chord's bass, and at any other half bar the lowest note, if that is struck.
        at_changes = low * harmony.bass * self._changes
        at_half_bars = low * onsets * (self._column == lowest(low)) * (places[..., None] % 8 == 0) * (1 - self._changes)
        self._bass = self._only(at_changes + at_half_bars, lowest)
        self._bass_class = either(self._bass, beside(self._bass, 12)) * (self._column < MIDDLE_C) * self._free
        thirds = accompaniment * harmony.third
        comes_first = 1 - later(self._so_far(any_pitch(thirds))) * (1 - self._changes)
        self._first_third = self._only(thirds * comes_first, highest)

    def mended(self, onsets: Array, holds: Array) -> tuple[Array, list[Repair]]:
        """The roll, and what it took."""
        repairs = []
        for repair in (self._bass_repair, self._third_repair):
            repairs.append(repair(onsets, sustain(onsets, holds)))
            onsets, holds = repairs[-1].applied(onsets, holds)
        return written(onsets, holds), repairs

    def _bass_repair(self, onsets: Array, sounding: Array) -> Repair:
        """The bass may move by an octave, and has nothing new under it. It lasts until a low note takes over."""
        kept = self._only(sounding * self._bass_class, lowest)
        lost = self._bass * (1 - any_pitch(kept))
        bass = kept + lost
        was_under = self._accompaniment * (self._column < lowest(self._bass))
        under = (self._column < lowest(bass)) * any_pitch(bass) * self._free * (1 - was_under)
        is_relieved = any_pitch(onsets * (self._column < MIDDLE_C)) * (1 - later(any_pitch(bass)))
        holds = in_any_octave(self._held * (self._column < MIDDLE_C)) * self._free * (1 - is_relieved)
        return Repair(1 - under, lost, sustain(bass, holds * (1 - self._changes)) - bass)

    def _third_repair(self, onsets: Array, sounding: Array) -> Repair:
        """Anywhere in the chord's span will do. If there is none, the source's first comes back."""
        xp, heard = library(sounding), any_pitch(sounding * self._third)
        goes_on = xp.flip(1 - later(self._changes, -1), (1,))
        to_come = xp.flip(sustain(xp.flip(heard, (1,)), goes_on), (1,))
        lost = self._first_third * (1 - either(self._so_far(heard), to_come))
        return Repair(xp.ones_like(lost), lost, sustain(lost, self._held * self._third))

    def _so_far(self, marks: Array) -> Array:
        """From each mark to the end of its chord."""
        return sustain(marks, 1 - self._changes)

    def _only(self, cells: Array, which: Callable[[Array], Array]) -> Array:
        return cells * (self._column == which(cells))
