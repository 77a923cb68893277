"""The networks of a run, their optimisers, and one step of each. A step does not wait for the device."""

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from cyclegan.data.dataset import Phrases
from cyclegan.gan.objectives import DiscriminatorObjective, GeneratorObjective
from cyclegan.gan.paper import TrainableClassifier
from cyclegan.gan.presets import GeneratorPair, new_discriminators
from cyclegan.gan.recipe import Recipe
from cyclegan.gan.roll import PITCHES
from cyclegan.gan.studio.adaptive_weight import STRAY_ALLOWANCE, AdaptiveWeight
from cyclegan.gan.studio.feature_matching import FeatureMatching
from cyclegan.gan.trainable import Batch, Terms
from cyclegan.networks.precision import fast_precision
from cyclegan.song.grid import STEPS_PER_BAR
from cyclegan.training.device import memory_format
from cyclegan.training.gan.batches import Batches, Pool
from cyclegan.training.processes import Processes

CLASSIFIER_BATCH, CLASSIFIER_LEARNING_RATE, CLASSIFIER_DECAY = 32, 2e-3, 0.05
WARM_UP_STEPS = 30


class Trainer:
    def __init__(self, recipe: Recipe, genres: Sequence[Phrases], device: torch.device, processes: Processes) -> None:
        self.recipe, self.device, self.processes = recipe, device, processes
        if device.type == "cuda":
            torch.cuda.set_device(device)
            torch.backends.cudnn.benchmark = True
            # The only products left in full precision are the variety loss's, which need it.
            warnings.filterwarnings("ignore", "TensorFloat32 tensor cores")
        torch.manual_seed(recipe.seed)
        self.classifier, self.generators, self.discriminators = (
            TrainableClassifier(),
            GeneratorPair(recipe.generator),
            new_discriminators(recipe),
        )
        # What is validated and shipped: a running average of the generators, where the recipe keeps one.
        self.averaged = copy.deepcopy(self.generators).requires_grad_(False) if recipe.averaging else self.generators
        shape = (1 if recipe.is_paper else 2, recipe.bars * STEPS_PER_BAR, PITCHES)
        self._pools = nn.ModuleList(Pool(recipe.pool, shape) for _ in range(2 * (recipe.pool > 0)))
        self.networks = nn.ModuleDict(
            {"classifier": self.classifier, "generators": self.generators, "discriminators": self.discriminators}
        )
        self.feature_matching = FeatureMatching((4 if recipe.deep_features else 2) * recipe.discriminator_width)
        chroma, stray = AdaptiveWeight(recipe.chroma_allowance), AdaptiveWeight(STRAY_ALLOWANCE)
        self.adaptive_weights = {} if recipe.is_paper else {"chroma": chroma, "stray": stray}
        self.networks.update(
            {"pools": self._pools, "variety": self.feature_matching, "rein": chroma}
            | ({"stray_rein": stray} if recipe.stray_weight else {})
            | ({"averaged": self.averaged} if recipe.averaging else {})
        )
        self.networks.to(device, memory_format=memory_format(device))  # type: ignore[call-overload]

        betas = (0.5, recipe.beta2)
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "classifier": torch.optim.AdamW(self.classifier.parameters(), weight_decay=CLASSIFIER_DECAY, fused=True),
            "generators": torch.optim.Adam(self.generators.parameters(), betas=betas, fused=True),
            "discriminators": torch.optim.AdamW(
                self.discriminators.parameters(), betas=betas, weight_decay=recipe.discriminator_decay, fused=True
            ),
        }
        most = min(map(len, genres[:2])) if recipe.balance else None
        self._batches = [Batches(phrases, (recipe.seed, index), device, most) for index, phrases in enumerate(genres)]
        self.steps_per_epoch = max(min(map(len, self._batches[:2])) // (recipe.batch * processes.size), 1)

        self.compiled = False
        self._classify = self._shared(self.classifier)
        objective = GeneratorObjective(
            self.generators, self.discriminators, self.feature_matching, self.adaptive_weights, recipe
        )
        self._prepare_for = objective.prepare_for
        self._generator_objective = self._shared(objective)
        self._discriminator_objective = self._shared(DiscriminatorObjective(self.discriminators, recipe))

    def compile(self) -> None:
        """The work is done, or fails, in the next step."""
        self._generator_objective, self._discriminator_objective = (
            torch.compile(objective, mode="reduce-overhead", dynamic=False)
            for objective in (self._generator_objective, self._discriminator_objective)
        )
        self.compiled = True

    def classifier_step(self, step: int, steps: int) -> Terms:
        self._seed(0, step)
        cells = torch.cat([self._take(genre, step, CLASSIFIER_BATCH, 4).roll[:, 0] for genre in (0, 1)]) * 2 - 1
        with fast_precision(self.device):
            logits = self._classify(cells)
        loss = F.cross_entropy(
            logits.float(), torch.arange(2 * CLASSIFIER_BATCH, device=self.device) // CLASSIFIER_BATCH
        )
        self._descend("classifier", loss, CLASSIFIER_LEARNING_RATE * min((step + 1) / 50, 1 - step / steps))
        return {"classifier": loss.detach()}

    def step(self, step: int, progress: float) -> Terms:
        """One update of the generators, then one of the discriminators. `progress` runs from 0 to 1."""
        recipe = self.recipe
        self._seed(1, step)
        self._prepare_for(step)
        if self.compiled:
            torch.compiler.cudagraph_mark_step_begin()
        rate = recipe.learning_rate * min(
            1, (1 - progress) / (1 - recipe.decay_from), 1 if recipe.is_paper else (step + 1) / WARM_UP_STEPS
        )
        real = [self._take(genre, step, recipe.batch, recipe.bars) for genre in range(len(self._batches))]

        self.discriminators.requires_grad_(False)
        is_learning = step >= recipe.head_start
        with fast_precision(self.device), torch.set_grad_enabled(is_learning):
            loss, terms, made = self._generator_objective(real[:2])
        # CUDA graphs reuse their output buffers.
        terms, made = (
            {name: term.clone() for name, term in (terms | {"generators": loss.detach()}).items()},
            [fake.clone() for fake in made],
        )
        if is_learning:
            self._descend("generators", loss, rate * recipe.generator_rate, recipe.clip_gradients)
        for name, adaptive in self.adaptive_weights.items():
            adaptive.observe(torch.stack([terms[f"{name}_from_a"], terms[f"{name}_from_b"]]))
        if recipe.averaging:
            with torch.no_grad():
                share = max(recipe.averaging, 5 / (step + 5))  # So that a short run is not mostly its untrained start.
                torch._foreach_lerp_(list(self.averaged.parameters()), list(self.generators.parameters()), share)

        self.discriminators.requires_grad_(True)
        fakes = [real[i]._replace(roll=self._pools[i](made[i]) if recipe.pool else made[i]) for i in (1, 0)]
        with fast_precision(self.device):
            loss, features = self._discriminator_objective(real, fakes)
        if features:
            self.feature_matching.observe(torch.stack(features), step)
        terms["discriminators"] = loss.detach().clone()
        self._descend("discriminators", loss, rate)
        terms["loudness"] = torch.stack(
            [(made[i][:, 0] > 0.5).sum() / real[i].roll[:, 0].sum().clamp(min=1) for i in (0, 1)]
        ).min()
        return terms

    def _take(self, genre: int, step: int, size: int, bars: int) -> Batch:
        batch = self._batches[genre].take(
            step * self.processes.size + self.processes.rank, size, bars, self.recipe.transpose
        )
        return batch._replace(roll=batch.roll[:, :1]) if self.recipe.is_paper else batch

    def _seed(self, phase: int, step: int) -> None:
        """Chance depends only on the step, so a checkpoint need not hold any random state."""
        torch.manual_seed(
            int(np.random.SeedSequence((self.recipe.seed, self.processes.rank, phase, step)).generate_state(1)[0])
        )

    def _descend(self, name: str, loss: Tensor, rate: float, clip: float = 0) -> None:
        optimiser = self.optimisers[name]
        optimiser.param_groups[0]["lr"] = rate
        torch.autograd.backward(loss)
        if clip:
            nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], clip, foreach=self.device.type != "mps")
        optimiser.step()
        optimiser.zero_grad()

    def _shared(self, module: nn.Module) -> Callable[..., Any]:
        return DistributedDataParallel(module) if self.processes.size > 1 else module
