"""Trains the chord network: on whole textures to recognise chords, or on bare tunes to harmonise them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from cyclegan.analysis.chord_network import (
    DILATIONS,
    FEATURES,
    OUTPUTS,
    PLACES,
    beat_features,
    beat_places,
    chord_logits,
)
from cyclegan.analysis.heard import Heard
from cyclegan.data.labelled import UNKNOWN, Labelled
from cyclegan.networks.modules import Trunk
from cyclegan.song.song import Ints, Mask
from cyclegan.training.analysis.fitting import fit

CROP_BEATS, BATCH, LEARNING_RATE = 48, 12, 4e-3
WEIGHTS = (1.0, 0.7, 0.25)  # of chord, bass and key
CHANGE_WEIGHT = 1.0


class Example(NamedTuple):
    features: NDArray[np.float16]
    places: Ints
    truth: Ints  # (beats, 3), as `Labelled.by_beat`


class ChordNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = Trunk(FEATURES, PLACES, width, width // 4, len(DILATIONS))
        self.head = nn.Linear(width, OUTPUTS)
        nn.init.normal_(self.trunk.stem.weight, std=0.2)


def example(labelled: Labelled, heard: Heard, mistaken: Mask | bool = False) -> Example:
    """The notes that are `mistaken` are told as the tune if they are not, and as accompaniment if they are."""
    grid = labelled.grid
    is_tune = np.zeros(len(heard), bool) if labelled.tune is None else labelled.tune[heard.row] ^ mistaken
    return Example(beat_features(heard, is_tune, grid).astype(np.float16), beat_places(grid), labelled.by_beat())


def replayed(labelled: Labelled, heard: Heard, random: np.random.Generator) -> Example:
    """As another player might: drier or more legato, a little loose, in another register, with a few notes missed."""
    semitones = int(random.integers(-6, 7))
    start = heard.start + random.normal(size=len(heard)) * random.choice([0, 0.03])
    end = start + (heard.end - heard.start) * random.choice([0.5, 0.75, 0.9, 1, 1.1])
    ring_end = np.where(heard.ring_end > heard.end, np.maximum(end, heard.ring_end), end)
    again = replace(heard, start=start, end=end, ring_end=ring_end, pitch=heard.pitch + semitones)
    moved = replace(
        labelled,
        chords=[span._replace(value=span.value and span.value.transposed(semitones)) for span in labelled.chords],
        keys=[span._replace(value=span.value.transposed(semitones)) for span in labelled.keys],
    )
    again = again.select(random.random(len(heard)) > random.choice([0, 0.03]))
    if labelled.tune is None or (is_tune := labelled.tune[again.row]).all():
        return example(moved, again)
    # The tune finder errs: it misses notes, and takes a fill at the top for the tune.
    slips = np.where(is_tune, 0.1, 0.1 * (again.pitch > np.percentile(again.pitch, 70)))
    return example(moved, again, random.random(len(again)) < slips * random.random())


def train_chord_network(
    sets: Sequence[tuple[float, Sequence[Example]]],
    network: ChordNetwork,
    steps: int,
    dropout: float,
    decay: float,
    muon: bool,
) -> None:
    """`sets` are the examples of each data set, after its share of the batches."""
    random = np.random.default_rng(0)
    examples = [one for _, group in sets for one in group]
    # A long piece comes up more often, but not in full proportion.
    lengths = [np.sqrt([len(one.places) for one in group]) for _, group in sets]
    chances = np.concatenate([share * some / some.sum() for (share, _), some in zip(sets, lengths, strict=True)])

    def crop(one: Example) -> list[np.ndarray]:
        rows = (random.integers(len(one.places)) + np.arange(CROP_BEATS)) % len(one.places)
        return [column[rows] for column in one]

    def next_loss() -> Tensor:
        crops = [crop(examples[index]) for index in random.choice(len(examples), BATCH, p=chances / chances.sum())]
        features, places, truth = (torch.from_numpy(np.stack(column)) for column in zip(*crops, strict=True))
        kept = F.dropout(torch.ones(BATCH, 1, 1, FEATURES), dropout)
        *named, change = chord_logits(network, features.float() * kept, places)
        known = (truth[..., 0] != UNKNOWN) & (truth[..., 0].roll(1, 1) != UNKNOWN)
        changed = (truth != truth.roll(1, 1))[..., :2].any(2)
        loss = CHANGE_WEIGHT * F.binary_cross_entropy_with_logits(change, changed.float(), known.float())
        for weight, logits, wanted in zip(WEIGHTS, named, truth.unbind(2), strict=True):
            misses = F.cross_entropy(logits.flatten(0, 1), wanted.flatten(), ignore_index=UNKNOWN, reduction="none")
            loss = loss + weight * misses.mean()
        return loss

    fit(network, next_loss, steps, LEARNING_RATE, decay, muon)
