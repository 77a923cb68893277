"""The terms of the studio's losses. Rolls are (batch, channels, steps, 84)."""

from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor

from cyclegan.gan.generator import later
from cyclegan.gan.recipe import Recipe
from cyclegan.gan.roll import MIDDLE_C, PITCHES
from cyclegan.gan.studio.generator import strikes_and_holds
from cyclegan.gan.studio.guide import Guide, decode, read_guide
from cyclegan.gan.trainable import Batch, Terms, TorchGenerator

FREE_COUNT_CHANGE = 0.22  # as a logarithm
LIVE_LOGITS = 6.0


def genre_loss(scores: Tensor, genre: int) -> Tensor:
    """Cross-entropy of a head that is positive for genre B."""
    return F.softplus((1 - 2 * genre) * scores.mean(1)).mean()


def margin_loss(scores: Tensor, genre: int, margin: Tensor) -> Tensor:
    """Pushes a phrase until that head is sure of it and no further, so that phrases do not all end up alike."""
    return F.softplus(margin + (1 - 2 * genre) * scores.mean(1), beta=2).mean()


def rebuilding_loss(source: Tensor, logits: Tensor) -> Tensor:
    """The cycle loss for notes: cross-entropy of the decisions that would write the source, per cell of it."""
    counted = torch.stack([torch.ones_like(source[:, 0]), later(source[:, 0]) * (1 - source[:, 1])], 1)
    return F.binary_cross_entropy_with_logits(
        logits, strikes_and_holds(source), counted, reduction="sum"
    ) / source.sum().clamp(min=1)


def chroma_loss(source: Tensor, result: Tensor, count_rests: bool = True) -> Tensor:
    """One less the cosine of the pitch classes that sound, over each two beats."""
    beats = [roll[:, 0].reshape(len(roll), -1, 4, roll.shape[3] // 12, 12).sum((2, 3)) for roll in (source, result)]
    a, b = (chroma[:, 1:] + chroma[:, :-1] for chroma in beats)
    sounds = (a.sum(2) > 0).float()
    cosine = (a * b).sum(2) / ((a.square().sum(2) + 0.1) * (b.square().sum(2) + 0.5)).sqrt()
    in_rests = count_rests * b.sum(2) / (b.sum(2) + 2)
    return torch.lerp(in_rests, 1 - cosine, sounds).sum() / sounds.sum().clamp(min=1)


def melody_loss(guide: Guide, logits: Tensor) -> Tensor:
    """Each melody note is struck within a step of its place, by the generator's own choice."""
    strike = logits[:, 0]
    padded = F.pad(strike, (0, 0, 1, 1), value=-20.0)
    best = torch.maximum(strike, torch.maximum(padded[:, :-2], padded[:, 2:]))
    melody: Tensor = guide.melody
    return (F.softplus(-best) * melody).sum() / melody.sum().clamp(min=1)


def bass_line_loss(source: Tensor, result: Tensor, guide: Guide) -> Tensor:
    """Where the source strikes a bass note, its pitch class is the lowest that sounds, then or a step later."""
    struck = source[:, 1] * (guide.voice == 1) * (torch.arange(PITCHES, device=source.device) < MIDDLE_C)
    sounding = result[:, 0]
    lowest = sounding * (2 * (sounding - sounding.cumsum(2))).exp()
    wanted, found = (torch.unflatten(cells, 2, (-1, 12)).sum(2) for cells in (struck, lowest))
    return (wanted * (1 - torch.maximum(found, later(found, -1)))).sum() / wanted.sum().clamp(min=1)


def stray_loss(result: Tensor, guide: Guide) -> Tensor:
    """The share of notes that last one step at a new pitch. A few are passing notes; more are litter."""
    sounding, onsets = result.unbind(1)
    strays: Tensor = onsets * (1 - later(sounding - onsets, -1)) * guide.foreign
    return strays.sum() / onsets.detach().sum().clamp(min=1)


def count_loss(source: Tensor, result: Tensor) -> Tensor:
    return F.relu(((result[:, 1].sum() + 1) / (source[:, 1].sum() + 1)).log().abs() - FREE_COUNT_CHANGE)


def edit_losses(given: Tensor, result: Tensor, logits: Tensor, guide: Guide) -> tuple[Tensor, Tensor]:
    """The cost of editing, and of refusing so firmly that no gradient could reopen the question.

    Without them logits drift out of the sigmoid's reach in long runs, and notes freeze into clusters.
    """
    towards_edit = logits * (1 - 2 * strikes_and_holds(given))
    live = torch.stack([guide.open, guide.open * later(result[:, 0].detach())], 1) / given.sum().clamp(min=1)
    return (F.relu(towards_edit) * live).sum(), (F.relu(-towards_edit - LIVE_LOGITS).square() * live).sum()


def studio_transfer(there: TorchGenerator, back: TorchGenerator, real: Batch, recipe: Recipe) -> tuple[Tensor, Terms]:
    """Half of the batch is on its second pass, as it will be in use, and goes on round the cycle."""
    source, places = real
    guide = read_guide(source, places, recipe.figures)
    first, second = slice(len(source) // 2), slice(len(source) // 2, None)
    given = source
    if recipe.passes > 1:
        with (
            torch.no_grad(),
            torch.autocast(
                source.device.type, enabled=torch.is_autocast_enabled(source.device.type), cache_enabled=False
            ),
        ):
            once = decode(there(source[second], places[second], guide.rows(second)), guide.rows(second))
        given = torch.cat([source[first], once])
    logits = cast(Tensor, there(given, places, guide))
    # Under noise only a firm decision pays, and the half-hearted ones are what scatters notes.
    fake = decode(logits + recipe.logit_noise * torch.randn_like(logits), guide)
    made = fake[second]
    rebuilt = back(made, places[second], read_guide(made, places[second], recipe.figures))
    edit, stiffness = edit_losses(given, fake, logits, guide)
    return fake, {
        "cycle": rebuilding_loss(source[second], rebuilt),
        "chroma": chroma_loss(source, fake),
        "bass": chroma_loss(source[..., :MIDDLE_C], fake[..., :MIDDLE_C], count_rests=False),
        "bass_line": bass_line_loss(source, fake, guide),
        "stray": stray_loss(fake, guide),
        "melody": melody_loss(guide, logits),
        "count": count_loss(source, fake),
        "edit": edit,
        "stiffness": stiffness,
    }
