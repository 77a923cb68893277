"""Which notes are the tune."""

import re

import numpy as np

from cyclegan.music.grid import Grid
from cyclegan.music.roll import in_model_range, note_cells, song_roll, top_line
from cyclegan.music.song import Mask, Song

MELODY_NAME = re.compile(r"melod|vocal|\bvox\b|\bvoice\b|\blead\b|\bsolo\b|\bcanto\b|soprano", re.IGNORECASE)
BACKING_NAME = re.compile(r"back|harm|bass|\bbg|choir|echo|counter", re.IGNORECASE)
LEAST_SINGLE_LINE = 0.75
LEAST_PRESENCE = 0.2


def melody_part(song: Song, grid: Grid) -> int | None:
    """The part that carries the tune, or None where the tune is the top line of chords, as in piano music."""
    notes = song.notes[in_model_range(song)]
    parts = np.unique(notes["part"]).tolist()
    if len(parts) < 2:
        return None
    start, end, _ = note_cells(notes, grid)
    bars = len(np.unique(start // 16))
    scores = {}
    for part in parts:
        mine = notes["part"] == part
        pitch, steps, name = notes["pitch"][mine].astype(float), start[mine], song.parts[part].name
        single_line = len(np.unique(steps)) / len(steps)
        presence = len(np.unique(steps // 16)) / bars
        named = bool(MELODY_NAME.search(name)) and not BACKING_NAME.search(name)
        if (
            len(steps) < 4
            or presence < LEAST_PRESENCE
            or np.median(pitch) < 53
            or (single_line < LEAST_SINGLE_LINE and not named)
        ):
            continue
        leaps = np.abs(np.diff(pitch))
        stepwise = ((leaps > 0) & (leaps <= 4)).mean()
        overlapping = (end[mine][:-1] > steps[1:] + 1).mean()
        notes_per_bar = len(steps) / (presence * bars)
        singable = -abs(np.log2(notes_per_bar / 5)) / 3 - abs(np.median(pitch) - 71) / 24
        scores[part] = 2 * named + single_line + 1.5 * presence + 1.5 * stepwise - overlapping + singable
    return max(scores, key=scores.__getitem__, default=None)


def melody_notes(song: Song, grid: Grid, part: int | None) -> Mask:
    """The notes of `part`, or of the top line when it is None."""
    if part is not None:
        return np.asarray(song.notes["part"] == part)
    visible = in_model_range(song)
    start, _, column = note_cells(song.notes[visible], grid)
    melody = np.zeros(len(song.notes), bool)
    melody[visible] = top_line(song_roll(song, grid))[start, column]
    return melody
