"""Pitches for a bass: a search over whole bars, with the chord's own bass at every change."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cyclegan.arranger.chance import share
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.path import cheapest_path
from cyclegan.arranger.scales import GRATES_FROM, chord_scale, grating_classes
from cyclegan.arranger.strikes import Setting, Strike
from cyclegan.arranger.style import Line
from cyclegan.arranger.walking import walks
from cyclegan.song.harmony import Chord, Key
from cyclegan.song.played import SLACK, Played
from cyclegan.song.song import Floats

MOST_WALKED, VARIANTS, WHIM, ANCHOR_WHIM = 3, 5, 1.1, 0.8
HOME_ABOVE_LOWEST, REGISTER_COST, HIGH_COST, LEAP_COST = 9, 0.07, 1.0, 0.1
OTHER_TONE_COST, OUT_OF_RANGE_COST, GRATING_COST = 0.3, 6.0, 4.0
GOING_NOWHERE_COST, OTHER_SEVENTH_COST = 1.3, 1.2
LOWEST_OCTAVE_DOUBLING = 28


class Cell(NamedTuple):
    """What the bass plays of one chord in one measure."""

    line: Line
    chord: Chord
    key: Key
    signs: str
    is_change: bool
    variant: int
    leads_on: bool  # The next cell follows without a rest.


def bass_line(strikes: Sequence[Strike], line: Line, settings: Sequence[Setting], sheet: LeadSheet) -> list[Played]:
    groups = _grouped(strikes)
    cells = []
    for index, group in enumerate(groups):
        first, chord = group[0], sheet.chords[group[0].chord].value
        assert chord is not None
        before = groups[index - 1][0]
        opens_a_section = settings[first.measure].opens and before.measure != first.measure
        is_change = index == 0 or before.chord != first.chord or opens_a_section
        signs = "".join(strike.sign for strike in group)
        signs = "1" + signs[1:] if is_change and signs[0] != "o" else signs
        leads_on = (
            index + 1 < len(groups)
            and groups[index + 1][0].start < group[-1].end + settings[first.measure].step + SLACK
        )
        variant = settings[first.measure].whim % VARIANTS * ("w" in signs)
        cells.append(Cell(line, chord, sheet.key_at(first.start), signs, is_change, variant, leads_on))
    anchors = list(map(_anchors, cells))
    goals = [*(pitches for pitches, _ in anchors[1:]), (0,)]
    bars = list(map(_bars, cells, goals))
    path = cheapest_path([costs for _, costs in anchors], [costs for costs, _ in bars[:-1]])
    notes = []
    for group, (_, lines), here, there in zip(groups, bars, path, [*path[1:], 0], strict=False):
        for strike, pitch in zip(group, lines[here][there], strict=True):
            doubling = pitch - 12 if pitch - 12 >= LOWEST_OCTAVE_DOUBLING else pitch + 12
            notes += [
                Played(strike.start, strike.end, one, strike.velocity)
                for one in (pitch, doubling)[: 1 + (strike.sign == "o")]
            ]
    return notes


def _grouped(strikes: Sequence[Strike]) -> list[list[Strike]]:
    groups: list[list[Strike]] = []
    for _, run in groupby(strikes, key=lambda strike: (strike.chord, strike.measure)):
        groups.append([])
        for strike in run:
            if strike.sign == "w" and sum(earlier.sign == "w" for earlier in groups[-1][1:]) == MOST_WALKED:
                groups.append([])
            groups[-1].append(strike)
    return groups


def _pitch_class(sign: str, chord: Chord) -> int:
    """Over an inversion, the "fifth" is the note that the bass would alternate with."""
    _, third, fifth, *others = chord.tones
    if chord.bass != chord.root and sign in "35":
        return chord.root if chord.bass in (third, fifth) else chord.bass
    return {"3": third, "5": fifth, "7": (*others, fifth)[0]}.get(sign, chord.bass)


@lru_cache(4096)
def _anchors(cell: Cell) -> tuple[tuple[int, ...], Floats]:
    """The notes that it may start on. A walking line need not go back to the root of a chord that lasts."""
    line, chord = cell.line, cell.chord
    classes = {_pitch_class(cell.signs[0], chord): 0.0}
    if not cell.is_change and (cell.signs[0] == "w" or cell.signs[1:2] == "w"):
        classes = dict.fromkeys(chord.tones[:3], OTHER_TONE_COST) | classes
    pitches = tuple(pitch for pitch in range(line.lowest, line.highest + 1) if pitch % 12 in classes)
    costs = [
        classes[pitch % 12]
        + REGISTER_COST * abs(pitch - line.lowest - HOME_ABOVE_LOWEST)
        + HIGH_COST * max(pitch - GRATES_FROM + 1, 0) * cell.is_change
        + ANCHOR_WHIM * share(cell.variant, pitch) * ("w" in cell.signs)
        for pitch in pitches
    ]
    return pitches, np.array(costs)


@lru_cache(8192)
def _bars(cell: Cell, goals: tuple[int, ...]) -> tuple[Floats, list[list[tuple[int, ...]]]]:
    """From each anchor to each of the next cell's: the cost, and the notes."""
    best = [
        [_best_bar(cell, anchor, goal if cell.leads_on else None) for goal in goals] for anchor in _anchors(cell)[0]
    ]
    return np.array([[cost for cost, _ in row] for row in best]), [[pitches for _, pitches in row] for row in best]


def _best_bar(cell: Cell, anchor: int, goal: int | None) -> tuple[float, tuple[int, ...]]:
    line, chord = cell.line, cell.chord
    fixed = [0, *(_from_anchor(sign, cell, anchor) for sign in cell.signs[1:])]
    if None not in fixed:
        pitches = tuple(anchor + (step or 0) for step in fixed)
        options = [(0.0 if goal is None else LEAP_COST * abs(goal - anchor), pitches)]
    else:
        tones, scale = _steps_above(anchor % 12, chord, cell.key)
        distance = 0 if goal is None else goal - anchor
        near = distance if abs(distance) <= 12 else distance % 12 - 12 * (distance < 0)
        options = [
            (cost + abs(distance - near) + WHIM * _whim(cell.variant, walk), tuple(anchor + step for step in walk))
            for cost, walk in walks(tuple(fixed), near, tones, scale)
        ]
    grating = grating_classes(chord)

    def placed(cost: float, pitches: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
        inside = tuple(pitch + 12 * ((pitch < line.lowest) - (pitch > line.highest)) for pitch in pitches)
        cost += GOING_NOWHERE_COST * (goal == anchor and cell.signs[1:2] == "w")
        cost += OTHER_SEVENTH_COST * sum(pitch % 12 in grating for pitch in inside[1:-1])
        cost += OUT_OF_RANGE_COST * (inside != pitches)
        return cost + GRATING_COST * sum(pitch >= GRATES_FROM and pitch % 12 in grating for pitch in inside), inside

    first, *others = sorted(options)
    best = placed(*first)
    return min([best, *(placed(*option) for option in others if option[0] <= best[0])])  # Placing only adds costs.


@lru_cache(2048)
def _steps_above(pitch_class: int, chord: Chord, key: Key) -> list[frozenset[int]]:
    """Of the chord, and of its scale."""
    return [frozenset((tone - pitch_class) % 12 for tone in some) for some in (chord.tones, chord_scale(chord, key))]


@lru_cache(8192)
def _whim(variant: int, walk: tuple[int, ...]) -> float:
    return share(variant, walk)


def _from_anchor(sign: str, cell: Cell, anchor: int) -> int | None:
    if sign == "w":
        return None
    up = (_pitch_class(sign, cell.chord) - anchor) % 12
    if sign == "8":
        return up + 12
    goes_down = up > 6 and "8" not in cell.signs and anchor + up - 12 >= cell.line.lowest
    return up - 12 if goes_down or anchor + up > cell.line.highest else up
