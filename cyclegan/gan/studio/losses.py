"""The terms of the studio's losses. Rolls are (batch, channels, steps, 84)."""

from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor

from cyclegan.gan.generator import later
from cyclegan.gan.recipe import Recipe
from cyclegan.gan.roll import MIDDLE_C, PITCHES
from cyclegan.gan.studio.generator import read_rules, strikes_and_holds
from cyclegan.gan.studio.tune_rules import sheet_after
from cyclegan.gan.studio.view import View, read_view
from cyclegan.gan.trainable import Batch, Terms, TorchGenerator
from cyclegan.song.grid import STEPS_PER_BEAT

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


def melody_loss(view: View, logits: Tensor) -> Tensor:
    """Each melody note is struck within a step of its place, by the generator's own choice."""
    strike = logits[:, 0]
    padded = F.pad(strike, (0, 0, 1, 1), value=-20.0)
    best = torch.maximum(strike, torch.maximum(padded[:, :-2], padded[:, 2:]))
    melody: Tensor = view.melody
    return (F.softplus(-best) * melody).sum() / melody.sum().clamp(min=1)


def footing_loss(put_back: Tensor, logits: Tensor) -> Tensor:
    """The bass notes and thirds that the rules had to put back, for each beat, so that the generator learns them."""
    return (F.softplus(-logits[:, 0]) * put_back).sum(2).mean() * STEPS_PER_BEAT


def bass_line_loss(source: Tensor, result: Tensor, view: View) -> Tensor:
    """Where the source strikes a bass note, its pitch class is the lowest that sounds, then or a step later."""
    struck = source[:, 1] * (view.voice == 1) * (torch.arange(PITCHES, device=source.device) < MIDDLE_C)
    sounding = result[:, 0]
    lowest = sounding * (2 * (sounding - sounding.cumsum(2))).exp()
    wanted, found = (torch.unflatten(cells, 2, (-1, 12)).sum(2) for cells in (struck, lowest))
    return (wanted * (1 - torch.maximum(found, later(found, -1)))).sum() / wanted.sum().clamp(min=1)


def stray_loss(result: Tensor, view: View) -> Tensor:
    """The share of notes that last one step at a new pitch. A few are passing notes; more are litter."""
    sounding, onsets = result.unbind(1)
    strays: Tensor = onsets * (1 - later(sounding - onsets, -1)) * view.foreign
    return strays.sum() / onsets.detach().sum().clamp(min=1)


def count_loss(source: Tensor, result: Tensor) -> Tensor:
    return F.relu(((result[:, 1].sum() + 1) / (source[:, 1].sum() + 1)).log().abs() - FREE_COUNT_CHANGE)


def edit_losses(given: Tensor, result: Tensor, logits: Tensor, open_cells: Tensor) -> tuple[Tensor, Tensor]:
    """The cost of editing, and of refusing so firmly that no gradient could reopen the question.

    Without them logits drift out of the sigmoid's reach in long runs, and notes freeze into clusters.
    """
    towards_edit = logits * (1 - 2 * strikes_and_holds(given))
    live = torch.stack([open_cells, open_cells * later(result[:, 0].detach())], 1) / given.sum().clamp(min=1)
    return (F.relu(towards_edit) * live).sum(), (F.relu(-towards_edit - LIVE_LOGITS).square() * live).sum()


def studio_transfer(there: TorchGenerator, back: TorchGenerator, real: Batch, recipe: Recipe) -> tuple[Tensor, Terms]:
    """Half of the batch is on its second pass, as it will be in use, and goes on round the cycle."""
    (source, places, sheet), sizes = real, recipe.generator
    rules = read_rules(sizes, *real)
    view = rules.view
    first, second = slice(len(source) // 2), slice(len(source) // 2, None)
    given = source
    if recipe.passes > 1:
        with (
            torch.no_grad(),
            torch.autocast(
                source.device.type, enabled=torch.is_autocast_enabled(source.device.type), cache_enabled=False
            ),
        ):
            its_rules = read_rules(sizes, source[second], places[second], sheet[second])
            once, _ = its_rules.decode(there(source[second], places[second], its_rules.view))
        given = torch.cat([source[first], once])
    logits = cast(Tensor, there(given, places, view))
    # Under noise only a firm decision pays, and the half-hearted ones are what scatters notes.
    fake, put_back = rules.decode(logits + recipe.logit_noise * torch.randn_like(logits))
    made = fake[second]
    its_sheet = sheet_after(sheet[second], source[second], made) if sizes.lead_sheet else None
    rebuilt = back(made, places[second], read_view(made, its_sheet))
    edit, stiffness = edit_losses(given, fake, logits, rules.open)
    return fake, {
        "cycle": rebuilding_loss(source[second], rebuilt),
        "chroma": chroma_loss(source, fake),
        "bass": chroma_loss(source[..., :MIDDLE_C], fake[..., :MIDDLE_C], count_rests=False),
        "bass_line": bass_line_loss(source, fake, view),
        "stray": stray_loss(fake, view),
        "melody": melody_loss(view, logits),
        "footing": footing_loss(put_back, logits),
        "count": count_loss(source, fake),
        "edit": edit,
        "stiffness": stiffness,
    }
