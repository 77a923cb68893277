"""Which note of a generator's roll each of the source's notes has become."""

import numpy as np

from cyclegan.gan.roll import Roll, roll_notes
from cyclegan.song.song import Ints

UNMATCHED = -1


class RollNotes:
    def __init__(self, roll: Roll) -> None:
        self.start, self.end, self.column = roll_notes(roll)
        self._lane_length = len(roll) + 2
        self.key = self.key_of(self.start, self.column)

    def key_of(self, start: Ints, column: Ints) -> Ints:
        return column * self._lane_length + start


def successors(old: RollNotes, new: RollNotes) -> Ints:
    """For each old note, the new one at its pitch on the same step or, failing that, a step away."""
    successor = np.full(len(old.key), UNMATCHED)
    free = np.ones(len(new.key), bool)
    for shift in (0, 1, -1) if len(new.key) else ():
        found = np.searchsorted(new.key, old.key + shift).clip(max=len(new.key) - 1)
        hit = (successor == UNMATCHED) & (new.key[found] == old.key + shift) & free[found]
        successor[hit] = found[hit]
        free[found[hit]] = False
    return successor


def written_starts(old: RollNotes, new: RollNotes) -> Ints:
    """For each new note, where the old one started that it succeeds, or else its own start."""
    successor, starts = successors(old, new), new.start.copy()
    starts[successor[successor != UNMATCHED]] = old.start[successor != UNMATCHED]
    return starts
