"""Whole bars of walking bass, from one chord's note to the next's. Pitches are semitones from the first note."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from cyclegan.arranger.walk_network import strangeness, walk_features
from cyclegan.song.song import Floats, Ints

Walk = tuple[int, ...]

SHORT_LISTED, KEPT, REACH = 24, 8, 12
NETWORK_WEIGHT = 0.5
# By the size of the interval: a line is steps and small skips, and never stands still.
INTERVAL_COSTS = np.array([4, 0.2, 0, 0.35, 0.35, 0.7, 3, 0.9, 2.2, 2.2, 4, 5, 1.6, *[9] * 40])
# By the last note's distance from its goal.
APPROACH_COSTS = {-1: 0.0, 1: 0.25, -2: 0.4, 2: 0.15, 7: 0.5, -5: 0.5, 3: 0.9, -3: 0.9, 4: 0.9, -4: 1.0}
TURN_COST, RETURN_COST, LEFT_HANGING_COST, WEAK_THIRD_BEAT_COST, CHROMATIC_COST = 0.3, 1.6, 3.0, 1.3, 0.35


@lru_cache(8192)
def walks(
    fixed: tuple[int | None, ...], goal: int, tones: frozenset[int], scale: frozenset[int]
) -> list[tuple[float, Walk]]:
    """The best few, with their costs. `fixed` is the bar's notes, with None for those to be found."""
    lines, costs = shortlist(fixed, goal, tones, scale, SHORT_LISTED)
    costs = costs + NETWORK_WEIGHT * strangeness(walk_features(lines, goal, tones, scale))
    return sorted(zip(costs.tolist(), map(tuple, lines.tolist()), strict=True))[:KEPT]


def shortlist(
    fixed: tuple[int | None, ...], goal: int, tones: frozenset[int], scale: frozenset[int], count: int
) -> tuple[Ints, Floats]:
    """The bars that the rules like best, and their costs."""
    low, high = min(goal, 0) - REACH // 2 - 1, max(goal, 0) + REACH // 2 + 3
    nearby = [
        pitch for pitch in range(low, high + 1) if pitch % 12 in scale or abs(pitch - goal) <= 2 or abs(pitch) == 1
    ]
    options = [nearby if pitch is None else [pitch] for pitch in fixed]
    if fixed[-1] is None:
        options[-1] = [goal + distance for distance in APPROACH_COSTS]
    notes = np.ix_(*map(np.array, options))
    costs = _costs(notes, [pitch is None for pitch in fixed], goal, tones, scale)
    flat = costs.ravel()
    cheap = np.flatnonzero(flat <= np.sort(flat)[:count][-1])  # A stable sort of them all takes ten times as long.
    best = np.unravel_index(cheap[np.argsort(flat[cheap], kind="stable")[:count]], costs.shape)
    return np.array([axis.ravel()[chosen] for axis, chosen in zip(notes, best, strict=True)]).T, costs[best]


def _costs(
    notes: tuple[Ints, ...], is_free: list[bool], goal: int, tones: frozenset[int], scale: frozenset[int]
) -> Floats:
    """Each note's options lie along an axis of their own, so the result has a cell for every bar."""
    off_chord, off_scale = (np.array([step not in classes for step in range(12)]) for classes in (tones, scale))
    last = len(notes) - 1
    total = np.array(list(APPROACH_COSTS.values()) if is_free[last] else [0.0])
    is_all_off_chord = len(notes) > 2
    for index in range(1, len(notes)):
        note = notes[index]
        into, onward = note - notes[index - 1], (notes[index + 1] if index < last else goal) - note
        is_passing, is_chromatic = (off[note % 12] & is_free[index] for off in (off_chord, off_scale))
        own = RETURN_COST * (note == goal) + CHROMATIC_COST * is_chromatic
        own = own + WEAK_THIRD_BEAT_COST * (len(notes) == 4 and index == 2) * is_passing
        arriving = INTERVAL_COSTS[abs(into)] + LEFT_HANGING_COST / 3 * (index < last) * (is_passing & (abs(into) > 2))
        # A note outside the chord moves on by step, and one outside the scale by a semitone.
        leaving = LEFT_HANGING_COST * ((is_passing & (abs(onward) > 2)) | (is_chromatic & (abs(onward) > 1)))
        total = total + (own + arriving + leaving + TURN_COST * (into * onward < 0))
        is_all_off_chord = is_all_off_chord & is_passing
    returns = sum(earlier == later for earlier, later in combinations(notes, 2))
    return np.asarray(total + RETURN_COST * returns + WEAK_THIRD_BEAT_COST * is_all_off_chord)
