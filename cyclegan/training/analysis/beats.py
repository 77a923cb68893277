"""Trains the beat network on corpus songs, whose beats are known, played back with rubato."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from cyclegan.analysis import beat_network
from cyclegan.analysis.accents import ACCENTS, FRAMES_PER_S, accents
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Song
from cyclegan.training.analysis.fitting import fit

CLIP_FRAMES, BATCH, LEARNING_RATE, DECAY = 800, 8, 3e-3, 0.01
WALTZ_SHARE, DRUMLESS_SHARE = 0.15, 0.3


class TrainableBeatNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = beat_network.WIDTH
        self.stem = nn.Conv2d(ACCENTS, width, (1, beat_network.STEM_FRAMES), padding="same")
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, (1, 3), padding="same", dilation=step), nn.ReLU(), nn.Conv2d(width, width, 1)
            )
            for step in beat_network.DILATIONS
        )
        self.head = nn.Conv2d(width, 2, 1)

    def forward(self, frames: Tensor) -> Any:
        return beat_network.BeatNetwork(self).logits(frames)


def train_beat_network(songs: Sequence[tuple[Song, Grid]], steps: int) -> TrainableBeatNetwork:
    """Every song is in 4/4 on the grid given."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = TrainableBeatNetwork()

    def next_loss() -> Tensor:
        clips = [
            _clip(song, grid, random) for song, grid in (songs[i] for i in random.integers(len(songs), size=BATCH))
        ]
        heard, truth = (torch.from_numpy(np.stack(side)) for side in zip(*clips, strict=True))
        return F.binary_cross_entropy_with_logits(network(heard).float(), truth)

    fit(network, next_loss, steps, LEARNING_RATE, DECAY)
    return network


def _clip(song: Song, grid: Grid, random: np.random.Generator) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    count = len(grid.beat_steps)
    place = (np.arange(count) - grid.is_downbeat.argmax()) % 4
    wander = np.convolve(random.normal(size=count + 7), np.hanning(8), "valid") * random.choice([0, 0, 0.02, 0.05])
    # The corpus has no waltzes; cutting the third beat out of each bar makes some.
    played = place != 2 if random.random() < WALTZ_SHARE else place >= 0
    lengths_s = grid.beat_lengths_s(song) * np.exp(random.uniform(-0.15, 0.15) + wander) * played
    beats_s = np.concatenate([[0], np.cumsum(lengths_s)])
    clip_s = CLIP_FRAMES / FRAMES_PER_S
    beats_s -= random.uniform(-2, max(beats_s[-1] - clip_s + 2, 0))

    def seconds(ticks: Floats) -> Floats:
        return np.asarray(np.interp(ticks, grid.beat_ticks, beats_s))

    first, last = np.searchsorted(song.notes["start"], np.interp([0, clip_s], beats_s, grid.beat_ticks))
    notes, is_drum = song.notes[first:last], song.of_kind("drums")[first:last]
    beat = (np.searchsorted(grid.beat_ticks, notes["start"] + song.ticks_per_beat / 10) - 1).clip(0, count - 1)
    heard = played[beat] & (~is_drum | (random.random() > DRUMLESS_SHARE))
    notes, is_drum = notes[heard], is_drum[heard]
    start_s = seconds(notes["start"]) + random.normal(size=len(notes)) * random.choice([0, 0.005, 0.015])
    truth = np.zeros((2, CLIP_FRAMES), np.float32)
    for row, marked in enumerate((played, place == 0)):
        frames = (beats_s[:-1][marked] * FRAMES_PER_S + 0.5).astype(int)
        frames = frames[(frames > 0) & (frames < CLIP_FRAMES - 1)]
        truth[row, frames - 1] = truth[row, frames + 1] = 0.6
        truth[row, frames] = 1
    return accents(notes, start_s, seconds(notes["end"]), is_drum, CLIP_FRAMES), truth
