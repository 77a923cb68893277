"""Layers that mix along time and around the circle of pitch classes, so that every key is heard alike.

Features are (batch, steps, 12, width). `modules.Trunk` holds the weights in training.
"""

from collections.abc import Sequence

from cyclegan.networks.arrays import Array, cast, count_to, join_from, library, permute, split_last
from cyclegan.networks.layers import Layer, along_time, linear, look_up, relu


def trunk(weights: Layer, dilations: Sequence[int], features: Array, places: Array) -> Array:
    """`places` is (batch, steps): each step's row in the table of places in the bar."""
    hidden = _along_looped_time(weights.stem, features)
    hidden = hidden + cast(look_up(weights.place, places), hidden.dtype)[:, :, None]
    for index, dilation in enumerate(dilations):
        block = weights.blocks[index]
        mixed = _along_looped_time(block.time, hidden, dilation) + _harmony(block, hidden)
        hidden = hidden + linear(block.out, relu(mixed))
    return hidden


def _along_looped_time(layer: Layer, features: Array, dilation: int = 1) -> Array:
    """Treats its input as a loop. Given edges, a generator learns tricks there that only fool crops."""
    reach = (dilation - 1) % features.shape[1] + 1
    looped = library(features).concatenate([features[:, -reach:], features, features[:, :reach]], 1)
    return along_time(layer, looped, reach)


def _harmony(block: Layer, features: Array) -> Array:
    """Mixes across pitch classes, with one small matrix per interval."""
    narrow = linear(block.narrow, features)
    classes, width = count_to(12, narrow), narrow.shape[3]
    by_pair = look_up(join_from(block.by_interval, 1), (classes[:, None] - classes) % 12)
    circulant = permute(split_last(by_pair, width, width), 0, 2, 1, 3).reshape(12 * width, -1)
    return linear(block.widen, split_last(join_from(narrow, 2) @ circulant, 12, width))
