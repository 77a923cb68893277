"""A staff's notes as one voice or two, with lengths that read well."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import mean
from typing import NamedTuple

from cyclegan.notation.rhythm import Note
from cyclegan.notation.timeline import EIGHTH, QUARTER, Timeline

HELD, HELD_WITH_TUNE = 21, 9  # by how much a note outlasts the next attack, to need a voice of its own
BREATH, LONGEST_BREATH = 7, 18  # A gap so short is no rest.


class Stack(NamedTuple):
    """A note or chord of one voice."""

    start: int
    end: int
    pitches: tuple[int, ...]
    graces: tuple[tuple[int, ...], ...] = ()
    is_tune: bool = False
    is_staccato: bool = False


Voice = list[Stack]


def pitched_voices(notes: Sequence[Note], timeline: Timeline, is_line: bool) -> tuple[Voice, Voice]:
    """The upper, which is the only one wherever that will do, and the lower."""
    upper, lower, tune_end = [], [], 0.0
    starts = sorted({note.start for note in notes})
    for _, run in groupby(sorted(notes), lambda note: timeline.bar_at(note.start)):
        bar = list(run)
        below = set() if is_line else _lower_voice(bar, starts, timeline)
        if not is_line and tune_end - bar[0].start >= HELD_WITH_TUNE:  # The tune is tied over from the bar before.
            below = {note for note in bar if not note.is_tune}
        tune_end = max([tune_end, *(note.end for note in bar if note.is_tune and note not in below)])
        upper += [note for note in bar if note not in below]
        lower += sorted(below)
    return _voice(upper, timeline), _voice(lower, timeline)


def drum_voice(notes: Iterable[Note], timeline: Timeline) -> Voice:
    """A stroke lasts until the next, or to the end of its beat."""
    by_start = _by_start(notes)
    return [
        Stack(start, int(min(following, timeline.beat_around(start)[1])), _pitches(by_start[start]))
        for start, following in zip(by_start, [*list(by_start)[1:], math.inf], strict=False)
    ]


def _lower_voice(bar: Sequence[Note], starts: Sequence[int], timeline: Timeline) -> set[Note]:
    def outlasts(note: Note) -> float:
        following = bisect_right(starts, note.start)
        return note.end - starts[following] if following < len(starts) else 0

    tune, rest = ([note for note in bar if note.is_tune == side] for side in (True, False))
    if tune and rest:
        thirds, halves = ({timeline.beat_around(note.start) for note in bar if note.start % unit} for unit in (3, 4))
        thirds_against_halves = thirds & (halves | {timeline.beat_around(n.start) for n in bar if n.start % 24 == 12})
        sung = {note.start: note.end for note in tune}
        ends_apart = any(sung.get(note.start, 0) - note.ring_end >= HELD for note in rest)
        if not thirds_against_halves and not ends_apart and max(map(outlasts, bar)) < HELD_WITH_TUNE:
            return set()
        return set(_lower_of(tune, rest))
    bar_end = timeline.bars[timeline.bar_at(bar[0].start)].end
    held = {note for note in bar if outlasts(note._replace(end=min(note.end, bar_end))) >= HELD and not note.grace}
    pitches = {note.pitch for note in held}
    held |= {
        note for note in bar if outlasts(note) >= HELD_WITH_TUNE and pitches & {*range(note.pitch - 7, note.pitch + 8)}
    }
    moving = [note for note in bar if note not in held]
    # Notes that are left to ring one after another are an arpeggio, and no voice.
    spans = sorted({note.start: note.end for note in held}.items())
    if (
        not held
        or not moving
        or any(end > start + EIGHTH for (_, end), (start, _) in zip(spans, spans[1:], strict=False))
    ):
        return set()
    return set(_lower_of(list(held), moving))


def _lower_of(*layers: Sequence[Note]) -> Sequence[Note]:
    return min(layers, key=lambda layer: mean(note.pitch for note in layer))


def _by_start(notes: Iterable[Note]) -> dict[int, list[Note]]:
    by_start = defaultdict(list)
    for note in sorted(notes):
        by_start[note.start].append(note)
    return by_start


def _pitches(notes: Iterable[Note]) -> tuple[int, ...]:
    return tuple(sorted({note.pitch for note in notes}))


def _voice(notes: Sequence[Note], timeline: Timeline) -> Voice:
    by_start, voice = _by_start(notes), []
    for start, following in zip(by_start, [*list(by_start)[1:], timeline.beats[-1]], strict=False):
        group = by_start[start]
        main = [note for note in group if not note.grace] or group
        turns = sorted({note.grace for note in group if note not in main}, reverse=True)
        graces = tuple(_pitches(note for note in group if note.grace == turn) for turn in turns)
        played = max(max(note.end, min(note.ring_end, following)) for note in main)
        end = _end(start, played, following, timeline)
        is_short = end - start == QUARTER and played - start < 0.5 * QUARTER
        voice.append(Stack(start, end, _pitches(main), graces, any(note.is_tune for note in main), is_short))
    return voice


def _end(start: int, played: float, following: int, timeline: Timeline) -> int:
    """At the next attack, or else on a beat or an eighth, and never before its own beat is over."""
    own_end, next_beat = timeline.beat_around(start)[1], timeline.beat_around(following)[0]
    if following <= own_end:
        return following
    if next_beat < following < timeline.beats[-1] and played <= next_beat + 2:  # It is not tied over for nothing.
        following = next_beat
    if following - played <= min(max(BREATH, (following - start) / 4), LONGEST_BREATH):
        return following
    first, last = timeline.beat_around(played)
    costs = {first: 0.0, last: 0.0}
    if last <= following or following % 3 == 0:  # An eighth cannot end among triplets.
        costs |= dict.fromkeys(range(first + EIGHTH, last, EIGHTH), 3.0 if played - start < 2 * QUARTER else 7.0)
    end = max(min(costs, key=lambda at: abs(at - played - 2) + costs[at]), own_end)
    return following if following - end < EIGHTH else end
