"""Shares a keyboard's notes between two hands, at a split that moves as seldom as it can."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from cyclegan.analysis.search import steadiest
from cyclegan.notation.rhythm import EARLY, TOGETHER, Sounded, attacks
from cyclegan.song.song import Floats

SPLITS = np.arange(43, 85)  # the right hand's lowest note
MIDDLE_C, REACH, FINGERS, HELD_BEATS = 60, 12, 5, 0.4
MOVING_COST, STRETCH_COST, BROKEN_CHORD_COST, UNDER_THE_TUNE_COST, TUNE_ON_THE_LEFT_COST = 2.5, 6.0, 1.5, 0.8, 8.0


def two_hands(notes: Sequence[Sounded]) -> tuple[list[Sounded], list[Sounded]]:
    """The right's and the left's."""
    groups = attacks(notes)
    beats = [int(group[0].start + EARLY) for group in groups]
    steps = np.unique(beats, return_inverse=True)[1]
    costs, held = np.zeros((steps[-1] + 1, len(SPLITS))), None
    down: list[Sounded] = []
    for step, group in zip(steps, groups, strict=True):
        held = max((note for note in group if note.is_tune), key=lambda note: note.pitch, default=held)
        tune = held.pitch if held and held.end > group[0].start + TOGETHER else 0
        down = [note for note in down if note.end > group[0].start + HELD_BEATS and not note.is_tune]
        bass = min((note.pitch for note in down), default=0)
        costs[step] += _costs(tuple(sorted({note.pitch for note in group} | {tune, bass} - {0})), tune)
        down += group
    splits = SPLITS[steadiest(-costs, MOVING_COST)][steps].tolist()
    right, left = (
        [note for group, split in zip(groups, splits, strict=True) for note in group if (note.pitch >= split) == side]
        for side in (True, False)
    )
    return right, left


@lru_cache(maxsize=4096)
def _costs(pitches: tuple[int, ...], tune: int) -> Floats:
    """For each of SPLITS. `tune` is the pitch of the tune's note, if one is down."""
    by_count = []
    for count in range(len(pitches) + 1):
        left, right = pitches[:count], pitches[count:]
        cost = sum(_strain(hand) for hand in (left, right) if hand)
        cost += sum(0.15 * max(MIDDLE_C - pitch, 0) + 0.6 * max(53 - pitch, 0) for pitch in right)
        cost += sum(0.06 * max(pitch - MIDDLE_C, 0) + 0.3 * max(pitch - 69, 0) for pitch in left)
        if not tune:  # The right hand is free to take what is high.
            cost += sum(0.2 * max(pitch - MIDDLE_C, 0) for pitch in left) * (len(pitches) > 1)
        if (
            left
            and right
            and not tune
            and min(len(left), len(right)) == 1
            and not _strain(pitches)
            and right[0] - left[-1] < 7
        ):
            cost += BROKEN_CHORD_COST
        if tune:
            cost += UNDER_THE_TUNE_COST * (len(right) > 1) if tune in right else TUNE_ON_THE_LEFT_COST * (tune > 52)
        by_count.append(cost)
    return np.asarray(np.array(by_count)[np.searchsorted(pitches, SPLITS)] + 0.002 * np.abs(SPLITS - MIDDLE_C))


def _strain(hand: Sequence[int]) -> float:
    beyond = hand[-1] - hand[0] - REACH
    return (STRETCH_COST + min(beyond, REACH)) * (beyond > 0) + STRETCH_COST * max(len(hand) - FINGERS, 0)
