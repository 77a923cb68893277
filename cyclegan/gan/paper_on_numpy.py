"""The paper's generator in use: the sums of `paper.PaperGenerator`, in fewer products and without torch.

Features are (steps, pitches, batch, channels), and weights (steps, pitches, in, out).
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cyclegan.gan.architecture import Architecture
from cyclegan.gan.phrase_generator import PhraseGenerator
from cyclegan.networks.arrays import Array
from cyclegan.networks.cores import across_cores, even_spans
from cyclegan.networks.layers import EPSILON, Layer, Weights, logistic, project
from cyclegan.networks.winograd import convolved

PHRASES_PER_CORE = 8


class NumpyPaperGenerator(PhraseGenerator):
    def __init__(self, arrays: Mapping[str, Array], sizes: Architecture) -> None:
        weights: Layer = Weights({name: _taps_first(array) for name, array in arrays.items()})
        layers = [weights.layers[index] for index in range(len(weights.layers))]
        self._stem, self._down, self._blocks = layers[0], layers[1:3], layers[3:-3]
        self._up, self._head = layers[-3:-1], layers[-1]
        if (len(self._stem[1].weight), len(self._blocks)) != (sizes.width, sizes.residual_blocks):
            raise ValueError("the sizes are not the card's")

    def probabilities(self, phrases: Array) -> Array:
        pieces = [phrases[rows] for rows in even_spans(len(phrases), PHRASES_PER_CORE)]
        return np.concatenate(across_cores(self._forward, pieces))

    def _forward(self, phrases: Array) -> Array:
        features = _finished(self._stem[1], _from_one_channel(phrases.transpose(1, 2, 0), self._stem[0].weight))
        for layer in self._down:
            features = _finished(layer[1], _halved(features, layer[0].weight))
        for block in self._blocks:
            first, second, norm = (block.layers[index] for index in range(3))
            inner = _finished(first[1], convolved(features, first[0].weight))
            features = _finished(norm, convolved(inner, second.weight), features)
        for layer in self._up:
            features = _finished(layer[1], _doubled(features, layer[0].weight))
        return logistic(_to_one_channel(features, self._head[0].weight)).transpose(2, 0, 1)


def _taps_first(array: Array) -> Array:
    return np.ascontiguousarray(array.transpose(2, 3, 1, 0)) if array.ndim == 4 else array


def _finished(norm: Layer, features: Array, skipped: Array | None = None) -> Array:
    """Instance norm, a residual block's input, and ReLU, all in place."""
    cells, batch = features.reshape(-1, features[0, 0].size), features.shape[2]
    cells -= np.full(len(cells), 1 / len(cells), np.float32) @ cells
    cells *= np.tile(norm.weight, batch) * (np.einsum("ij,ij->j", cells, cells) / len(cells) + EPSILON) ** -0.5
    cells += np.tile(norm.bias, batch)
    if skipped is not None:
        cells += skipped.reshape(cells.shape)
    return cells.clip(0, np.inf, out=cells).reshape(features.shape)


def _padded(features: Array, reach: int, mode: Literal["constant", "reflect"]) -> Array:
    return np.pad(features, [(reach, reach)] * 2 + [(0, 0)] * (features.ndim - 2), mode)


def _from_one_channel(cells: Array, weight: Array) -> Array:
    padded = _padded(cells.astype(np.float32), len(weight) // 2, "reflect")
    taps = sliding_window_view(padded, cells.shape[:2], (0, 1)).transpose(0, 1, 3, 4, 2).reshape(len(weight) ** 2, -1)
    return (taps.T @ weight.reshape(len(taps), -1)).reshape(*cells.shape, -1)


def _to_one_channel(features: Array, weight: Array) -> Array:
    (height, width, batch, channels), size = features.shape, len(weight)
    by_tap = (weight.reshape(-1, channels) @ features.reshape(-1, channels).T).reshape(size, size, height, width, batch)
    rows, columns = (np.pad(np.arange(length), size // 2, "reflect") for length in (height, width))
    by_column: Array = sum(by_tap[row].take(rows[row : row + height], 1) for row in range(size))
    return sum(by_column[column].take(columns[column : column + width], 1) for column in range(size))


def _halved(features: Array, weight: Array) -> Array:
    """A 3 × 3 convolution with a stride of 2."""
    windows = sliding_window_view(_padded(features, 1, "constant"), (3, 3), (0, 1))[::2, ::2]
    patches = np.moveaxis(windows, 3, 5).reshape(*windows.shape[:3], -1)
    return project(patches, weight.reshape(-1, weight.shape[3]).T)


def _doubled(features: Array, weight: Array) -> Array:
    """Its transpose. Its weights are stored the other way round."""
    height, width, batch, _ = features.shape
    doubled = np.zeros((2 * height + 1, 2 * width + 1, batch, weight.shape[2]), np.float32)
    for row, column in np.ndindex(3, 3):
        doubled[row::2, column::2][:height, :width] += project(features, weight[row, column])
    return np.ascontiguousarray(doubled[1:, 1:])
