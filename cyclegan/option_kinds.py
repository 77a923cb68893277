"""The kinds of value that an option can have. Each reads what a user gave into one plain form, or refuses it."""

import os
import re
import reprlib
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from cyclegan.errors import CycleganError, explaining
from cyclegan.formats.chart_text import LONGEST_CHART, MOST_CHART_BYTES, chart_in
from cyclegan.formats.midi import naming

LONGEST_TEXT, LARGEST_COUNT, MOST_ITEMS = 1000, 10**9, 32

NamedNote = tuple[float, int] | tuple[float, int, int]


class Kind(ABC):
    @abstractmethod
    def read(self, value: Any, name: str) -> Any:
        """`value` holds no NumPy types. The result is hashable, JSON can hold it, and it reads as itself."""

    def show(self, value: Any) -> list[str]:
        """How a take's title says it: a phrase, or several."""
        return [f"{value:g}" if isinstance(value, float) else str(value)]


@dataclass(frozen=True)
class Number(Kind):
    low: float
    high: float
    step: float  # of a control; any value between is allowed

    def read(self, value: Any, name: str) -> float:
        if not (_is_number(value) and self.low <= value <= self.high):
            raise _refusal(name, f"a number from {self.low:g} to {self.high:g}", value)
        return float(value)


class Whole(Number):
    def read(self, value: Any, name: str) -> int:
        if not (_is_whole(value) and self.low <= value <= self.high):
            raise _refusal(name, f"a whole number from {self.low:g} to {self.high:g}", value)
        return int(value)


class OptionalNumber(Number):
    def read(self, value: Any, name: str) -> Any:
        return None if value is None else super().read(value, name)


@dataclass(frozen=True)
class Choice(Kind):
    choices: tuple[str, ...] | tuple[float, ...]

    def read(self, value: Any, name: str) -> str | float:
        if not (isinstance(value, str) or _is_number(value)) or value not in self.choices:
            raise _refusal(name, f"one of {', '.join(map(str, self.choices))}", value)
        return self.choices[self.choices.index(value)]


class Switch(Kind):
    def read(self, value: Any, name: str) -> bool:
        if not isinstance(value, int) or value not in (0, 1):
            raise _refusal(f"{name} option", "True or False", value)
        return bool(value)


@dataclass(frozen=True)
class Genre(Kind):
    """Any name, since a user's model has genres of its own."""

    may_be_detected: bool = False

    def read(self, value: Any, name: str) -> str | None:
        if not (_is_text(value) or (value is None and self.may_be_detected)):
            raise _refusal(name, "the name of a genre", value)
        return None if value is None else str(value)


class Track(Kind):
    """A number from 1, as `inspect` lists them, or a name."""

    def read(self, value: Any, name: str) -> str:
        if not (_is_text(value) or _is_whole(value)):
            raise _refusal(name, "a track's number or name", value)
        return value if isinstance(value, str) else str(int(value))


@dataclass(frozen=True)
class TrackActions(Kind):
    """Held as pairs of a track and its action. Tracks with the first action, which is the default, are left out."""

    actions: tuple[str, ...]

    def read(self, value: Any, name: str) -> tuple[tuple[str, str], ...]:
        pairs = list(value.items()) if isinstance(value, Mapping) else () if value is None else value
        if not (isinstance(pairs, list | tuple) and all(map(_is_pair, pairs))):
            raise _refusal(name, f"a mapping such as {{2: {self.actions[-1]!r}}}", value)
        action_of = {
            Track().read(plain(track), "track"): str(Choice(self.actions).read(plain(action), "action for a track"))
            for track, action in pairs
        }
        return tuple((track, action) for track, action in action_of.items() if action != self.actions[0])

    def show(self, value: Any) -> list[str]:
        return [f"{action} {track}" for track, action in value]


class BarRange(Kind):
    """The first and last bar, from 1. A last bar of None is the song's."""

    def read(self, value: Any, name: str) -> tuple[int, int | None] | None:
        if value is None:
            return None
        if not (_is_pair(value) and _is_whole(value[0]) and (value[1] is None or _is_whole(value[1]))):
            raise _refusal(name, "a first and a last bar, such as (9, 16)", value)
        first, last = int(value[0]), None if value[1] is None else int(value[1])
        if first < 1 or (last is not None and last < first):
            raise CycleganError(
                f"Bars {first} to {'the end' if last is None else last} are no range; bars count up from 1."
            )
        return first, last

    def show(self, value: Any) -> list[str]:
        return ["-".join(str(bar or "end") for bar in value)]


class ChartText(Kind):
    """The text itself, or a path object. A string is never taken for a file's name, as it may come from a client."""

    def read(self, value: Any, name: str) -> str | None:
        if isinstance(value, os.PathLike):
            with explaining(f"read {value}"), Path(value).open("rb") as file, naming(str(value)):
                value = chart_in(file.read(MOST_CHART_BYTES + 1))
        if not (value is None or isinstance(value, str)):
            raise _refusal(name, "a chart's text or a pathlib.Path", value)
        if value and len(value) > LONGEST_CHART:
            raise CycleganError(f"A chart may have up to {LONGEST_CHART:,} characters.")
        return value if value and value.strip() else None

    def show(self, value: Any) -> list[str]:
        """A short fingerprint, which tells takes and their files apart."""
        return [f"{zlib.crc32(value.encode(errors='replace')) % 16**4:04x}"]


class NoteList(Kind):
    """Each note is its start in seconds and its pitch, as in `melody_notes`, and perhaps its track's number."""

    def read(self, value: Any, name: str) -> tuple[tuple[float, ...], ...]:
        notes = () if value is None else value
        if not (isinstance(notes, list | tuple) and all(map(_is_note, notes))):
            raise _refusal(name, "a list of [start_s, pitch] or [start_s, pitch, track]", value)
        return tuple(sorted({(float(start_s), *map(int, rest)) for start_s, *rest in notes}))

    def show(self, value: Any) -> list[str]:
        return [str(len(value))]


class StyleName(Kind):
    """Or the path of a style's file."""

    def read(self, value: Any, name: str) -> str | None:
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if not (value is None or (_is_text(value) and value.isprintable())):
            raise _refusal(name, "a style's name or file", value)
        return None if value is None else str(value)


class Several(Kind):
    """A list, whose items may each be given as the text that the command line takes."""

    def read(self, value: Any, name: str) -> tuple[Any, ...]:
        items = list(value.items()) if isinstance(value, Mapping) else [value] if isinstance(value, str) else value
        if not isinstance(items, list | tuple | None) or len(items or ()) > MOST_ITEMS:
            raise _refusal(f"{name} option", f"a list of up to {MOST_ITEMS}", value)
        return tuple(self.read_item(plain(item), name) for item in items or ())

    @abstractmethod
    def read_item(self, item: Any, name: str) -> Any: ...


class SectionStyles(Several):
    """Pairs of a section and a style's name. No file, so that no path can come through the API."""

    def read_item(self, item: Any, name: str) -> tuple[str, str]:
        pair = item.split("=", 1) if isinstance(item, str) else item
        if not (_is_pair(pair) and _is_text(pair[1]) and not pair[1].strip().casefold().endswith(".toml")):
            raise _refusal("style of a section", "a section and a style's name, such as B=bossa", item)
        return Track().read(pair[0], "section").strip(), pair[1].strip()

    def show(self, value: Any) -> list[str]:
        return [f"{'section ' * section.isdecimal()}{section} {style}" for section, style in value]


class Redos(Several):
    """Pairs of a player and bars, of which either may be None."""

    def read_item(self, item: Any, name: str) -> tuple[str | None, tuple[int, int | None] | None]:
        pair = item
        if _is_text(item):
            match = re.fullmatch(r"(?:(.*):)?\s*(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?\s*", item)
            pair = (match[1], (int(match[2]), int(match[3] or match[2]))) if match else (item, None)
        if not (_is_pair(pair) and (pair[0] is None or _is_text(pair[0]))):
            raise _refusal("thing to redo", "bars, a player or both, such as Bass:9-16", item)
        return pair[0] and pair[0].strip(), BarRange().read(pair[1], "bars to redo")

    def show(self, value: Any) -> list[str]:
        return [" ".join([player or "all", *(BarRange().show(bars) if bars else ())]) for player, bars in value]


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    if isinstance(value, list | tuple):
        return list(map(plain, value)) if isinstance(value, list) else tuple(map(plain, value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_whole(value: Any) -> bool:
    return _is_number(value) and abs(value) < LARGEST_COUNT and value == int(value)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) <= LONGEST_TEXT


def _is_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def _is_note(value: Any) -> bool:
    if not (isinstance(value, list | tuple) and len(value) in (2, 3)):
        return False
    return _is_number(value[0]) and 0 <= value[0] < LARGEST_COUNT and all(map(_is_whole, value[1:]))


def _refusal(name: str, wanted: str, value: Any) -> CycleganError:
    return CycleganError(f"The {name} must be {wanted}, not {reprlib.repr(value)}.")
