"""Chords, keys and sections. Pitch classes count from C as 0."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

# Semitones above the root. The names are those of the POP909-CL data set.
QUALITIES = {
    "maj": (0, 4, 7),
    "min": (0, 3, 7),
    "dim": (0, 3, 6),
    "aug": (0, 4, 8),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "min7": (0, 3, 7, 10),
    "hdim7": (0, 3, 6, 10),
    "dim7": (0, 3, 6, 9),
    "minmaj7": (0, 3, 7, 11),
    "aug7": (0, 4, 8, 10),
}
FLAT_FIVE, SIXTH, SEVENTH, MAJOR_SEVENTH = 6, 9, 10, 11
NO_THIRD = 12  # The octave takes its place, as in C5.
FLAT_NINE, NINE, SHARP_NINE, ELEVEN, SHARP_ELEVEN, FLAT_THIRTEEN, THIRTEEN = 13, 14, 15, 17, 18, 20, 21
MAJOR_SCALE, MINOR_SCALE = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)


class Span[Value](NamedTuple):
    """In beats of the song's grid."""

    start: float
    end: float
    value: Value


def by_beat[Value](spans: Iterable[Span[Value]]) -> list[Value]:
    """Of spans without gaps, from beat 0."""
    return [value for start, end, value in spans for _ in range(round(start), round(end))]


@dataclass(frozen=True)
class Key:
    tonic: int
    is_minor: bool = False

    @property
    def sharps(self) -> int:
        """In its signature; flats count down from 0. Of two spellings, G♭ major and E♭ minor are the usual ones."""
        return ((self.tonic + 3 * self.is_minor) * 7 + 6) % 12 - 6

    @cached_property
    def scale(self) -> tuple[int, ...]:
        return tuple((self.tonic + step) % 12 for step in (MINOR_SCALE if self.is_minor else MAJOR_SCALE))

    @staticmethod
    def of_signature(sharps: int, is_minor: bool) -> "Key":
        return Key((7 * sharps + 9 * is_minor) % 12, is_minor)

    def transposed(self, semitones: int) -> "Key":
        return Key((self.tonic + semitones) % 12, self.is_minor)


@dataclass(frozen=True)
class Chord:
    root: int
    quality: str
    bass: int
    added: tuple[int, ...] = ()  # semitones above the root, ascending; FLAT_FIVE takes the fifth's place

    @cached_property
    def intervals(self) -> tuple[int, ...]:
        """Root, third or its suspension, fifth, and whatever else the chord has."""
        root, third, fifth, *seventh = QUALITIES[self.quality]
        added = (step for step in self.added if step not in (FLAT_FIVE, NO_THIRD))
        third = NO_THIRD if NO_THIRD in self.added else third
        return (root, third, FLAT_FIVE if FLAT_FIVE in self.added else fifth, *seventh, *added)

    @cached_property
    def tones(self) -> tuple[int, ...]:
        return tuple((self.root + step) % 12 for step in self.intervals)

    def transposed(self, semitones: int) -> "Chord":
        return replace(self, root=(self.root + semitones) % 12, bass=(self.bass + semitones) % 12)


Chords = tuple[Span[Chord | None], ...]  # without gaps; None is "no chord"
Keys = tuple[Span[Key], ...]


@dataclass(frozen=True)
class Section:
    first_bar: int  # counted from 0
    end_bar: int
    label: str  # "intro", "outro" or a letter; sections that repeat share it
    phrase_bars: tuple[int, ...]  # where each of its phrases starts
    energy: float  # 0 to 1, where 0.5 is as busy as the song usually is
    transposition: int = 0  # semitones above the first section of its label
