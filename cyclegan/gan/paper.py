"""The paper's generator and discriminator (Tables I and II), its classifier (Table III) and its losses.

The first two see only what sounds, as (batch, 1, 64, 84). `objectives.py` adds the losses up.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.gan import classifier
from cyclegan.gan.architecture import PAPER_BLOCKS, PAPER_WIDTH
from cyclegan.gan.phrase_generator import PhraseGenerator
from cyclegan.gan.recipe import Recipe
from cyclegan.gan.roll import PITCHES
from cyclegan.gan.trainable import Batch, Terms, TorchGenerator, in_pieces
from cyclegan.networks.layers import Weights


def initialise(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            nn.init.normal_(layer.weight, std=0.02)


class InstanceNorm(nn.GroupNorm):
    """With a scale and an offset. torch's own is slow in the convolutions' layout, both compiled and on a CPU."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels)

    def forward(self, input: Tensor) -> Tensor:
        if not torch.compiler.is_compiling():
            if input.device.type != "cpu":
                return super().forward(input)
            return torch.cat([F.batch_norm(one, None, None, self.weight, self.bias, True) for one in input.split(1)])
        spread, mean = torch.var_mean(input.float(), (2, 3), correction=0, keepdim=True)
        return (input - mean) * (spread + self.eps).rsqrt() * self.weight[:, None, None] + self.bias[:, None, None]


class Reflecting(nn.Conv2d):
    def __init__(self, channels_in: int, channels_out: int, kernel: int) -> None:
        super().__init__(channels_in, channels_out, kernel, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):  # Or a CPU would pad in full precision.
            padded = F.pad(input, (self.kernel_size[0] // 2,) * 4, mode="reflect")
        return super().forward(padded)


def _normalised(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(layer, InstanceNorm(layer.out_channels), nn.ReLU())


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _normalised(Reflecting(width, width, 3)), Reflecting(width, width, 3), InstanceNorm(width)
        )

    def forward(self, features: Tensor) -> Tensor:
        return F.relu(features + self.layers(features))


class PaperGenerator(TorchGenerator, PhraseGenerator):
    """As it trains. A saved one runs as `paper_on_numpy.py`."""

    def __init__(self, width: int = PAPER_WIDTH, residual_blocks: int = PAPER_BLOCKS) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _normalised(Reflecting(1, width, 7)),
            *(_normalised(nn.Conv2d(n * width, 2 * n * width, 3, 2, 1, bias=False)) for n in (1, 2)),
            *(Residual(4 * width) for _ in range(residual_blocks)),
            *(_normalised(nn.ConvTranspose2d(2 * n * width, n * width, 3, 2, 1, 1, bias=False)) for n in (2, 1)),
            nn.Sequential(Reflecting(width, 1, 7), nn.Sigmoid()),
        )
        initialise(self)

    def forward(self, sounding: Tensor) -> Tensor:
        probability: Tensor = self.layers(sounding)
        return probability.float()

    def probabilities(self, phrases: Tensor) -> Tensor:
        return torch.cat([in_pieces(self, [some], 1) for some in phrases[:, None].split(16)])[:, 0]


class PaperDiscriminator(nn.Module):
    """The defaults are Table II. The authors' code has kernels of 7, 7 and 7."""

    def __init__(self, width: int = PAPER_WIDTH, kernels: Sequence[int] = (4, 4, 1)) -> None:
        super().__init__()
        first, second, last = (
            nn.Conv2d(*channels, kernel, stride, (kernel - 1) // 2, bias=False)
            for channels, kernel, stride in zip(pairwise((1, width, 4 * width, 1)), kernels, (2, 2, 1), strict=True)
        )
        self.layers = nn.Sequential(
            nn.Sequential(first, nn.LeakyReLU(0.2)),
            nn.Sequential(second, InstanceNorm(4 * width), nn.LeakyReLU(0.2)),
            last,
        )
        initialise(self)

    def forward(self, sounding: Tensor) -> Tensor:
        scores: Tensor = self.layers(sounding)
        return scores.float()


class TrainableClassifier(nn.Module):
    """Table III. `classifier.py` has its sizes and runs it, since every transfer needs it without torch."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 1
        for index, (width, kernel) in enumerate(classifier.LAYERS):
            convolution = nn.Conv2d(channels, width, kernel, kernel, bias=False)
            norm = nn.InstanceNorm2d(width, affine=True) if index else nn.Identity()
            layers.append(nn.Sequential(convolution, norm, nn.LeakyReLU(classifier.LEAK)))
            channels = width
        self.layers = nn.Sequential(*layers, nn.Conv2d(channels, 2, (1, PITCHES // 12), (1, PITCHES // 12), bias=False))

    def forward(self, cells: Tensor) -> Any:
        return classifier.Classifier(self).logits(cells)

    def as_it_stands(self) -> classifier.Classifier:
        return classifier.Classifier(Weights({name: held.cpu().numpy() for name, held in self.state_dict().items()}))


def least_squares(scores: Tensor, target: float) -> Tensor:
    return (scores - target).square().mean()


def generator_loss(on_fake: Tensor) -> Tensor:
    """L_G: a discriminator should take the fakes for real."""
    return least_squares(on_fake, 1)


def discriminator_loss(on_real: Tensor, on_fake: Tensor) -> Tensor:
    """L_D, for the plain discriminators and the extra ones alike."""
    return (least_squares(on_real, 1) + least_squares(on_fake, 0)) / 2


def cycle_loss(real: Tensor, there_and_back: Tensor) -> Tensor:
    """L_c."""
    return (there_and_back - real).abs().mean()


def copying_loss(source: Tensor, probabilities: Tensor) -> Tensor:
    """Cross-entropy. From random weights, an L1 loss drives whole rows of pitches so silent that they never return."""
    return -(1 + 1e-6 - (probabilities - source).abs()).log().mean()


def paper_transfer(there: TorchGenerator, back: TorchGenerator, real: Batch, recipe: Recipe) -> tuple[Tensor, Terms]:
    """One way round the cycle: the fakes, and the losses that need no discriminator."""
    fake = there(real.roll)
    return fake, {"cycle": cycle_loss(real.roll, back(fake)), "copy": copying_loss(real.roll, fake)}
