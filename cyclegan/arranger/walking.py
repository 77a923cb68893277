"""Whole bars of walking bass, from one chord's note to the next's. Pitches are semitones from the first note."""

from functools import lru_cache
from itertools import product

import numpy as np

Walk = tuple[int, ...]

KEPT, REACH = 8, 12
# By the size of the interval: a line is steps and small skips, and never stands still.
INTERVAL_COSTS = np.array([4, 0.2, 0, 0.45, 0.45, 0.8, 3, 1.1, 2.2, 2.2, 4, 5, 1.6, *[9] * 40])
APPROACH_COSTS = {-1: 0.0, 1: 0.1, -2: 0.4, 2: 0.25, 7: 0.7, -5: 0.6}  # by the last note's distance from its goal
TURN_COST, RETURN_COST, LEFT_HANGING_COST, WEAK_THIRD_BEAT_COST, CHROMATIC_COST = 0.3, 1.6, 3.0, 0.8, 0.35


@lru_cache(8192)
def walks(
    fixed: tuple[int | None, ...], goal: int, tones: frozenset[int], scale: frozenset[int]
) -> list[tuple[float, Walk]]:
    """The best few, with their costs. `fixed` is the bar's notes, with None for those to be found."""
    low, high = min(goal, 0) - REACH // 2 - 1, max(goal, 0) + REACH // 2 + 3
    nearby = [
        pitch for pitch in range(low, high + 1) if pitch % 12 in scale or abs(pitch - goal) <= 2 or abs(pitch) == 1
    ]
    options = [nearby if pitch is None else [pitch] for pitch in fixed]
    if fixed[-1] is None:
        options[-1] = [goal + distance for distance in APPROACH_COSTS]
    lines = np.array([(*line, goal) for line in product(*options)])
    moves = np.diff(lines)
    sizes, inner = np.abs(moves), lines[:, 1:-1]
    is_free = np.array([pitch is None for pitch in fixed[1:]], bool)
    in_chord, in_scale = (np.isin(np.arange(12), list(classes))[inner % 12] | ~is_free for classes in (tones, scale))
    cost = INTERVAL_COSTS[sizes[:, :-1]].sum(1) + TURN_COST * (moves[:, 1:] * moves[:, :-1] < 0).sum(1)
    if fixed[-1] is None:
        cost += [APPROACH_COSTS[-move] for move in moves[:, -1].tolist()]
    # A note outside the chord moves on by step, and one outside the scale by a semitone.
    cost += LEFT_HANGING_COST * ((~in_chord & (sizes[:, 1:] > 2)) | (~in_scale & (sizes[:, 1:] > 1))).sum(1)
    cost += LEFT_HANGING_COST / 3 * (~in_chord & (sizes[:, :-1] > 2))[:, :-1].sum(1) + CHROMATIC_COST * (~in_scale).sum(
        1
    )
    cost += RETURN_COST * (np.diff(np.sort(lines[:, :-1])) == 0).sum(1) + RETURN_COST * (inner == goal).sum(1)
    if len(fixed) > 2:
        cost += WEAK_THIRD_BEAT_COST * (~in_chord[:, 1] * (len(fixed) == 4) + 1.0 * ~in_chord.any(1))
    return [(float(cost[index]), tuple(lines[index, :-1].tolist())) for index in np.argsort(cost, kind="stable")[:KEPT]]
