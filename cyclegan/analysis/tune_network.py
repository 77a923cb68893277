"""A small network that says of each note how likely it is to be the tune."""

from typing import NamedTuple

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.analysis.tune_features import note_graph
from cyclegan.networks.arrays import Array, cast, count_to, floats, join_from, library, pad, split_last
from cyclegan.networks.cores import across_cores, even_spans
from cyclegan.networks.layers import Layer, layer_norm, linear, logistic, look_up, relu
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats

BLOCKS, WIDTH, MESSAGE_WIDTH, POOL_WIDTH = 6, 64, 16, 8
NOTES_AT_ONCE, CONTEXT_NOTES = 12_000, 600


class Links(NamedTuple):
    """A `NoteGraph`'s ways from a note to others."""

    neighbours: Array
    own_windows: Array
    by_time: Array
    shared_windows: Array


def tune_logits(weights: Layer, features: Array, links: Links) -> Array:
    """In each block a note hears from its neighbours, from its instrument and from the whole band."""
    hidden = linear(weights.stem, features)
    for index in range(BLOCKS):
        block, normal = weights.blocks[index], layer_norm(hidden)
        heard = [
            normal,
            join_from(look_up(linear(block.message, normal), links.neighbours), 1),
            _window_means(linear(block.own, normal), links.own_windows),
            _window_means(look_up(linear(block.shared, normal), links.by_time), links.shared_windows),
        ]
        joined = library(hidden).concatenate([cast(part, hidden.dtype) for part in heard], 1)
        hidden = hidden + linear(block.out, relu(linear(block.mix, joined)))
    return floats(linear(weights.head, layer_norm(hidden)))[:, 0]


def _window_means(values: Array, windows: Array) -> Array:
    """Each window has columns of `values` of its own."""
    count = windows.shape[1]
    so_far = split_last(pad(floats(values).cumsum(0), (0, 0, 1, 0)), count, -1).reshape(-1, POOL_WIDTH)
    first, end = (look_up(so_far, windows[..., edge] * count + count_to(count, windows)) for edge in (0, 1))
    return join_from((end - first) / floats(windows[..., 1:] - windows[..., :1]), 1)


def tune_chances(weights: Layer, heard: Heard, grid: Grid, beat_s: float) -> Floats:
    """A long song is heard in stretches, so that memory stays flat."""

    def stretch(inner: slice) -> Floats:
        first = max(inner.start - CONTEXT_NOTES, 0)
        order, features, *links = note_graph(heard.select(slice(first, inner.stop + CONTEXT_NOTES)), grid, beat_s)
        chances = np.empty(len(order))
        chances[order] = logistic(tune_logits(weights, features, Links(*links)))
        return chances[inner.start - first : inner.stop - first]

    spans = even_spans(len(heard), NOTES_AT_ONCE) if len(heard) > NOTES_AT_ONCE else [slice(0, len(heard))]
    return np.concatenate(across_cores(stretch, spans))
