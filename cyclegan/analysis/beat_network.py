"""A small network that hears beats and downbeats in a song's accents."""

import numpy as np

from cyclegan.analysis.accents import FRAMES_PER_S, accents
from cyclegan.networks.arrays import Array, pad
from cyclegan.networks.cores import across_cores, even_spans
from cyclegan.networks.layers import Layer, along_time, logistic, relu
from cyclegan.song.song import Floats, Song
from cyclegan.song.sounding import audible_notes, sounding_notes

WIDTH, STEM_FRAMES = 40, 5
DILATIONS = (1, 2, 4, 8, 16, 32, 64, 128, 3, 24)
REACH, FRAMES_AT_ONCE = STEM_FRAMES // 2 + sum(DILATIONS), 6000


class BeatNetwork:
    def __init__(self, weights: Layer) -> None:
        self.weights = weights

    def logits(self, frames: Array) -> Array:
        """(batch, ACCENTS, frames) to (batch, 2, frames): of a beat, and of a downbeat."""
        hidden = along_time(self.weights.stem, _in_silence(frames.mT[:, :, None], STEM_FRAMES // 2))
        for index, dilation in enumerate(DILATIONS):
            block = self.weights.blocks[index]
            hidden = hidden + along_time(block[2], relu(along_time(block[0], _in_silence(hidden, dilation), dilation)))
        return along_time(self.weights.head, relu(hidden))[:, :, 0].mT

    def listen(self, song: Song) -> Floats:
        """(2, frames) probabilities."""
        frames = int(song.duration_s * FRAMES_PER_S) + 2
        notes, is_drum = audible_notes(song), song.of_kind("drums")[sounding_notes(song).is_audible]
        heard = accents(notes, song.seconds(notes["start"]), song.seconds(notes["end"]), is_drum, frames)

        def stretch(inner: slice) -> Array:
            first = max(inner.start - REACH, 0)
            logits = self.logits(heard[None, :, first : inner.stop + REACH])
            return logistic(logits[0, :, inner.start - first : inner.stop - first])

        return np.ascontiguousarray(np.hstack(across_cores(stretch, even_spans(frames, FRAMES_AT_ONCE))), float)


def _in_silence(features: Array, frames: int) -> Array:
    return pad(features, (0, 0, 0, 0, frames, frames))
