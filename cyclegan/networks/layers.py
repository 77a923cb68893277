"""Layers as functions of their weights. Features are NumPy arrays or tensors, with the channels last."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from cyclegan.networks.arrays import Array, library, permute

Layer = Any  # `Weights`, or a torch module with parameters of the same names
EPSILON = 1e-5


class Weights:
    """A file's arrays, reached as a torch module's parameters are: `weights.trunk.blocks[0].out.weight`."""

    bias = None

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        children: dict[str, dict[str, Array]] = defaultdict(dict)
        for name, array in arrays.items():
            child, _, rest = name.partition(".")
            children[child][rest] = array
        vars(self).update({name: held[""] if "" in held else Weights(held) for name, held in children.items()})

    def __getitem__(self, index: int) -> Layer:
        return vars(self)[str(index)]

    def __len__(self) -> int:
        return len(vars(self))


def project(features: Array, weight: Array, bias: Array | None = None) -> Array:
    """`weight` is (out, in)."""
    if library(features) is not np:
        return library(features).nn.functional.linear(features, weight, bias)
    # As one matrix, or NumPy would make a product for every row.
    result = (features.reshape(-1, features.shape[-1]) @ weight.T).reshape(*features.shape[:-1], -1)
    return result if bias is None else np.add(result, bias, out=result)


def linear(layer: Layer, features: Array) -> Array:
    return project(features, layer.weight, layer.bias)


def along_time(layer: Layer, features: Array, dilation: int = 1) -> Array:
    """Convolves (batch, steps, lanes, channels) along the steps, without padding."""
    weight = layer.weight.reshape(*layer.weight.shape[:2], -1, 1)
    if library(features) is not np:
        convolve = library(features).nn.functional.conv2d
        return permute(convolve(permute(features, 0, 3, 1, 2), weight, layer.bias, dilation=(dilation, 1)), 0, 2, 3, 1)
    steps = features.shape[1] - (weight.shape[2] - 1) * dilation
    result = project(features[:, :steps], weight[:, :, 0, 0], layer.bias)
    for tap in range(1, weight.shape[2]):
        result += project(features[:, tap * dilation :][:, :steps], weight[:, :, tap, 0])
    return result


def look_up(table: Array, rows: Array) -> Array:
    return table[rows] if library(table) is np else library(table).nn.functional.embedding(rows, table)


def relu(features: Array, leak: float = 0) -> Array:
    if library(features) is np:
        return np.maximum(features, features * leak) if leak else features.clip(0, np.inf)  # NumPy's quickest way
    return library(features).nn.functional.leaky_relu(features, leak) if leak else features.relu()


def layer_norm(features: Array) -> Array:
    if library(features) is not np:
        return library(features).nn.functional.layer_norm(features, features.shape[-1:], eps=EPSILON)
    mean = np.full((1, features.shape[-1]), 1 / features.shape[-1], np.float32)  # A product beats `mean` on short rows.
    centred = features - project(features, mean)
    return centred * (project(centred * centred, mean) + EPSILON) ** -0.5


def logistic(logits: Array) -> Array:
    return 0.5 + 0.5 * library(logits).tanh(logits / 2)
