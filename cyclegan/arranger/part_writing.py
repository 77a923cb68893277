"""Three voices under the tune, led by the rules of four-part harmony."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from cyclegan.arranger.chance import leanings
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.path import cheapest_path
from cyclegan.arranger.scales import DOMINANTS, grating_classes
from cyclegan.arranger.strikes import Setting, Strike
from cyclegan.arranger.style import Line
from cyclegan.arranger.voice_lines import sung
from cyclegan.arranger.voicings import muddiness
from cyclegan.song.harmony import Chord
from cyclegan.song.played import SLACK, Played
from cyclegan.song.song import Floats, Ints

CHOICES, WHIM = 20, 0.5
PARALLEL_COST, HIDDEN_COST, COVERING_COST = 14.0, 1.0, 12.0
INVERSION_COST, INVERSION_AT_A_CHANGE_COST = 0.3, 9.0
CONTRARY_SHARE = 0.5
PAIRS = np.array(list(combinations(range(4), 2))).T


class Slot(NamedTuple):
    """All that the cost of the voices' next notes depends on. The tune's pitches are 0 where it rests."""

    lines: tuple[Line, ...]  # from the bass up
    chord: Chord
    is_dominant: bool  # Its third is a leading note.
    is_change: bool
    ceiling: int
    first: int
    last: int
    is_held: bool  # The tune stays on its first note.


def four_parts(
    strikes: Mapping[str, Sequence[Strike]], lines: tuple[Line, ...], settings: Sequence[Setting], sheet: LeadSheet
) -> dict[str, list[Played]]:
    """The voices may move at each chord, and again at each half measure in which the tune does."""
    halves = [
        one.start + one.step * half
        for one in settings
        for half in (0, 2)
        if one.end - one.start > one.step * (1.5 * half)
    ]
    changes = sorted(
        {max(sheet.chords[strike.chord].start, settings[0].start) for one in strikes.values() for strike in one}
    )
    bounds = sorted(
        {
            *changes,
            *(beat for beat in halves if sheet.chords[sheet.chord_index(beat)].value and sheet.tune_strikes(beat)),
        }
    )
    bounds = [beat for beat, following in pairwise([*bounds, np.inf]) if following - beat > SLACK]
    slots, spans, is_change = [], [], {*changes, *(one.start for one in settings if one.opens)}
    for start, following in pairwise([*bounds, settings[-1].end]):
        _, end, chord = sheet.chords[sheet.chord_index(start)]
        assert chord is not None
        end = min(end, following)
        tune = sheet.tune_during(start, end)
        first, last = (tune[0].pitch, tune[-1].pitch) if tune else (0, 0)
        is_held = bool(tune) and tune[0].end - start > (end - start) / 2
        is_dominant = chord.quality in DOMINANTS or (
            chord.quality == "maj" and chord.root == sheet.key_at(start).scale[4]
        )
        slots.append(
            Slot(
                lines, chord, is_dominant, start in is_change, min(sheet.ceiling(start, end), 96), first, last, is_held
            )
        )
        spans.append((start, end))
    choices = list(map(_choices, slots))
    whims = np.array([one.whim for one in settings])[
        np.searchsorted([one.start for one in settings], np.add(bounds, SLACK)) - 1
    ]
    costs = [cost + WHIM * leanings(whim, len(cost)) for (_, cost), whim in zip(choices, whims.tolist(), strict=True)]
    path = cheapest_path(costs, [_moves(*pair) for pair in pairwise(slots)])
    chosen = [table[index].tolist() for (table, _), index in zip(choices, path, strict=True)]
    return sung(strikes, lines, spans, chosen, sheet)


@lru_cache(512)
def _layouts(chord: Chord, lines: tuple[Line, ...]) -> tuple[Ints, Floats]:
    low, *upper = lines
    classes = ({chord.bass, chord.root, chord.tones[1]}, chord.tones[:4], chord.tones[:4])
    options = [
        [pitch for pitch in range(line.lowest, line.highest + 1) if pitch % 12 in allowed]
        for line, allowed in zip(lines, classes, strict=True)
    ]
    layouts = [one for one in product(*options) if one[0] <= one[1] <= one[2]] or list(product(*options))
    table = np.array(layouts)
    gaps = np.diff(table)
    cost = (
        np.array([muddiness(layout) for layout in layouts]) + 1.5 * (gaps == 0).sum(1) + 0.7 * (np.abs(gaps[:, 1]) <= 2)
    )
    cost += 0.8 * (gaps[:, 1] - 12).clip(0) + 0.3 * (gaps[:, 0] - 17).clip(0)
    return table, cost + 0.07 * np.abs(table - [(line.lowest + line.highest) / 2 for line in lines]).sum(1)


@lru_cache(8192)
def _choices(slot: Slot) -> tuple[Ints, Floats]:
    chord = slot.chord
    table, cost = _layouts(chord, slot.lines)
    classes, room = table % 12, slot.ceiling - table[:, 2]
    cost = cost + np.where(room > 0, 2.5 * (room == 1) + 0.5 * (room == 2), COVERING_COST - room)
    cost += 0.25 * (slot.first - table[:, 2] - 12).clip(0)
    cost += (classes[:, 0] != chord.bass) * (INVERSION_AT_A_CHANGE_COST if slot.is_change else INVERSION_COST)
    lower = [(classes == tone).sum(1) for tone in chord.tones[:4]]
    root, third, fifth, *seventh = (
        count + (slot.first > 0 and slot.first % 12 == tone) for count, tone in zip(lower, chord.tones, strict=False)
    )
    cost += (
        4.0 * (root == 0)
        + 9.0 * (third == 0)
        + (1.0 if chord.intervals[2] == 7 else 3.0) * (fifth == 0)
        + 0.4 * (fifth > 1)
    )
    cost += (3.0 if slot.is_dominant else 1.0 if chord.quality == "maj" else 0.3) * (third > 1)
    for count in seventh:
        cost += 1.5 * (count == 0) + 4.0 * (count > 1)
    if slot.is_held:  # The note that a suspension will resolve to is left to the tune.
        cost += 2.0 * ((slot.first - table) % 12 == 1).any(1) * (slot.first % 12 not in grating_classes(chord))
    best = np.argsort(cost, kind="stable")[:CHOICES]
    return table[best], cost[best]


@lru_cache(8192)
def _moves(before: Slot, after: Slot) -> Floats:
    old, new = _choices(before)[0][:, None], _choices(after)[0][None]
    motion = new - old
    size = np.abs(motion)
    cost = 0.3 * size[..., 1:].sum(2) + 0.5 * (size[..., 1:] - 4).clip(0).sum(2) + 1.5 * (size == 6).sum(2)
    cost += 0.08 * size[..., 0] + 2.0 * ((size[..., 0] > 7) & (size[..., 0] != 12)) + 6.0 * (size[..., 0] > 12)
    cost += 0.7 * ((new[..., :2] > old[..., 1:]) | (new[..., 1:] < old[..., :2])).sum(2)  # Voices overlap.
    for top, weight in ((before.last, 1.0), (before.first, 0.4 * (before.first != before.last))):
        if weight:
            cost += (
                weight
                * PARALLEL_COST
                * parallels(_with_top(old, top), _with_top(new, after.first), bool(top and after.first))
            )
    if not after.is_change:  # An inversion is a step on the way, and no place to stay.
        cost += 1.5 * ((old[..., 0] % 12 != after.chord.bass) & (new[..., 0] % 12 != after.chord.bass))
    if before.last and after.first:
        rise = after.first - before.last
        cost += (
            HIDDEN_COST
            * ((motion[..., 0] * rise > 0) & np.isin((after.first - new[..., 0]) % 12, (0, 7)))
            * (abs(rise) > 2)
        )
    if after.is_change and len(before.chord.tones) > 3:  # A seventh falls, and a dominant's third rises.
        seventh, third = (old % 12 == before.chord.tones[index] for index in (3, 1))
        cost += 1.5 * (seventh & ((motion > 0) | (motion < -2))).sum(2)
        cost += 0.6 * (third & (motion != 1)).sum(2) * before.is_dominant
    return np.asarray(cost)


def parallels(old: Ints, new: Ints, with_top: bool) -> Floats:
    """How many pairs of four voices move in fifths or octaves. Contrary ones, common at cadences, count less."""
    low, high = PAIRS if with_top else PAIRS[:, PAIRS[1] < 3]
    was, now = ((voices[..., high] - voices[..., low]) % 12 for voices in (old, new))
    under, over = (new - old)[..., low], (new - old)[..., high]
    is_parallel = (was == now) & ((was == 0) | (was == 7)) & (under % 12 != 0)
    return np.asarray((is_parallel * np.where(under * over > 0, 1, CONTRARY_SHARE)).sum(-1))


def _with_top(voices: Ints, top: int) -> Ints:
    return np.concatenate([voices, np.full((*voices.shape[:2], 1), top)], 2)
