"""Weights to and from safetensors files. Nothing is ever unpickled."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import nn

from cyclegan.errors import CycleganError
from cyclegan.files import bundled, write_bytes, write_json
from cyclegan.models.beat_network import BeatNetwork
from cyclegan.models.card import FORMAT, MOST_WEIGHT_BYTES, Architecture, Location, read_limited
from cyclegan.models.catalogue import Model
from cyclegan.models.classifier import Classifier
from cyclegan.models.folded import FoldedGenerator
from cyclegan.models.generator import GeneratorPair
from cyclegan.models.paper import PaperGenerator

Network = TypeVar("Network", bound=nn.Module)


def new_generators(architecture: Architecture) -> GeneratorPair:
    if architecture.network == "paper":
        return GeneratorPair(PaperGenerator(), PaperGenerator())
    return GeneratorPair(FoldedGenerator(architecture), FoldedGenerator(architecture))


def save_network(network: nn.Module, stem: Path, card: dict[str, Any]) -> None:
    """Half precision: it halves the files and changes few notes. The card goes last, as it marks the model whole."""
    tensors = {
        name: tensor.detach().to("cpu", torch.float16).contiguous() for name, tensor in network.state_dict().items()
    }
    write_bytes(stem.with_name(stem.name + ".safetensors"), safetensors.torch.save(tensors))
    write_json(stem.with_name(stem.name + ".json"), {"format": FORMAT, **card})


@lru_cache(maxsize=12)
def load_generators(model: Model) -> GeneratorPair:
    return _load(lambda: new_generators(model.card.architecture), model.folder / f"{model.stem}.safetensors")


def load_classifier(model: Model) -> Classifier:
    if model.home == "shipped":  # The three variants of a pair share one.
        return _shipped_classifier(model.card.classifier)
    return _user_classifier(model)


@cache
def _shipped_classifier(stem: str) -> Classifier:
    return _load(Classifier, bundled("checkpoints") / f"{stem}.safetensors")


@lru_cache(maxsize=4)
def _user_classifier(model: Model) -> Classifier:
    return _load(Classifier, model.folder / f"{model.card.classifier}.safetensors")


@cache
def load_beat_network() -> BeatNetwork:
    return _load(BeatNetwork, bundled("checkpoints") / "beats.safetensors")


def _load(build: Callable[[], Network], location: Location) -> Network:
    try:
        tensors = {
            name: tensor.float()
            for name, tensor in safetensors.torch.load(read_limited(location, MOST_WEIGHT_BYTES)).items()
        }
        network = build()
        network.load_state_dict(tensors)
    except (SafetensorError, RuntimeError, KeyError) as error:
        raise CycleganError(f"{location}: the weights are damaged or do not match their card.") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise CycleganError(f"{location}: the weights are damaged; some are not numbers.")
    return network.eval().requires_grad_(False)
