"""Trains both stages of the tune network together."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.analysis.tune_features import NoteGraph, line_graph, texture_graph
from cyclegan.analysis.tune_links import Links
from cyclegan.analysis.tune_network import candidates, stage
from cyclegan.song.song import Floats
from cyclegan.training.analysis.fitting import fit
from cyclegan.training.analysis.tune_layouts import relaid
from cyclegan.training.analysis.tune_songs import TuneSong

BATCH_NOTES, LEARNING_RATE, DECAY, DROPOUT = 5000, 3e-3, 0.1, 0.05
MESSAGE_WIDTH, POOL_WIDTH, TEXTURE_WIDTH = 16, 8, 64
LEAD_WEIGHT, DOUBLING_SHARE, DOUBLING_WEIGHT = 0.4, 0.6, 0.2
ROUND_NOTES = 256


class Stage(nn.Module):
    def __init__(self, features: int, neighbours: int, pools: int, width: int, blocks: int) -> None:
        super().__init__()
        sizes = {
            "message": (width, MESSAGE_WIDTH),
            "gate": (width, pools),
            "pooled": (width, pools * POOL_WIDTH),
            "mix": (width + neighbours * MESSAGE_WIDTH + pools * (POOL_WIDTH + 2), width),
            "out": (width, width),
        }
        self.stem, self.head = nn.Linear(features, width), nn.Linear(width, 2)
        self.blocks = nn.ModuleList(
            nn.ModuleDict({name: nn.Linear(*size, bias=name in ("mix", "gate")) for name, size in sizes.items()})
            for _ in range(blocks)
        )


class TuneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.texture = Stage(features=145, neighbours=10, pools=6, width=TEXTURE_WIDTH, blocks=3)
        self.lines = Stage(features=TEXTURE_WIDTH + 153, neighbours=16, pools=16, width=96, blocks=5)


def train_tune_network(
    sets: Sequence[tuple[float, Sequence[TuneSong]]], network: TuneNetwork, steps: int, compiled: bool = False
) -> None:
    """`sets` are the songs of each data set, after its share of the draws."""
    random = np.random.default_rng(0)
    shares = np.array([share for share, _ in sets])
    run = torch.compile(stage, dynamic=True) if compiled else stage

    def next_loss() -> Tensor:
        songs: list[TuneSong] = []
        while sum(len(song.heard) for song in songs) < BATCH_NOTES:
            drawn = sets[random.choice(len(sets), p=shares / shares.sum())][1]
            songs.append(relaid(drawn[int(random.integers(len(drawn)))], random))
        return _batch_loss(network, songs, run)

    fit(network, next_loss, steps, LEARNING_RATE, DECAY, muon=True)


def _batch_loss(network: TuneNetwork, songs: Sequence[TuneSong], run: Callable[..., tuple[Tensor, Tensor]]) -> Tensor:
    """The second stage hears the notes that the first, as it stands, would pass on."""
    targets = torch.from_numpy(np.concatenate(list(map(_targets, songs)))).float()
    spans = np.split(np.arange(len(targets)), np.cumsum([len(song.heard) for song in songs[:-1]], dtype=int))

    graphs = [texture_graph(song.heard, song.clock) for song in songs]
    place = np.argsort(np.concatenate([span[graph.order] for span, graph in zip(spans, graphs, strict=True)]))
    hidden, logits = (result[place] for result in run(network.texture, *_joined(graphs)))
    chances = logits.detach().sigmoid().numpy()

    graphs, kept_rows = [], []
    for song, span in zip(songs, spans, strict=True):
        kept = candidates(chances[span])
        graphs.append(line_graph(song.heard.select(kept), song.clock, chances[span[kept]]))
        kept_rows.append(span[kept[graphs[-1].order]])
    rows, (features, links) = np.concatenate(kept_rows), _joined(graphs)
    handed_on = F.pad(hidden[rows], (0, 0, 0, len(features) - len(rows)))
    refined = run(network.lines, torch.hstack([handed_on, features]), links)[1][: len(rows)]
    return (_loss(logits, targets) / 2 + _loss(refined, targets[rows])) / BATCH_NOTES


def _targets(song: TuneSong) -> Floats:
    """Whether it is the tune, whether it leads, and its weight: a track that doubles the tune is hardly wrong."""
    heard, is_tune = song.heard, song.is_tune
    cell = np.rint(heard.start * 4).astype(np.int64) * 12 + heard.pitch % 12
    doubles = np.isin(cell, cell[is_tune]) & (song.kind == "band")
    share = np.bincount(heard.instrument, doubles) / np.bincount(heard.instrument).clip(1)
    is_other = np.bincount(heard.instrument, is_tune) == 0
    weight = np.where(doubles & (is_other & (share > DOUBLING_SHARE))[heard.instrument], DOUBLING_WEIGHT, 1)
    return np.stack([is_tune, is_tune | song.is_fill, weight * song.is_known], 1, dtype=float)


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    weights = targets[:, 2:] * torch.tensor([1, LEAD_WEIGHT])
    return F.binary_cross_entropy_with_logits(logits, targets[:, :2], weights, reduction="sum")


def _joined(graphs: Sequence[NoteGraph]) -> tuple[Tensor, Links]:
    """As one graph, in which each song goes without a few of its features.

    Blank notes fill it to a round size, since torch builds its products anew for every size that it meets.
    """
    spare, width = -sum(len(graph.order) for graph in graphs) % ROUND_NOTES, graphs[0].features.shape[1]
    features = [torch.from_numpy(graph.features) * F.dropout(torch.ones(width), DROPOUT) for graph in graphs]
    firsts = np.cumsum([0, *(len(graph.order) for graph in graphs)])
    links = []
    for name in Links._fields:
        parts = [getattr(graph.links, name) + first for graph, first in zip(graphs, firsts, strict=False)]
        blanks = np.full((spare, parts[0].shape[1]), firsts[-1] + (name == "end"))
        links.append(torch.from_numpy(np.concatenate([*parts, blanks])))
    return torch.cat([*features, torch.zeros(spare, width)]), Links(*links)
