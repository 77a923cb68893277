"""How like the corpus's bassists a bar of walking is. The network sees only intervals, so all keys are alike."""

import numpy as np

from cyclegan.networks.arrays import Array
from cyclegan.networks.layers import Layer, linear, look_up, relu
from cyclegan.networks.weights import shipped_weights
from cyclegan.song.song import Floats, Ints

NOTES, WIDEST = 3, 13  # It sees a bar's last three notes, and intervals of up to a ninth.
FEATURES, VALUES = 4 * NOTES + 12, 2 * WIDEST + 2
NO_NOTE = VALUES - 1
LEEWAY = 1.5  # in logits


def strangeness(features: Ints) -> Floats:
    """Of rival bars. All that are nearly the likeliest score 0, or the bassist would have one bar for each change."""
    logits = walk_logits(shipped_weights("walks"), features)
    return np.asarray(np.maximum(logits.max() - logits - LEEWAY, 0))


def walk_features(lines: Ints, goal: int, tones: frozenset[int], scale: frozenset[int]) -> Ints:
    """(bars, FEATURES) rows of the network's table. Pitches are semitones from each bar's first note."""
    fit = np.array([(step in tones) + (step in scale) for step in range(12)])
    seen = lines[:, -NOTES - 1 :]
    notes, features = seen[:, 1:], np.full((len(lines), FEATURES), NO_NOTE)
    intervals = (np.minimum(np.maximum(one, -WIDEST), WIDEST) + WIDEST for one in (notes - seen[:, :-1], notes - goal))
    for index, view in enumerate((notes % 12, fit[notes % 12], *intervals), 1):
        features[:, index * NOTES - notes.shape[1] : index * NOTES] = view
    features[:, -12:] = (goal + WIDEST, *fit[1:])
    return np.asarray(features + VALUES * np.arange(FEATURES))


def walk_logits(network: Layer, features: Array) -> Array:
    return linear(network.out, relu(look_up(network.table, features).sum(-2)))[..., 0]
