"""What an arranger works from: the tune, chords, keys and form, in beats."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Chords, Key, Keys, Section
from cyclegan.song.played import SLACK, Played
from cyclegan.song.song import Floats

LONG_REST = 12  # beats


@dataclass(frozen=True, eq=False)
class LeadSheet:
    grid: Grid
    beat_s: Floats  # how long each beat lasts
    tune: tuple[Played, ...]  # one note at a time
    chords: Chords
    keys: Keys
    sections: tuple[Section, ...]
    last_attack: float
    end: float

    def chord_index(self, beat: float) -> int:
        return max(bisect_right(self._chord_starts, beat + SLACK) - 1, 0)

    def has_chord(self, beats: list[float]) -> list[bool]:
        indices = (np.searchsorted(self._chord_starts, np.add(beats, SLACK), "right") - 1).clip(0)
        return list(np.array([span.value is not None for span in self.chords])[indices].tolist())

    def key_at(self, beat: float) -> Key:
        return self.keys[max(bisect_right(self.keys, beat + SLACK, key=lambda span: span.start) - 1, 0)].value

    def tune_during(self, start: float, end: float) -> tuple[Played, ...]:
        """The notes that sound then, less those that only brush either edge."""
        first = bisect_right(self._tune_ends, start + SLACK)
        return self.tune[first : bisect_left(self._tune_starts, end - SLACK)]

    def tune_from(self, start: float, end: float) -> tuple[Played, ...]:
        """The notes that start then."""
        return self.tune[bisect_left(self._tune_starts, start) : bisect_left(self._tune_starts, end)]

    def tune_strikes(self, beat: float, reach: float = 2 * SLACK) -> bool:
        return bisect_left(self._tune_starts, beat - reach) < bisect_right(self._tune_starts, beat + reach)

    def ceiling(self, start: float, end: float) -> int:
        """The tune's lowest note then. In a short rest it is the next note, so that the band does not wander up."""
        if during := self.tune_during(start, end):
            return min(note.pitch for note in during)
        following = bisect_left(self._tune_starts, start)
        nearby = [
            note for note in self.tune[max(following - 1, 0) : following + 1] if abs(note.start - start) < LONG_REST
        ]
        return nearby[-1].pitch + 2 if nearby else 128

    def stressed_classes(self, start: float, end: float) -> frozenset[int]:
        """Pitch classes that the tune dwells on then, so that a chord must agree with them."""
        return frozenset(
            note.pitch % 12
            for note in self.tune_during(start, end)
            if min(note.end, end) - max(note.start, start) > (0.4 if abs(note.start - start) < 0.4 else 0.7)
        )

    @cached_property
    def _chord_starts(self) -> list[float]:
        return [span.start for span in self.chords]

    @cached_property
    def _tune_starts(self) -> list[float]:
        return [note.start for note in self.tune]

    @cached_property
    def _tune_ends(self) -> list[float]:
        return [note.end for note in self.tune]
