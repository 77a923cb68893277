"""A musician's checks of an arrangement against the tune and chords that it was meant to have.

docs/arranger.md defines each. They say that nothing is wrong, not that it is good.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.analysis.matching import matched_notes
from cyclegan.arranger.scales import GRATES_FROM, grating_classes
from cyclegan.perform.playable import LEFT_REACH, fits_two_hands
from cyclegan.song.general_midi import PIANOS
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Chord, Span
from cyclegan.song.song import Floats, Mask

Count = tuple[float, float]  # how many pass, or fail, and of how many

JUST_AFTER, MIDDLE_C, LONG_NOTE = 0.1, 60, 0.6


@dataclass(frozen=True, eq=False)
class Checks:
    """All in the beats of `grid`."""

    notes: Heard  # of the written file
    is_lead: Mask
    tune: Heard
    chords: Sequence[Span[Chord | None]]
    grid: Grid

    @cached_property
    def band(self) -> Heard:
        return self.notes.select(~self.is_lead)

    @cached_property
    def changes(self) -> list[tuple[float, float, Chord]]:
        """A chord that is written again is no change."""
        merged: list[tuple[float, float, Chord]] = []
        for start, end, chord in self.chords:
            if chord:
                goes_on = merged and merged[-1][2] == chord and merged[-1][1] == start
                merged.append((merged.pop()[0] if goes_on else start, end, chord))
        return merged

    def tune_intact(self) -> Count:
        return int(matched_notes(self.tune, self.notes.select(self.is_lead)).sum()), len(self.tune)

    def bass_at_changes(self) -> Count:
        lowest = [
            self.band.pitch[self._sounding(self.band, start + JUST_AFTER)].min(initial=128)
            for start, _, _ in self.changes
        ]
        right = (
            low < MIDDLE_C and low % 12 in (chord.root, chord.bass)
            for low, (_, _, chord) in zip(lowest, self.changes, strict=True)
        )
        return sum(map(bool, right)), len(lowest)

    def third_heard(self) -> Count:
        notes = self.notes
        heard = [
            (self._overlap(notes, start, end)[notes.pitch % 12 == chord.tones[1]] > JUST_AFTER).any()
            for start, end, chord in self.changes
            if end - start >= 2 and not chord.quality.startswith("sus")
        ]
        return int(np.sum(heard)), len(heard)

    def clashing(self) -> Count:
        band = self.band
        long = band.select((band.end - band.start > LONG_NOTE) & (band.pitch >= GRATES_FROM))
        clashes = (
            self._overlap(long, start, end)[np.isin(long.pitch % 12, list(grating_classes(chord)))].sum()
            for start, end, chord in self.changes
        )
        return float(sum(clashes)), float((band.end - band.start).sum())

    def tune_covered(self) -> Count:
        lead = self.notes.select(self.is_lead)
        covered = (
            self.band.pitch[self._sounding(self.band, start + 0.04)].max(initial=0) > pitch
            for start, pitch in zip(lead.start, lead.pitch, strict=True)
        )
        return sum(covered), len(lead)

    def playable(self) -> Count:
        piano = self.notes.select(np.isin(self.notes.program, PIANOS))
        attacks = np.split(piano.pitch, np.flatnonzero(np.diff(piano.attacks())) + 1) if len(piano) else []
        return sum(fits_two_hands(attack.tolist(), LEFT_REACH) for attack in attacks), len(attacks)

    def walks(self) -> Count:
        """Of the bars that have a chord."""
        lowest = min(
            np.unique(self.band.instrument), key=lambda one: self.band.pitch[self.band.instrument == one].mean()
        )
        bass, walking = self.band.select(self.band.instrument == lowest), []
        for first, end in zip(self.grid.bar_beats, self.grid.bar_beats[1:], strict=False):
            if any(start <= first < stop for start, stop, _ in self.changes):
                mine = (bass.start > first - JUST_AFTER) & (bass.start < end - JUST_AFTER)
                on_beats = np.abs(bass.start[mine, None] - np.arange(first, end)) < JUST_AFTER
                walking.append(on_beats.any(0).all() and len(set(bass.pitch[mine])) >= 3)
        return sum(map(bool, walking)), len(walking)

    def double_stops(self) -> Count:
        parts = [self.notes.select(self.notes.instrument == one) for one in np.unique(self.notes.instrument)]
        return sum(int((part.start[1:] < part.end[:-1] - 0.02).sum()) for part in parts), len(self.notes)

    def parallels(self) -> Count:
        """Changes at which two players move the same way from a fifth to a fifth, or an octave to an octave."""
        notes, found = self.notes, 0
        for start, _, _ in self.changes[1:]:
            before = (notes.start < start - JUST_AFTER) & (notes.end > start - 1)
            old, new = (
                dict(zip(notes.instrument[rows], notes.pitch[rows], strict=True))
                for rows in (before, self._sounding(notes, start + JUST_AFTER))
            )
            found += any(
                abs(old[a] - old[b]) % 12 == abs(new[a] - new[b]) % 12 in (0, 7)
                and (new[a] - old[a]) * (new[b] - old[b]) > 0
                and (new[a] - old[a]) % 12
                for a, b in combinations(old.keys() & new.keys(), 2)
            )
        return found, max(len(self.changes) - 1, 0)

    @staticmethod
    def _sounding(notes: Heard, beat: float) -> Mask:
        return np.asarray((notes.start <= beat) & (notes.end > beat))

    @staticmethod
    def _overlap(notes: Heard, start: float, end: float) -> Floats:
        return np.asarray((np.minimum(notes.end, end) - np.maximum(notes.start, start)).clip(0))
