"""A style as a text file to edit."""

from typing import Any

import tomlkit

from cyclegan.arranger.style import DRUM, Groove, Line, Pattern, Style
from cyclegan.arranger.style_file import FORMAT
from cyclegan.song.general_midi import instrument_names
from cyclegan.song.played import Player

NOTE_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
LEGEND = (
    "A pattern has a word for each beat, whose signs share the beat evenly. | starts another bar.",
    "- holds and . rests. A list gives patterns to choose from.",
    "Bass: 1 3 5 7 8 are the chord's notes, o is the root in octaves, and w walks.",
    "Chords: x, X (loud) and o (soft) are the whole chord, u its upper notes, and 1 to 6 one note from the bottom.",
    "Drums: x, X (loud) and o (soft).",
)


def style_text(style: Style) -> str:
    """It reads back as the same style, named after its file."""
    document = tomlkit.document()
    for key, value, comment in (
        ("format", FORMAT, ""),
        ("genre", style.genre, ""),
        ("about", style.about, ""),
        ("tempo", list(style.tempo), "Slower songs are played in double time, and faster ones in half time."),
        ("swing", style.swing, ""),
        ("harmony", style.harmony, "triads, as written or sevenths"),
        ("looseness", style.looseness, "milliseconds that a note may be off the beat"),
    ):
        item = tomlkit.item(value)
        document[key] = item.comment(comment) if comment else item
    document["players"] = {name: _inline(_player(player)) for name, player in style.players.items()}
    document["lines"] = {name: _inline(_line(line)) for name, line in style.lines.items() if line.plays != DRUM}
    document.add(tomlkit.nl())
    for line in LEGEND:
        document.add(tomlkit.comment(line))
    meters: dict[str, dict[str, Any]] = {}
    for (meter, level), groove in style.grooves.items():
        meters.setdefault(meter, {})[level] = _groove(groove)
    document.update(meters | {"ending": _groove(style.ending)})
    return tomlkit.dumps(document)


def _inline(values: dict[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _player(player: Player) -> dict[str, Any]:
    names = ["Drums"] if player.is_drums else [instrument_names()[program] for program in player.programs]
    values = {"instrument": names if names[1:] else names[0], "level": player.level, "pan": player.pan}
    return values | ({"pedal": True} if player.pedal else {})


def _line(line: Line) -> dict[str, Any]:
    notes = (f"{NOTE_NAMES[pitch % 12]}{pitch // 12 - 1}" for pitch in (line.lowest, line.highest))
    return {"player": line.player, "plays": line.plays, "range": "-".join(notes), "loudness": line.loudness}


def _groove(groove: Groove) -> dict[str, Any]:
    return {name: list(map(_pattern, some)) if some[1:] else _pattern(some[0]) for name, some in groove.items()}


def _pattern(pattern: Pattern) -> str:
    return " | ".join(map(" ".join, pattern))
