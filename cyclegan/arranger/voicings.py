"""Every way that a line could lay out a chord, each with what it costs before the tune is considered."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from cyclegan.arranger.guitar import guitar_shapes
from cyclegan.arranger.scales import DOMINANTS, chord_scale
from cyclegan.song.harmony import SIXTH, Chord, Key
from cyclegan.song.song import Floats, Ints

Voicing = tuple[int, ...]
Costed = Iterator[tuple[Voicing, float]]

MOST_VOICES, MIDDLE_C = 6, 60
# An interval of so many semitones turns to mud with its lower note under this pitch.
LOW_LIMITS = {1: 53, 2: 51, 3: 48, 4: 46, 5: 45, 6: 46, 7: 34}


class Voicings(NamedTuple):
    pitches: tuple[Voicing, ...]
    table: Ints  # (voicings, MOST_VOICES), filled up with the top note
    classes: Floats  # (voicings, 12)
    cost: Floats


@lru_cache(2048)
def voicings(kind: str, chord: Chord, key: Key, lowest: int, highest: int, is_jazz: bool) -> Voicings:
    found = {
        "rootless": lambda: _rootless(chord, key, lowest, highest),
        "close": lambda: _close(chord, lowest, highest),
        "figure": lambda: _figures(chord, lowest, highest),
        "spread": lambda: _spread(chord, lowest, highest),
        "guitar": lambda: _strung(chord, key, is_jazz),
    }[kind]()
    costs: dict[Voicing, float] = {}
    for voicing, cost in found:
        cost += 0.0 if kind == "guitar" else muddiness(voicing)
        cost += max(lowest - voicing[0], voicing[-1] - highest, 0)
        costs[voicing] = min(cost, costs.get(voicing, cost))
    table = np.array([voicing + voicing[-1:] * (MOST_VOICES - len(voicing)) for voicing in costs])
    classes = (table[:, :, None] % 12 == np.arange(12)).any(1).astype(float)
    return Voicings(tuple(costs), table, classes, np.array(list(costs.values())))


@lru_cache(8192)
def muddiness(voicing: Voicing) -> float:
    return 0.8 * sum(max(LOW_LIMITS.get(high - low, 0) - low, 0) for low, high in pairwise(voicing))


def _stacks(steps: set[int], root: int, lowest: int, highest: int) -> Iterator[Voicing]:
    """In close position, in every inversion and octave."""
    ladder = [pitch for pitch in range(lowest, highest + 12) if (pitch - root) % 12 in steps]
    for first in range(len(ladder) - len(steps) + 1):
        yield tuple(ladder[first : first + len(steps)])


@lru_cache(8192)
def _crunch(voicing: Voicing) -> float:
    """A semitone at the top blurs the line, and two seconds in a row are a cluster."""
    gaps = [high - low for low, high in pairwise(voicing)]
    return (
        4.0 * (gaps[-1] == 1)
        + 0.6 * (gaps[-1] == 2)
        + (0.5 if len(gaps) > 2 else 1.5) * (1 in gaps)
        + 2.5 * any(a + b <= 4 for a, b in pairwise(gaps))
    )


def _essential(chord: Chord) -> set[int]:
    """The third, the seventh or sixth, an altered fifth, and the highest tension that is asked for."""
    _, third, fifth, *others = chord.intervals
    return {step % 12 for step in (third, *others[:1], *others[1:][-1:], *[fifth] * (fifth != 7))}


def _rootless(chord: Chord, key: Key, lowest: int, highest: int) -> Costed:
    essential, scale = _essential(chord), {(tone - chord.root) % 12 for tone in chord_scale(chord, key)}
    guides = {chord.intervals[1], *chord.intervals[3:4]}
    is_dominant, fifth = chord.quality in DOMINANTS, chord.intervals[2]
    colours = {0: 0.9, fifth: 0.25 + 0.3 * is_dominant}
    if 2 in scale and not essential & {1, 3 if is_dominant else 1} and chord.quality not in ("dim", "dim7", "hdim7"):
        colours[2] = 0.0
    if is_dominant:
        colours |= {
            step: cost for step, cost in ((1, 0.2), (9, 0.1), (8, 0.4)) if step in scale and (step == 1 or fifth == 7)
        }
    if chord.quality == "maj7" and SIXTH in scale:
        colours[SIXTH] = 0.7
    optional = sorted(colours.keys() - essential)
    for count in range(max(2 - len(essential), 0), max(4 - len(essential), 0) + 1):
        for extra in combinations(optional, count):
            steps = essential | set(extra)
            if {7, 8} <= steps or {0, 1} <= steps or (is_dominant and {7, 9} <= steps):
                continue
            cost = sum(colours[step] for step in extra) + {2: 2.5, 3: 0.7}.get(len(steps), 0)
            cost += 1.0 * ({2, 8} <= steps and fifth == 7)  # A flat thirteenth wants a flat ninth.
            for stack in _stacks(steps, chord.root, lowest, highest):
                yield stack, cost + _crunch(stack) + 1.2 * ((stack[0] - chord.root) % 12 not in guides)
                if (opened := _second_dropped(stack)) and (opened[0] - chord.root) % 12 in guides:
                    yield opened, cost + _crunch(opened)


def _second_dropped(stack: Voicing) -> Voicing | None:
    """Four notes with the second from the top an octave down, unless that makes a flat ninth."""
    if len(stack) != 4 or stack[3] - stack[2] == 1:
        return None
    return stack[2] - 12, stack[0], stack[1], stack[3]


def _close(chord: Chord, lowest: int, highest: int) -> Costed:
    essential = _essential(chord)
    optional = sorted({0, chord.intervals[2]} - essential)
    for count in range(len(optional) + 1):
        for extra in combinations(optional, count):
            steps = essential | set(extra)
            if 2 <= len(steps) <= 4:
                cost = {2: 4.0, 3: 0.0, 4: 0.2}[len(steps)] + 0.5 * (chord.intervals[2] not in steps)
                cost += 0.8 * (0 in steps and len(chord.intervals) > 3)  # The bass has the root.
                yield from (
                    (voicing, cost + _crunch(voicing)) for voicing in _stacks(steps, chord.root, lowest, highest)
                )


def _basses(chord: Chord, lowest: int) -> range:
    return range(lowest + (chord.bass - lowest) % 12, max(MIDDLE_C, lowest + 12), 12)


def _lacks(voicing: Voicing, chord: Chord) -> float:
    classes = {pitch % 12 for pitch in voicing}
    root, third, fifth, *others = (tone not in classes for tone in chord.tones)
    return 9.0 * third + 1.5 * sum(others[:1]) + 1.2 * root + (0.5 if chord.intervals[2] == 7 else 1.5) * fifth


def _figures(chord: Chord, lowest: int, highest: int) -> Costed:
    """Three notes under one hand."""
    for bass in _basses(chord, lowest - 5):
        above = [pitch for pitch in range(bass + 2, bass + 17) if pitch % 12 in chord.tones]
        for upper in combinations(above, 2):
            voicing = (bass, *upper)
            stretch = 0.45 * max(upper[1] - bass - 9, 0) + 2.0 * (upper[1] - bass > 12)
            doubled_third = 1.0 * (sum(pitch % 12 == chord.tones[1] for pitch in voicing) > 1)
            yield voicing, _lacks(voicing, chord) + stretch + doubled_third + _crunch(voicing) / 2


def _spread(chord: Chord, lowest: int, highest: int) -> Costed:
    """Wide at the bottom and closer above, as the overtones are."""
    for bass in _basses(chord, lowest):
        above = [pitch for pitch in range(bass + 5, bass + 30) if pitch % 12 in chord.tones]
        for count in (3, 4):
            for upper in combinations(above[:8], count):
                voicing = (bass, *upper)
                gaps = [high - low for low, high in pairwise(voicing)]
                if gaps[0] <= 12 and max(gaps[1:]) <= 9 and upper[-1] <= highest + 7:
                    uneven = 0.5 * sum(later > earlier + 2 for earlier, later in pairwise(gaps)) + 0.8 * (min(gaps) < 3)
                    uneven += 1.5 * (gaps[0] in (10, 11))
                    late_third = 1.5 * all(pitch % 12 != chord.tones[1] for pitch in voicing[:4])
                    yield voicing, _lacks(voicing, chord) + uneven + late_third + 2.0 * (count == 3)


def _strung(chord: Chord, key: Key, is_jazz: bool) -> Costed:
    """Whole shapes, and shapes less their top strings for when the tune is low. Jazz takes four-string grips."""
    has_ninth = is_jazz and (chord.root + 2) % 12 in chord_scale(chord, key)
    for shape, fret in guitar_shapes(chord, has_ninth):
        if chord.bass != chord.root:  # The low strings would contradict the bass.
            shape = tuple(pitch for pitch in shape if pitch >= 48 or pitch % 12 == chord.bass)
        for strings in range(min(3, len(shape)), len(shape) + 1):
            voicing = shape[:strings]
            size = 0.9 * abs(strings - 4) if is_jazz else 0.7 * (len(shape) - strings) + 0.3 * max(5 - strings, 0)
            position = 0.1 * abs(fret - 5) if is_jazz else 0.35 * max(fret - 3, 0)
            yield voicing, size + position + 9.0 * all(pitch % 12 != chord.tones[1] for pitch in voicing)
