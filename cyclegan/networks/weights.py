"""Weights from safetensors files. Nothing is ever unpickled."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from cyclegan.errors import CycleganError
from cyclegan.files import bundled
from cyclegan.networks.arrays import Array
from cyclegan.networks.layers import Weights

FORMAT = 3  # of the card beside the weights; docs/formats.md says what each added
MOST_WEIGHT_BYTES, PIECE_BYTES = 300_000_000, 1_000_000

Location = Path | zipfile.Path


@cache
def shipped_weights(stem: str) -> Weights:
    with reading_weights(bundled("checkpoints") / f"{stem}.safetensors") as arrays:
        return Weights(arrays)


def read_limited(location: Location, most_bytes: int) -> bytes:
    """A zip may lie about its sizes, so reading stops at the limit."""
    try:
        with location.open("rb") as file:
            # In pieces, because one read reserves all the memory that it is allowed.
            data = b"".join(islice(iter(lambda: file.read(PIECE_BYTES), b""), most_bytes // PIECE_BYTES + 1))
    except MemoryError:
        raise
    except Exception as error:  # Each of a zip's decompressors has its own error type.
        raise CycleganError(f"{location}: this part of the model is missing or cannot be read.") from error
    if len(data) > most_bytes:
        raise CycleganError(f"{location}: this part of the model is larger than {most_bytes // 10**6} MB.")
    return data


@contextmanager
def reading_weights(location: Location) -> Iterator[Mapping[str, Array]]:
    """Whatever goes wrong in building a network from them is the file's fault."""
    try:
        stored = safetensors.numpy.load(read_limited(location, MOST_WEIGHT_BYTES))
        arrays = {name: _ready_to_multiply(array) for name, array in stored.items()}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise CycleganError(f"{location}: the weights are damaged; some are not numbers.")
        yield arrays
    except (SafetensorError, RuntimeError, LookupError, AttributeError, ValueError, TypeError) as error:
        raise CycleganError(f"{location}: the weights are damaged or do not match their card.") from error


def _ready_to_multiply(array: Array) -> Array:
    """A kernel's input channels go last in memory, as they are in the features."""
    if array.ndim != 4:
        return array.astype(np.float32)
    return np.moveaxis(np.moveaxis(array, 1, 3).astype(np.float32, order="C"), 3, 1)
