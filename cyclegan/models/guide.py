"""The musical rules that the folded generator works under, in training and in use alike."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from cyclegan.models.generator import later
from cyclegan.music.roll import MIDDLE_C, PITCHES

HARMONY_REACH, SILENCE_REACH = 12, 2  # steps
ALWAYS_OPEN_BELOW = MIDDLE_C + 8


class Guide(NamedTuple):
    """Masks of (batch, steps, 84), all read off the source roll."""

    melody: Tensor  # onsets of the top line
    open: Tensor  # may sound: a pitch class heard nearby, not above the tune, not in a silence
    foreign: Tensor  # pitches that the source does not sound within a step
    may_strike: Tensor  # not in the middle of a melody note
    melody_late: Tensor  # the step after a held melody note's onset: it may move there, but not sound twice
    required: Tensor  # onsets that must come back within a step

    def rows(self, rows: slice) -> "Guide":
        return Guide(*(mask[rows] for mask in self))


def near(cells: Tensor, reach: int = 1) -> Tensor:
    """The highest value within so many steps."""
    return F.pad(cells, (0, 0, reach, reach)).unfold(1, 2 * reach + 1, 1).amax(3)


def sustain(onsets: Tensor, holds: Tensor) -> Tensor:
    """What sounds: each onset, and from there on while `holds` lasts. A scan in log(steps) rounds, with gradients."""
    sounding, carries, reach = onsets, holds * (1 - onsets), 1
    while reach < onsets.shape[1] and (reach < 64 or carries.any()):
        sounding = sounding + carries * later(sounding, reach)
        carries = carries * later(carries, reach)
        reach *= 2
    return sounding


@torch.no_grad()
def read_guide(source: Tensor, protect: bool = True) -> Guide:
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
    inside_melody = sustain(required, held) * (1 - required) * (1 - later(required)) * (1 - later(onsets, -1))
    open_cells = scale * ((column <= roof) & (highest_within(SILENCE_REACH) >= 0))
    return Guide(melody, open_cells, 1 - near(sounding), 1 - inside_melody, later(required) * held, required)


def decode(logits: Tensor, guide: Guide) -> Tensor:
    """(batch, 2, steps, 84) logits of "strike" and "hold" to a binary roll, with the sigmoid's gradient.

    One strike makes a whole note, so the generator decides about notes and not about cells.
    """
    hard = (logits > 0).float()
    if logits.requires_grad:
        soft = logits.sigmoid()
        hard = hard + (soft - soft.detach())
    onsets, holds = hard.unbind(1)
    onsets = onsets * (guide.open * guide.may_strike)
    onsets = onsets * (1 - guide.melody_late * later(onsets.detach()))
    struck = onsets.detach()
    onsets = onsets + guide.required * (1 - torch.maximum(struck, torch.maximum(later(struck), later(struck, -1))))
    # A pitch new to the passage lasts at least an eighth: a blip is litter, not harmony.
    holds = (holds + (1 - holds) * later(struck * guide.foreign)) * guide.open
    return torch.stack([sustain(onsets, holds), onsets], 1)
