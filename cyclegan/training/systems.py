"""What the two presets do differently: their networks, and what they ask of a transfer besides fooling them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from cyclegan.gan.guide import decode, read_guide
from cyclegan.gan.paper import PaperDiscriminator
from cyclegan.gan.roll import MIDDLE_C
from cyclegan.gan.trainable import TorchGenerator
from cyclegan.training import losses
from cyclegan.training.batches import Batch
from cyclegan.training.networks import FoldedDiscriminator
from cyclegan.training.recipe import Recipe

# The paper's D_A, D_B, D_A,m and D_B,m, and the studio's head that tells real A from real B.
PLAIN, MIXED, GENRE = ("a", "b"), ("a_mixed", "b_mixed"), "genre"
HEADS = (*PLAIN, *MIXED, GENRE)
FEATURES = "features"  # Comes with every answer of the shared discriminators.

Question = tuple[Batch, Sequence[str]]  # rolls, and the discriminators to ask about them
Terms = dict[str, Tensor]


class Discriminators(nn.Module, ABC):
    @abstractmethod
    def forward(self, questions: Sequence[Question]) -> list[Terms]:
        """For each question, (batch, patches) scores by discriminator."""


class SeparateDiscriminators(Discriminators):
    def __init__(self, heads: Sequence[str]) -> None:
        super().__init__()
        self.networks = nn.ModuleDict({head: PaperDiscriminator() for head in heads})

    def forward(self, questions: Sequence[Question]) -> list[Terms]:
        return [{head: self.networks[head](batch.roll).flatten(1) for head in heads} for batch, heads in questions]


class SharedDiscriminators(Discriminators):
    """One trunk for all, so that the extra discriminators cost next to nothing."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.network = FoldedDiscriminator(recipe.discriminator, len(HEADS), recipe.deep_features)

    def forward(self, questions: Sequence[Question]) -> list[Terms]:
        rolls, places = (torch.cat(tensors) for tensors in zip(*(batch for batch, _ in questions), strict=True))
        all_scores, all_features = (answer.chunk(len(questions)) for answer in self.network(rolls, places))
        return [
            {head: scores[..., HEADS.index(head)] for head in heads} | {FEATURES: features}
            for scores, features, (_, heads) in zip(all_scores, all_features, questions, strict=True)
        ]


def new_discriminators(recipe: Recipe) -> Discriminators:
    if not recipe.is_paper:
        return SharedDiscriminators(recipe)
    return SeparateDiscriminators([*PLAIN, *MIXED * (recipe.variant != "base"), *[GENRE] * (recipe.genre_weight > 0)])


def paper_transfer(there: TorchGenerator, back: TorchGenerator, real: Batch, recipe: Recipe) -> tuple[Tensor, Terms]:
    fake = there(real.roll)
    return fake, {"cycle": (back(fake) - real.roll).abs().mean(), "copy": losses.copying_loss(real.roll, fake)}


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
    edit, stiffness = losses.edit_losses(given, fake, logits, guide)
    return fake, {
        "cycle": losses.rebuilding_loss(source[second], rebuilt),
        "chroma": losses.chroma_loss(source, fake),
        "bass": losses.chroma_loss(source[..., :MIDDLE_C], fake[..., :MIDDLE_C], count_rests=False),
        "bass_line": losses.bass_line_loss(source, fake, guide),
        "stray": losses.stray_loss(fake, guide),
        "melody": losses.melody_loss(guide, logits),
        "count": losses.count_loss(source, fake),
        "edit": edit,
        "stiffness": stiffness,
    }
