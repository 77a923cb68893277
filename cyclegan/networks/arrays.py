"""The few operations that NumPy and torch spell differently.

The networks and their rules are written once on top of these. They train on tensors and transfer on NumPy arrays,
because importing torch takes several times as long as transferring a song.
"""

import sys
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a tensor


def library(array: Array) -> Any:
    """NumPy or torch. Where there is a tensor, torch is already imported."""
    return np if isinstance(array, np.ndarray) else sys.modules["torch"]


def cast(array: Array, dtype: Any) -> Array:
    return array.astype(dtype, copy=False) if library(array) is np else array.to(dtype)


def floats(array: Array) -> Array:
    return cast(array, library(array).float32)


def flags(truths: Array) -> Array:
    """Zeros and ones to calculate with: small ones in NumPy, and in torch ones that can carry a gradient."""
    return truths.view(np.int8) if library(truths) is np else truths.float()


def count_to(end: int, beside: Array) -> Array:
    return library(beside).arange(end, device=beside.device)


def permute(array: Array, *axes: int) -> Array:
    return array.transpose(axes) if library(array) is np else array.permute(axes)


def split_last(array: Array, *sizes: int) -> Array:
    return array.reshape(*array.shape[:-1], *sizes)


def join_from(array: Array, axis: int) -> Array:
    return array.reshape(*array.shape[:axis], -1)


def pad(array: Array, widths: tuple[int, ...]) -> Array:
    """Adds zeros before and after the last axis, then the one before it, and so on. A negative width cuts."""
    if library(array) is not np:
        return library(array).nn.functional.pad(array, widths)
    edges = list(zip(widths[::2], widths[1::2], strict=True))[::-1]
    sizes = array.shape[-len(edges) :]
    shape, taken, filled = list(array.shape[: -len(edges)]), [], []
    for size, (before, after) in zip(sizes, edges, strict=True):
        shape.append(before + size + after)
        length = max(size + min(before, 0) + min(after, 0), 0)
        taken.append(slice(max(-before, 0), max(-before, 0) + length))
        filled.append(slice(max(before, 0), max(before, 0) + length))
    padded: Array = np.zeros(shape, array.dtype)
    padded[..., *filled] = array[..., *taken]
    return padded


def running_max(array: Array, axis: int) -> Array:
    return np.maximum.accumulate(array, axis) if library(array) is np else array.cummax(axis).values
