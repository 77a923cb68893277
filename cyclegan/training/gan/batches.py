"""Batches cut on the device from phrases that stay there."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from cyclegan.data.dataset import Phrases
from cyclegan.gan.generator import to_channels
from cyclegan.gan.roll import PITCHES
from cyclegan.gan.sheet import transposed
from cyclegan.gan.trainable import Batch
from cyclegan.song.grid import STEPS_PER_BAR


class Batches:
    """Goes through the phrases in a new order each epoch. The order depends only on the seed, so resuming is exact."""

    def __init__(self, phrases: Phrases, seed: tuple[int, ...], device: torch.device, most: int | None = None) -> None:
        if most is not None:
            phrases = phrases.select(np.random.default_rng(seed).permutation(len(phrases))[:most])
        self._rolls, self._places, self._sheets = (
            torch.from_numpy(array).to(device) for array in (phrases.rolls, phrases.places, phrases.sheets)
        )
        self._seed, self._epoch, self._order = seed, -1, torch.zeros(0)

    def __len__(self) -> int:
        return len(self._rolls)

    def take(self, number: int, size: int, bars: int, transpose: bool) -> Batch:
        """Batch `number` of the endless sequence."""
        device = self._rolls.device
        epoch, index = divmod(number, max(len(self) // size, 1))
        if epoch != self._epoch:
            order = np.random.default_rng((*self._seed, epoch)).permutation(len(self))
            self._epoch, self._order = epoch, torch.from_numpy(np.resize(order, max(len(self), size))).to(device)
        rows = self._order[index * size : (index + 1) * size, None]
        steps = STEPS_PER_BAR * torch.randint(5 - bars, (size, 1), device=device) + torch.arange(
            bars * STEPS_PER_BAR, device=device
        )
        rolls, sheets = self._rolls[rows, steps], self._sheets[rows, steps]
        if transpose:
            windows, window = F.pad(rolls, (6, 5)).unfold(2, PITCHES, 1), torch.randint(12, (size,), device=device)
            rolls, sheets = windows[torch.arange(size, device=device), :, window], transposed(sheets, 6 - window)
        return Batch(to_channels(rolls), self._places[rows, steps].long(), sheets)


class Pool(torch.nn.Module):
    """Old fakes, shown to the discriminators in place of half of the new ones."""

    fakes: Tensor
    filled: Tensor

    def __init__(self, size: int, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.register_buffer("fakes", torch.zeros(size, *shape))
        self.register_buffer("filled", torch.zeros(size, 1, 1, 1, dtype=torch.bool))

    def forward(self, new: Tensor) -> Tensor:
        slots = torch.rand(len(self.fakes), device=new.device).argsort()[: len(new)]
        offered, old, filled = new[: len(slots)], self.fakes[slots], self.filled[slots]
        swap = filled & (torch.rand(filled.shape, device=new.device) < 0.5)
        self.fakes[slots] = torch.where(swap | ~filled, offered, old)
        self.filled[slots] = torch.ones_like(filled)
        return torch.cat([torch.where(swap, old, offered), new[len(slots) :]])
