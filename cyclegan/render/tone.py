"""All that decides how one note sounds. Notes that agree in it are rendered once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 32_000
EVENT_FRAMES = 64  # FluidSynth renders this many at a time, and takes events no finer.
LONGEST_RELEASE = 4 * SAMPLE_RATE
FADE_FRAMES = 4 * EVENT_FRAMES  # at the end of a tone, where a cut would click
DRUM_BANK = 128

# What a channel holds besides its 128 controllers.
PRESSURE, BEND, BEND_RANGE, FINE_TUNING = range(128, 132)
# MuseScore General has banks that are silent without breath (2). Controls that are not listed start at 0.
UNTOUCHED = {2: 80, 7: 100, 8: 64, 10: 64, 11: 127, 43: 127, BEND: 8192, BEND_RANGE: 2, FINE_TUNING: 64}
UNTOUCHED |= dict.fromkeys(range(70, 80), 64)

Samples = NDArray[np.float32]  # (frames, 2)
Controls = frozenset[tuple[int, int]]  # each that is not at its start, with its value


class Tone(NamedTuple):
    bank: int
    program: int
    pitch: int
    velocity: int
    held: int  # frames until the key and the pedals let it go
    longest: int  # frames until it is cut off
    glides_from: int  # a pitch, or -1
    controls: Controls
    moves: bytes  # of the controls while it sounds: int64 rows of frame, control and value
