"""How each General MIDI instrument is written: its clefs and its transposition."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cyclegan.analysis.search import steadiest
from cyclegan.song.general_midi import BASSES, GUITARS, KEYBOARDS


class Clef(NamedTuple):
    sign: str
    line: int
    octave: int
    middle: int  # the pitch on its middle line


TREBLE, BASS, ALTO, TENOR = Clef("G", 2, 0, 71), Clef("F", 4, 0, 50), Clef("C", 3, 0, 60), Clef("C", 4, 0, 57)
LOW_TREBLE, LOW_BASS, PERCUSSION = Clef("G", 2, -1, 59), Clef("F", 4, -1, 38), Clef("percussion", 2, 0, 71)

TWO_HANDED = {*KEYBOARDS, *range(16, 22), 46}
READS_CHORDS = {*TWO_HANDED, *GUITARS, *BASSES, 11}
VOICES = (52, 53, 54)
# The usual one first.
CLEFS: dict[int, tuple[Clef, ...]] = (
    dict.fromkeys((*GUITARS, 66), (LOW_TREBLE,))
    | dict.fromkeys((*BASSES, 43), (LOW_BASS, LOW_TREBLE))
    | dict.fromkeys((42, 57, 70), (BASS, TENOR, TREBLE))
    | {41: (ALTO, TREBLE), 65: (TREBLE,)}
)
# Semitones that a part is written above its sound. Guitars and basses have their octave in the clef.
WRITTEN_ABOVE = {56: 2, 59: 2, 60: 7, 64: 2, 65: 9, 66: 14, 67: 21, 69: 7, 71: 2}
KEY_NAMES = {0: "C", 2: "B♭", 7: "F", 9: "E♭"}
ON_THE_STAFF, SECOND_CHOICE_COST = 11, 1.0  # semitones from the middle line; for each bar


def clef_changes(bars: Sequence[Iterable[int]], clefs: Sequence[Clef], change_cost: float) -> list[Clef]:
    """For each bar, given its pitches: the one that needs the fewest ledger lines."""
    costs = [
        [
            SECOND_CHOICE_COST * bool(rank) * bool(pitches)
            + sum(max(abs(pitch - clef.middle) - ON_THE_STAFF, 0) ** 1.5 for pitch in pitches) / 4
            for rank, clef in enumerate(clefs)
        ]
        for pitches in map(set, bars)
    ]
    return [clefs[index] for index in steadiest(-np.array(costs), change_cost)]
