"""Networks from safetensors files. Nothing is ever unpickled, and only the paper's generator needs torch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from cyclegan.analysis.beat_network import BeatNetwork
from cyclegan.errors import CycleganError
from cyclegan.files import bundled
from cyclegan.gan.classifier import Classifier
from cyclegan.gan.generator import Generator
from cyclegan.gan.roll import PHRASE_STEPS, PITCHES
from cyclegan.gan.studio import FoldedGenerator
from cyclegan.models.card import MOST_WEIGHT_BYTES, Architecture, Location, read_limited
from cyclegan.models.catalogue import Model
from cyclegan.networks.arrays import Array
from cyclegan.networks.cores import across_cores
from cyclegan.networks.layers import Layer, Weights
from cyclegan.song.grid import STEPS_PER_BAR

DIRECTIONS = ("a_to_b", "b_to_a")


@lru_cache(maxsize=24)
def load_generator(model: Model, source: int) -> Generator:
    """The one that leads away from the genre `source`."""
    with reading_weights(model.weights_file) as arrays:
        prefix, sizes = f"{DIRECTIONS[source]}.", model.card.architecture
        own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
        if sizes.network == "folded":
            return _folded_generator(Weights(own), sizes)
        from cyclegan.gan.paper import PaperGenerator
        from cyclegan.gan.trainable import with_weights

        return with_weights(PaperGenerator(), own)


def load_classifier(model: Model) -> Classifier:
    if model.home == "shipped":  # The three variants of a pair share one.
        return _shipped_classifier(model.card.classifier)
    return _user_classifier(model)


@cache
def load_beat_network() -> BeatNetwork:
    with reading_weights(bundled("checkpoints") / "beats.safetensors") as arrays:
        return BeatNetwork(Weights(arrays))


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


def _folded_generator(weights: Layer, sizes: Architecture) -> FoldedGenerator:
    blocks = getattr(weights.trunk, "blocks", ())
    shapes = [blocks[index].narrow.weight.shape for index in range(len(blocks))]
    if shapes != [(sizes.pitch_width, sizes.width)] * len(sizes.dilations):
        raise ValueError("the sizes are not the card's")
    generator = FoldedGenerator(weights, sizes)
    # One silent bar tries every other shape.
    generator.transfer(np.zeros((1, STEPS_PER_BAR, PITCHES), np.uint8), np.arange(STEPS_PER_BAR)[None], strength=0.1)
    return generator


@cache
def _shipped_classifier(stem: str) -> Classifier:
    return _classifier(bundled("checkpoints") / f"{stem}.safetensors")


@lru_cache(maxsize=4)
def _user_classifier(model: Model) -> Classifier:
    return _classifier(model.folder / f"{model.card.classifier}.safetensors")


def _classifier(location: Location) -> Classifier:
    with reading_weights(location) as arrays:
        classifier = Classifier(Weights(arrays), across_cores)
        classifier.probabilities(np.zeros((1, PHRASE_STEPS, PITCHES), np.uint8))  # One silent phrase tries every shape.
        return classifier
