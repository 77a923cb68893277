"""The donor's bars in pairs, and where in them each note falls."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.plan import road_map
from cyclegan.arranger.source import lead_sheet
from cyclegan.arranger.style import METERS, Style
from cyclegan.song.song import Floats, Ints

TICKS = 12  # in a beat
MOST_BARS = 1000
SWUNG_EDGES = (0.2, 0.42, 0.85)  # between the beat, its thirds and the next beat
TRIPLETS_FIT_BETTER, LEAST_MISFIT = 0.5, 0.025
AT_ANY_TEMPO = Style("", "", "", (0, np.inf), False, "", 0, {}, {}, {}, {})


class DonorBar(NamedTuple):
    start: int  # in beats
    level: int
    is_sung: bool  # not in an intro or outro


@dataclass(frozen=True, eq=False)
class Frame:
    meter: str
    bars: tuple[DonorBar, ...]  # Each of an even number is followed by the next of its section.
    swing: bool

    @property
    def ticks(self) -> int:
        """In a bar."""
        return METERS[self.meter] * TICKS

    @property
    def eighths(self) -> tuple[int, ...]:
        """Their ticks in a beat."""
        return (0, 4, 8) if self.meter == "6/8" else (0, 8) if self.swing else (0, 6)

    @cached_property
    def starts(self) -> Ints:
        return np.array([bar.start * TICKS for bar in self.bars])

    def place(self, beats: Floats) -> tuple[Ints, Ints]:
        """Each of one player's attacks as a bar, or -1 if it is in none, and a tick in that."""
        ticks = self._on_the_grid(beats)
        bar = np.searchsorted(self.starts, ticks, "right") - 1
        ticks = ticks - self.starts[bar]
        return np.where((ticks >= 0) & (ticks < self.ticks), bar, -1), ticks

    def _on_the_grid(self, beats: Floats) -> Ints:
        if self.meter == "6/8":
            nearest = np.rint(beats * 6) / 6
        elif self.swing:
            nearest = np.floor(beats) + np.searchsorted(SWUNG_EDGES, beats % 1) / 3
        else:
            quarters, thirds = np.rint(beats * 4) / 4, np.rint(beats * 3) / 3
            bar = np.searchsorted(self.starts, (beats + 0.1) * TICKS)
            even, triplet = (np.bincount(bar, np.abs(beats - grid)) for grid in (quarters, thirds))
            in_triplets = (triplet < TRIPLETS_FIT_BETTER * even) & (even > LEAST_MISFIT * np.bincount(bar))
            nearest = np.where(in_triplets[bar], thirds, quarters)
        return np.asarray(np.rint(nearest * TICKS), np.int64)


def donor_frame(analysis: Analysis, drum_beats: Floats) -> Frame:
    """Bars are cut and joined as the arranger does it, so 2/4 is learnt as 4/4, and 5/4 from its first three beats."""
    stretches = road_map(lead_sheet(analysis, []), [AT_ANY_TEMPO] * len(analysis.sections))
    whole = [[one for one in stretch.measures if len(one.beats) == METERS[one.meter]] for stretch in stretches]
    meter = max(METERS, key=Counter(one.meter for measures in whole for one in measures).__getitem__)
    bars = []
    for stretch, measures in zip(stretches, whole, strict=True):
        starts = [round(one.start) for one in measures if one.meter == meter]
        is_sung = stretch.section.label not in ("intro", "outro")
        bars += [DonorBar(start, stretch.level, is_sung) for start in starts[: len(starts) // 2 * 2]]
    heard = analysis.heard
    attacks = heard.start[np.diff(heard.attacks(), prepend=-1) > 0]
    return Frame(meter, tuple(bars[:MOST_BARS]), meter != "6/8" and _swings(attacks, drum_beats))


def _swings(attacks: Floats, drum_beats: Floats) -> bool:
    """Off-beats come late. Without drums, a stream of triplets is a figure and no swing."""
    beats = np.concatenate([attacks, drum_beats])
    early, straight, late = (
        len(np.unique(np.floor(beats[(beats % 1 > low) & (beats % 1 < high)])))
        for low, high in ((0.29, 0.39), (0.44, 0.55), (0.57, 0.72))
    )
    is_figure = early > 0.7 * late and len(drum_beats) < late
    return late > max(1.2 * straight, 0.12 * len(np.unique(np.floor(beats)))) and not is_figure
