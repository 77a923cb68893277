"""A song as sound. Any stretch of it can be had at once, with any players, without rendering what comes before."""

from collections.abc import Sequence

import numpy as np

from cyclegan.render.room import BLOCK_FRAMES, ROOM_FRAMES, in_the_room
from cyclegan.render.soundfonts import SoundFont
from cyclegan.render.strikes import Strikes
from cyclegan.render.tone import SAMPLE_RATE, Samples
from cyclegan.render.tone_cache import ToneCache
from cyclegan.song.song import Song

TAIL_S = 1.5
LAST_FADE_FRAMES = SAMPLE_RATE // 2

Levels = Sequence[float]  # a gain for each part of the song


class Performance:
    def __init__(self, song: Song, soundfont: SoundFont, tones: ToneCache) -> None:
        self.song, self.frames = song, int((song.duration_s + TAIL_S) * SAMPLE_RATE)
        self.blocks = -(-self.frames // BLOCK_FRAMES)
        self._soundfont, self._tones, self._strikes = soundfont, tones, Strikes(song)

    def sound(self, blocks: range, levels: Levels | None = None) -> Samples:
        """Whole blocks, which are silent past the end."""
        first, last = blocks.start * BLOCK_FRAMES, blocks.stop * BLOCK_FRAMES
        samples = in_the_room(self._dry(first - ROOM_FRAMES, last, levels or [1.0] * len(self.song.parts)))
        if (fading := max(self.frames - LAST_FADE_FRAMES, first)) < last:
            samples[fading - first :] *= ((self.frames - np.arange(fading, last)) / LAST_FADE_FRAMES).clip(0)[:, None]
        return samples

    def _dry(self, first: int, last: int, levels: Levels) -> Samples:
        out = np.zeros((last - first, 2), np.float32)
        for start, part, gain, tone in self._strikes.between(first, last, np.array(levels) > 0):
            samples, unit = self._tones.clip(self._soundfont, tone)
            if len(heard := samples[max(first - start, 0) : last - start]):
                at = max(start - first, 0)
                out[at : at + len(heard)] += heard * np.float32(unit * gain * levels[part])
        return out
