"""The pitched notes that sound, in beats: what the tune, chords and form are found from."""

from dataclasses import dataclass

import numpy as np

from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Ints, Mask, Song
from cyclegan.song.sounding import Sounding

SHORTEST_BEATS = 0.02
TOGETHER_BEATS = 0.07


@dataclass(frozen=True, eq=False)
class Heard:
    """Columns of one length, in order of their starts."""

    row: Ints  # in the song's notes
    start: Floats
    end: Floats
    ring_end: Floats
    pitch: Ints
    velocity: Ints
    level: Floats
    instrument: Ints
    program: Ints

    def __len__(self) -> int:
        return len(self.row)

    def select(self, rows: Ints | Mask | slice) -> "Heard":
        return Heard(*(column[rows] for column in vars(self).values()))

    def attacks(self) -> Ints:
        """A number for each note, shared by those that are struck together."""
        return np.cumsum(np.diff(self.start, prepend=self.start[:1]) > TOGETHER_BEATS)


def heard_notes(song: Song, sounding: Sounding, grid: Grid) -> Heard:
    row = np.flatnonzero(sounding.is_heard)
    row = row[np.argsort(song.notes["start"][row], kind="stable")]
    notes = song.notes[row]
    start, end, ring_end = (grid.in_beats(ticks) for ticks in (notes["start"], notes["end"], sounding.ring_end[row]))
    return Heard(
        row,
        start,
        np.maximum(end, start + SHORTEST_BEATS),
        np.maximum(ring_end, start + SHORTEST_BEATS),
        sounding.pitch[row],
        notes["velocity"].astype(np.int64),
        sounding.level[row],
        sounding.instrument[row],
        np.array([part.program for part in song.parts])[notes["part"]],
    )
