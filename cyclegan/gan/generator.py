"""What both kinds of generator offer. Inside them a roll is (batch, 2, steps, 84): what sounds, and what starts."""

from abc import ABC, abstractmethod

import numpy as np

from cyclegan.gan.roll import ONSET, PHRASE_STEPS, Roll
from cyclegan.gan.sheet import Sheet, guessed_sheets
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
    def rewrite(self, roll: Array, places: Array, sheet: Array, strength: float, protect: bool) -> Array:
        """Binary rolls to binary rolls. `places` is (batch, steps); `protect` keeps the tune."""

    def transfer(
        self, rolls: Roll, places: Array, strength: float = 1.0, protect: bool = True, sheets: Sheet | None = None
    ) -> Roll:
        """(rolls, steps, 84) in and out."""
        given = rolls, places.astype(np.int64), guessed_sheets(rolls) if sheets is None else sheets
        at_once = max(PHRASES_AT_ONCE * PHRASE_STEPS // rolls.shape[1], 1)
        batches = ([array[first : first + at_once] for array in given] for first in range(0, len(rolls), at_once))
        return np.concatenate([self._transfer_batch(*batch, strength=strength, protect=protect) for batch in batches])

    def _transfer_batch(self, *batch: Array, strength: float, protect: bool) -> Array:
        rolls, places, sheets = batch
        return to_cells(self.rewrite(to_channels(rolls), places, sheets, strength, protect))
