"""A small network that hears beats and downbeats in a song's accents."""

import numpy as np
import torch
from torch import Tensor, nn

from cyclegan.music.accents import ACCENTS, FRAMES_PER_S, accents
from cyclegan.music.song import Floats, Song

WIDTH = 40
DILATIONS = (1, 2, 4, 8, 16, 32, 64, 128, 3, 24)


class BeatNetwork(nn.Module):
    """(batch, ACCENTS, frames) to (batch, 2, frames): logits of a beat, and of a downbeat."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(ACCENTS, WIDTH, (1, 5), padding=(0, 2))
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(WIDTH, WIDTH, (1, 3), padding=(0, d), dilation=(1, d)), nn.ReLU(), nn.Conv2d(WIDTH, WIDTH, 1)
            )
            for d in DILATIONS
        )
        self.head = nn.Conv2d(WIDTH, 2, 1)

    def forward(self, frames: Tensor) -> Tensor:
        # Two-dimensional and channels-last, because that is the layout that CPUs convolve fastest.
        hidden = self.stem(frames[:, :, None].contiguous(memory_format=torch.channels_last))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        logits: Tensor = self.head(hidden.relu())
        return logits[:, :, 0]

    @torch.no_grad()
    def listen(self, song: Song) -> Floats:
        """(2, frames) probabilities."""
        frames = int(song.duration_s * FRAMES_PER_S) + 2
        heard = accents(
            song.notes,
            song.seconds(song.notes["start"]),
            song.seconds(song.notes["end"]),
            song.of_kind("drums"),
            frames,
        )
        return np.asarray(self(torch.from_numpy(heard)[None])[0].sigmoid().double().numpy())
