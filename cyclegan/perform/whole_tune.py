"""Holds the tune to its promise, whatever a model and the feel have done to it between them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cyclegan.song.collisions import without_collisions
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Ints, Mask, Song, retimed

FURTHEST_BEATS, LEAST_LENGTH = 1 / 3, 0.75
TOGETHER_BEATS, LEAST_GAP_SHARE, LEAST_GAP_BEATS = 0.07, 0.5, 0.15
SLACK = 0.005  # beats, for rounding to ticks


def with_whole_tune(
    song: Song, original: Song, grid: Grid, tune: Mask, stays: Mask, warp: Callable[[Ints], Ints] = lambda ticks: ticks
) -> Song:
    """`tune` and `stays` are of the song's notes, and `warp` is the feel.

    A note that is too far out, too short or too close to the next goes to where the feel alone puts it, and failing
    that to where it was written. Notes that were struck together move together.
    """
    rows = np.flatnonzero(tune)
    if not len(rows):
        return song
    rows = rows[np.argsort(original.notes["start"][song.notes["origin"][rows]], kind="stable")]
    played, written = song.notes[rows], original.notes[song.notes["origin"][rows]]
    start, end = (grid.in_beats(written[edge]) for edge in ("start", "end"))
    attack = np.cumsum(np.diff(start, prepend=start[0]) > TOGETHER_BEATS)
    by_pitch = np.lexsort((written["pitch"], attack))
    top = by_pitch[np.diff(attack[by_pitch], append=-1) != 0]
    firsts = np.flatnonzero(np.diff(attack, prepend=-1))

    # From the boldest to the safest, for each attack.
    shifts = np.stack([played["start"], warp(written["start"]), written["start"]])[:, top] - written["start"][top]
    ends = np.stack([played["end"], warp(written["end"]), written["end"]])
    caution = 2 * np.logical_or.reduceat(stays[rows], firsts)
    overlap = (written["end"] - _next_start(written["start"], firsts)[attack]).clip(0)
    full_length = np.ceil((written["end"] - written["start"]) * LEAST_LENGTH)
    while True:
        shift = shifts[caution, np.arange(len(top))]
        new_start = (written["start"] + shift[attack]).clip(0)
        room = np.minimum(_next_start(new_start, firsts)[attack] + overlap, original.last_beat_tick)
        new_end = np.minimum(np.maximum(ends[caution[attack], np.arange(len(rows))], new_start + full_length), room)
        starts_at, ends_at = grid.in_beats(new_start), grid.in_beats(new_end)
        is_far = np.logical_or.reduceat(np.abs(starts_at - start) > FURTHEST_BEATS + SLACK, firsts)
        is_cut = np.logical_or.reduceat(ends_at - starts_at < least_length(end - start) - SLACK, firsts)
        is_cut[:-1] |= np.diff(starts_at[firsts]) < _least_gap(np.diff(start[firsts]))
        # Either a note or the next is to blame for a cut: the bolder, and of two alike an early one.
        rank = np.append(2 * caution + (shift >= 0), 6)
        blames_next = is_cut & (rank[1:] < rank[:-1])
        blamed = (is_far | (is_cut & ~blames_next) | np.roll(blames_next, 1)) & (caution < 2)
        if not blamed.any():
            break
        caution += blamed
    notes = song.notes.copy()
    as_written = (new_start == written["start"]) & (new_end == written["end"])
    notes[rows] = retimed(played, new_start, new_end)
    for order in ("on_order", "off_order"):
        notes[order][rows[as_written]] = written[order][as_written]
    return replace(song, notes=without_collisions(notes, song, fixed=tune | stays))


def least_length(beats: Floats) -> Floats:
    """Swing takes a third off an off-beat eighth, so a short note may lose more than a quarter."""
    return np.asarray(np.minimum(beats * LEAST_LENGTH, beats - FURTHEST_BEATS))


def _least_gap(beats: Floats) -> Floats:
    return np.asarray(np.minimum(beats, np.clip(beats * LEAST_GAP_SHARE, TOGETHER_BEATS + SLACK, LEAST_GAP_BEATS)))


def _next_start(starts: Ints, firsts: Ints) -> Floats:
    return np.append(starts[firsts[1:]], 2.0**50)
