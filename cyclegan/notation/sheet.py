"""All that the score, the parts and the lead sheet of one take have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from string import capwords

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.notation.lyrics import Syllable, syllables
from cyclegan.notation.players import Player, Staff, players_of, staff_of, staves_of
from cyclegan.notation.rhythm import EARLY, STRAIGHT, attacks, beat_feels
from cyclegan.notation.timeline import DOTTED_QUARTER, EIGHTH, Timeline
from cyclegan.song.harmony import Chord, Chords, Key, Keys, by_beat
from cyclegan.song.song import Mask, Song

NEW_TEMPO = 1.08


@dataclass(frozen=True, eq=False)
class Sheet:
    """`song` is on the bars of `analysis`, and has its form. Bars are counted from 0."""

    song: Song
    analysis: Analysis
    is_tune: Mask
    chords: Chords
    keys: Keys
    subtitle: str = ""

    @classmethod
    def of(cls, analysis: Analysis) -> "Sheet":
        return cls(analysis.song, analysis, analysis.tune, analysis.chords, analysis.keys)

    @property
    def title(self) -> str:
        song = self.analysis.song
        stem = PurePath(song.name).stem.replace("_", " ")
        return (song.stated and song.stated.title) or (capwords(stem.replace("-", " ")) if stem.islower() else stem)

    @property
    def composer(self) -> str:
        return stated.composer if (stated := self.analysis.song.stated) else ""

    @cached_property
    def timeline(self) -> Timeline:
        first = min((note.start for player in self.players for note in player.notes), default=0)
        return Timeline(self.analysis.grid, int(first + EARLY))

    @cached_property
    def players(self) -> list[Player]:
        return players_of(self.song, self.analysis.grid, self.is_tune)

    @cached_property
    def staves(self) -> Mapping[Player, list[Staff]]:
        return {player: staves_of(player, self.timeline, self._feels) for player in self.players}

    @cached_property
    def tune(self) -> Staff:
        notes = [note for player in self.players for note in player.notes if note.is_tune]
        top = [max(group, key=lambda note: note.pitch) for group in attacks(notes)]
        return staff_of(top, self.timeline, self._feels, True)

    @cached_property
    def bar_count(self) -> int:
        """Up to the last in which anything is written."""
        ends = [voice[-1].end for staves in self.staves.values() for staff in staves for voice in staff if voice]
        return self.timeline.bar_at(max(ends, default=1) - 1) + 1

    @cached_property
    def lyrics(self) -> list[Syllable]:
        return syllables(self.song, self.analysis.grid, self.timeline)

    @cached_property
    def bar_keys(self) -> list[Key]:
        key_at, firsts = by_beat(self.keys), self.analysis.grid.bar_beats.tolist()
        return [key_at[min(firsts[min(bar, len(firsts) - 1)], len(key_at) - 1)] for bar in range(self.bar_count)]

    @cached_property
    def symbols(self) -> dict[int, Chord | None]:
        """By their time. Each section restates its chord, and only a silence among chords is marked."""
        symbols: dict[int, Chord | None] = {}
        openings = [self.timeline.bars[bar].start for bar in self.marks]
        spans = [span for span in self.chords if span.end > span.start]
        while spans and not spans[-1].value:
            spans.pop()
        for start, end, chord in spans:
            first, last = (EIGHTH * round(self.timeline.time_of(beat) / EIGHTH) for beat in (start, end))
            first = max(first, self.timeline.bars[0].start)
            if chord != next(reversed(symbols.values()), None):
                symbols[first] = chord
            symbols |= {at: chord for at in openings if chord and first <= at < last}
        return symbols

    @cached_property
    def marks(self) -> dict[int, str]:
        """The sections' names by their first bars. A pickup comes before the first."""
        first = int(self.timeline.bars[0].is_short)
        return {max(section.first_bar, first): section.label.capitalize() for section in self.analysis.sections}

    @cached_property
    def tempos(self) -> dict[int, tuple[float, bool]]:
        """By bar, where a section has a new one: beats a minute, and whether those are dotted."""
        grid, tempos = self.analysis.grid, dict[int, tuple[float, bool]]()
        quarters = 15 * grid.beat_steps / grid.beat_lengths_s(self.song)
        for section in self.analysis.sections:
            bpm = float(np.median(quarters[grid.bar_beats[section.first_bar] : grid.bar_beats[section.end_bar]]))
            beats = self.timeline.bars[section.first_bar].beats
            is_dotted = beats[1] - beats[0] == DOTTED_QUARTER
            bpm /= 1.5 if is_dotted else 1
            last, was_dotted = next(reversed(tempos.values()), (0, False))
            if not last / NEW_TEMPO < bpm < last * NEW_TEMPO or is_dotted != was_dotted:
                tempos[section.first_bar] = bpm, is_dotted
        return tempos

    @cached_property
    def feel_changes(self) -> dict[int, str]:
        feels = {
            one.first_bar: self._feels[self.analysis.grid.bar_beats[one.first_bar]] for one in self.analysis.sections
        }
        return {
            bar: feel
            for (bar, feel), before in zip(feels.items(), [STRAIGHT, *feels.values()], strict=False)
            if feel != before
        }

    @cached_property
    def _feels(self) -> list[str]:
        firsts = [int(self.analysis.grid.bar_beats[section.first_bar]) for section in self.analysis.sections]
        return beat_feels([player.notes for player in self.players], self.timeline, firsts)
