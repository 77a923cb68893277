"""A small network that says of each note how likely it is to be the tune.

Its first stage looks at the texture and sets aside plain accompaniment. The second follows the lines that are left
through the whole song, to tell the tune from intros, fills and counter-melodies.
"""

from typing import NamedTuple

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.analysis.tune_features import Clock, line_graph, texture_graph
from cyclegan.analysis.tune_links import Links
from cyclegan.networks.arrays import Array, cast, count_to, floats, join_from, library, pad, split_last
from cyclegan.networks.cores import across_cores, even_spans
from cyclegan.networks.layers import Layer, layer_norm, linear, logistic, look_up, relu
from cyclegan.song.song import Floats, Ints

CANDIDATE_CHANCE = 0.04
NOTES_AT_ONCE, CONTEXT_NOTES = 12_000, 600


class Stage(NamedTuple):
    hidden: Array
    logits: Array  # (notes, 2): of being the tune, and of being any leading line, an intro's or a fill's included


def stage(weights: Layer, features: Array, links: Links) -> Stage:
    """In each block a note hears from its neighbours, and from the notes of each pool that a gate lets through."""
    count = links.order.shape[1]
    order, first, end = (rows * count + count_to(count, rows) for rows in links[1:])
    sizes = floats(links.end - links.first)

    def sums(values: Array) -> Array:
        so_far = pad(look_up(values.reshape(-1, values.shape[-1]), order).cumsum(0), (0, 0, 0, 0, 1, 0))
        so_far = so_far.reshape(-1, values.shape[-1])
        return look_up(so_far, end) - look_up(so_far, first)

    hidden = floats(linear(weights.stem, features))
    for index in range(len(weights.blocks)):
        block, normal = weights.blocks[index], layer_norm(hidden)
        gates = logistic(floats(linear(block.gate, normal)))[..., None]
        passed = sums(gates)
        means = sums(gates * split_last(floats(linear(block.pooled, normal)), count, -1)) / (passed + 0.3)
        messages = look_up(linear(block.message, normal), links.neighbours)
        heard = [normal, messages, means, passed[..., 0] / sizes * 2 - 1, library(hidden).log1p(passed) / 2]
        joined = library(hidden).concatenate([cast(join_from(part, 1), messages.dtype) for part in heard], 1)
        hidden = hidden + linear(block.out, relu(linear(block.mix, joined)))
    hidden = layer_norm(hidden)
    return Stage(hidden, floats(linear(weights.head, hidden)))


def candidates(chances: Floats) -> Ints:
    """Never none, so that the second stage has something to hear."""
    best = chances.max(1)
    return np.flatnonzero(best >= min(CANDIDATE_CHANCE, best.max()))


def line_chances(weights: Layer, heard: Heard, clock: Clock) -> Floats:
    """(notes, 2), as in `Stage`. A long song is heard in stretches, so that memory stays flat."""

    def stretch(inner: slice) -> Floats:
        first = max(inner.start - CONTEXT_NOTES, 0)
        chances = _chances(weights, heard.select(slice(first, inner.stop + CONTEXT_NOTES)), clock)
        return chances[inner.start - first : inner.stop - first]

    spans = even_spans(len(heard), NOTES_AT_ONCE) if len(heard) > NOTES_AT_ONCE else [slice(0, len(heard))]
    return np.concatenate(across_cores(stretch, spans))


def _chances(weights: Layer, heard: Heard, clock: Clock) -> Floats:
    graph = texture_graph(heard, clock)
    hidden, logits = stage(weights.texture, graph.features, graph.links)
    place = np.argsort(graph.order)
    chances = logistic(logits[place].astype(float))
    kept = candidates(chances)
    graph = line_graph(heard.select(kept), clock, chances[kept])
    kept = kept[graph.order]
    chances[kept] = logistic(stage(weights.lines, np.hstack([hidden[place[kept]], graph.features]), graph.links).logits)
    return np.asarray(chances)
