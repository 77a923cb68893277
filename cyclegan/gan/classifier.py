"""The paper's two-genre classifier (Table III)."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from cyclegan.gan.roll import Roll
from cyclegan.networks.arrays import Array, cast, join_from, permute, split_last
from cyclegan.networks.cores import even_spans
from cyclegan.networks.layers import EPSILON, Layer, logistic, project, relu

LAYERS = ((64, (1, 12)), (128, (4, 1)), (256, (2, 1)), (512, (8, 1)))  # width and kernel, which is also the stride
LEAK = 0.2
PHRASES_AT_ONCE = 32


class Classifier:
    def __init__(self, weights: Layer, map_batches: Callable[..., Iterable[Array]] = map) -> None:
        self.weights, self._map_batches = weights, map_batches

    def logits(self, cells: Array) -> Array:
        """(batch, 64, 84) cells in [-1, 1] to (batch, 2)."""
        layers = self.weights.layers
        features = permute(split_last(cells, -1, 12), 0, 2, 1, 3)  # (batch, octaves, steps, channels)
        for index in range(len(LAYERS)):
            features = _in_patches(layers[index][0], features)
            features = relu(_instance_norm(layers[index][1], features) if index else features, LEAK)
        return _in_patches(layers[len(LAYERS)], join_from(features, 1)[:, None])[:, 0, 0]

    def probabilities(self, phrases: Roll, noise: float = 0.0) -> NDArray[np.float32]:
        """(phrases, 2). `noise` is Table IV's σ_C."""

        def batch(rows: slice) -> Array:
            cells = (phrases[rows] > 0) * np.float32(2) - 1
            if noise:
                cells += noise * np.random.default_rng(rows.start).standard_normal(cells.shape, np.float32)
            logits = self.logits(cells)
            return logistic(logits - logits[:, ::-1])

        batches = self._map_batches(batch, even_spans(len(phrases), PHRASES_AT_ONCE))
        return np.concatenate([np.zeros((0, 2), np.float32), *batches])


def _in_patches(layer: Layer, features: Array) -> Array:
    """Where the stride is the kernel, a convolution is one product with neighbours laid side by side."""
    weight = join_from(permute(layer.weight, 0, 2, 3, 1), 1)
    return project(features.reshape(*features.shape[:2], -1, weight.shape[1]), weight)


def _instance_norm(layer: Layer, features: Array) -> Array:
    centred = features - features.mean((1, 2))[:, None, None]
    scale = layer.weight * ((centred * centred).mean((1, 2)) + EPSILON) ** -0.5
    return centred * cast(scale, features.dtype)[:, None, None] + cast(layer.bias, features.dtype)
