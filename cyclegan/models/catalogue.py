"""Finds models: those in the box, the user's runs and imported files."""

import os
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from cyclegan.errors import CycleganError
from cyclegan.files import bundled, user_folder
from cyclegan.gan.architecture import VARIANTS
from cyclegan.models.card import Card, read_card
from cyclegan.networks.weights import Location

GENRES = ("jazz", "classic", "pop")
DEFAULT_VARIANT = "full"
PAPER_VARIANT, PAPER_GENRES = "paper", ("jazz", "classic")  # the paper's own networks
SHIPPED_VARIANTS = (*VARIANTS, PAPER_VARIANT)
MODEL_STEM = "model"

Home = Literal["shipped", "run", "imported"]


@dataclass(frozen=True)
class Model:
    """Equal only while the files are unchanged, so that it can key a cache."""

    path: Path  # a card, a run folder or an exported zip
    modified_ns: int
    card: Card = field(compare=False)
    folder: Location = field(compare=False)
    stem: str = field(compare=False)
    home: Home = field(compare=False)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process opens the files for itself."""
        return open_model, (self.path, self.home)

    @property
    def name(self) -> str:
        return self.path.name if self.path.is_dir() else self.path.stem

    @property
    def variant(self) -> str:
        """As the `variant` option names it."""
        return self.stem.rpartition("-")[2] if self.home == "shipped" else self.card.variant

    @property
    def weights_file(self) -> Location:
        return self.folder / f"{self.stem}.safetensors"

    def genre_index(self, genre: str) -> int:
        names = [name.casefold() for name in self.card.genres]
        if genre.casefold() not in names:
            raise CycleganError(f"The model {self.name} knows {' and '.join(self.card.genres)}, not {genre}.")
        return names.index(genre.casefold())


def open_model(path: str | os.PathLike[str], home: Home = "imported") -> Model:
    """`path` is a run folder, an exported zip, a card or the weights beside one."""
    if not isinstance(path, str | os.PathLike):
        raise CycleganError(f"The model must be a path, not {type(path).__name__}.")
    path = Path(path)
    if not os.path.exists(path):  # noqa: PTH110 - `Path.exists` raises on a name that is too long
        raise CycleganError(f"{path}: there is no such model.")
    folder: Location
    if path.is_dir():
        folder, stem, stamp = path, MODEL_STEM, path / f"{MODEL_STEM}.json"
    elif path.suffix in (".json", ".safetensors"):
        path = path.with_suffix(".json")
        folder, stem, stamp = path.parent, path.stem, path
    else:
        try:
            folder, stem, stamp = zipfile.Path(path), MODEL_STEM, path
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise CycleganError(f"{path.name}: this is not an exported model.") from error
    card = read_card(folder / f"{stem}.json")
    return Model(path.absolute(), stamp.stat().st_mtime_ns, card, folder, stem, home)


@cache
def shipped_models() -> tuple[Model, ...]:
    cards = [path for variant in SHIPPED_VARIANTS for path in bundled("checkpoints").glob(f"*-{variant}.json")]
    return tuple(open_model(path, "shipped") for path in sorted(cards))


def check_genres(genres: Iterable[str | None], model: Model | None = None) -> None:
    """Refuses those that the model does not know, or without one the shipped models."""
    for genre in filter(None, genres):
        if model:
            model.genre_index(genre)
        elif genre.casefold() not in GENRES:
            raise CycleganError(f"The shipped models know {', '.join(GENRES)}, not {genre}.")


def shipped_model(source: str, target: str, variant: str) -> Model:
    check_genres([source, target])
    for model in shipped_models():
        if set(model.card.genres) == {source.casefold(), target.casefold()} and model.variant == variant:
            return model
    known = f"it knows {' and '.join(PAPER_GENRES)}" if variant == PAPER_VARIANT else "choose two different genres"
    raise CycleganError(f"There is no {variant} model from {source} to {target}; {known}.")


def user_models() -> list[Model]:
    """Runs that have no model yet, and files that are not models, are passed over."""
    found = []
    homes: tuple[tuple[Home, str, str], ...] = (("run", "runs", "*/"), ("imported", "models", "*.zip"))
    for home, folder, pattern in homes:
        for path in sorted(user_folder(folder).glob(pattern)):
            with suppress(CycleganError, OSError):
                found.append(open_model(path, home))
    return [model for model in found if model.card.training.get("step") != 0]
