"""A model's networks, from its files. None of them needs torch."""

from functools import cache, lru_cache

import numpy as np

from cyclegan.files import bundled
from cyclegan.gan.architecture import STUDIO, Architecture
from cyclegan.gan.classifier import Classifier
from cyclegan.gan.generator import Generator
from cyclegan.gan.paper_on_numpy import NumpyPaperGenerator
from cyclegan.gan.roll import PHRASE_STEPS, PITCHES
from cyclegan.gan.studio.generator import StudioGenerator
from cyclegan.models.catalogue import Model
from cyclegan.networks.cores import across_cores
from cyclegan.networks.layers import Layer, Weights
from cyclegan.networks.weights import Location, reading_weights
from cyclegan.song.grid import STEPS_PER_BAR

DIRECTIONS = ("a_to_b", "b_to_a")


@lru_cache(maxsize=24)
def load_generator(model: Model, source: int) -> Generator:
    """The one that leads away from the genre `source`."""
    with reading_weights(model.weights_file) as arrays:
        prefix, sizes = f"{DIRECTIONS[source]}.", model.card.architecture
        own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
        generator = (
            _studio_generator(Weights(own), sizes) if sizes.network == STUDIO else NumpyPaperGenerator(own, sizes)
        )
        # One silent bar tries every other shape.
        generator.transfer(np.zeros((1, STEPS_PER_BAR, PITCHES), np.uint8), np.arange(STEPS_PER_BAR)[None], 0.1)
        return generator


def load_classifier(model: Model) -> Classifier:
    if model.home == "shipped":  # The three variants of a pair share one.
        return _shipped_classifier(model.card.classifier)
    return _user_classifier(model)


def _studio_generator(weights: Layer, sizes: Architecture) -> StudioGenerator:
    blocks = getattr(weights.trunk, "blocks", ())
    shapes = [blocks[index].narrow.weight.shape for index in range(len(blocks))]
    if shapes != [(sizes.pitch_width, sizes.width)] * len(sizes.dilations):
        raise ValueError("the sizes are not the card's")
    return StudioGenerator(weights, sizes)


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
