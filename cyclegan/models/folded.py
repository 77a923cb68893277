"""The studio networks. Octaves are folded into features, and layers mix around the circle of pitch classes.

Both are convolutional in time, so a whole song goes through without seams. Features are (batch, steps, 12, width).
"""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.models.card import Architecture
from cyclegan.models.cues import FIGURE_CUES, NOTE_CUES_START, figure_cues, note_cues
from cyclegan.models.generator import Generator
from cyclegan.models.guide import Guide, decode, read_guide, with_bass
from cyclegan.models.precision import fast_precision
from cyclegan.music.grid import STEPS_PER_BAR

OCTAVES = 7
PATTERN_GAIN = 5.0  # So that a pattern is learned sooner than any exception to it.
STEPS_AT_ONCE = 512  # Keeps the features in the CPU's cache, and memory flat for any length of song.
# Below strength 1, the first pass gets this much of the scale, since it makes most of the edits.
FIRST_PASS_STRENGTH = 0.7
# In logits: how sure an edit must be, per logarithm of a pass's share; and the push off the source at strength 2.
CAUTION, BOLDNESS = 0.35, 0.06
FIRMNESS = 5  # The logits of a generator with figures are so much further from the threshold.
FAINTEST_FEATURE = 0.02


def fold(roll: Tensor) -> Tensor:
    return torch.unflatten(roll, 3, (OCTAVES, 12)).permute(0, 2, 4, 1, 3).flatten(3)


def unfold(features: Tensor) -> Tensor:
    return torch.unflatten(features, 3, (-1, OCTAVES)).permute(0, 3, 1, 4, 2).flatten(3)


class AlongTime(nn.Conv2d):
    """Treats its input as a loop. Given edges, a generator learns tricks there that only fool crops."""

    def __init__(self, width_in: int, width_out: int, dilation: int = 1) -> None:
        super().__init__(width_in, width_out, (3, 1), dilation=(dilation, 1))

    def forward(self, features: Tensor) -> Tensor:
        reach = (self.dilation[0] - 1) % features.shape[1] + 1
        looped = torch.cat([features[:, -reach:], features, features[:, :reach]], 1).permute(0, 3, 1, 2)
        return F.conv2d(looped, self.weight, self.bias, dilation=(reach, 1)).permute(0, 2, 3, 1)


class Block(nn.Module):
    """Mixes along time, and across pitch classes with one small matrix per interval."""

    intervals: Tensor

    def __init__(self, width: int, pitch_width: int, dilation: int) -> None:
        super().__init__()
        self.time = AlongTime(width, width, dilation)
        self.narrow, self.widen = nn.Linear(width, pitch_width, bias=False), nn.Linear(pitch_width, width, bias=False)
        self.by_interval = nn.Parameter(torch.randn(12, pitch_width, pitch_width) * 2 / (12 * pitch_width) ** 0.5)
        self.out = nn.Linear(width, width, bias=False)
        self.register_buffer(
            "intervals", ((torch.arange(12)[:, None] - torch.arange(12)) % 12).flatten(), persistent=False
        )

    def forward(self, features: Tensor) -> Tensor:
        narrow = self.narrow(features)
        circulant = self.by_interval.to(narrow.dtype).index_select(0, self.intervals).unflatten(0, (12, 12))
        harmony = (narrow.flatten(2) @ circulant.transpose(1, 2).flatten(2).flatten(0, 1)).view_as(narrow)
        change: Tensor = self.out((self.time(features) + self.widen(harmony)).relu_())
        return features + change


class Trunk(nn.Module):
    def __init__(self, width_in: int, places: int, sizes: Architecture) -> None:
        super().__init__()
        self.stem = AlongTime(width_in, sizes.width)
        self.place = nn.Parameter(torch.randn(places, sizes.width) * 0.3)
        self.blocks = nn.Sequential(*(Block(sizes.width, sizes.pitch_width, dilation) for dilation in sizes.dilations))
        nn.init.normal_(self.stem.weight, std=0.45)

    def forward(self, features: Tensor, places: Tensor) -> Tensor:
        hidden = self.stem(features)
        result: Tensor = self.blocks(hidden + F.embedding(places, self.place).to(hidden.dtype)[:, :, None])
        return result


class FoldedGenerator(Generator):
    """Gives "strike" and "hold" logits for every cell, and starts out as the identity."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.passes, self.figures = sizes.passes, sizes.figures
        self.reach = sum(sizes.dilations) + 2
        start = F.pad(torch.tensor(NOTE_CUES_START), (0, FIGURE_CUES * self.figures)).flatten()
        self.trunk = Trunk((3 + self.figures) * OCTAVES, STEPS_PER_BAR, sizes)
        self.by_octave = nn.Linear(sizes.width, 4 * OCTAVES)
        self.by_cue = nn.Linear(sizes.width, len(start))
        for head in (self.by_octave, self.by_cue):
            nn.init.normal_(head.weight, std=0.02)
        self.by_octave.bias.data = torch.tensor([2.0, 2, -4, -1]).repeat_interleave(OCTAVES)
        self.by_cue.bias.data = start
        if self.figures:  # Weights that depend on nothing but the place, and so come round in every bar or beat.
            self.bar_pattern, self.beat_pattern = (nn.Parameter(torch.zeros(n, len(start))) for n in (STEPS_PER_BAR, 4))

    def forward(self, roll: Tensor, places: Tensor, guide: Guide) -> Tensor:
        lines = [guide.melody, *[(guide.voice == 1).float()] * self.figures]
        hidden = self.trunk(fold(torch.cat([roll, torch.stack(lines, 1)], 1)), places)
        hidden = F.layer_norm(hidden, hidden.shape[-1:])
        keep, add = unfold(self.by_octave(hidden).float()).chunk(2, 1)
        cues, weights = note_cues(roll.detach(), guide), self.by_cue(hidden).float()
        if self.figures:
            cues += figure_cues(roll.detach(), guide)
            pattern = self.bar_pattern + self.beat_pattern.repeat(STEPS_PER_BAR // 4, 1)
            weights = weights + PATTERN_GAIN * F.embedding(places, pattern)[:, :, None]
        weights = weights.permute(0, 3, 1, 2).contiguous().unflatten(1, (2, len(cues)))
        cued = weights[:, :, :, :, None] * torch.stack(cues, 1).unflatten(3, (OCTAVES, 12))[:, None]
        return torch.lerp(add, keep, strikes_and_holds(roll)) + torch.sum(cued, 2).flatten(3)

    def rewrite(self, roll: Tensor, places: Tensor, strength: float, protect: bool) -> Tensor:
        if not strength:
            return roll
        guide = read_guide(roll, places, self.figures, protect)
        source, firmness = roll, FIRMNESS if self.figures else 1
        push = firmness * BOLDNESS * max(strength - 1, 0) * (1 - 2 * strikes_and_holds(roll))
        push[:, 0] *= (places % 2 == 0)[..., None]  # Pushed on to sixteenths, notes would creep off the beat.
        for share in self._pass_shares(strength):
            with fast_precision(roll.device):
                logits = self._in_stretches(roll, places, guide)
            if share < 1:  # The surest edits come first.
                logits += firmness * CAUTION * math.log(share) * (1 - 2 * strikes_and_holds(roll))
            roll = decode(logits + push, guide)
        return with_bass(roll, source, places, logits[:, 0]) if self.figures else roll

    def _pass_shares(self, strength: float) -> list[float]:
        """How much of each pass is made: above strength 1 there are more."""
        total = float(np.interp(strength, [0, FIRST_PASS_STRENGTH, 1, 2], [0, 1, self.passes, 2 * self.passes]))
        return [min(total - index, 1) for index in range(math.ceil(total))]

    def _in_stretches(self, roll: Tensor, places: Tensor, guide: Guide) -> Tensor:
        """Each stretch brings all the context that the layers reach, so none shows a seam."""
        steps, reach = roll.shape[2], self.reach
        roll, *masks = (F.pad(cells, (0, 0, reach, reach)) for cells in (roll, *guide))
        beyond = torch.arange(1, reach + 1, device=places.device)
        places = torch.cat([places[:, :1] - beyond.flip(0), places, places[:, -1:] + beyond], 1) % STEPS_PER_BAR
        spans = [slice(first, first + STEPS_AT_ONCE + 2 * reach) for first in range(0, steps, STEPS_AT_ONCE)]
        logits = [self(roll[:, :, span], places[:, span], Guide(*(mask[:, span] for mask in masks))) for span in spans]
        return torch.cat([stretch[:, :, reach:-reach] for stretch in logits], 2)


def strikes_and_holds(roll: Tensor) -> Tensor:
    """The decisions that would write this roll."""
    return torch.stack([roll[:, 1], roll[:, 0] - roll[:, 1]], 1)


class FoldedDiscriminator(nn.Module):
    """Several discriminators on one trunk: (batch, eighths, heads) scores, and each phrase's features."""

    def __init__(self, sizes: Architecture, heads: int, deep_features: bool) -> None:
        super().__init__()
        self.deep_features = deep_features
        self.trunk = Trunk(4 * OCTAVES, STEPS_PER_BAR // 2, sizes)
        self.heads = nn.Sequential(
            nn.Linear(2 * sizes.width, 2 * sizes.width), nn.LeakyReLU(0.2), nn.Linear(2 * sizes.width, heads)
        )

    def forward(self, roll: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        eighths = fold(roll).unflatten(1, (-1, 2)).transpose(2, 3).flatten(3)
        hidden = self.trunk(eighths, places[:, ::2] // 2)
        pooled = 2 * torch.cat([hidden.relu().mean(2), (-hidden).relu().mean(2)], -1)
        widen, bend, score = self.heads
        deep = bend(widen(pooled))
        if not self.deep_features:
            return score(deep).float(), pooled.float().mean(1)
        # As logarithms, a share of the notes counts alike in a sparse phrase and a dense one.
        return score(deep).float(), (torch.cat([pooled, deep.relu()], -1).float().mean(1) + FAINTEST_FEATURE).log()
