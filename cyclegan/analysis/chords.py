"""The chords that a song plays."""

from dataclasses import replace

import numpy as np

from cyclegan.analysis.chord_network import ChordLogits
from cyclegan.analysis.heard import Heard
from cyclegan.analysis.search import as_spans, log_shares, steadiest
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import QUALITIES, SEVENTH, SIXTH, Chord, Chords, Span
from cyclegan.song.held import held_counts
from cyclegan.song.song import Floats, Mask

ROOTS, QUALITY_NAMES = np.repeat(np.arange(12), len(QUALITIES)), list(QUALITIES) * 12
CHANGE_COST, CHANGE_TRUST, LEAST_CHANGE_COST = 0.5, 0.4, 0.05
BASS_OUTSIDE_COST = 2.0
# The network has no name for these notes, which a chart should show: each is added if it is held for so long.
EXTRA_NOTES, HELD_SHARE = {"maj": SIXTH, "min": SIXTH, "sus4": SEVENTH}, 0.6


def recognised_chords(logits: ChordLogits, heard: Heard, accompaniment: Heard, grid: Grid) -> Chords:
    costs = np.maximum(CHANGE_COST - CHANGE_TRUST * logits.change, LEAST_CHANGE_COST)
    numbers = steadiest(log_shares(logits.chord), costs)
    outside = np.array([[step not in steps for step in range(12)] for steps in QUALITIES.values()])
    outside = outside[numbers[:, None] % len(QUALITIES), (np.arange(12) - ROOTS[numbers, None]) % 12]
    new_chord = np.diff(numbers, prepend=-1) != 0
    basses = steadiest(log_shares(logits.bass) - BASS_OUTSIDE_COST * outside, np.where(new_chord, 0, costs))
    unplayed = silent_bars(heard, grid)
    if len(accompaniment) and accompaniment.start[0] - heard.start[0] < grid.beats_per_bar:  # The tune's pickup.
        unplayed[: grid.bar_beats[grid.bar_of_beat[min(round(accompaniment.start[0]), len(unplayed) - 1)]]] = True
    chords = as_spans(
        [
            None if silent else Chord(int(ROOTS[number]), QUALITY_NAMES[number], bass)
            for number, bass, silent in zip(numbers.tolist(), basses.tolist(), unplayed, strict=True)
        ]
    )
    return _with_extra_notes(chords, accompaniment)


def _with_extra_notes(chords: Chords, accompaniment: Heard) -> Chords:
    """C becomes C6, or Gsus4 G7sus4."""
    held = held_so_far(accompaniment, int(chords[-1].end))
    found = []
    for start, end, chord in chords:
        if chord and (step := EXTRA_NOTES.get(chord.quality)):
            pitch_class = (chord.root + step) % 12
            if held[int(end), pitch_class] - held[int(start), pitch_class] >= HELD_SHARE * (end - start) >= 1:
                chord = replace(chord, added=(step,))
        found.append(Span(start, end, chord))
    return tuple(found)


def silent_bars(heard: Heard, grid: Grid) -> Mask:
    """For each beat: in a bar where nothing sounds, or before the first note. A shorter rest keeps its chord."""
    sounds = np.diff(held_so_far(replace(heard, end=heard.ring_end), len(grid.beat_steps)).sum(1)) > 0
    return np.asarray(~np.logical_or.reduceat(sounds, grid.bar_beats[:-1])[grid.bar_of_beat] | (sounds.cumsum() == 0))


def held_so_far(heard: Heard, beats: int, slots: int = 4) -> Floats:
    """(beats + 1, 12): for how many beats each pitch class has sounded."""
    start = np.rint(heard.start * slots).astype(np.int64).clip(0, beats * slots - 1)
    end = np.rint(heard.end * slots).astype(np.int64).clip(start + 1, beats * slots)
    sounds = held_counts(start, end, heard.pitch % 12, beats * slots, 12) > 0
    return np.asarray(np.pad(sounds.cumsum(0), ((1, 0), (0, 0)))[::slots] / slots)
