"""The tones that have been rendered. A repeat, the other side and the next take use them again."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyclegan.render.loudness import peak_of
from cyclegan.render.soundfonts import SoundFont
from cyclegan.render.synth import Synth, open_synth
from cyclegan.render.tone import FADE_FRAMES, Tone

MOST_BYTES = 200_000_000
FULL_SCALE = 32767
_FADE = np.linspace(1, 0, FADE_FRAMES, dtype=np.float32)[:, None]


class Clip(NamedTuple):
    samples: NDArray[np.int16]
    unit: float  # the level of a sample of 1


class ToneCache:
    """Those used longest ago go first. Threads may at worst render a tone twice."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self.rendered = 0
        self._room = most_bytes
        self._clips: OrderedDict[tuple[SoundFont, Tone], Clip] = OrderedDict()
        self._lock = threading.Lock()

    def clip(self, soundfont: SoundFont, tone: Tone) -> Clip:
        with self._lock:
            if (clip := self._clips.get(key := (soundfont, tone))) is not None:
                self._clips.move_to_end(key)
                return clip
        with borrowed_synth(soundfont) as synth:
            samples = synth.play(tone)
            samples[-FADE_FRAMES:] *= _FADE
            unit = peak_of(samples) / FULL_SCALE
            samples *= np.float32(1 / unit)
            clip = Clip(samples.astype(np.int16), unit)
        with self._lock:
            self.rendered += 1
            if self._clips.setdefault(key, clip) is clip:
                self._room -= clip.samples.nbytes + len(tone.moves)
            while self._room < 0:
                (_, old), (kept, _) = self._clips.popitem(last=False)
                self._room += kept.nbytes + len(old.moves)
        return clip


@contextmanager
def borrowed_synth(soundfont: SoundFont) -> Iterator[Synth]:
    """One for each thread that is playing. FluidSynth shares their samples."""
    idle = _idle_synths(soundfont)
    try:
        synth = idle.pop()
    except IndexError:
        synth = open_synth(Path(soundfont.path))
    yield synth
    idle.append(synth)


@lru_cache(maxsize=4)
def _idle_synths(soundfont: SoundFont) -> list[Synth]:
    return []
