"""The Train tab's form: its fields, what is wrong with their values, and the settings that they stand for."""

import shlex
from dataclasses import dataclass
from typing import Any

from cyclegan.errors import CycleganError
from cyclegan.files import safe_stem
from cyclegan.gan.recipe import PRESETS, make_recipe
from cyclegan.models.card import check_genre_names
from cyclegan.training.run import Settings

from .tab_element import Json
from .train_songs import SongBox


@dataclass(frozen=True)
class NumberField:
    label: str
    about: str
    wanted: str = "a number from 0 up"


NUMBERS = {
    "minutes": NumberField("Minutes", "Stop and resume at any time.", "a number above 0"),
    "learning_rate": NumberField("Learning rate", "The size of each step.", "a number above 0"),
    "batch": NumberField("Batch", "Phrases in each step.", "a whole number from 2 to 4096"),
    "sigma_d": NumberField("Noise σ_D", "On the discriminators' input."),
    "cycle_weight": NumberField("Cycle weight λ", "How exact a round trip must be."),
    "gamma": NumberField("Extra weight γ", "For partial and full."),
    "seed": NumberField("Seed", "Another gives another model.", "a whole number from 0 up"),
}


@dataclass(frozen=True)
class Form:
    """As the page sends it, with a name and a box of songs for each genre in use. No box means the standard corpus."""

    names: list[str]
    boxes: list[str] | None
    preset: str
    variant: str
    numbers: dict[str, Any]

    def problems(self) -> dict[str, str]:
        """By field: a number's name, or `name-0`, `songs-0` and so on."""
        found = {}
        for name, field in NUMBERS.items():
            try:
                # An empty field would otherwise pass for the preset's value.
                make_recipe({"preset": self.preset, name: -1 if self.numbers[name] is None else self.numbers[name]})
            except CycleganError:
                found[name] = f"{field.label} must be {field.wanted}."
        for index, name in enumerate(self.names):
            try:
                check_genre_names([name])
                check_genre_names(
                    [*(other for other in self.names[:index] if other.casefold() == name.casefold()), name]
                )
            except CycleganError as error:
                found[f"name-{index}"] = str(error) if name else "Give this genre a name."
        for index, box in enumerate(self.boxes or []):
            if SongBox(box).is_empty():
                found[f"songs-{index}"] = "Drop in some songs for this genre."
        return found

    def settings(self) -> Settings:
        return Settings(tuple(self.names), make_recipe(self._chosen()))

    def command(self) -> str:
        """The same run from a terminal."""
        names = [name or letter for name, letter in zip(self.names, "ABC", strict=False)]
        folders = names if self.boxes is None else [f"./{safe_stem(name)}" for name in names]
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in self._chosen().items()]
        extra, out = [f"--extra={folder}" for folder in folders[2:]], f"--out={run_name(names, self.variant)}"
        return shlex.join(["python", "-m", "cyclegan", "train", *folders[:2], *extra, *flags, out])

    def _chosen(self) -> dict[str, Any]:
        """The minutes, and whatever else differs from the preset."""
        numbers = {
            name: value
            for name in NUMBERS
            if (value := self.numbers[name]) is not None
            and (name == "minutes" or value != getattr(PRESETS[self.preset], name))
        }
        return {"preset": self.preset, "variant": self.variant, **numbers}


def number_fields() -> list[Json]:
    return [
        {
            "name": name,
            "label": field.label,
            "about": field.about,
            "usual": {
                preset: getattr(PRESETS["studio"] if name == "minutes" else recipe, name)
                for preset, recipe in PRESETS.items()
            },
        }
        for name, field in NUMBERS.items()
    ]


def run_name(genres: list[str], variant: str) -> str:
    return safe_stem(f"{genres[0]}-{genres[1]}-{variant}")
