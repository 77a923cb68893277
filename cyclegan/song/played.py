"""Notes and players before they are on a track."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from cyclegan.song.song import NEW, Floats

SLACK = 0.06  # beats; times this close count as one
MELODY = "Melody"


class Played(NamedTuple):
    """A note, in beats of the song's grid."""

    start: float
    end: float
    pitch: int
    velocity: float
    origin: int = NEW


def as_columns(notes: Sequence[Played]) -> Floats:
    """A row for each field. `np.array` takes several times as long over named tuples."""
    return np.fromiter(chain.from_iterable(notes), float).reshape(-1, len(Played._fields)).T


@dataclass(frozen=True)
class Player:
    name: str
    programs: tuple[int, ...]  # The first is played; a style may give the melody others, for tunes out of its range.
    is_drums: bool = False
    level: int = 100
    pan: int = 0  # -64 is left and 63 right
    pedal: bool = False


@dataclass
class PlayersPart:
    notes: list[Played] = field(default_factory=list)
    pedal: list[tuple[float, float]] = field(default_factory=list)  # the beats at which it goes down, and up


Band = dict[Player, PlayersPart]
