"""Pitches for a line that plays chords: a search over whole voicings, under the tune and smoothly joined."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import numpy as np

from cyclegan.arranger.chance import leanings
from cyclegan.arranger.changes import FIGURES
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.path import cheapest_path
from cyclegan.arranger.strikes import Setting, Strike
from cyclegan.arranger.style import Line
from cyclegan.arranger.voicings import MOST_VOICES, Voicing, voicings
from cyclegan.perform.playable import RIGHT_REACH
from cyclegan.song.harmony import Chord, Key
from cyclegan.song.played import Played
from cyclegan.song.song import Floats, Ints

CHOICES, CHANGES_BETWEEN_INVERSIONS = 10, 32
COVERING_COST, CROWDING_COSTS, RUB_COST, WHIM = 12.0, {1: 3.0, 2: 0.8}, 2.2, 0.7
REGISTER_COST, MOTION_COST, TOP_MOTION_COST = 0.14, 0.22, 0.15
OUT_OF_REACH_COST = 6.0
UPSTROKE_STRINGS, UPSTROKE_LOUDNESS, STRUM_S = 4, 0.85, 0.011


class Situation(NamedTuple):
    """All that a voicing's cost depends on."""

    line: Line
    is_jazz: bool
    chord: Chord
    key: Key
    floor: int  # of the right hand's reach, while it has the tune and the left the bass
    ceiling: int
    stressed: frozenset[int]


class Choices(NamedTuple):
    pitches: list[Voicing]
    table: Ints
    cost: Floats


def comped(
    strikes: Sequence[Strike],
    line: Line,
    is_jazz: bool,
    settings: Sequence[Setting],
    sheet: LeadSheet,
    left_hand: set[float],
) -> list[Played]:
    """One voicing for each chord in each measure. `left_hand` is when a pianist with the tune also strikes the bass."""
    slots = [list(run) for _, run in groupby(strikes, key=lambda strike: (strike.chord, strike.measure))]
    situations = []
    for slot in slots:
        start, end, chord = slot[0].start, slot[-1].end, sheet.chords[slot[0].chord].value
        assert chord is not None
        ceiling = min(sheet.ceiling(start, end), line.highest + 3)
        both_hands = (strike.start for strike in slot if strike.start in left_hand)
        floor = max((note.pitch for beat in both_hands for note in sheet.tune_from(beat - 0.1, beat + 0.1)), default=0)
        floor = max(floor - RIGHT_REACH, 0)
        situations.append(
            Situation(line, is_jazz, chord, sheet.key_at(start), floor, ceiling, sheet.stressed_classes(start, end))
        )
    if line.plays in FIGURES:
        situations = _with_inversions(
            situations, [slot[0].chord for slot in slots], [settings[slot[0].measure].opens for slot in slots]
        )
    choices = list(map(_choices, situations))
    costs = [
        one.cost + WHIM * leanings(settings[slot[0].measure].whim, len(one.cost))
        for one, slot in zip(choices, slots, strict=True)
    ]
    path = cheapest_path(costs, _moves(choices, line))
    notes = []
    for slot, situation, one, index in zip(slots, situations, choices, path, strict=True):
        notes += _struck(slot, one.pitches[index], situation, float(sheet.beat_s[int(slot[0].start)]))
    return notes


def _with_inversions(situations: list[Situation], numbers: list[int], opens: list[bool]) -> list[Situation]:
    """A chord that lasts goes on over its third, and now and then one between two of a kind keeps the bass near."""
    result, inverted_at = list(situations), -CHANGES_BETWEEN_INVERSIONS // 2
    for index, (before, here, after) in enumerate(zip(situations, situations[1:], situations[2:], strict=False), 1):
        chord, number = here.chord, numbers[index]
        bass = chord.bass
        if opens[index]:
            continue
        if number == numbers[index - 1]:
            bass = chord.tones[1] if result[index - 1].chord.bass == chord.root else bass
        elif before.chord == after.chord and number - inverted_at >= CHANGES_BETWEEN_INVERSIONS:
            bass = min(chord.tones[:3], key=lambda tone: abs((tone - before.chord.bass + 6) % 12 - 6))
        if chord.bass == chord.root != bass and bass not in here.stressed and chord.quality in ("maj", "min", "7"):
            result[index] = here._replace(chord=replace(chord, bass=bass))
            inverted_at = inverted_at if number == numbers[index - 1] else number
    return result


@lru_cache(8192)
def _choices(situation: Situation) -> Choices:
    line, is_jazz, chord, key, floor, ceiling, stressed = situation
    every = voicings(line.plays, chord, key, line.lowest, line.highest, is_jazz)
    room = ceiling - every.table[:, -1]
    cost = every.cost + np.where(room > 0, 0, COVERING_COST - room)
    cost += OUT_OF_REACH_COST * (every.table < floor).sum(1)
    for gap, crowding in CROWDING_COSTS.items():
        cost += crowding * (room == gap)
    # A note a semitone from one that the tune holds rubs against it, worst from below.
    rubs = np.zeros(12)
    for pitch_class in stressed:
        rubs[(pitch_class - 1) % 12] += 1
        rubs[(pitch_class + 1) % 12] += 0.0 if pitch_class in chord.tones else 0.7
    cost += RUB_COST * every.classes @ rubs
    centre = (every.table[:, 0] + every.table[:, -1]) / 2
    cost += REGISTER_COST * np.abs(centre - (line.lowest + line.highest) / 2)
    best = np.argsort(cost, kind="stable")[:CHOICES]
    return Choices([every.pitches[index] for index in best], every.table[best], cost[best])


def _moves(choices: Sequence[Choices], line: Line) -> list[Floats]:
    """How far each note is from the nearest of the next voicing. A figure's bass may leap, as basses do."""
    tables = np.zeros((MOST_VOICES, len(choices), CHOICES), np.int16)  # Voices first: NumPy reduces those fastest.
    for index, one in enumerate(choices):
        tables[:, index, : len(one.table)] = one.table.T
    old, new = tables[:, :-1, :, None], tables[:, 1:, None, :]
    distance = np.abs(old[:4, None] - new[None, :4])
    motion = (distance.min(0) + distance.min(1)).sum(0) / 2
    costs = MOTION_COST * motion + TOP_MOTION_COST * np.abs(old[-1] - new[-1])
    costs /= 2 if line.plays in (*FIGURES, "guitar") else 1
    return [cost[: len(a.table), : len(b.table)] for cost, (a, b) in zip(costs, pairwise(choices), strict=True)]


def _struck(slot: Sequence[Strike], voicing: Voicing, situation: Situation, beat_s: float) -> list[Played]:
    is_guitar = situation.line.plays == "guitar"
    is_strummed = is_guitar and not situation.is_jazz
    picked = [_picked(strike.sign, voicing, is_strummed) for strike in slot]
    for index, (earlier, later) in enumerate(pairwise(slot)):  # A thin voicing must not turn an arpeggio into one note.
        if picked[index] == picked[index + 1] and len(picked[index]) == 1 and earlier.sign != later.sign:
            picked[index + 1] = (voicing[-1] if picked[index][0] != voicing[-1] else voicing[-2],)
    third = [pitch for pitch in voicing if pitch % 12 == situation.chord.tones[1]]
    has_a_strike_to_spare = len(slot) > 1 or situation.line.plays not in FIGURES
    if has_a_strike_to_spare and third and set(third).isdisjoint(chain(*picked)):
        picked[-1] = (third[-1],)
    notes = []
    for index, (strike, pitches) in enumerate(zip(slot, picked, strict=True)):
        velocity = strike.velocity * (UPSTROKE_LOUDNESS if is_strummed and strike.sign == "u" else 1)
        if len(pitches) == 1:
            velocity *= 1.1 if pitches[0] == voicing[0] else 0.95
        end = strike.end
        if is_guitar and len(pitches) == 1:  # A picked string rings until it is picked again.
            again = (
                later.start
                for later, others in zip(slot[index + 1 :], picked[index + 1 :], strict=True)
                if pitches[0] in others
            )
            end = next(again, slot[-1].end)
        spread = min(STRUM_S / beat_s, (end - strike.start) / 12, 0.02) * is_strummed
        notes += [Played(strike.start + order * spread, end, pitch, velocity) for order, pitch in enumerate(pitches)]
    return notes


@lru_cache(4096)
def _picked(sign: str, voicing: Voicing, is_strummed: bool) -> Voicing:
    if sign == "u":
        return voicing[1:][::-1][:UPSTROKE_STRINGS] if is_strummed else voicing[1:]
    if not sign.isdigit():
        return voicing
    voice = int(sign) - 1  # One that the voicing lacks turns back from its top.
    return (voicing[voice if voice < len(voicing) else max(2 * len(voicing) - 2 - voice, 1)],)
