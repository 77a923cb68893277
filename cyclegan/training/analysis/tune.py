"""Trains the tune network on songs whose tune is known, laid out in the many ways that files are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.analysis.heard import Heard
from cyclegan.analysis.tune_features import FEATURES, NEIGHBOURS, OWN_WINDOWS, SHARED_WINDOWS, NoteGraph, note_graph
from cyclegan.analysis.tune_network import BLOCKS, MESSAGE_WIDTH, POOL_WIDTH, WIDTH, Links, tune_logits
from cyclegan.data.labelled import Labelled
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Mask
from cyclegan.training.analysis.fitting import fit

BATCH_NOTES, CROP_NOTES, BAND_CROP_NOTES, LEARNING_RATE, DECAY, DROPOUT = 4000, 900, 2200, 4e-3, 0.1, 0.05
# How often a song is changed in each way.
MERGED_PIANO, MERGED_BAND, LEVELLED, LOWERED, HANDED_ON, ALL_PIANOS = 0.85, 0.2, 0.5, 0.15, 0.15, 0.2


class TuneSong(NamedTuple):
    heard: Heard
    grid: Grid
    beat_s: float
    is_tune: Mask
    is_band: bool


class TuneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        own, shared = (POOL_WIDTH * len(windows) for windows in (OWN_WINDOWS, SHARED_WINDOWS))
        sizes = {
            "message": (WIDTH, MESSAGE_WIDTH),
            "own": (WIDTH, own),
            "shared": (WIDTH, shared),
            "mix": (WIDTH + NEIGHBOURS * MESSAGE_WIDTH + own + shared, WIDTH),
            "out": (WIDTH, WIDTH),
        }
        self.stem, self.head = nn.Linear(FEATURES, WIDTH), nn.Linear(WIDTH, 1)
        self.blocks = nn.ModuleList(
            nn.ModuleDict({name: nn.Linear(*size, bias=name == "mix") for name, size in sizes.items()})
            for _ in range(BLOCKS)
        )


def tune_song(labelled: Labelled, is_band: bool) -> TuneSong:
    heard, grid = labelled.heard(), labelled.grid
    assert labelled.tune is not None
    return TuneSong(
        heard, grid, float(np.median(grid.beat_lengths_s(labelled.song))), labelled.tune[heard.row], is_band
    )


def train_tune_network(sets: Sequence[tuple[float, Sequence[TuneSong]]], network: TuneNetwork, steps: int) -> None:
    """`sets` are the songs of each data set, after its share of the crops."""
    random = np.random.default_rng(0)
    shares = np.array([share for share, _ in sets])

    def next_loss() -> Tensor:
        graphs, truths, weights = list[NoteGraph](), list[Mask](), list[Floats]()
        while sum(map(len, truths)) < BATCH_NOTES:
            songs = sets[random.choice(len(sets), p=shares / shares.sum())][1]
            song = songs[int(random.integers(len(songs)))]
            heard, is_tune = _relaid(song, random)
            graphs.append(graph := note_graph(heard, song.grid, song.beat_s * 2 ** random.uniform(-0.3, 0.3)))
            truths.append(is_tune[graph.order])
            weights.append(_weights(heard, is_tune)[graph.order])
        features, links = _joined(graphs)
        logits = tune_logits(network, features * F.dropout(torch.ones(FEATURES), DROPOUT), links)
        truth, weight = (torch.from_numpy(np.concatenate(column)).float() for column in (truths, weights))
        return F.binary_cross_entropy_with_logits(logits, truth, weight)

    fit(network, next_loss, steps, LEARNING_RATE, DECAY)


def _relaid(song: TuneSong, random: np.random.Generator) -> tuple[Heard, Mask]:
    size = BAND_CROP_NOTES if song.is_band else CROP_NOTES
    spare = max(len(song.heard) - size, 0)
    first = int(np.clip(random.uniform(-0.2, 1.2) * spare, 0, spare))
    heard, is_tune = song.heard.select(slice(first, first + size)), song.is_tune[first : first + size]
    pitch = heard.pitch + random.integers(-4, 5)
    levelled = random.random() < LEVELLED
    merged = random.random() < (MERGED_BAND if song.is_band else MERGED_PIANO)
    # Inside one levelled track, nobody could tell a tune that lies among the chords.
    if random.random() < LOWERED and not (merged and levelled):
        pitch = pitch - 12 * is_tune
    heard = replace(heard, pitch=pitch.clip(1, 126))
    if levelled:
        heard = replace(heard, velocity=np.full(len(heard), 80), level=np.ones(len(heard)))
    if merged:
        heard = replace(heard, instrument=0 * heard.instrument, level=np.ones(len(heard)))
    elif random.random() < HANDED_ON:
        later = is_tune & (heard.start // 32 % 2 == 1)
        heard = replace(
            heard,
            instrument=np.where(later, heard.instrument.max() + 1, heard.instrument),
            program=np.where(later, random.integers(80), heard.program),
        )
    if merged or random.random() < ALL_PIANOS:
        heard = replace(heard, program=0 * heard.program)
    return heard, is_tune


def _weights(heard: Heard, is_tune: Mask) -> Floats:
    """Another track that doubles the tune is neither right nor wrong."""
    cell = np.rint(heard.start * 4).astype(np.int64) * 12 + heard.pitch % 12
    doubles = np.isin(cell, cell[is_tune])
    share = np.bincount(heard.instrument, doubles) / np.bincount(heard.instrument).clip(1)
    return np.where(is_tune, 1.5, 1.0 - (doubles & (share[heard.instrument] > 0.6)))


def _joined(graphs: Sequence[NoteGraph]) -> tuple[Tensor, Links]:
    firsts = np.cumsum([0, *(len(graph.order) for graph in graphs[:-1])])
    links = (
        torch.from_numpy(
            np.concatenate([getattr(graph, name) + first for graph, first in zip(graphs, firsts, strict=True)])
        )
        for name in Links._fields
    )
    return torch.from_numpy(np.concatenate([graph.features for graph in graphs])), Links(*links)
