"""The styles in the box, the user's own, and which suits a song."""

from functools import cache
from pathlib import Path

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.pulse import eighths_tempo
from cyclegan.arranger.style import Style
from cyclegan.arranger.style_file import read_style
from cyclegan.errors import CycleganError
from cyclegan.models.style_names import SUFFIX, style_files


def open_style(name: str) -> Style:
    """By its name, or the path of its file."""
    path = style_path(name)
    return _shipped(path) if name.casefold() in style_files("shipped") else read_style(path)


def style_path(name: str) -> Path:
    if name.casefold().endswith(SUFFIX):
        return Path(name)
    shipped, own = style_files("shipped"), style_files("own")
    if path := (own | shipped).get(name.casefold()):
        return path
    raise CycleganError(f"There is no style {name}; the styles are auto, {', '.join(shipped | own)}, or a .toml file.")


@cache
def _shipped(path: Path) -> Style:
    return read_style(path)


def suited_style(analysis: Analysis, genre: str, speed: float = 1) -> str:
    """By the tempo, the meter and what the song is like as it stands."""
    song, grid, heard = analysis.song, analysis.grid, analysis.heard
    bpm = speed * eighths_tempo(grid, grid.beat_lengths_s(song))
    is_duple = grid.meter.numerator in (2, 4)
    has_drums = song.of_kind("drums").sum() > len(grid.beat_steps) / 2
    tune = heard.start[analysis.tune[heard.row]]
    gaps = np.diff(tune) if len(tune) > 1 else np.ones(1)
    # Sixteenths that carry the tune do not swing, and are too quick for voices.
    runs, plods = (gaps < 0.3).mean() > 0.45, (gaps > 0.9).mean() > 0.75
    if genre == "jazz":
        return "bossa" if runs and is_duple and bpm >= 88 else "jazz-ballad" if bpm < 88 else "swing"
    if genre == "classic":
        if plods and not has_drums and bpm <= 112 and len(np.unique(heard.instrument)) != 2:
            return "chorale"
        return "nocturne" if bpm < 84 else "quartet" if has_drums else "sonata"
    if bpm < 84:
        return "piano-ballad"
    return "strummed" if not is_duple else "dance" if has_drums and 118 <= bpm <= 136 else "pop-band"
