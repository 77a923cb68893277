"""A CycleGAN's two generators and its discriminators, as either preset has them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import nn

from cyclegan.gan.architecture import PAPER, Architecture
from cyclegan.gan.paper import PaperDiscriminator, PaperGenerator
from cyclegan.gan.recipe import Recipe
from cyclegan.gan.studio.modules import StudioDiscriminator, TrainableGenerator
from cyclegan.gan.trainable import Batch, Terms, TorchGenerator

# The paper's D_A, D_B, D_A,m and D_B,m, and the studio's head that tells real A from real B.
PLAIN, MIXED, GENRE = ("a", "b"), ("a_mixed", "b_mixed"), "genre"
HEADS = (*PLAIN, *MIXED, GENRE)
FEATURES = "features"  # Comes with every answer of the shared discriminators.

Question = tuple[Batch, Sequence[str]]  # rolls, and the discriminators to ask about them


class GeneratorPair(nn.Module):
    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.a_to_b, self.b_to_a = (
            PaperGenerator(sizes.width, sizes.residual_blocks) if sizes.network == PAPER else TrainableGenerator(sizes)
            for _ in range(2)
        )

    def away_from(self, genre: int) -> TorchGenerator:
        return self.b_to_a if genre else self.a_to_b


class Discriminators(nn.Module, ABC):
    @abstractmethod
    def forward(self, questions: Sequence[Question]) -> list[Terms]:
        """For each question, (batch, patches) scores by discriminator."""


class SeparateDiscriminators(Discriminators):
    def __init__(self, heads: Sequence[str], recipe: Recipe) -> None:
        super().__init__()
        self.networks = nn.ModuleDict(
            {head: PaperDiscriminator(recipe.discriminator_width, recipe.discriminator_kernels) for head in heads}
        )

    def forward(self, questions: Sequence[Question]) -> list[Terms]:
        return [{head: self.networks[head](batch.roll).flatten(1) for head in heads} for batch, heads in questions]


class SharedDiscriminators(Discriminators):
    """One trunk for all, so that the extra discriminators cost next to nothing."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.network = StudioDiscriminator(recipe.discriminator, len(HEADS), recipe.deep_features)

    def forward(self, questions: Sequence[Question]) -> list[Terms]:
        rolls, places = (torch.cat(tensors) for tensors in zip(*(batch[:2] for batch, _ in questions), strict=True))
        all_scores, all_features = (answer.chunk(len(questions)) for answer in self.network(rolls, places))
        return [
            {head: scores[..., HEADS.index(head)] for head in heads} | {FEATURES: features}
            for scores, features, (_, heads) in zip(all_scores, all_features, questions, strict=True)
        ]


def new_discriminators(recipe: Recipe) -> Discriminators:
    if not recipe.is_paper:
        return SharedDiscriminators(recipe)
    heads = [*PLAIN, *MIXED * (recipe.variant != "base"), *[GENRE] * (recipe.genre_weight > 0)]
    return SeparateDiscriminators(heads, recipe)
