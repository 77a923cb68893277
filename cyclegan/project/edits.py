"""A project's chords and tune. They are held in the song's ticks and notes, so they outlast a change of grid."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import FiniteFloat

from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.corrections import with_chords
from cyclegan.errors import CycleganError
from cyclegan.formats.chart_reader import read_chart
from cyclegan.formats.chart_writer import write_chart
from cyclegan.formats.midi import MOST_BEATS
from cyclegan.formats.symbols import read_symbol, write_symbol
from cyclegan.option_kinds import ChartText
from cyclegan.options import Corrections
from cyclegan.song.harmony import Chord, Chords, Key, Span, by_beat


@dataclass(frozen=True)
class Edits:
    chords: tuple[tuple[FiniteFloat, FiniteFloat, str], ...] = ()  # from tick to tick; later ones cover earlier ones
    cuts: frozenset[FiniteFloat] = frozenset()  # ticks at which a chord was split
    in_tune: frozenset[int] = frozenset()  # rows of the song's notes
    out_of_tune: frozenset[int] = frozenset()
    harmony: str = Corrections().harmony

    def __post_init__(self) -> None:
        if max(len(self.chords), len(self.cuts)) > MOST_BEATS:
            raise CycleganError(f"A project may hold up to {MOST_BEATS:,} corrected chords; reset them first.")

    def applied(self, analysis: Analysis) -> Analysis:
        """In place of any such corrections that the analysis has."""
        found = analysis.corrected(
            chords=None,
            harmony=self.harmony,
            melody_add=_note_names(analysis, self.in_tune),
            melody_remove=_note_names(analysis, self.out_of_tune),
        )
        starts, ends = _beats(found, [one[0] for one in self.chords]), _beats(found, [one[1] for one in self.chords])
        own = list(map(Span, starts, ends, (read_symbol(text) for *_, text in self.chords)))
        if not own or (chords := with_chords(found.chords, own)) == found.chords:
            return found
        return found.corrected(chords=write_chart(found.song, found.grid, chords, found.keys, found.sections))

    def cut(self, analysis: Analysis) -> Chords:
        """The chords, with those that were split in pieces."""
        edges = sorted({0, *_beats(analysis, list(self.cuts)), *(round(span.end) for span in analysis.chords)})
        chord_at = by_beat(analysis.chords)
        return tuple(Span(start, end, chord_at[start]) for start, end in zip(edges, edges[1:], strict=False))

    def after(self, action: dict[str, Any], analysis: Analysis) -> tuple["Edits", tuple[str, ...]]:
        """With any warnings. `analysis` has these edits, and its grid counts the action's beats."""
        ticks, beats = analysis.grid.beat_ticks.tolist(), len(analysis.grid.beat_steps)
        match action:
            case {"do": "change", "start": int(start), "end": int(end), "symbol": str(text)} if (
                0 <= start < end <= beats
            ):
                return self._with([Span(start, end, read_symbol(text))], ticks), ()
            case {"do": "remove", "start": int(start), "end": int(end)} if 0 <= start < end <= beats:
                before = by_beat(analysis.chords)[start - 1] if start else None
                return replace(self._with([Span(start, end, before)], ticks), cuts=self.cuts - {ticks[start]}), ()
            case {"do": "split", "at": int(beat)} if 0 < beat < beats:
                return replace(self, cuts=self.cuts | {ticks[beat]}), ()
            case {"do": "chart", "text": str(text)}:
                chart = read_chart(ChartText().read(text, "chart") or "", analysis.song, analysis.grid)
                return replace(self._with(list(chart.chords), ticks), cuts=frozenset()), chart.warnings
            case {"do": "harmony", "choice": choice}:
                return replace(self, harmony=Corrections(harmony=choice).harmony), ()
            case {"do": "tune", "notes": list(notes), "isTune": bool(is_tune)}:
                pitched = np.flatnonzero(analysis.song.of_kind("pitched")).tolist()
                rows = frozenset(pitched) & {note for note in notes if isinstance(note, int)}
                if is_tune:
                    return replace(self, in_tune=self.in_tune | rows, out_of_tune=self.out_of_tune - rows), ()
                return replace(self, in_tune=self.in_tune - rows, out_of_tune=self.out_of_tune | rows), ()
            case {"do": "reset"}:
                return Edits(), ()
        raise CycleganError("That correction does not fit this song; reload the page.")

    def _with(self, spans: list[Span[Chord | None]], ticks: list[float]) -> "Edits":
        own = [(ticks[round(start)], ticks[round(end)], write_symbol(chord, Key(0))) for start, end, chord in spans]
        covered = {chord[:2] for chord in own}
        return replace(self, chords=(*(chord for chord in self.chords if chord[:2] not in covered), *own))


def _beats(analysis: Analysis, ticks: list[float]) -> list[int]:
    """For each the nearest, or of two the later."""
    beat_ticks = analysis.grid.beat_ticks
    return [int(beat + 0.5 + 1e-9) for beat in np.interp(ticks, beat_ticks, np.arange(len(beat_ticks)))]


def _note_names(analysis: Analysis, rows: frozenset[int]) -> list[tuple[float, int, int]]:
    song = analysis.song
    if not all(0 <= row < len(song.notes) for row in rows):
        raise CycleganError(f"{song.name}: the corrections of the tune are of another song.")
    starts_s = song.seconds(song.notes["start"])
    return [(starts_s[row], analysis.sounding.pitch[row], analysis.sounding.instrument[row] + 1) for row in rows]
