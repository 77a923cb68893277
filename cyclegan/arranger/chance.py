"""The players' whims: the same for the same take, and alike wherever a section comes round again."""

from zlib import crc32

import numpy as np

from cyclegan.song.song import Floats

WHIMS, MOST_CHOICES = 61, 32
LEANINGS = np.random.RandomState(0).rand(WHIMS, MOST_CHOICES)  # The only stream that NumPy promises never to change.


def draw(*about: object) -> int:
    """A number that depends on nothing but what it is about."""
    # A CRC alone would change in step with its input, and neighbouring bars would choose in lockstep.
    return crc32(repr(about).encode()) * 0x9E3779B1 >> 20 & 0xFFFF


def share(*about: object) -> float:
    return draw(*about) / 0x10000


def leanings(whim: int, choices: int) -> Floats:
    """From 0 to 1 for each choice."""
    return LEANINGS[whim % WHIMS, :choices]
