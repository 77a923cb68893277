"""The tune as the new band's lead plays it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.heard import Heard
from cyclegan.analysis.tune import likeliest_of_each_attack
from cyclegan.song.general_midi import note_range
from cyclegan.song.played import SLACK, Played, Player
from cyclegan.song.song import Floats, Mask

OCTAVES = (0, 12, -12, 24, -24, 36)
ROOM_FOR_A_BAND, SHRILL = 63, 86
MOVING_COST, SECOND_CHOICE_COST = 1.5, 2.5
VELOCITY, MOST_DEVIATION, HIGH_NOTES_LOUDER, LEADING_LINE_LOUDNESS = 88, 16, 0.4, 0.85
SHORTEST_GAP_BARS, LOWEST_LEADING_NOTE, LEAST_LEADING_CHANCE = 3, 60, 0.05
LONGEST_SILENT_BARS = 20  # Any shorter is an intro or a break, which the band plays alone.


def tune_notes(analysis: Analysis) -> list[Played]:
    """One note at a time, with the song's leading line where the tune is away for some bars."""
    heard = analysis.heard
    is_tune = analysis.tune[heard.row]
    rows = is_tune | _leading_line(analysis, is_tune)
    changes = np.union1d(analysis.grid.bar_beats, [span.start for span in analysis.chords])
    change = changes[np.searchsorted(changes, heard.start + SLACK, "right") - 1].astype(float)
    outline = _outline(analysis, rows, change)
    rows |= outline
    if not rows.any():
        return []
    rows[rows] = likeliest_of_each_attack(heard.select(rows), heard.pitch[rows] + 128 * is_tune[rows])
    line = heard.select(rows)
    shaping = ((line.velocity - np.median(line.velocity)) * 0.6).clip(-MOST_DEVIATION, MOST_DEVIATION)
    shaping += HIGH_NOTES_LOUDER * (line.pitch - np.median(line.pitch)).clip(-12, 12)
    velocity = (VELOCITY + shaping) * np.where(is_tune[rows], 1, LEADING_LINE_LOUDNESS)
    start = np.where(outline[rows], change[rows], line.start)
    end = np.where(outline[rows], start + analysis.grid.beats_per_bar, np.minimum(line.ring_end, line.end + 2))
    end = np.minimum(end, np.append(start[1:], heard.ring_end.max()))
    columns = (start, end, line.pitch, velocity, analysis.song.notes["origin"][line.row])
    return list(map(Played, *(column.tolist() for column in columns)))


def _leading_line(analysis: Analysis, is_tune: Mask) -> Mask:
    """In each long gap, the top notes of the most tuneful instrument, if it is a line at all and near the tune."""
    heard, leading = analysis.heard, np.zeros(len(is_tune), bool)
    if not is_tune.any():
        return leading
    low, high = np.percentile(heard.pitch[is_tune], [2, 98])
    in_reach = (heard.pitch >= min(low, LOWEST_LEADING_NOTE)) & (heard.pitch <= high + 5)
    leaves, returns = np.append(-1, heard.end[is_tune]), np.append(heard.start[is_tune], heard.start[-1] + 1.5)
    for gap in np.flatnonzero(returns - leaves >= SHORTEST_GAP_BARS * analysis.grid.beats_per_bar):
        inside = np.arange(*np.searchsorted(heard.start, [leaves[gap] + 0.5, returns[gap] - 1]))
        if len(inside):
            lead = np.bincount(heard.instrument[inside], analysis.tune_chances[inside]).argmax()
            inside = inside[heard.instrument[inside] == lead]
            top = inside[_skyline(heard.select(inside))] if len(inside) else inside
            top = top[analysis.tune_chances[top] > LEAST_LEADING_CHANCE]
            if len(top) > 3 and in_reach[top].mean() > 0.9:
                leading[top[in_reach[top]]] = True
    return leading


def _outline(analysis: Analysis, is_led: Mask, change: Floats) -> Mask:
    """Figuration implies a line. Where nothing leads for long, as in a prelude, it is each chord's highest note.

    `change` is the last chord change or bar line before each note.
    """
    heard, outline = analysis.heard, np.zeros(len(is_led), bool)
    edges = np.concatenate([[-1], np.flatnonzero(is_led), [len(is_led)]])
    beats = np.concatenate([heard.start[:1], heard.start[is_led], heard.start[-1:]])
    is_long = np.diff(beats) >= LONGEST_SILENT_BARS * analysis.grid.beats_per_bar
    for gap in np.flatnonzero(is_long) if is_led.any() else [0]:
        inside = np.arange(edges[gap] + 1, edges[gap + 1])
        inside = inside[~np.isin(change[inside], change[is_led])]
        inside = inside[(heard.pitch[inside] >= LOWEST_LEADING_NOTE) & (heard.pitch[inside] <= SHRILL)]
        by_height = inside[np.lexsort((-heard.pitch[inside], change[inside]))]
        outline[by_height[np.diff(change[by_height], prepend=-1) > 0]] = True
    return outline


def _skyline(notes: Heard) -> Mask:
    top = likeliest_of_each_attack(notes, notes.pitch)
    for earlier, later in pairwise(np.flatnonzero(top)):
        top[later] = (
            notes.pitch[later] > notes.pitch[earlier] - 5 or notes.end[earlier] < notes.start[later] + 4 * SLACK
        )
    return top


def seated_melody(tune: Sequence[Played], player: Player, transpose: int) -> tuple[int, int]:
    """The program that plays it, and the semitones by which it moves as a whole to leave the band room below."""
    if not tune:
        return player.programs[0], transpose
    pitches = np.array([note.pitch for note in tune]) + transpose
    low, high = np.percentile(pitches, [10, 95])
    options = [
        (
            1.3 * max(ROOM_FOR_A_BAND - low - shift, 0)
            + 0.7 * max(high + shift - SHRILL, 0)
            + MOVING_COST * abs(shift) / 12
            + SECOND_CHOICE_COST * rank
            + 100 * (rank == len(player.programs))
            + 1000 * ((pitches + shift < note_range(program)[0]) | (pitches + shift > note_range(program)[1])).sum(),
            program,
            transpose + shift,
        )
        for rank, program in enumerate((*player.programs, 0))  # A piano can play what nobody else can reach.
        for shift in OCTAVES
    ]
    return min(options)[1:]
