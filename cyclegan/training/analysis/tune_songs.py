"""What the tune network learns from: heard notes, with what is known of each."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.analysis.tune import likeliest_of_each_attack
from cyclegan.analysis.tune_features import Clock
from cyclegan.data.labelled import Labelled
from cyclegan.song.song import Ints, Mask

Kind = Literal["pop piano", "band", "score", "lead sheet", "solo"]

LOWEST_SURE_TUNE, LOWEST_TUNE, SURE_BELOW_PEAK, MOST_BELOW_PEAK = 60, 53, 5, 14
PEAK_S, COVERED_S, INTRO_S = 0.8, 0.2, 12


class TuneSong(NamedTuple):
    heard: Heard
    clock: Clock
    is_tune: Mask
    is_fill: Mask  # a leading line that is not the tune
    is_known: Mask
    kind: Kind

    def select(self, rows: Ints | Mask | slice) -> "TuneSong":
        marks = (self.is_tune[rows], self.is_fill[rows], self.is_known[rows])
        return TuneSong(self.heard.select(rows), self.clock, *marks, self.kind)

    def in_order(self) -> "TuneSong":
        return self.select(np.argsort(self.heard.start, kind="stable"))

    def changed(self, **columns: np.ndarray) -> "TuneSong":
        return self._replace(heard=replace(self.heard, **columns))


def tune_song(labelled: Labelled, kind: Kind) -> TuneSong:
    heard, song = labelled.heard(), labelled.song
    assert labelled.tune is not None
    is_fill = np.array([kind == "pop piano" and part.name == "BRIDGE" for part in song.parts])[song.notes["part"]]
    marks = (labelled.tune[heard.row], is_fill[heard.row], np.ones(len(heard), bool))
    return TuneSong(heard, Clock.of(song, labelled.grid), *marks, kind)


def solo_song(unlabelled: Labelled) -> TuneSong:
    """A pianist's solo, labelled by rule and only where that is safe: the tune is its top line, after any intro."""
    heard, clock = unlabelled.heard(), Clock.of(unlabelled.song, unlabelled.grid)
    start, end = heard.start * clock.beat_s, heard.end * clock.beat_s
    is_top, peak, cover = likeliest_of_each_attack(heard, heard.pitch), heard.pitch.copy(), heard.pitch.copy()
    for row in np.flatnonzero(is_top):
        near = slice(*start.searchsorted([start[row] - PEAK_S, end[row] + PEAK_S]))
        under = slice(*start.searchsorted([start[row], end[row] - COVERED_S]))
        peak[near], cover[under] = peak[near].clip(heard.pitch[row]), cover[under].clip(heard.pitch[row])
    may_be = is_top & (heard.pitch >= LOWEST_TUNE) & (heard.pitch >= peak - MOST_BELOW_PEAK)
    is_tune = may_be & (heard.pitch >= np.maximum(cover, peak - SURE_BELOW_PEAK).clip(LOWEST_SURE_TUNE))
    may_be &= heard.pitch >= cover - 2
    is_known = ~may_be | (is_tune & (start > start[0] + INTRO_S))
    return TuneSong(heard, clock, is_tune, np.zeros(len(heard), bool), is_known, "solo")
