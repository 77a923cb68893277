"""The chords, sections and tune that the player shows over a roll. Times are in milliseconds."""

from pathlib import PurePath
from typing import Any

import numpy as np

from cyclegan import Analysis
from cyclegan.files import safe_stem
from cyclegan.formats.symbols import write_symbol
from cyclegan.project.edits import Edits
from cyclegan.project.open_project import OpenProject
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Chords, Key, Keys, Section, by_beat
from cyclegan.song.song import Floats, Ints, Mask, Song
from cyclegan.song.spelling import engraved, key_name


def milliseconds(song: Song, ticks: Floats | Ints) -> list[int]:
    return list((1000 * song.seconds(ticks)).round().astype(int).tolist())


def lead_sheet(
    song: Song, grid: Grid, key: Key, keys: Keys, chords: Chords, sections: tuple[Section, ...], tune: Mask
) -> dict[str, Any]:
    """Of one side of the player. `grid` counts the beats of `song`."""
    times, key_at, last = milliseconds(song, grid.beat_ticks), by_beat(keys), int(grid.bar_beats[grid.bars_in(song)])
    return {
        "key": engraved(key_name(key)) if any(span.value for span in chords) else "",
        "chords": [
            {
                "start": times[start],
                "end": times[end],
                "beats": [start, end],
                "symbol": engraved(write_symbol(span.value, key_at[start])),
            }
            for span in chords
            for start, end in [(round(span.start), min(round(span.end), last))]
            if start < end
        ],
        "sections": [
            {
                "start": times[grid.bar_beats[one.first_bar]],
                "end": times[grid.bar_beats[one.end_bar]],
                "label": one.label,
            }
            for one in sections
        ],
        "tune": np.flatnonzero(tune).tolist(),
    }


def sheet_of(analysis: Analysis, version: Song | None = None, chords: Chords | None = None) -> dict[str, Any]:
    """Of the song, or of a version that keeps its bars and chords."""
    tune = analysis.tune if version is None else analysis.tune_in(version)
    chords = chords or analysis.chords
    return lead_sheet(analysis.song, analysis.grid, analysis.key, analysis.keys, chords, analysis.sections, tune)


def editor_view(opened: OpenProject) -> dict[str, Any]:
    """The original with the corrections as they are now, whichever take is open."""
    edits, analysis = opened.project.edits, opened.analysis
    return {
        "sheet": sheet_of(analysis, chords=edits.cut(analysis)),
        "chart": analysis.chart,
        "chartName": f"{safe_stem(PurePath(analysis.song.name).stem)}_chart.txt",
        "harmony": edits.harmony if analysis.is_bare and len(analysis.heard) else None,
        "canUndo": bool(opened.past),
        "canRedo": bool(opened.future),
        "isCorrected": edits != Edits(),
    }
