"""A song with what is known to be true of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cyclegan.analysis.heard import Heard, heard_notes
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import QUALITIES, Chord, Key, Span
from cyclegan.song.song import Ints, Mask, Song
from cyclegan.song.sounding import sounding_notes

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Labelled:
    song: Song
    grid: Grid
    chords: Sequence[Span[Chord | None]] = ()  # None, like a gap, is unknown
    keys: Sequence[Span[Key]] = ()
    tune: Mask | None = None  # of the song's notes

    def heard(self) -> Heard:
        return heard_notes(self.song, sounding_notes(self.song), self.grid)

    def by_beat(self) -> Ints:
        """(beats, 3): the chord, bass and key as each beat starts, numbered as the chord network does."""
        rows, qualities = np.full((len(self.grid.beat_steps), 3), UNKNOWN), list(QUALITIES)
        for start, end, chord in self.chords:
            if chord:
                number = chord.root * len(qualities) + qualities.index(chord.quality)
                rows[math.ceil(start) : math.ceil(end), :2] = number, chord.bass
        for start, end, key in self.keys:
            rows[math.ceil(start) : math.ceil(end), 2] = 2 * key.tonic + key.is_minor
        return rows
