"""What both kinds of generator offer. In torch a roll is (batch, 2, steps, 84): what sounds, and what starts."""

from abc import ABC, abstractmethod

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.music.roll import ONSET, PHRASE_STEPS, Roll
from cyclegan.music.song import Ints

PHRASES_AT_ONCE = 16


def later(cells: Tensor, steps: int = 1) -> Tensor:
    """Shifts (..., steps, 84) in time, filling with silence."""
    return F.pad(cells, (0, 0, steps, -steps))


def to_channels(roll: Tensor) -> Tensor:
    """From cells of 0, HELD and ONSET. A note that a crop cuts into starts at the crop's edge."""
    sounding = (roll > 0).float()
    return torch.stack([sounding, sounding * (1 - (roll < ONSET) * later(sounding))], 1)


def to_cells(roll: Tensor) -> Tensor:
    return roll.sum(1).round().to(torch.uint8)


class Generator(nn.Module, ABC):
    @abstractmethod
    def rewrite(self, roll: Tensor, places: Tensor, strength: float, protect: bool) -> Tensor:
        """Binary rolls to binary rolls. `places` is (batch, steps); `protect` keeps the top line."""

    @torch.no_grad()
    def transfer(self, rolls: Roll, places: Ints, strength: float = 1.0, protect: bool = True) -> Roll:
        """(rolls, steps, 84) in and out."""
        device = next(self.parameters()).device
        at_once = max(PHRASES_AT_ONCE * PHRASE_STEPS // rolls.shape[1], 1)
        batches = zip(torch.from_numpy(rolls).split(at_once), torch.from_numpy(places).split(at_once), strict=True)
        results = [
            to_cells(self.rewrite(to_channels(roll.to(device)), place.to(device).long(), strength, protect)).cpu()
            for roll, place in batches
        ]
        return np.asarray(torch.cat(results).numpy())


class GeneratorPair(nn.Module):
    def __init__(self, a_to_b: Generator, b_to_a: Generator) -> None:
        super().__init__()
        self.a_to_b, self.b_to_a = a_to_b, b_to_a

    def away_from(self, genre: int) -> Generator:
        return self.b_to_a if genre else self.a_to_b
