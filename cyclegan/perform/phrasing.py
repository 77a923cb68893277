"""Swings a tune, or straightens it, as its player would: a section at a time, and never inside a run."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from cyclegan.song.played import Played

Knots = list[tuple[float, float]]  # from a beat as written to where it is played

ON_THE_BEAT, FURTHEST, RUN_GAP = 0.13, 0.26, 0.3
SWUNG_FROM, SWUNG_TO, SWUNG_SHARE = 0.58, 0.72, 0.5
RUNNING_SHARE = 0.3


def swung_knots(onsets: Sequence[float], off_beat: float) -> Knots:
    """`onsets` are a section's. Runs of sixteenths stay even, and so does a section made of them."""
    beats = _off_beats(onsets)
    even = {beat for beat, places in beats.items() if len(places) > 2}
    if len(even) > RUNNING_SHARE * max(len(beats), 1):
        return []
    for way in (1, -1):  # A run reaches into the beats either side for as long as its notes keep coming.
        for beat in sorted(beats)[::way]:
            edge = beats[beat][0] if way > 0 else 1 - beats[beat][-1]
            if beat - way in even and edge < RUN_GAP:
                even.add(beat)
    knots: Knots = []
    for beat, places in beats.items():
        goals = [off_beat / 2, off_beat] if len(places) == 2 else [off_beat if places[0] > 0.4 else off_beat / 2]
        if len(places) == 2 and off_beat < 0.64:  # Too quick to swing: a triplet is a triplet.
            goals = [1 / 3, 2 / 3]
        if beat not in even and max(abs(goal - place) for goal, place in zip(goals, places, strict=True)) <= FURTHEST:
            knots += _knots(beat, places, goals)
    return knots


def straightened_knots(onsets: Sequence[float]) -> Knots:
    """Only for a section that swings. Real triplets stay."""
    lone = {beat: places for beat, places in _off_beats(onsets).items() if len(places) == 1 and places[0] > 0.4}
    swung = [SWUNG_FROM <= places[0] <= SWUNG_TO for places in lone.values()]
    if len(swung) < 2 or np.mean(swung) < SWUNG_SHARE:
        return []
    beats_with_a_third = {math.floor(onset) for onset in onsets if 0.28 < onset % 1 < 0.4}
    return [
        knot
        for beat, places in lone.items()
        if places[0] - 0.5 <= FURTHEST and beat + 1 not in beats_with_a_third
        for knot in _knots(beat, places, [0.5])
    ]


def warped(beats: Sequence[float], knots: Knots) -> list[float]:
    if not knots:
        return list(beats)
    written, played = np.array(knots).T
    return list((beats + np.interp(beats, written, played - written)).tolist())


def phrased(tune: Sequence[Played], knots: Knots) -> list[Played]:
    starts, ends = (warped([note[edge] for note in tune], knots) for edge in (0, 1))
    return [note._replace(start=start, end=end) for note, start, end in zip(tune, starts, ends, strict=True)]


def _off_beats(onsets: Sequence[float]) -> dict[int, list[float]]:
    inside = (onset for onset in onsets if ON_THE_BEAT < onset % 1 < 1 - ON_THE_BEAT)
    return {beat: [onset - beat for onset in run] for beat, run in groupby(inside, key=math.floor)}


def _knots(beat: int, places: list[float], goals: list[float]) -> Knots:
    pairs = [(ON_THE_BEAT / 2,) * 2, *zip(places, goals, strict=True), (1 - ON_THE_BEAT / 2,) * 2]
    return [(beat + place, beat + goal) for place, goal in pairs]
