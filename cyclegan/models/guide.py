"""The musical rules that the folded generator works under, in training and in use alike."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from cyclegan.models.generator import later
from cyclegan.music.roll import MIDDLE_C, PITCHES

HARMONY_REACH, SILENCE_REACH = 12, 2  # steps
ALWAYS_OPEN_BELOW = MIDDLE_C + 8
LOW_E, MUDDY_BELOW = 4, MIDDLE_C - 12


class Guide(NamedTuple):
    """Masks of (batch, steps, 84), all read off the source roll."""

    melody: Tensor  # onsets of the top line
    open: Tensor  # may sound: a pitch class heard nearby, not above the tune, not in a silence
    foreign: Tensor  # pitches that the source does not sound within a step
    silent: Tensor  # in the source
    may_strike: Tensor  # not inside a melody note, nor where the beat would drag
    may_be_short: Tensor  # a note struck here may last a single step
    may_repeat: Tensor  # struck here and a step before, as the source is
    must_hold: Tensor  # the first half of a melody note
    required: Tensor  # onsets that must come back within a step
    voice: Tensor  # what sounds, numbered from 1 at the bottom

    def rows(self, rows: slice) -> "Guide":
        return Guide(*(mask[rows] for mask in self))


def near(cells: Tensor, reach: int = 1) -> Tensor:
    """The highest value within so many steps."""
    return F.pad(cells, (0, 0, reach, reach)).unfold(1, 2 * reach + 1, 1).amax(3)


def voices(sounding: Tensor) -> Tensor:
    return sounding * sounding.cumsum(-1)


def sustain(onsets: Tensor, holds: Tensor) -> Tensor:
    """What sounds: each onset, and from there on while `holds` lasts. A scan in log(steps) rounds, with gradients."""
    sounding, carries, reach = onsets, holds * (1 - onsets), 1
    while reach < onsets.shape[1] and (reach < 64 or carries.any()):
        sounding = sounding + carries * later(sounding, reach)
        carries = carries * later(carries, reach)
        reach *= 2
    return sounding


@torch.no_grad()
def read_guide(source: Tensor, places: Tensor, figures: bool, protect: bool = True) -> Guide:
    sounding, onsets = source.unbind(1)
    held = sounding - onsets
    column = torch.arange(PITCHES, device=source.device)
    top = (sounding * (column + 1)).amax(2, keepdim=True) - 1
    melody = onsets * ((column == top) & (column >= MIDDLE_C))

    def highest_within(reach: int) -> Tensor:
        return near(top + 1, reach) - 1

    roof = torch.where(
        (top >= MIDDLE_C) & protect, highest_within(1), highest_within(HARMONY_REACH).clamp(min=ALWAYS_OPEN_BELOW - 1)
    )
    scale = near(sounding.unflatten(2, (7, 12)).amax(2), HARMONY_REACH).repeat(1, 1, 7)
    required = melody * protect
    melody_held = sustain(required, held) - required
    may_strike = 1 - melody_held * (1 - later(required)) * (1 - later(onsets, -1))
    # A figure may use a beat's second sixteenth, but the tune may not slip on to it.
    dragging = later(melody) * (1 - onsets) if figures else 1 - onsets.amax(2, keepdim=True)
    may_strike = may_strike * (1 - (places[..., None] % 4 == 1) * dragging)
    foreign = 1 - near(sounding)
    open_cells = scale * ((column <= roof) & (highest_within(SILENCE_REACH) >= 0)) * (1 - foreign * (column < LOW_E))
    return Guide(
        melody,
        open_cells,
        foreign,
        1 - sounding,
        may_strike,
        torch.ones_like(foreign) if figures else 1 - foreign,
        onsets * later(onsets),
        _first_halves(melody_held),
        required,
        voices(sounding),
    )


def _first_halves(held: Tensor) -> Tensor:
    """Of each run of held cells, those in the first half of its note."""
    lanes = held.mT.contiguous()

    def run_so_far(cells: Tensor) -> Tensor:
        total = cells.cumsum(2)
        return total - (total * (1 - cells)).cummax(2).values

    return (run_so_far(lanes) < run_so_far(lanes.flip(2)).flip(2)).mT * held


def _clashes(sounding: Tensor) -> Tensor:
    """Cells a semitone from a sounding note, or in the bass as much as a major third."""
    padded = F.pad(sounding, (4, 4))
    beside = [padded[..., 4 - gap :][..., :PITCHES] + padded[..., 4 + gap :][..., :PITCHES] for gap in (1, 2, 3, 4)]
    low = torch.arange(PITCHES, device=sounding.device) < MUDDY_BELOW
    return (beside[0] + (beside[1] + beside[2] + beside[3]) * low).clamp(max=1)


def decode(logits: Tensor, guide: Guide) -> Tensor:
    """(batch, 2, steps, 84) logits of "strike" and "hold" to a binary roll.

    One strike makes a whole note, so the generator decides about notes and not about cells. The gradient is that of
    the same rules applied to probabilities, so it knows what each rule will make of a decision.
    """
    onsets, holds, forced = _apply_rules((logits > 0).float(), guide)
    # A pitch new to the passage starts only where it does not grate, and no note is drawn out into a clash.
    clashes = _clashes(sustain(onsets, holds))
    may_start, may_hold = 1 - guide.foreign * clashes, 1 - guide.silent * clashes * (1 - forced)

    def written(onsets: Tensor, holds: Tensor) -> Tensor:
        onsets = onsets * may_start
        return torch.stack([sustain(onsets, holds * may_hold), onsets], 1)

    roll = written(onsets, holds)
    if not logits.requires_grad:
        return roll
    expected = written(*_apply_rules(logits.sigmoid(), guide)[:2])
    return roll + (expected - expected.detach())


def with_bass(roll: Tensor, source: Tensor, places: Tensor, strikes: Tensor) -> Tensor:
    """Gives the bass back to each half bar that has lost it, there or an octave up, as the `strikes` logits prefer."""

    def low(cells: Tensor) -> Tensor:
        return torch.unflatten(cells[..., :MIDDLE_C], 2, (-1, 12))

    starts, bass = places[..., None] % 8 == 0, low(voices(source[:, 0]) == 1)
    choices = bass | F.pad(bass, (0, 0, 1, -1))  # More than an octave up, it is a bass no longer.
    found = (low(roll[:, 0]) * (choices | F.pad(bass, (0, 0, -1, 1)))).amax(2)
    late = (low(later(roll[:, 1], -1)) * choices).amax(2)
    lost = bass.any(2) * starts * (1 - found) * (1 - late)
    liking = low(strikes).masked_fill(~choices, -torch.inf)
    onsets = (lost[:, :, None] * (liking == liking.amax(2, keepdim=True))).flatten(2)
    # It lasts as the source's note does, up to the end of the half bar.
    holds = ((bass * low(source[:, 0] - source[:, 1])).amax(2) * ~starts).repeat(1, 1, MIDDLE_C // 12)
    restored = sustain(onsets, holds * (1 - roll[:, 0, :, :MIDDLE_C]))
    return roll + F.pad(torch.stack([restored, onsets], 1), (0, PITCHES - MIDDLE_C))


def _apply_rules(decisions: Tensor, guide: Guide) -> tuple[Tensor, Tensor, Tensor]:
    """Onsets, holds, and the holds that were forced."""
    onsets, holds = decisions.unbind(1)
    onsets = onsets * (guide.open * guide.may_strike)
    onsets = onsets * (1 - (1 - guide.may_repeat) * later(onsets))
    # A melody note that comes early does not come late as well, and one that does not come at all is put back.
    onsets = onsets * (1 - later(guide.required) * (1 - guide.required) * later(onsets, 2))
    onsets = onsets + guide.required * (1 - onsets) * (1 - later(onsets)) * (1 - later(onsets, -1))
    forced = torch.maximum(later(onsets * (1 - guide.may_be_short)), guide.must_hold)
    return onsets, (holds + (1 - holds) * forced) * guide.open, forced
