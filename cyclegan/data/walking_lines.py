"""The bars that a song's bassist walks, under the chords that our analysis finds."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.heard import Heard
from cyclegan.arranger.scales import chord_scale
from cyclegan.arranger.walk_network import walk_features
from cyclegan.arranger.walking import Walk, shortlist
from cyclegan.song.general_midi import BASSES
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import by_beat
from cyclegan.song.song import Floats, Ints

ON_THE_BEAT, FEWEST_BEATS, MOST_REPEATS = 0.15, 64, 0.3
RIVALS = 64


class Walked(NamedTuple):
    """What a bass plays of one chord in one bar, in semitones from its first note."""

    notes: Walk
    goal: int
    tones: frozenset[int]
    scale: frozenset[int]


class Contest(NamedTuple):
    """The search's best bars for a place, with the one that the player chose."""

    features: Ints
    costs: Floats
    chosen: int


def walked_bars(analysis: Analysis) -> Iterator[Walked]:
    """Those of two to four beats that start on their chord and lead to the next. None unless the song walks."""
    pitches, leads_on = _walked_beats(analysis.heard, analysis.grid)
    is_walked = pitches > 0
    if is_walked.sum() < FEWEST_BEATS or (np.diff(pitches) == 0)[is_walked[:-1]].mean() > MOST_REPEATS:
        return
    chords, keys = by_beat(analysis.chords), by_beat(analysis.keys)
    cuts = sorted({*analysis.grid.bar_beats[:-1].tolist(), *(round(span.start) for span in analysis.chords)})
    for first, end in pairwise(cuts):
        chord, following, anchor, goal = chords[first], chords[end], int(pitches[first]), int(leads_on[end - 1])
        if not (chord and following and 2 <= end - first <= 4 and is_walked[first:end].all() and goal):
            continue
        if anchor % 12 in chord.tones and goal % 12 in following.tones and abs(goal - anchor) <= 12:
            tones, scale = (
                frozenset((tone - anchor) % 12 for tone in some)
                for some in (chord.tones, chord_scale(chord, keys[first]))
            )
            yield Walked(tuple((pitches[first:end] - anchor).tolist()), goal - anchor, tones, scale)


def contest(bar: Walked) -> Contest | None:
    """None where the search would never write the player's bar."""
    notes, goal, tones, scale = bar
    lines, costs = shortlist((0, *[None] * (len(notes) - 1)), goal, tones, scale, RIVALS)
    chosen = np.flatnonzero((lines == notes).all(1))
    return Contest(walk_features(lines, goal, tones, scale), costs, int(chosen[0])) if len(chosen) else None


def _walked_beats(heard: Heard, grid: Grid) -> tuple[Ints, Ints]:
    """For each beat, or 0: its note, in a bar with one on every beat; and the next beat's, if none comes between."""
    beats, bass = len(grid.beat_steps), heard.select(np.isin(heard.program, BASSES))
    if len(bass):
        bass = bass.select(bass.instrument == np.bincount(bass.instrument).argmax())
    beat = (bass.start + ON_THE_BEAT).astype(np.int64)
    is_on = bass.start - beat < ON_THE_BEAT
    pitches, counts = np.zeros(beats + 1, np.int64), np.bincount(beat, minlength=beats + 1)[:beats]
    pitches[beat[is_on]] = bass.pitch[is_on]
    walked = np.zeros(beats, np.int64)
    for first, end in pairwise(grid.bar_beats):
        if end - first > 2 and pitches[first:end].all() and counts[first:end].sum() <= end - first + 1:
            walked[first:end] = pitches[first:end]
    return walked, pitches[1:] * (counts == 1)
