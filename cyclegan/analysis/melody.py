"""Which notes are the tune."""

import re

import numpy as np

from cyclegan.gan.roll import in_model_range, note_cells, song_roll, top_line
from cyclegan.song.grid import Grid
from cyclegan.song.song import Ints, Mask, Notes, Song

MELODY_NAME = re.compile(r"melod|vocal|\bvox\b|\bvoice\b|\blead\b|\bsolo\b|\bcanto\b|soprano", re.IGNORECASE)
BACKING_NAME = re.compile(r"back|harm|bass|\bbg|choir|echo|counter", re.IGNORECASE)
LEAST_SINGLE_LINE = 0.75
LEAST_PRESENCE, LOWEST_MEDIAN = 0.2, 53
# Fitted on the corpus's training songs that name their melody track.
WEIGHTS = {
    "single_line": 2.3,
    "presence": 3.3,
    "small_leaps": 4.4,
    "steps": -0.3,
    "overlaps": -2.7,
    "odd_pace": -0.7,
    "odd_register": -1.6,
    "loudness": 3.1,
}
NAME_WEIGHT = 5


def melody_part(song: Song, grid: Grid) -> int | None:
    """The part that carries the tune, or None where the tune is the top line of chords, as in piano music."""
    notes = song.notes[in_model_range(song)]
    parts = np.unique(notes["part"]).tolist()
    if len(parts) < 2:
        return None
    start, end, _ = note_cells(notes, grid)
    bars, loudness = len(np.unique(start // 16)), notes["velocity"].mean()
    scores = {}
    for part in parts:
        mine, name = notes["part"] == part, song.parts[part].name
        if mine.sum() < 4:
            continue
        traits = _traits(notes[mine], start[mine], end[mine], bars, loudness)
        named = bool(MELODY_NAME.search(name)) and not BACKING_NAME.search(name)
        plausible = traits["presence"] >= LEAST_PRESENCE and np.median(notes["pitch"][mine]) >= LOWEST_MEDIAN
        if plausible and (named or traits["single_line"] >= LEAST_SINGLE_LINE):
            scores[part] = NAME_WEIGHT * named + sum(WEIGHTS[trait] * value for trait, value in traits.items())
    return max(scores, key=scores.__getitem__, default=None)


def _traits(notes: Notes, start: Ints, end: Ints, song_bars: int, song_loudness: float) -> dict[str, float]:
    pitch, bars = notes["pitch"].astype(float), len(np.unique(start // 16))
    leaps = np.abs(np.diff(pitch))
    return {
        "single_line": len(np.unique(start)) / len(start),
        "presence": bars / song_bars,
        "small_leaps": float((leaps <= 4).mean()),
        "steps": float(((leaps > 0) & (leaps <= 2)).mean()),
        "overlaps": float((end[:-1] > start[1:] + 1).mean()),
        "odd_pace": abs(float(np.log2(len(start) / bars / 5))),
        "odd_register": abs(float(np.median(pitch)) - 70) / 12,
        "loudness": float(notes["velocity"].mean() / song_loudness),
    }


def melody_notes(song: Song, grid: Grid, part: int | None) -> Mask:
    """The notes of `part`, or of the top line when it is None."""
    if part is not None:
        return np.asarray(song.notes["part"] == part)
    visible = in_model_range(song)
    start, _, column = note_cells(song.notes[visible], grid)
    melody = np.zeros(len(song.notes), bool)
    melody[visible] = top_line(song_roll(song, grid))[start, column]
    return melody
