"""3 × 3 convolutions by Winograd's minimal filtering (Lavin and Gray, 2016), with under a third of the products.

Features are NumPy arrays of (height, width, batch, channels), mirrored at their edges. Every step is a matrix product.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from cyclegan.networks.arrays import Array

KERNEL = 3
POINTS = (0, 1, -1, 0.5, -2)  # Rounding errors stay smallest at these.


class _Transforms(NamedTuple):
    """Along one axis, which is cut into tiles."""

    into: Array  # (points × tiles, size)
    kernel: Array  # (points, KERNEL)
    back: Array  # (size, points × tiles)


def convolved(features: Array, weight: Array) -> Array:
    """`weight` is (3, 3, in, out)."""
    down, across = map(_transforms, features.shape[:2])
    rows = _mixed(down.into, features).reshape(len(down.kernel), -1, *features.shape[1:])
    tiles = _mixed(across.into, rows, 2, 1)  # All the tiles of a pair of points are now one matrix.
    kernels = _mixed(np.kron(down.kernel, across.kernel), weight.reshape(-1, *weight.shape[2:]))
    products = tiles.reshape(len(kernels), -1, tiles.shape[-1]) @ kernels
    rows = _mixed(across.back, products.reshape(*tiles.shape[:-1], -1), 1, 2)
    return _mixed(down.back, rows.reshape(-1, *rows.shape[2:]))


def _mixed(matrix: Array, array: Array, axis: int = 0, to_axis: int = 0) -> Array:
    """The matrix times one axis, which moves to another place. As many small products, which stay in the cache."""
    shape = [size for index, size in enumerate(array.shape) if index != axis]
    shape.insert(to_axis, len(matrix))
    return np.matmul(matrix, array, np.empty(shape, np.float32), axes=[(0, 1), (axis, -1), (to_axis, -1)])


@cache
def _transforms(size: int) -> _Transforms:
    tile = next(tile for tile in (4, 3, 2, 1) if size % tile == 0)
    points = tile + KERNEL - 1

    def values(terms: int) -> Array:
        """Of a polynomial at each point. The last point is infinity."""
        return np.vstack([np.vander(POINTS[: points - 1], terms, increasing=True), np.eye(terms)[-1]])

    mirrored = np.pad(np.eye(size), ((1, 1), (0, 0)), "reflect")
    windows = mirrored[np.arange(points)[:, None] + np.arange(0, size, tile)]
    into = np.tensordot(np.linalg.inv(values(points)).T, windows, 1).reshape(-1, size)
    back = np.tensordot(values(tile), np.eye(size).reshape(-1, tile, size), (1, 1)).reshape(-1, size).T
    return _Transforms(*(np.ascontiguousarray(matrix, np.float32) for matrix in (into, values(KERNEL), back)))
