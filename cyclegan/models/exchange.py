"""Models as single files that users pass around."""

import hashlib
import io
import zipfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import safe_stem, unused_path, user_folder, write_bytes
from cyclegan.models.catalogue import MODEL_STEM, Model, open_model, shipped_models, user_models
from cyclegan.models.store import load_classifier, load_generator
from cyclegan.networks.weights import MOST_WEIGHT_BYTES, read_limited


@lru_cache(maxsize=256)
def fingerprint(model: Model) -> str:
    """The same for a model and its copies, and another after more training."""
    return hashlib.sha256(read_limited(model.weights_file, MOST_WEIGHT_BYTES)).hexdigest()[:8]


def export_name(model: Model) -> str:
    """A run changes as it trains, so its exports say which state they hold."""
    step = model.card.training.get("step")
    return safe_stem(model.name) + f"-step-{step}" * (model.home == "run" and type(step) is int) + ".zip"


def export_model(model: Model, path: Path) -> None:
    """One zip with the generators, the classifier and both cards."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for stem, name in ((model.stem, MODEL_STEM), (model.card.classifier, model.card.classifier)):
            for suffix in (".json", ".safetensors"):
                archive.writestr(name + suffix, read_limited(model.folder / (stem + suffix), MOST_WEIGHT_BYTES))
    write_bytes(path, buffer.getvalue())


def import_model(path: Path) -> Model:
    """Loads every weight first, so that only a working model gets in. One that was imported before is not doubled."""
    model = open_model(path)
    for source in (0, 1):
        load_generator(model, source)
    load_classifier(model)
    others = [*shipped_models(), *user_models()]
    for other in others:
        with suppress(CycleganError):  # A damaged one is no copy.
            if other.home == "imported" and other.card == model.card and fingerprint(other) == fingerprint(model):
                return other
    # Lists and takes show a model by its name alone.
    is_taken = any(other.home != "imported" and other.name == safe_stem(path.stem) for other in others)
    destination = unused_path(user_folder("models"), safe_stem(path.stem) + "-imported" * is_taken, ".zip")
    export_model(model, destination)
    return open_model(destination)


def delete_imported(model: Model) -> None:
    if model.home != "imported" or not isinstance(model.folder, zipfile.Path):
        raise CycleganError("The shipped models cannot be deleted.")
    model.folder.root.close()
    with explaining(f"delete {model.name}"):
        model.path.unlink()
