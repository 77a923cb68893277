"""The rules of a generator that reads no lead sheet, as in models of formats 1 and 2: it keeps the top line."""

from cyclegan.gan.generator import later
from cyclegan.gan.roll import MIDDLE_C, PITCHES
from cyclegan.gan.studio.cells import any_pitch, clashes, columns, either, highest, in_any_octave, near, sustain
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
from cyclegan.gan.studio.view import read_view
from cyclegan.networks.arrays import Array, flags, join_from, library, pad, running_max, split_last


class TopLineRules(Rules):
    def __init__(self, source: Array, places: Array, figures: bool, protect: bool) -> None:
        xp = library(source)
        self.view, self._source, self._places, self._figures = read_view(source, None), source, places, figures
        sounding, onsets = flags(source > 0.5).swapaxes(0, 1)
        column, top, (melody, foreign, *_) = columns(sounding), highest(sounding), self.view
        around = (near(top + 1, HARMONY_REACH) - 1).clip(min=ALWAYS_OPEN_BELOW - 1)
        roof = xp.where((top >= MIDDLE_C) & protect, near(top + 1) - 1, around)
        self.open = near(in_any_octave(sounding), HARMONY_REACH) * near(any_pitch(sounding), SILENCE_REACH)
        self.open = self.open * (column <= roof) * (1 - foreign * (column < LOW_E))
        self._required = melody * protect
        melody_held = sustain(self._required, sounding - onsets) - self._required
        # A figure may use a beat's second sixteenth, but the tune may not slip on to it.
        dragging = later(melody) * (1 - onsets) if figures else 1 - any_pitch(onsets)
        self._may_strike = 1 - melody_held * (1 - later(self._required)) * (1 - later(onsets, -1))
        self._may_strike = self._may_strike * (1 - (places[..., None] % 4 == 1) * dragging)
        self._must_last = foreign * (not figures)
        self._may_repeat, self._must_hold = onsets * later(onsets), _first_halves(melody_held)

    def decode(self, logits: Array) -> tuple[Array, Array]:
        onsets, holds, forced = self._allowed(flags(logits > 0))
        # A pitch new to the passage starts only where it does not grate, and no note is drawn out into a clash.
        grating = clashes(sustain(onsets, holds))
        may_start, may_hold = 1 - self.view.foreign * grating, 1 - self.view.silent * grating * (1 - forced)
        roll = written(onsets * may_start, holds * may_hold)
        if is_learning(logits):
            onsets, holds, _ = self._allowed(logits.sigmoid())
            roll = with_gradient_of(roll, written(onsets * may_start, holds * may_hold))
        return roll, library(logits).zeros_like(forced)

    def finished(self, roll: Array, logits: Array) -> Array:
        """Gives the bass back to each half bar that has lost it, there or an octave up, as the logits prefer."""
        if not self._figures:
            return roll
        xp, source = library(roll), self._source

        def low(cells: Array) -> Array:
            return split_last(cells[..., :MIDDLE_C], -1, 12)

        starts, bass = self._places[..., None] % 8 == 0, low(self.view.voice == 1)
        choices = bass | pad(bass, (0, 0, 1, -1))  # More than an octave up, it is a bass no longer.
        found = xp.amax(low(roll[:, 0]) * (choices | pad(bass, (0, 0, -1, 1))), 2)
        late = xp.amax(low(later(roll[:, 1], -1)) * choices, 2)
        lost = bass.any(2) * starts * (1 - found) * (1 - late)
        liking = xp.where(choices, low(logits[:, 0]), -xp.inf)
        onsets = join_from(lost[:, :, None] * (liking == xp.amax(liking, 2)[:, :, None]), 2)
        # It lasts as the source's note does, up to the end of the half bar.
        holds = xp.tile(xp.amax(bass * low(source[:, 0] - source[:, 1]), 2) * ~starts, (1, 1, MIDDLE_C // 12))
        return roll + pad(written(onsets, holds * (1 - roll[:, 0, :, :MIDDLE_C])), (0, PITCHES - MIDDLE_C))

    def _allowed(self, decisions: Array) -> tuple[Array, Array, Array]:
        """Onsets, holds, and the holds that were forced."""
        (onsets, holds), required = decisions.swapaxes(0, 1), self._required
        onsets = onsets * (self.open * self._may_strike)
        onsets = onsets * (1 - (1 - self._may_repeat) * later(onsets))
        # A melody note that comes early does not come late as well, and one that does not come at all is put back.
        onsets = onsets * (1 - later(required) * (1 - required) * later(onsets, 2))
        onsets = either(onsets, required * (1 - later(onsets)) * (1 - later(onsets, -1)))
        forced = library(decisions).maximum(later(onsets * self._must_last), self._must_hold)
        return onsets, either(holds, forced) * self.open, forced


def _first_halves(held: Array) -> Array:
    """Of each run of held cells, those in the first half of its note."""
    xp = library(held)

    def run_so_far(cells: Array) -> Array:
        total = cells.cumsum(2, dtype=xp.int32)
        return total - running_max(total * (cells == 0), 2)

    return (run_so_far(held.mT) < xp.flip(run_so_far(xp.flip(held.mT, (2,))), (2,))).mT * held
