"""A style as plain data: who plays, what each of their lines does, and its patterns. docs/styles.md has the format."""

from collections.abc import Mapping
from dataclasses import dataclass

from cyclegan.song.general_midi import DRUMS
from cyclegan.song.played import Player

LEVELS = ("calm", "medium", "full")
FILL = "fill"
METERS = {"4/4": 4, "3/4": 3, "6/8": 2}  # with the beats in a bar
HOLD, REST = "-", "."

# What a line can play, with the signs that its patterns may use.
BASS, VOICE, DRUM, ANSWERS = "bass", "voice", "drum", "answers"
VOICINGS = ("rootless", "close", "figure", "spread", "guitar")
SIGNS = {BASS: "13578wo", VOICE: "xXotp", DRUM: "xXo", ANSWERS: "x"} | dict.fromkeys(VOICINGS, "xXou123456")
HARMONIES = ("triads", "as written", "sevenths")

Bar = tuple[str, ...]  # a word for each beat, whose signs share the beat evenly
Pattern = tuple[Bar, ...]
Groove = Mapping[str, tuple[Pattern, ...]]  # for each line that plays, the patterns that it chooses from


@dataclass(frozen=True)
class Line:
    name: str
    player: str
    plays: str
    lowest: int
    highest: int
    loudness: float = 1.0


@dataclass(frozen=True)
class Style:
    name: str
    genre: str
    about: str
    tempo: tuple[float, float]  # outside these it plays in double or half time
    swing: bool
    harmony: str
    looseness: float  # milliseconds that a note may be off the beat
    players: Mapping[str, Player]
    lines: Mapping[str, Line]
    grooves: Mapping[tuple[str, str], Groove]  # by meter, and level or FILL
    ending: Groove


def drum_lines(drummer: str) -> dict[str, Line]:
    """A style with a drummer has these without naming them."""
    return {drum: Line(drum, drummer, DRUM, pitch, pitch) for drum, pitch in DRUMS.items()}
