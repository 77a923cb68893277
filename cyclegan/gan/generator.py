"""What both kinds of generator offer. Inside them a roll is (batch, 2, steps, 84): what sounds, and what starts."""

from abc import ABC, abstractmethod

import numpy as np

from cyclegan.gan.roll import ONSET, PHRASE_STEPS, Roll
from cyclegan.networks.arrays import Array, cast, flags, library, pad

PHRASES_AT_ONCE = 16


def later(cells: Array, steps: int = 1) -> Array:
    """Shifts (..., steps, 84) in time, filling with silence."""
    return pad(cells, (0, 0, steps, -steps))


def to_channels(roll: Array) -> Array:
    """From cells of 0, HELD and ONSET. A note that a crop cuts into starts at the crop's edge."""
    sounding = flags(roll > 0)
    return library(roll).stack([sounding, sounding * (1 - (roll < ONSET) * later(sounding))], 1)


def to_cells(roll: Array) -> Array:
    return cast(roll[:, 0] + roll[:, 1], library(roll).uint8)


class Generator(ABC):
    @abstractmethod
    def rewrite(self, roll: Array, places: Array, strength: float, protect: bool) -> Array:
        """Binary rolls to binary rolls. `places` is (batch, steps); `protect` keeps the top line."""

    def transfer(self, rolls: Roll, places: Array, strength: float = 1.0, protect: bool = True) -> Roll:
        """(rolls, steps, 84) in and out."""
        at_once = max(PHRASES_AT_ONCE * PHRASE_STEPS // rolls.shape[1], 1)
        batches = [slice(first, first + at_once) for first in range(0, len(rolls), at_once)]
        return np.concatenate(
            [self._transfer_batch(rolls[rows], places[rows].astype(np.int64), strength, protect) for rows in batches]
        )

    def _transfer_batch(self, rolls: Array, places: Array, strength: float, protect: bool) -> Array:
        return to_cells(self.rewrite(to_channels(rolls), places, strength, protect))
