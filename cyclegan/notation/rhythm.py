"""Where played notes are written. Each beat takes the plainest division that fits, and swing is written straight."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from statistics import median
from typing import NamedTuple

from cyclegan.notation.timeline import DOTTED_QUARTER, EIGHTH, QUARTER, SIXTEENTH, Timeline

STRAIGHT, SWING, QUICK_SWING = "Straight", "Swing", "Swing 16ths"
TOGETHER, WIDEST_ROLL, EARLY = 0.075, 0.25, 0.07  # beats
TIGHTEST, LOOSEST = 0.04, 0.09  # how far off a player usually is
MERGING_COST, LONE_TRIPLET_COST = 2.5, 1.5
RUN = 5  # With fewer attacks in a beat, the quick ones are grace notes.
FEWEST_SIGNS = 4


class Sounded(NamedTuple):
    """In beats of the grid."""

    start: float
    end: float
    ring_end: float
    pitch: int
    velocity: int
    is_tune: bool


class Note(NamedTuple):
    """In written time. Its start is settled, and its ends are still as they were played."""

    start: int
    end: float
    ring_end: float
    pitch: int
    is_tune: bool
    grace: int = 0  # attacks before the one that it leads to


class _Division(NamedTuple):
    cost: float
    played: tuple[float, ...]  # as shares of the beat
    written: tuple[int, ...]


def attacks(notes: Iterable[Sounded]) -> list[list[Sounded]]:
    """Notes that are struck together, rolled or strummed."""
    groups: list[list[Sounded]] = []
    for note in sorted(notes):
        if groups and note.start - groups[-1][-1].start < TOGETHER and note.start - groups[-1][0].start < WIDEST_ROLL:
            groups[-1].append(note)
        else:
            groups.append([note])
    return groups


def beat_feels(players: Iterable[Sequence[Sounded]], timeline: Timeline, sections: Sequence[int]) -> list[str]:
    """`sections` are their first beats. One that gives too few signs goes on as the one before it."""
    signs: dict[int, Counter[str]] = defaultdict(Counter)
    for notes in players:
        for beat, places in _by_beat([group[0].start for group in attacks(notes)]).items():
            if timeline.beats[beat + 1] - timeline.beats[beat] == QUARTER:
                signs[beat].update(_signs([place for place in places if 0.2 < place < 0.9]))
    spans = list(zip(sections, [*sections[1:], len(timeline.beats)], strict=True))
    heard = [_feel(sum((signs[beat] for beat in range(*span) if beat in signs), Counter())) for span in spans]
    feel, feels = next(filter(None, heard), STRAIGHT), []
    for (first, end), own in zip(spans, heard, strict=True):
        feel = own or feel
        feels += [feel] * (end - first)
    return feels


def written(notes: Sequence[Sounded], timeline: Timeline, feels: Sequence[str], is_line: bool) -> list[Note]:
    """`is_line` if they are played one at a time, so that none makes a chord with the next."""
    groups = attacks(notes)
    if is_line:
        groups = [part for group in groups for part in _in_turn(group)]
    times = [(group[0].start + group[len(group) // 2].start) / 2 for group in groups]
    off = [min(abs(time * count - round(time * count)) / count for count in (3, 4)) for time in times]
    spread = min(max(3 * median(off or [0]), TIGHTEST), LOOSEST)
    by_beat, starts = _by_beat(times), []
    triplets = _quarter_triplets(by_beat, timeline)
    for beat, places in by_beat.items():
        start, end = timeline.beats[beat : beat + 2]
        options = _divisions(end - start, feels[beat], len(places) >= RUN)
        if beat in triplets:
            options = (_even(QUARTER, 3, 0),)
        is_followed = by_beat.get(beat + 1, [1])[0] < 2 * EARLY
        best = _fit(options[0], places, spread, is_followed)
        for option in options[1:]:
            if option.cost <= best[0]:  # Most beats are plain, and then no other division can win.
                best = min(best, _fit(option, places, spread, is_followed))
        starts += [start + at for at in best[1]]
    by_start: dict[int, list[list[Sounded]]] = defaultdict(list)
    for start, group in zip(starts, groups, strict=True):
        by_start[start].append(group)
    result = []
    for start, merged in by_start.items():
        main = merged[-1][0].start
        for index, group in enumerate(merged, 1):
            for note in group:
                grace = len(merged) - index if is_line or note.end < main + TOGETHER else 0
                ends = map(timeline.time_of, (note.end, note.ring_end))
                result.append(Note(start, next(ends), next(ends), note.pitch, note.is_tune, grace))
    return result


def _in_turn(group: Sequence[Sounded]) -> list[list[Sounded]]:
    """Those that are over as soon as the next starts were no chord."""
    parts = [[group[0]]]
    for note in group[1:]:
        if note.start > parts[-1][-1].start and parts[-1][-1].end < note.start + TOGETHER:
            parts.append([])
        parts[-1].append(note)
    return parts


def _by_beat(times: Iterable[float]) -> dict[int, list[float]]:
    places: dict[int, list[float]] = {}
    for time in times:
        places.setdefault(beat := int(time + EARLY), []).append(time - beat)
    return places


def _signs(places: Sequence[float]) -> list[str]:
    if len(places) == 1 and 0.56 < places[0] < 0.71:
        return [SWING]
    if any(0.785 < place < 0.87 for place in places) and not any(0.56 < place < 0.71 for place in places):
        return [QUICK_SWING]
    if any(0.22 < place < 0.27 or 0.72 < place < 0.77 for place in places):
        return ["sixteenths"]
    return ["eighths" if any(0.44 < place <= 0.56 for place in places) else "triplets"] * bool(places)


def _feel(signs: Counter[str]) -> str | None:
    if signs.total() < FEWEST_SIGNS:
        return None
    if signs[SWING] > signs["eighths"] + signs[QUICK_SWING] + (signs["triplets"] + signs["sixteenths"]) / 2:
        return SWING
    return QUICK_SWING if signs[QUICK_SWING] > max(2 * signs["sixteenths"], signs.total() / 6) else STRAIGHT


def _quarter_triplets(by_beat: dict[int, list[float]], timeline: Timeline) -> set[int]:
    """The beats of three notes in the time of two, which beat by beat would pass for swing."""
    found = set()
    for beat, places in by_beat.items():
        following = by_beat.get(beat + 1, [])
        if len(following) == 1 and abs(following[0] - 1 / 3) < 0.05 and abs(places[-1] - 2 / 3) < 0.07:
            is_simple = timeline.beats[beat + 2] - timeline.beats[beat] == 2 * QUARTER
            found |= {beat, beat + 1} if is_simple and all(place < EARLY for place in places[:-1]) else set()
    return found


def _even(length: int, count: int, cost: float) -> _Division:
    return _Division(cost, tuple(at / count for at in range(count + 1)), tuple(range(0, length + 1, length // count)))


@cache
def _divisions(length: int, feel: str, is_run: bool) -> tuple[_Division, ...]:
    costs = {length: 0, EIGHTH: 0.5, SIXTEENTH: 1.3} | ({3: 4.5} if is_run else {})
    if length == QUARTER:
        costs |= {8: 2} | ({4: 4} if is_run else {})
    elif length == DOTTED_QUARTER:
        costs |= {18: 1.2}
    options = [_even(length, length // unit, cost) for unit, cost in costs.items() if length % unit == 0]
    if length == QUARTER and feel != STRAIGHT:
        eighths, sixteenths = (_even(length, count, 0).written for count in (2, 4))
        options += [_Division(1.3, (0, late / 2, 0.5, 0.5 + late / 2, 1), sixteenths) for late in (0.6, 2 / 3)]
        if feel == SWING:
            options += [_Division(0.5, (0, late, 1), eighths) for late in (0.59, 2 / 3, 0.74)]
            options.append(_Division(2.6, (0, 1 / 3, 2 / 3, 5 / 6, 1), sixteenths))
    return tuple(options)


def _fit(division: _Division, places: Sequence[float], spread: float, is_followed: bool) -> tuple[float, list[int]]:
    cost, times = division.cost, []
    for place in places:
        error, time = min(zip([abs(place - at) for at in division.played], division.written, strict=True))
        cost += (error / spread) ** 2
        times.append(time)
    taken = [*times, division.written[-1]] if is_followed else times
    cost += MERGING_COST * (len(taken) - len(set(taken)))
    return cost + LONE_TRIPLET_COST * (sum(time % 3 > 0 for time in times) == 1), times
