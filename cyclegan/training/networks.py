"""The networks as torch modules: their parameters and how those start. `cyclegan.models` says what they compute."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.analysis import beat_network
from cyclegan.analysis.accents import ACCENTS
from cyclegan.gan import classifier
from cyclegan.gan.architecture import Architecture
from cyclegan.gan.cues import FIGURE_CUES, NOTE_CUES_START
from cyclegan.gan.guide import Guide
from cyclegan.gan.paper import PaperGenerator
from cyclegan.gan.studio import OCTAVES, FoldedGenerator, fold
from cyclegan.gan.trainable import TorchGenerator
from cyclegan.networks.layers import Weights
from cyclegan.networks.modules import Trunk
from cyclegan.networks.trunk import trunk
from cyclegan.song.grid import STEPS_PER_BAR
from cyclegan.training.precision import fast_precision

FAINTEST_FEATURE = 0.02


class TrainableGenerator(TorchGenerator):
    """The folded generator, which starts out as the identity."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.sizes = sizes
        start = F.pad(torch.tensor(NOTE_CUES_START), (0, FIGURE_CUES * sizes.figures)).flatten()
        self.trunk = Trunk(
            (3 + sizes.figures) * OCTAVES, STEPS_PER_BAR, sizes.width, sizes.pitch_width, len(sizes.dilations)
        )
        self.by_octave = nn.Linear(sizes.width, 4 * OCTAVES)
        self.by_cue = nn.Linear(sizes.width, len(start))
        for head in (self.by_octave, self.by_cue):
            nn.init.normal_(head.weight, std=0.02)
        self.by_octave.bias.data = torch.tensor([2.0, 2, -4, -1]).repeat_interleave(OCTAVES)
        self.by_cue.bias.data = start
        if sizes.figures:  # Weights that depend on nothing but the place, and so come round in every bar or beat.
            self.bar_pattern, self.beat_pattern = (nn.Parameter(torch.zeros(n, len(start))) for n in (STEPS_PER_BAR, 4))

    def forward(self, roll: Tensor, places: Tensor, guide: Guide) -> Any:
        return FoldedGenerator(self, self.sizes).logits(roll, places, guide)

    def rewrite(self, roll: Tensor, places: Tensor, strength: float, protect: bool) -> Any:
        with fast_precision(roll.device):
            return FoldedGenerator(self, self.sizes).rewrite(roll, places, strength, protect)


class GeneratorPair(nn.Module):
    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.a_to_b, self.b_to_a = (
            PaperGenerator() if sizes.network == "paper" else TrainableGenerator(sizes) for _ in range(2)
        )

    def away_from(self, genre: int) -> TorchGenerator:
        return self.b_to_a if genre else self.a_to_b


class FoldedDiscriminator(nn.Module):
    """Several discriminators on one trunk: (batch, eighths, heads) scores, and each phrase's features."""

    def __init__(self, sizes: Architecture, heads: int, deep_features: bool) -> None:
        super().__init__()
        self.dilations, self.deep_features = sizes.dilations, deep_features
        self.trunk = Trunk(4 * OCTAVES, STEPS_PER_BAR // 2, sizes.width, sizes.pitch_width, len(sizes.dilations))
        self.heads = nn.Sequential(
            nn.Linear(2 * sizes.width, 2 * sizes.width), nn.LeakyReLU(0.2), nn.Linear(2 * sizes.width, heads)
        )

    def forward(self, roll: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        eighths = fold(roll).unflatten(1, (-1, 2)).transpose(2, 3).flatten(3)
        hidden = trunk(self.trunk, self.dilations, eighths, places[:, ::2] // 2)
        pooled = 2 * torch.cat([hidden.relu().mean(2), (-hidden).relu().mean(2)], -1)
        widen, bend, score = self.heads
        deep = bend(widen(pooled))
        if not self.deep_features:
            return score(deep).float(), pooled.float().mean(1)
        # As logarithms, a share of the notes counts alike in a sparse phrase and a dense one.
        return score(deep).float(), (torch.cat([pooled, deep.relu()], -1).float().mean(1) + FAINTEST_FEATURE).log()


class TrainableClassifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 1
        for index, (width, kernel) in enumerate(classifier.LAYERS):
            convolution = nn.Conv2d(channels, width, kernel, kernel, bias=False)
            norm = nn.InstanceNorm2d(width, affine=True) if index else nn.Identity()
            layers.append(nn.Sequential(convolution, norm, nn.LeakyReLU(classifier.LEAK)))
            channels = width
        self.layers = nn.Sequential(*layers, nn.Conv2d(channels, 2, (1, OCTAVES), (1, OCTAVES), bias=False))

    def forward(self, cells: Tensor) -> Any:
        return classifier.Classifier(self).logits(cells)

    def as_it_stands(self) -> classifier.Classifier:
        return classifier.Classifier(Weights({name: held.cpu().numpy() for name, held in self.state_dict().items()}))


class TrainableBeatNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = beat_network.WIDTH
        self.stem = nn.Conv2d(ACCENTS, width, (1, beat_network.STEM_FRAMES), padding="same")
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, (1, 3), padding="same", dilation=step), nn.ReLU(), nn.Conv2d(width, width, 1)
            )
            for step in beat_network.DILATIONS
        )
        self.head = nn.Conv2d(width, 2, 1)

    def forward(self, frames: Tensor) -> Any:
        return beat_network.BeatNetwork(self).logits(frames)
