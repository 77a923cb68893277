"""The musical rules that the studio generator works under, in training and in use alike."""

from typing import NamedTuple

from cyclegan.gan.generator import later
from cyclegan.gan.roll import MIDDLE_C, PITCHES
from cyclegan.networks.arrays import Array, cast, count_to, flags, join_from, library, pad, running_max, split_last

HARMONY_REACH, SILENCE_REACH = 12, 2  # steps
ALWAYS_OPEN_BELOW = MIDDLE_C + 8
LOW_E, MUDDY_BELOW = 4, MIDDLE_C - 12


class Guide(NamedTuple):
    """Masks of (batch, steps, 84), all read off the source roll."""

    melody: Array  # onsets of the top line
    open: Array  # may sound: a pitch class heard nearby, not above the tune, not in a silence
    foreign: Array  # pitches that the source does not sound within a step
    silent: Array  # in the source
    may_strike: Array  # not inside a melody note, nor where the beat would drag
    may_be_short: Array  # a note struck here may last a single step
    may_repeat: Array  # struck here and a step before, as the source is
    must_hold: Array  # the first half of a melody note
    required: Array  # onsets that must come back within a step
    voice: Array  # what sounds, numbered from 1 at the bottom

    def rows(self, rows: slice) -> "Guide":
        return Guide(*(mask[rows] for mask in self))


def near(cells: Array, reach: int = 1) -> Array:
    """The highest value within so many steps."""
    xp, padded = library(cells), pad(cells, (0, 0, reach, reach))
    return xp.amax(xp.stack([padded[:, first : first + cells.shape[1]] for first in range(2 * reach + 1)]), 0)


def sustain(onsets: Array, holds: Array) -> Array:
    """What sounds: each onset, and from there on while `holds` lasts. A scan in log(steps) rounds, with gradients."""
    sounding, carries, reach = onsets, holds * (1 - onsets), 1
    while reach < onsets.shape[1] and (reach < 64 or carries.any()):
        sounding = sounding + carries * later(sounding, reach)
        carries = carries * later(carries, reach)
        reach *= 2
    return sounding


def read_guide(source: Array, places: Array, figures: bool, protect: bool = True) -> Guide:
    xp = library(source)
    sounding, onsets = flags(source > 0.5).swapaxes(0, 1)  # No gradient passes through a guide.
    held = sounding - onsets
    column = cast(count_to(PITCHES, source), sounding.dtype)
    top = xp.amax(sounding * (column + 1), 2)[..., None] - 1
    melody = onsets * ((column == top) & (column >= MIDDLE_C))

    def highest_within(reach: int) -> Array:
        return near(top + 1, reach) - 1

    roof = xp.where(
        (top >= MIDDLE_C) & protect, highest_within(1), highest_within(HARMONY_REACH).clip(min=ALWAYS_OPEN_BELOW - 1)
    )
    scale = xp.tile(near(xp.amax(split_last(sounding, 7, 12), 2), HARMONY_REACH), (1, 1, 7))
    required = melody * protect
    melody_held = sustain(required, held) - required
    may_strike = 1 - melody_held * (1 - later(required)) * (1 - later(onsets, -1))
    # A figure may use a beat's second sixteenth, but the tune may not slip on to it.
    dragging = later(melody) * (1 - onsets) if figures else 1 - xp.amax(onsets, 2)[..., None]
    may_strike = may_strike * (1 - (places[..., None] % 4 == 1) * dragging)
    foreign = 1 - near(sounding)
    open_cells = scale * ((column <= roof) & (highest_within(SILENCE_REACH) >= 0)) * (1 - foreign * (column < LOW_E))
    return Guide(
        melody,
        open_cells,
        foreign,
        1 - sounding,
        may_strike,
        xp.ones_like(foreign) if figures else 1 - foreign,
        onsets * later(onsets),
        _first_halves(melody_held),
        required,
        sounding * cast(sounding.cumsum(2), sounding.dtype),
    )


def _first_halves(held: Array) -> Array:
    """Of each run of held cells, those in the first half of its note."""
    xp = library(held)

    def run_so_far(cells: Array) -> Array:
        total = cells.cumsum(2, dtype=xp.int32)
        return total - running_max(total * (cells == 0), 2)

    return (run_so_far(held.mT) < xp.flip(run_so_far(xp.flip(held.mT, (2,))), (2,))).mT * held


def _clashes(sounding: Array) -> Array:
    """Cells a semitone from a sounding note, or in the bass as much as a major third."""
    padded = pad(sounding, (4, 4))
    beside = [padded[..., 4 - gap :][..., :PITCHES] + padded[..., 4 + gap :][..., :PITCHES] for gap in (1, 2, 3, 4)]
    low = count_to(PITCHES, sounding) < MUDDY_BELOW
    return (beside[0] + (beside[1] + beside[2] + beside[3]) * low).clip(max=1)


def decode(logits: Array, guide: Guide) -> Array:
    """(batch, 2, steps, 84) logits of "strike" and "hold" to a binary roll.

    One strike makes a whole note, so the generator decides about notes and not about cells. The gradient is that of
    the same rules applied to probabilities, so it knows what each rule will make of a decision.
    """
    onsets, holds, forced = _apply_rules(flags(logits > 0), guide)
    # A pitch new to the passage starts only where it does not grate, and no note is drawn out into a clash.
    clashes = _clashes(sustain(onsets, holds))
    may_start, may_hold = 1 - guide.foreign * clashes, 1 - guide.silent * clashes * (1 - forced)

    def written(onsets: Array, holds: Array) -> Array:
        onsets = onsets * may_start
        return library(logits).stack([sustain(onsets, holds * may_hold), onsets], 1)

    roll = written(onsets, holds)
    if not getattr(logits, "requires_grad", False):
        return roll
    expected = written(*_apply_rules(logits.sigmoid(), guide)[:2])
    return roll + (expected - expected.detach())


def with_bass(roll: Array, source: Array, guide: Guide, places: Array, strikes: Array) -> Array:
    """Gives the bass back to each half bar that has lost it, there or an octave up, as the `strikes` logits prefer."""
    xp = library(roll)

    def low(cells: Array) -> Array:
        return split_last(cells[..., :MIDDLE_C], -1, 12)

    starts, bass = places[..., None] % 8 == 0, low(guide.voice == 1)
    choices = bass | pad(bass, (0, 0, 1, -1))  # More than an octave up, it is a bass no longer.
    found = xp.amax(low(roll[:, 0]) * (choices | pad(bass, (0, 0, -1, 1))), 2)
    late = xp.amax(low(later(roll[:, 1], -1)) * choices, 2)
    lost = bass.any(2) * starts * (1 - found) * (1 - late)
    liking = xp.where(choices, low(strikes), -xp.inf)
    onsets = join_from(lost[:, :, None] * (liking == xp.amax(liking, 2)[:, :, None]), 2)
    # It lasts as the source's note does, up to the end of the half bar.
    holds = xp.tile(xp.amax(bass * low(source[:, 0] - source[:, 1]), 2) * ~starts, (1, 1, MIDDLE_C // 12))
    restored = sustain(onsets, holds * (1 - roll[:, 0, :, :MIDDLE_C]))
    return roll + pad(xp.stack([restored, onsets], 1), (0, PITCHES - MIDDLE_C))


def _apply_rules(decisions: Array, guide: Guide) -> tuple[Array, Array, Array]:
    """Onsets, holds, and the holds that were forced."""
    onsets, holds = decisions.swapaxes(0, 1)
    onsets = onsets * (guide.open * guide.may_strike)
    onsets = onsets * (1 - (1 - guide.may_repeat) * later(onsets))
    # A melody note that comes early does not come late as well, and one that does not come at all is put back.
    onsets = onsets * (1 - later(guide.required) * (1 - guide.required) * later(onsets, 2))
    onsets = onsets + guide.required * (1 - onsets) * (1 - later(onsets)) * (1 - later(onsets, -1))
    forced = library(decisions).maximum(later(onsets * (1 - guide.may_be_short)), guide.must_hold)
    return onsets, (holds + (1 - holds) * forced) * guide.open, forced
