"""Moves an accompaniment onto the user's chords, for an engine that knows notes and no chords."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from cyclegan.song.collisions import without_collisions
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Chord, Chords, by_beat
from cyclegan.song.song import NEW, Ints, Mask, Notes, Song, retimed
from cyclegan.song.sounding import sounding_notes

# Less than this reaching into a chord is a note played early or held late; a note this short may be a passing one.
SLIGHT_BEATS = 0.45
HIGHEST_BASS = 55


def on_chords(song: Song, grid: Grid, found: Chords, chords: Chords, may_move: Mask) -> Song:
    """Only where the chords differ from those found. Notes that the new chord has already stay where they are."""
    if chords == found:
        return song
    sounding = sounding_notes(song)
    may_move = may_move & sounding.is_heard
    notes, transposition = song.notes[may_move], (sounding.pitch - song.notes["pitch"])[may_move]
    slight = SLIGHT_BEATS * song.ticks_per_beat
    for first, last, old, new in _changes(found, chords):
        start, end = grid.beat_ticks[[first, last]].round().astype(np.int64).tolist()
        overlap = np.minimum(notes["end"], end) - np.maximum(notes["start"], start)
        rows = np.flatnonzero(overlap >= np.minimum(slight, (notes["end"] - notes["start"]) / 2))
        steps = _steps(notes["pitch"][rows] + transposition[rows], overlap[rows] >= slight, old, new)
        rows, steps = rows[steps != 0], steps[steps != 0]
        notes[rows], outside, sources = _moved_within(notes[rows], steps, start, end, slight)
        notes, transposition = np.concatenate([notes, outside]), np.append(transposition, transposition[rows][sources])
    fixed = np.arange(len(notes) + (~may_move).sum()) >= len(notes)
    return replace(song, notes=without_collisions(np.concatenate([notes, song.notes[~may_move]]), song, fixed=fixed))


def _changes(found: Chords, chords: Chords) -> Iterator[tuple[int, int, Chord | None, Chord]]:
    end = 0
    for (old, new), beats in groupby(zip(by_beat(found), by_beat(chords), strict=True)):
        start, end = end, end + len(list(beats))
        if new and new != old:
            yield start, end, old, new


def _steps(pitches: Ints, is_long: Mask, old: Chord | None, new: Chord) -> Ints:
    """In semitones: the bass goes to the new bass, and the rest to the nearest note of the chord."""
    ways = (np.array(new.tones) - pitches[:, None] + 6) % 12 - 6
    # Of two that are as near, the one that the old chord lacks says more.
    is_shared = np.isin(new.tones, old.tones if old else ())
    steps = ways[np.arange(len(pitches)), (2 * np.abs(ways) + is_shared).argmin(1)]
    steps[~is_long & ~np.isin(pitches % 12, old.tones if old else ())] = 0
    if old and len(basses := pitches[(pitches % 12 == old.bass) & (pitches <= HIGHEST_BASS)]):
        steps[pitches == basses.min()] = (new.bass - old.bass + 5) % 12 - 5
    return np.asarray(steps)


def _moved_within(notes: Notes, steps: Ints, start: int, end: int, slight: float) -> tuple[Notes, Notes, Ints]:
    """The moved notes; what was held before and after, which keeps its pitch; and which note each of those is from."""
    early, late = notes["start"] < start - slight, notes["end"] > end + slight
    moved = retimed(notes, np.where(early, start, notes["start"]), np.where(late, end, notes["end"]))
    moved["pitch"] = (moved["pitch"] + steps).clip(0, 127)
    moved["origin"][early] = NEW
    heads, tails = retimed(notes[early], notes["start"][early], start), retimed(notes[late], end, notes["end"][late])
    tails["origin"] = NEW
    return moved, np.concatenate([heads, tails]), np.concatenate([np.flatnonzero(early), np.flatnonzero(late)])
