"""The paper's two-genre classifier (Table III)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cyclegan.music.roll import Roll

LAYERS = ((64, (1, 12)), (128, (4, 1)), (256, (2, 1)), (512, (8, 1)))
PHRASES_AT_ONCE = 128


class SmallInstanceNorm(nn.Module):
    """Instance norm. On maps of a few cells, torch's own kernel takes twice as long as all the other layers."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(channels)), nn.Parameter(torch.zeros(channels))

    def forward(self, features: Tensor) -> Tensor:
        cells = features.permute(0, 2, 3, 1)
        centred = cells - cells.mean((1, 2), keepdim=True)
        scale = self.weight * ((centred * centred).mean((1, 2), keepdim=True) + 1e-5).rsqrt()
        return torch.addcmul(self.bias.to(cells.dtype), centred, scale.to(cells.dtype)).permute(0, 3, 1, 2)


class Classifier(nn.Module):
    """(batch, 64, 84) cells in [-1, 1] to (batch, 2) logits."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 1
        for index, (width, kernel) in enumerate(LAYERS):
            norm = SmallInstanceNorm(width) if index else nn.Identity()
            layers.append(
                nn.Sequential(nn.Conv2d(channels, width, kernel, kernel, bias=False), norm, nn.LeakyReLU(0.2))
            )
            channels = width
        self.layers = nn.Sequential(*layers, nn.Conv2d(channels, 2, (1, 7), (1, 7), bias=False))

    def forward(self, cells: Tensor) -> Tensor:
        logits: Tensor = self.layers(cells[:, None].contiguous(memory_format=torch.channels_last))
        return logits.flatten(1)

    @torch.no_grad()
    def probabilities(self, phrases: Roll, noise: float = 0.0) -> NDArray[np.float32]:
        """(phrases, 2). `noise` is Table IV's σ_C."""
        device = next(self.parameters()).device
        random = torch.Generator().manual_seed(0)
        results = []
        for sounding in torch.from_numpy(phrases > 0).split(PHRASES_AT_ONCE):
            cells = sounding * 2.0 - 1
            if noise:
                cells += noise * torch.randn(cells.shape, generator=random)
            results.append(self(cells.to(device)).float().softmax(1).cpu())
        return torch.cat(results).numpy()
