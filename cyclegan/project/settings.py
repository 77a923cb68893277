"""What the controls are set to, for both engines at once: plain values by name, each checked as its option is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cyclegan.arranger.style_file import MOST_BYTES, parse_style
from cyclegan.errors import CycleganError
from cyclegan.files import safe_stem
from cyclegan.models.catalogue import shipped_models
from cyclegan.models.style_names import AUTO
from cyclegan.option_kinds import LONGEST_TEXT, Choice, Kind
from cyclegan.options import REARRANGE, RESTYLE, Option, Options

Settings = Mapping[str, Any]

BROUGHT = "/brought"  # as the style; no file can have this name
GRID = ("downbeat_shift", "tempo_factor")
CORRECTIONS = (*GRID, "melody")
# What the user is after, whatever the song. Only these and the sound go on to the next one.
WISHES = ("engine", "to", "style", "brought", "model", "variant")
HELD_ELSEWHERE = ("harmony", "chords", "melody_add", "melody_remove", "take", "sections", "redo")


class _Key(Kind):
    def read(self, value: Any, name: str) -> str | None:
        if value is None or (isinstance(value, str) and 0 < len(value) <= LONGEST_TEXT and value.isprintable()):
            return value
        raise CycleganError(f"The {name} must be a name.")


@dataclass(frozen=True)
class _OrNone(Kind):
    kind: Kind

    def read(self, value: Any, name: str) -> Any:
        return None if value is None else self.kind.read(value, name)


class _BroughtStyle(Kind):
    """A style's name and its text, so that a project needs no other file."""

    def read(self, value: Any, name: str) -> dict[str, str] | None:
        match value:
            case None:
                return None
            case {"name": str(title), "text": str(text)} if len(text) <= MOST_BYTES:
                try:
                    parse_style(text, title)
                except CycleganError as error:
                    raise CycleganError(f"{safe_stem(title)}: {error}.") from None
                return {"name": safe_stem(title), "text": text}
        raise CycleganError("A brought style must have a name and a text.")


DECLARED = {name: option for name, option in Options.declared().items() if name not in HELD_ELSEWHERE} | {
    "engine": Option(RESTYLE, Choice((RESTYLE, REARRANGE)), "which of the two"),
    "style": Option(AUTO, _Key(), "auto, a style's name, or the one that was brought"),
    "brought": Option(None, _BroughtStyle(), "from a song or a file"),
    "drums": Option(None, _OrNone(Options.declared()["drums"].kind), "None is what suits the song and the target"),
    "model": Option(None, _Key(), "one of the user's own, in place of the shipped ones"),
    "sound": Option(None, _Key(), "a SoundFont's name, in place of the default one"),
}


def read_settings(values: Mapping[str, Any]) -> Settings:
    """All of them, with defaults for those that are not given."""
    if unknown := values.keys() - DECLARED.keys():
        raise CycleganError(f"There is no setting {min(unknown)[:60]}.")
    return {
        name: option.kind.read(values.get(name, option.default), option.noun or name.replace("_", " "))
        for name, option in DECLARED.items()
    }


def engine_options(settings: Settings) -> dict[str, Any]:
    """The keywords of `transfer` that the chosen engine takes, but for its style or model."""
    engine, declared = settings["engine"], Options.declared()
    options = {
        name: value
        for name, value in settings.items()
        if name in declared and name != "style" and declared[name].engine in (None, engine)
    }
    if engine == REARRANGE:  # The new lead always needs a tune, and nothing is made of the song's genre.
        return options | {"source": None, "melody": "auto" if options["melody"] == "none" else options["melody"]}
    if settings["model"]:
        return options | {"source": None, "variant": declared["variant"].default}
    sources = [genre for genre in variant_genres(settings["variant"]) if genre != settings["to"]]
    return options | {"source": options["source"] or (sources[0] if len(sources) == 1 else None)}


def variant_genres(variant: str) -> list[str]:
    """The paper's own networks ship for one pair only, so there is nothing to detect."""
    models = [model for model in shipped_models() if model.variant == variant]
    return sorted({genre for model in models for genre in model.card.genres})
