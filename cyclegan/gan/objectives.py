"""The paper's Equations 1 and 2, as modules, so that each can be compiled and wrapped for several processes."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import torch
from torch import Tensor, nn

from cyclegan.gan.paper import discriminator_loss, generator_loss, paper_transfer
from cyclegan.gan.presets import FEATURES, GENRE, MIXED, PLAIN, Discriminators, GeneratorPair, Question
from cyclegan.gan.recipe import Recipe
from cyclegan.gan.studio.adaptive_weight import AdaptiveWeight
from cyclegan.gan.studio.feature_matching import FeatureMatching
from cyclegan.gan.studio.losses import genre_loss, margin_loss, studio_transfer
from cyclegan.gan.trainable import Batch, Terms


def _ask(discriminators: Discriminators, questions: Sequence[Question], recipe: Recipe) -> list[Terms]:
    draws = [torch.randn_like(batch.roll) for batch, _ in (questions[:1] if recipe.shared_noise else questions)]
    noises = [recipe.sigma_d * (draw.abs() if recipe.noise == "absolute" else draw) for draw in draws]
    noisy = [
        (batch._replace(roll=batch.roll + noise), heads)
        for (batch, heads), noise in zip(questions, cycle(noises), strict=False)
    ]
    answers: list[Terms] = discriminators(noisy)
    return answers


def _judges_of(genre: int, recipe: Recipe) -> list[str]:
    return [PLAIN[genre], *[MIXED[genre]] * (recipe.variant != "base")]


class GeneratorObjective(nn.Module):
    def __init__(
        self,
        generators: GeneratorPair,
        discriminators: Discriminators,
        feature_matching: FeatureMatching,
        adaptive_weights: Mapping[str, AdaptiveWeight],
        recipe: Recipe,
    ) -> None:
        super().__init__()
        self.generators, self.recipe = generators, recipe
        # In a tuple, so that their state is not this module's.
        self._held_apart = discriminators, feature_matching, adaptive_weights
        named = {
            name.removesuffix("_weight"): value for name, value in vars(recipe).items() if name.endswith("_weight")
        }
        # As tensors, so that a run with other weights finds its compiled code in the cache.
        self._weights = {
            name: torch.tensor(float(weight), device=feature_matching.mean.device)
            for name, weight in (named | {"adversarial": 1, "mixed": recipe.gamma, "copy": 0}).items()
        }
        self._margin = torch.tensor(float(recipe.genre_margin), device=feature_matching.mean.device)

    def prepare_for(self, step: int) -> None:
        self._weights["copy"].fill_(self.recipe.cycle_weight * (step < self.recipe.copy_steps))

    def forward(self, real: Sequence[Batch]) -> tuple[Tensor, Terms, list[Tensor]]:
        """The loss, its unweighted terms, and the fakes; `fakes[i]` was made from `real[i]`."""
        recipe, pair, (discriminators, feature_matching, adaptive_weights) = (
            self.recipe,
            self.generators,
            self._held_apart,
        )
        transfer = paper_transfer if recipe.is_paper else studio_transfer
        fakes, parts = zip(
            *(transfer(pair.away_from(i), pair.away_from(1 - i), real[i], recipe) for i in (0, 1)), strict=True
        )
        terms = {name: parts[0][name] + parts[1][name] for name in parts[0]}
        reported: Terms = {}
        for name, adaptive in adaptive_weights.items():
            reported |= {f"{name}_from_{PLAIN[i]}": parts[i][name] for i in (0, 1)}
            terms[name] = adaptive(torch.stack([part[name] for part in parts]))
        genre = [GENRE] * (recipe.genre_weight > 0)
        to_b, to_a = _ask(
            discriminators,
            [(real[i]._replace(roll=fakes[i]), _judges_of(1 - i, recipe) + genre) for i in (0, 1)],
            recipe,
        )
        terms["adversarial"] = generator_loss(to_a[PLAIN[0]]) + generator_loss(to_b[PLAIN[1]])
        if recipe.variant != "base":
            terms["mixed"] = generator_loss(to_a[MIXED[0]]) + generator_loss(to_b[MIXED[1]])
        if genre:
            terms["genre"] = margin_loss(to_a[GENRE], 0, self._margin) + margin_loss(to_b[GENRE], 1, self._margin)
        if recipe.variety_weight:
            terms["variety"] = feature_matching(to_a[FEATURES], 0) + feature_matching(to_b[FEATURES], 1)
        loss = torch.stack([term * self._weights[name] for name, term in terms.items()]).sum()
        return (
            loss,
            {name: term.detach() for name, term in (terms | reported).items()},
            [fake.detach() for fake in fakes],
        )


class DiscriminatorObjective(nn.Module):
    def __init__(self, discriminators: Discriminators, recipe: Recipe) -> None:
        super().__init__()
        self.discriminators, self.recipe = discriminators, recipe

    def forward(self, real: Sequence[Batch], fakes: Sequence[Batch]) -> tuple[Tensor, list[Tensor]]:
        """`real` is A, B and perhaps C, which together are the paper's M. `fakes[i]` passes for genre i.

        Returns the loss, and the features that `FeatureMatching` observes.
        """
        recipe = self.recipe
        mixed, genre = list(MIXED) * (recipe.variant != "base"), [GENRE] * (recipe.genre_weight > 0)
        questions: list[Question] = [(fakes[i], _judges_of(i, recipe)) for i in (0, 1)]
        questions += [(batch, mixed + ([PLAIN[i], *genre] if i < 2 else [])) for i, batch in enumerate(real)]
        answers = _ask(self.discriminators, questions, recipe)
        on_fake, on_real = answers[:2], answers[2:]
        terms = []
        for i in (0, 1):
            terms.append(discriminator_loss(on_real[i][PLAIN[i]], on_fake[i][PLAIN[i]]))
            if mixed:
                on_mixture = torch.cat([scores[MIXED[i]] for scores in on_real])
                terms.append(recipe.gamma * discriminator_loss(on_mixture, on_fake[i][MIXED[i]]))
            if genre:
                terms.append(genre_loss(on_real[i][GENRE], i) / 4)
        seen = [*on_real[:2], *on_fake] if recipe.variety_weight else []
        return torch.stack(terms).sum(), [answer[FEATURES].detach() for answer in seen]
