"""Trains the walking network to pick a real player's bar out of the search's best."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cyclegan.arranger.walk_network import FEATURES, VALUES, walk_logits
from cyclegan.data.walking_lines import RIVALS, Contest
from cyclegan.training.analysis.fitting import fit

BATCH, RATE, DECAY = 48, 0.01, 0.5
MOST_BARS_THAT_COUNT = 30  # of one song, or a long blues would outweigh ten standards


class WalkNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.1 * torch.randn(FEATURES * VALUES, width))
        self.out = nn.Linear(width, 1, bias=False)


def train_walk_network(songs: Sequence[Sequence[Contest]], network: WalkNetwork, steps: int) -> None:
    contests = [one for song in songs for one in song]
    chances = torch.tensor([min(MOST_BARS_THAT_COUNT / len(song), 1.0) for song in songs for _ in song])
    features = torch.from_numpy(np.stack([np.resize(one.features, (RIVALS, FEATURES)) for one in contests]))
    is_padding = torch.arange(RIVALS) >= torch.tensor([[len(one.costs)] for one in contests])
    chosen = torch.tensor([one.chosen for one in contests])

    def next_loss() -> Tensor:
        rows = torch.multinomial(chances, BATCH, replacement=True)
        logits = walk_logits(network, features[rows]).float()
        return F.cross_entropy(logits.masked_fill(is_padding[rows], -torch.inf), chosen[rows])

    fit(network, next_loss, steps, RATE, DECAY)
