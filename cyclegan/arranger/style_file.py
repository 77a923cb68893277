"""Styles from their text files."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from textwrap import shorten
from typing import Any

from cyclegan.arranger.style import (
    BASS,
    DRUM,
    FILL,
    HARMONIES,
    HOLD,
    LEVELS,
    METERS,
    REST,
    SIGNS,
    VOICE,
    Groove,
    Line,
    Pattern,
    Style,
    drum_lines,
)
from cyclegan.errors import CycleganError, explaining
from cyclegan.formats.toml_text import read_toml, sign_name
from cyclegan.song.general_midi import instrument_names, note_range
from cyclegan.song.played import MELODY, Player
from cyclegan.text import one_line

FORMAT = 1
MOST_BYTES, MOST_PLAYERS, MOST_LINES, MOST_SIGNS_IN_A_BEAT, LONGEST_NAME = 100_000, 10, 16, 12, 40
LONGEST_LINE = 2000  # tomllib's time and memory grow with the square of a dotted key's length.
VOICES, LONGEST_MESSAGE = 3, 300
LETTERS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
NOTE_NAME = r"([A-G])([#♯b♭]?)(\d)"
TOP_KEYS = ("format", "genre", "about", "tempo", "swing", "harmony", "looseness", "players", "lines", "ending", *METERS)


def read_style(path: Path) -> Style:
    with explaining(f"read {path}"), path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    try:
        if len(data) > MOST_BYTES:
            raise CycleganError(f"a style may be up to {MOST_BYTES // 1000} kB")
        return parse_style(data.decode("utf-8-sig"), path.stem)
    except UnicodeDecodeError:
        raise CycleganError(f"{path.name}: a style is a text file in UTF-8; save it as that.") from None
    except CycleganError as error:
        raise CycleganError(f"{path.name}: {error}.") from None


def parse_style(text: str, name: str) -> Style:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if len(line) > LONGEST_LINE:
            raise CycleganError(f"line {number} is longer than {LONGEST_LINE:,} characters")
    try:
        return _style(_Table(read_toml(text), "the style", TOP_KEYS), name)
    except CycleganError as error:
        raise CycleganError(shorten(one_line(str(error)), LONGEST_MESSAGE)) from None


def _style(top: "_Table", name: str) -> Style:
    if (version := top.take("format", int)) != FORMAT:
        raise CycleganError(f"the style has format {version}, and this version reads format {FORMAT}")
    players = {key: _player(key, value) for key, value in top.take("players", dict).items()}
    lines = {key: _line(key, value, players) for key, value in top.take("lines", dict, {}).items()}
    _check_band(players, lines)
    for drummer in (player for player in players.values() if player.is_drums):
        lines = drum_lines(drummer.name) | lines
    grooves = {}
    for meter, beats in METERS.items():
        if meter in top.values:
            table = _Table(top.take(meter, dict), meter, (*LEVELS, FILL))
            for level in (*LEVELS, FILL):
                given = table.take(level, dict, {} if level == FILL else None)
                grooves[meter, level] = _groove(given, f"{meter} {level}", lines, beats)
    if not grooves:
        raise CycleganError('the style needs patterns for a meter, under ["4/4".calm] and the like')
    tempo = top.take("tempo", list, [50, 200])
    if len(tempo) != 2 or not all(type(bpm) in (int, float) for bpm in tempo) or not 0 < tempo[0] < tempo[1]:
        raise CycleganError("tempo must be the slowest and the fastest, like [80, 160]")
    return Style(
        name,
        one_line(top.take("genre", str)).casefold(),
        one_line(top.take("about", str, "")),
        (tempo[0], tempo[1]),
        top.take("swing", bool, False),
        top.choice("harmony", HARMONIES, "as written"),
        top.number("looseness", 0, 30, 6),
        players,
        lines,
        grooves,
        _groove(top.take("ending", dict), "ending", lines, None),
    )


class _Table:
    KINDS = {int: "a whole number", str: "text in quotes", bool: "true or false", list: "a list", dict: "a table"}

    def __init__(self, values: Any, place: str, known: Collection[str]) -> None:
        if not isinstance(values, dict):
            raise CycleganError(f"{place} must be a table")
        for key in sorted(values.keys() - set(known)):
            raise CycleganError(f"{place} has no {key}{_suggestion(key, known)}")
        self.values, self.place = values, place

    def take(self, key: str, kind: type, default: Any = None) -> Any:
        if (value := self.values.get(key, default)) is None:
            raise CycleganError(f"{self.place} needs {key}")
        if type(value) is not kind:
            raise CycleganError(f"{key} of {self.place} must be {self.KINDS[kind]}")
        return value

    def number(self, key: str, low: float, high: float, default: float) -> float:
        if type(value := self.values.get(key, default)) not in (int, float) or not low <= value <= high:
            raise CycleganError(f"{key} of {self.place} must be a number from {low} to {high}")
        return float(value)

    def choice(self, key: str, allowed: Collection[str], default: str | None = None) -> str:
        value = self.take(key, str, default).strip()
        matches = [one for one in allowed if one.casefold() == value.casefold()]
        if not matches:
            raise CycleganError(f"{key} of {self.place} must be one of {', '.join(allowed)}, not {value}")
        return str(value) if value in matches else matches[0]


def _suggestion(word: str, known: Collection[str]) -> str:
    return "".join(f"; perhaps {close}" for close in get_close_matches(word, list(known), 1))


def _player(name: str, values: Any) -> Player:
    if not (name.isprintable() and 0 < len(name) <= LONGEST_NAME):
        raise CycleganError(f"a player's name must be 1 to {LONGEST_NAME} printable characters")
    table = _Table(values, f"the player {name}", ("instrument", "level", "pan", "pedal"))
    given = table.values.get("instrument")
    instruments = given if isinstance(given, list) and given else [table.take("instrument", str)]
    is_drums = str(instruments[0]).strip().casefold() == "drums"
    return Player(
        name,
        (0,) if is_drums else tuple(_program(str(instrument)) for instrument in instruments),
        is_drums,
        round(table.number("level", 0, 127, 100)),
        round(table.number("pan", -64, 63, 0)),
        table.take("pedal", bool, False),
    )


def _program(instrument: str) -> int:
    names = [name.casefold() for name in instrument_names()]
    if (wanted := instrument.strip().casefold()) not in names:
        raise CycleganError(f"General MIDI has no {instrument}{_suggestion(instrument, instrument_names())}")
    return names.index(wanted)


def _line(name: str, values: Any, players: dict[str, Player]) -> Line:
    table = _Table(values, f"the line {name}", ("player", "plays", "range", "loudness"))
    if not (accompanists := [key for key, one in players.items() if not one.is_drums and key != MELODY]):
        raise CycleganError(f"the line {name} needs a player other than {MELODY} and the drummer")
    player = table.choice("player", accompanists)
    plays = table.choice("plays", [kind for kind in SIGNS if kind != DRUM])
    if not (notes := re.fullmatch(rf"\s*{NOTE_NAME}\s*[-–]\s*{NOTE_NAME}\s*", table.take("range", str))):
        raise CycleganError(f"range of the line {name} must be like E1-G3, where C4 is middle C")
    low, high = (
        LETTERS[letter] + (0 if not sign else 1 if sign in "#♯" else -1) + 12 * (int(octave) + 1)
        for letter, sign, octave in (notes.groups()[:3], notes.groups()[3:])
    )
    lowest, highest = note_range(players[player].programs[0])
    low, high = max(low, lowest), min(high, highest)
    if high - low < (12 if plays in (BASS, VOICE) else 16):
        needed = "an octave" if plays in (BASS, VOICE) else "a tenth"
        raise CycleganError(f"range of the line {name} must span {needed} of what its instrument can play")
    return Line(name, player, plays, low, high, table.number("loudness", 0.1, 2, 1))


def _check_band(players: dict[str, Player], lines: dict[str, Line]) -> None:
    if MELODY not in players or players[MELODY].is_drums:
        raise CycleganError(f"the style needs a player named {MELODY}, with an instrument that has pitches")
    if len(players) > MOST_PLAYERS or len(lines) > MOST_LINES or sum(one.is_drums for one in players.values()) > 1:
        raise CycleganError(f"a style may have {MOST_PLAYERS} players, one of them on drums, and {MOST_LINES} lines")
    if sum(line.plays == VOICE for line in lines.values()) not in (0, VOICES):
        raise CycleganError(f"part-writing needs exactly {VOICES} lines that play a voice")


def _groove(values: dict[str, Any], place: str, lines: dict[str, Line], beats: int | None) -> Groove:
    table = _Table(values, place, lines)
    return {
        name: tuple(
            _pattern(text, f"{name} in {place}", SIGNS[lines[name].plays], beats)
            for text in (given if isinstance(given, list) and given else [given])
        )
        for name, given in table.values.items()
    }


def _pattern(text: Any, place: str, signs: str, beats: int | None) -> Pattern:
    if not isinstance(text, str) or not text.strip(" |"):
        raise CycleganError(f"{place} must be a pattern in quotes, or a list of them")
    bars = tuple(tuple(bar.split()) for bar in text.strip(" |").split("|"))
    for bar in bars:
        if not bar or len(bar) != (beats or len(bar)):
            raise CycleganError(
                f'{place} needs {beats or "some"} beats in a bar, with spaces between: "{" ".join(bar)}"'
            )
        for sign in sorted(set("".join(bar)) - {*signs, HOLD, REST}):
            raise CycleganError(f"{place} has the sign {sign_name(sign)}, and may have {' '.join(HOLD + REST + signs)}")
        if max(map(len, bar)) > MOST_SIGNS_IN_A_BEAT:
            raise CycleganError(f"{place} has more than {MOST_SIGNS_IN_A_BEAT} signs in a beat")
    return bars
