"""A song's sections and phrases, from what repeats and where the texture changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from cyclegan.analysis.heard import Heard
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Section
from cyclegan.song.held import held_counts
from cyclegan.song.song import Floats, Mask, Song

Vectors = NDArray[np.float32]

TUNE_SLOTS, HARMONY_SLOTS, TUNE_SHARE = 16, 2, 0.6
BARS_AT_ONCE = 160  # Comparing every bar with every other grows as their square.
# What a section, or a phrase, of so many bars costs. Lengths that are not listed cost ODD_COST.
SECTION_COSTS, LONGEST_SECTION = {4: 1.5, 8: 0.6, 12: 2.1, 16: 2.8, 2: 3.2, 6: 2.2, 10: 2.2, 9: 2.3, 1: 6}, 16
PHRASE_COSTS, LONGEST_PHRASE, ODD_COST = {4: 0.3, 2: 1.3, 6: 1.2, 5: 1.4, 3: 1.5}, 6, 3.0
ALIKE, TRANSPOSED_COST, REPEAT_WORTH = 0.62, 0.06, 1.2
ENTRY_WORTH, TEXTURE_WORTH, BREATH_WORTH, FRESH_WORTH = 2.0, 1.2, 0.6, 1.5
TUNELESS, LONGEST_INTRO = 0.3, 20


@dataclass(frozen=True)
class _Bars:
    notes: Vectors  # (bars, slots, 12), so that the product of two bars is their likeness
    has_tune: Mask  # more than a pickup
    texture: Floats  # (bars, traits)
    breath: Floats  # 0 to 1: how long the tune pauses around the bar's start


def found_sections(song: Song, heard: Heard, is_tune: Mask, grid: Grid) -> tuple[Section, ...]:
    bars = grid.bars_in(song)
    if not len(heard):
        return (Section(0, bars, "A", (0,), 0.5),)
    facts = _bar_facts(heard, is_tune, grid, bars)
    # A pickup or a count-in belongs to the first section, but is no part of its length.
    first = min(int(np.searchsorted(grid.bar_beats, heard.start[0] - 1)), bars - 1)
    first = min(max(first, int(grid.pickup_beats > 0)), bars - 1)
    bounds = [first]
    while bounds[-1] < bars:
        end = min(bounds[-1] + BARS_AT_ONCE, bars)
        found = _section_ends(facts, bounds[-1], end)
        bounds += found if end == bars else found[:-1]
    sung = [index for index, span in enumerate(pairwise(bounds)) if facts.has_tune[slice(*span)].mean() > TUNELESS]
    # A long stretch without a tune, such as a prelude, has a form of its own.
    opening, close = (bounds[sung[0]], bounds[sung[-1] + 1]) if sung else (first, bars)
    has_intro, has_outro = (0 < length <= LONGEST_INTRO for length in (opening - first, bars - close))
    body = [bound for bound in bounds if (bound >= opening or not has_intro) and (bound <= close or not has_outro)]
    letters = _letters(facts, body)
    labels = [*[("intro", 0)] * has_intro, *letters.values(), *[("outro", 0)] * has_outro]
    bounds = sorted({first, *body, *letters, bars})
    spans = list(pairwise(bounds))
    activity = _activity(song, heard, grid)
    busy = np.array([activity[grid.bar_beats[start] : grid.bar_beats[end]].mean() for start, end in spans]) + 1e-6
    usual = np.median(np.repeat(busy, np.diff(bounds)))
    energies = (0.5 + np.log2(busy / usual) / 1.5).clip(0, 1).round(2).tolist()
    sections = [
        Section(start, end, label, _phrase_bars(facts, start, end), energy, transposition)
        for (start, end), (label, transposition), energy in zip(spans, labels, energies, strict=True)
    ]
    return (replace(sections[0], first_bar=0, phrase_bars=(0, *sections[0].phrase_bars[1:])), *sections[1:])


def _activity(song: Song, heard: Heard, grid: Grid) -> Floats:
    """How much is struck in each beat, and how hard."""
    drums, beats = song.notes[song.of_kind("drums")], len(grid.beat_steps)
    beat = np.concatenate([heard.start, grid.in_beats(drums["start"])]) + 0.1
    force = np.concatenate([heard.velocity * heard.level, drums["velocity"]])
    return np.bincount(beat.astype(np.int64).clip(max=beats - 1), force, beats).astype(float)


def _bar_facts(heard: Heard, is_tune: Mask, grid: Grid, bars: int) -> _Bars:
    start, end = (np.interp(edge, grid.bar_beats, np.arange(len(grid.bar_beats))) for edge in (heard.start, heard.end))

    def cells(rows: Mask, slots: int) -> Floats:
        first = np.rint(start[rows] * slots).astype(np.int64).clip(0, bars * slots - 1)
        last = np.rint(end[rows] * slots).astype(np.int64).clip(first + 1, bars * slots)
        return held_counts(first, last, heard.pitch[rows] % 12, bars * slots, 12).reshape(bars, slots, 12).astype(float)

    def unit(values: Floats) -> Floats:
        return np.asarray(values / np.sqrt((values**2).sum((1, 2), keepdims=True) + 1e-9))

    tune = cells(is_tune, TUNE_SLOTS).clip(max=1)
    harmony = np.sqrt(cells(~is_tune, TUNE_SLOTS).reshape(bars, HARMONY_SLOTS, -1, 12).mean(2))
    tune_share = TUNE_SHARE * tune.max((1, 2), keepdims=True)
    notes = np.concatenate(
        [unit(tune) * tune_share**0.5, unit(harmony - harmony.mean(2, keepdims=True)) * (1 - tune_share) ** 0.5], 1
    )

    bar = (start + 0.03).astype(np.int64).clip(max=bars - 1)
    player = np.unique(heard.instrument, return_inverse=True)[1]
    counts = np.zeros((bars, player.max() + 1))
    np.add.at(counts, (bar[~is_tune], player[~is_tune]), 1)
    texture = np.log1p(counts) / np.sqrt(counts.shape[1])
    starts = np.concatenate([[-np.inf], start[is_tune], [np.inf]])
    pauses = np.diff(starts).clip(max=1.5)
    looks = np.arange(bars)[:, None] + np.array([-0.7, -0.4, -0.1])
    breath = pauses[np.searchsorted(starts, looks) - 1].max(1) / 1.5
    has_tune = tune[:, : TUNE_SLOTS // 2].any((1, 2)) | (np.bincount(bar[is_tune], minlength=bars) > 4)
    return _Bars(unit(notes).astype(np.float32), has_tune, texture, breath)


def _likeness(ours: Vectors, theirs: Vectors) -> Vectors:
    """(12, our bars, their bars), with theirs taken up by each number of semitones."""
    turned = np.stack([np.roll(theirs, shift, 2) for shift in range(12)]).reshape(12, len(theirs), -1)
    likeness = ours.reshape(len(ours), -1) @ turned.transpose(0, 2, 1)
    likeness[1:] -= TRANSPOSED_COST
    return likeness


def _section_ends(facts: _Bars, first: int, end: int) -> list[int]:
    count, notes = end - first, facts.notes[first:end]
    bar, lag = np.arange(count), np.arange(1 - count, count)[:, None]
    likeness = _likeness(notes, notes).reshape(12, -1)
    by_lag = likeness.take(bar * count + (bar + lag) % count, 1)
    by_lag = np.where((bar + lag >= 0) & (bar + lag < count), by_lag, -1).reshape(-1, count)
    lags = np.abs(np.tile(lag[:, 0], 12))
    may_promise = (by_lag > ALIKE).any(1)
    by_lag, lags = by_lag[may_promise], lags[may_promise]
    so_far = np.pad(by_lag.cumsum(1), ((0, 0), (1, 0)))
    fours = (so_far[:, (bar + 4).clip(max=count)] - so_far[:, bar]) / 4
    promising = (fours.max(1) > ALIKE) & (lags >= 2)
    so_far, lags, fours = so_far[promising], lags[promising], fours[promising]
    repeats = {
        length: (so_far[lags >= length, length:] - so_far[lags >= length, :-length]).max(0, initial=0) - ALIKE * length
        for length in range(1, min(LONGEST_SECTION, count) + 1)
    }
    # A repeat starts here: the next four bars are heard elsewhere, but not after the same bars as here.
    before = (so_far[:, bar] - so_far[:, (bar - 3).clip(0)]) / 3
    fresh = ((fours - ALIKE).clip(0) / (1 - ALIKE) * (before < ALIKE))[lags >= 4].max(0, initial=0)
    strength = _boundary_strength(facts, first, end) + FRESH_WORTH * fresh

    def worth(start: int, length: int) -> float:
        cost = SECTION_COSTS.get(length, ODD_COST)
        if start + length == count and 4 <= length < 12:  # An ending is often drawn out.
            cost = min(cost, 1.5)
        return float(strength[start] + REPEAT_WORTH * max(repeats[length][start], 0) - cost - 1)

    return [first + bound for bound in _best_split(count, LONGEST_SECTION, worth)]


def _boundary_strength(facts: _Bars, first: int, end: int) -> Floats:
    bar = np.arange(first, end)[:, None]
    after, before = ((bar + steps).clip(0, len(facts.breath) - 1) for steps in (np.arange(3), -1 - np.arange(3)))
    change = np.linalg.norm(np.median(facts.texture[after], 1) - np.median(facts.texture[before], 1), axis=1)
    change *= np.linalg.norm(facts.texture[after[:, 0]] - facts.texture[before[:, 0]], axis=1) > change / 2
    enters = facts.has_tune[after].all(1) & ~facts.has_tune[before[:, :2]].any(1)
    return np.asarray(
        TEXTURE_WORTH * change.clip(max=1) + ENTRY_WORTH * enters + BREATH_WORTH * facts.breath[first:end]
    )


def _phrase_bars(facts: _Bars, first: int, end: int) -> tuple[int, ...]:
    def worth(start: int, length: int) -> float:
        return float(facts.breath[first + start] - PHRASE_COSTS.get(length, ODD_COST) - 0.5)

    return (first, *(first + bound for bound in _best_split(end - first, LONGEST_PHRASE, worth)[:-1]))


def _best_split(count: int, longest: int, worth: Callable[[int, int], float]) -> list[int]:
    """Where the pieces end, in the division of `count` bars that is worth most."""
    best = [(0.0, 0)]
    for end in range(1, count + 1):
        best.append(
            max((best[start][0] + worth(start, end - start), start) for start in range(max(end - longest, 0), end))
        )
    ends = [count]
    while start := best[ends[-1]][1]:
        ends.append(start)
    return ends[::-1]


def _letters(facts: _Bars, bounds: list[int]) -> dict[int, tuple[str, int]]:
    """By each section's first bar: its label, and how far it is transposed from the first of that label."""
    firsts: dict[str, Vectors] = {}
    labels, waiting = {}, list(pairwise(bounds))[::-1]
    while waiting:
        start, end = waiting.pop()
        notes = facts.notes[start:end]
        # The latest few only, so that a very long piece takes no longer per bar.
        matches = [(*_best_match(notes, firsts[label]), label) for label in list(firsts)[-len(ascii_uppercase) :]]
        likeness, shift, label = max(matches, default=(0.0, 0, ""))
        if likeness < ALIKE:
            rounds, letter = divmod(len(firsts), len(ascii_uppercase))
            label, shift = ascii_uppercase[letter] + (str(rounds + 1) if rounds else ""), 0
            firsts[label] = notes
        length = len(firsts[label])
        if len(notes) >= 2 * length >= 8 and _best_match(notes[length:], firsts[label])[0] < ALIKE:
            waiting.append((start + length, end))  # Something new follows the repeat.
        labels[start] = (label, (shift + 5) % 12 - 5)
    return labels


def _best_match(notes: Vectors, earlier: Vectors) -> tuple[float, int]:
    """Of their first bars: an ending may differ, and so may the length."""
    shared = min(len(notes), len(earlier))
    weights = np.linspace(1.3, 0.7, shared, dtype=np.float32)[:, None, None] if shared > 1 else np.float32(1)
    products = (notes[:shared] * weights).reshape(-1, 12).T @ earlier[:shared].reshape(-1, 12)
    classes = np.arange(12)
    by_shift = products[classes, (classes - classes[:, None]) % 12].sum(1) / max(shared, 3) - TRANSPOSED_COST * (
        classes > 0
    )
    return float(by_shift.max()), int(by_shift.argmax())
