"""Models as single files that users pass around."""

import io
import zipfile
from pathlib import Path

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import safe_stem, unused_path, user_folder, write_bytes
from cyclegan.models.catalogue import MODEL_STEM, Model, open_model
from cyclegan.models.store import load_classifier, load_generator
from cyclegan.networks.weights import MOST_WEIGHT_BYTES, read_limited


def export_model(model: Model, path: Path) -> None:
    """One zip with the generators, the classifier and both cards."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for stem, name in ((model.stem, MODEL_STEM), (model.card.classifier, model.card.classifier)):
            for suffix in (".json", ".safetensors"):
                archive.writestr(name + suffix, read_limited(model.folder / (stem + suffix), MOST_WEIGHT_BYTES))
    write_bytes(path, buffer.getvalue())


def import_model(path: Path) -> Model:
    """Loads every weight first, so that only a working model gets in."""
    model = open_model(path)
    for source in (0, 1):
        load_generator(model, source)
    load_classifier(model)
    destination = unused_path(user_folder("models"), safe_stem(path.stem), ".zip")
    export_model(model, destination)
    return open_model(destination)


def delete_imported(model: Model) -> None:
    if model.home != "imported" or not isinstance(model.folder, zipfile.Path):
        raise CycleganError("The shipped models cannot be deleted.")
    model.folder.root.close()
    with explaining(f"delete {model.name}"):
        model.path.unlink()
