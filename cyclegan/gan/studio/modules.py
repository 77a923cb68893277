"""The studio's generator and discriminator as torch modules. `generator.py` says what the first computes."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.gan.architecture import Architecture
from cyclegan.gan.studio.cues import FIGURE_CUES, NOTE_CUES_START
from cyclegan.gan.studio.generator import OCTAVES, StudioGenerator, fold
from cyclegan.gan.studio.view import SHEET_FEATURES, View
from cyclegan.gan.trainable import TorchGenerator
from cyclegan.networks.modules import Trunk
from cyclegan.networks.precision import fast_precision
from cyclegan.networks.trunk import trunk
from cyclegan.song.grid import STEPS_PER_BAR

FAINTEST_FEATURE = 0.02


class TrainableGenerator(TorchGenerator):
    """The studio generator, which starts out as the identity."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.sizes = sizes
        start = F.pad(torch.tensor(NOTE_CUES_START), (0, FIGURE_CUES * sizes.figures)).flatten()
        features = (3 + sizes.figures) * OCTAVES + sizes.lead_sheet * SHEET_FEATURES
        self.trunk = Trunk(features, STEPS_PER_BAR, sizes.width, sizes.pitch_width, len(sizes.dilations))
        self.by_octave = nn.Linear(sizes.width, 4 * OCTAVES)
        self.by_cue = nn.Linear(sizes.width, len(start))
        for head in (self.by_octave, self.by_cue):
            nn.init.normal_(head.weight, std=0.02)
        self.by_octave.bias.data = torch.tensor([2.0, 2, -4, -1]).repeat_interleave(OCTAVES)
        self.by_cue.bias.data = start
        if sizes.figures:  # Weights that depend on nothing but the place, and so come round in every bar or beat.
            self.bar_pattern, self.beat_pattern = (nn.Parameter(torch.zeros(n, len(start))) for n in (STEPS_PER_BAR, 4))

    def forward(self, roll: Tensor, places: Tensor, view: View) -> Any:
        return StudioGenerator(self, self.sizes).logits(roll, places, view)

    def rewrite(self, roll: Tensor, places: Tensor, sheet: Tensor, strength: float, protect: bool) -> Any:
        with fast_precision(roll.device):
            return StudioGenerator(self, self.sizes).rewrite(roll, places, sheet, strength, protect)


class StudioDiscriminator(nn.Module):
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
