"""Chords for a bare tune."""

from collections.abc import Sequence

import numpy as np

from cyclegan.analysis.chord_network import ChordLogits
from cyclegan.analysis.chords import QUALITY_NAMES, ROOTS, held_so_far, silent_bars
from cyclegan.analysis.heard import Heard
from cyclegan.analysis.search import as_spans, log_shares, steadiest
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import QUALITIES, Chord, Chords, Key, Keys, Section
from cyclegan.song.song import Floats, Ints, Mask

# The chords of a simple harmony, by semitones above the tonic.
SIMPLE_MAJOR = ((0, "maj"), (2, "min"), (4, "min"), (5, "maj"), (7, "maj"), (7, "7"), (9, "min"))
SIMPLE_MINOR = ((0, "min"), (3, "maj"), (5, "min"), (7, "min"), (7, "maj"), (7, "7"), (8, "maj"), (10, "maj"))
RICH_QUALITIES = ("maj", "min", "7", "maj7", "min7", "hdim7", "dim7")
CHANGE_COST, WEAK_CHANGE_COST = 0.3, {"simple": 1.6, "rich": 0.6}
# For each beat: what a chord that the tune grates on costs, and what a chord outside a simple harmony does.
GRATING_COST, FOREIGN_COST = 3.0, 2.0
RESTLESSNESS = {"simple": 0.3, "rich": 0.45}
SEVENTH_BONUS, CADENCE_BONUS, ENDING_BONUS = 2.2, 0.7, 5.0


def harmonised(
    logits: ChordLogits, tune: Heard, grid: Grid, keys: Keys, sections: Sequence[Section], harmony: str
) -> Chords:
    """Roots are chosen first, by the chance of all their chords together; then each root's quality."""
    strong = _strong_beats(grid)
    tonics, minors = (
        np.concatenate([np.full(int(end - start), getattr(key, name)) for start, end, key in keys])
        for name in ("tonic", "is_minor")
    )
    scores = log_shares(logits.chord) - GRATING_COST * np.diff(held_so_far(tune, len(tonics)), axis=0) @ _grating()
    names = np.array(QUALITY_NAMES)
    scores[:, ~np.isin(names, RICH_QUALITIES)] -= 10
    root_scores = np.logaddexp.reduce(scores.reshape(len(scores), 12, -1), 2)
    if harmony == "simple":
        for start, end, key in keys:
            scores[int(start) : int(end)] -= FOREIGN_COST * ~_is_simple(key)
        scores[:, ~np.isin(names, ("maj", "min", "7"))] -= 10
        root_scores = (root_scores + scores.reshape(len(scores), 12, -1).max(2)) / 2
    else:
        scores += SEVENTH_BONUS * np.isin(names, ("maj7", "min7", "hdim7")) + SEVENTH_BONUS / 4 * (names == "7")
    # The likeliest root is too often the tonic, and a harmony that sits on it is dull. Rarer roots get a hearing.
    root_scores -= RESTLESSNESS[harmony] * np.log(np.exp(log_shares(root_scores)).mean(0) + 0.03)
    root_scores += _cadences(tune, grid, strong, tonics, minors, sections)
    costs = np.where(grid.is_downbeat[strong], CHANGE_COST, WEAK_CHANGE_COST[harmony])
    roots = steadiest(np.add.reduceat(root_scores, strong), costs)
    by_quality = np.add.reduceat(scores, strong).reshape(len(strong), 12, -1)[np.arange(len(strong)), roots]
    qualities = steadiest(by_quality, np.where(np.diff(roots, prepend=-1) != 0, 0, 3 + 2 * costs))
    chords = [Chord(root, QUALITY_NAMES[number], root) for root, number in zip(roots.tolist(), qualities, strict=True)]
    beat = np.arange(len(tonics))
    is_pickup = (
        beat < grid.bar_beats[np.searchsorted(grid.bar_beats, tune.start[0] - 1).clip(max=len(grid.bar_beats) - 2)]
    )
    unplayed = is_pickup | (silent_bars(tune, grid) & (beat > tune.end.max()))
    return as_spans(
        [
            None if rests else chords[unit]
            for unit, rests in zip(np.searchsorted(strong, beat, "right") - 1, unplayed, strict=True)
        ]
    )


def _strong_beats(grid: Grid) -> Ints:
    """Where a chord may change: on a bar line, and half-way through an even bar."""
    lengths = np.diff(grid.bar_beats)
    return np.union1d(grid.bar_beats[:-1], (grid.bar_beats[:-1] + lengths // 2)[lengths % 2 == 0])


def _grating() -> Floats:
    """(12, chords): how badly each pitch class, held, sits on each chord."""
    table = np.zeros((len(QUALITIES), 12))
    for row, (name, steps) in zip(table, QUALITIES.items(), strict=True):
        row[[(step + 1) % 12 for step in steps]] = 0.5
        row[7 - steps[1] if steps[1] in (3, 4) else 0] = 1  # the other third
        row[11 if 10 in steps else 10] = name != "maj" and len(steps) > 3
        row[list(steps)] = 0
    return np.asarray(table[np.arange(len(ROOTS)) % len(QUALITIES), (np.arange(12)[:, None] - ROOTS) % 12])


def _is_simple(key: Key) -> Mask:
    allowed = SIMPLE_MINOR if key.is_minor else SIMPLE_MAJOR
    return np.array(
        [((root - key.tonic) % 12, name) in allowed for root, name in zip(ROOTS.tolist(), QUALITY_NAMES, strict=True)]
    )


def _cadences(tune: Heard, grid: Grid, strong: Ints, tonics: Ints, minors: Ints, sections: Sequence[Section]) -> Floats:
    """(beats, 12) bonuses: a phrase's last long note gets the tonic after the dominant, or else the dominant."""
    bonus = np.zeros((len(tonics), 12))
    bounds = grid.bar_beats[[*(bar for section in sections for bar in section.phrase_bars), sections[-1].end_bar]]
    for first, end in zip(bounds, bounds[1:], strict=False):
        is_last = end > tune.start[-1]
        closing = np.flatnonzero((tune.start >= (first + end) / 2) & (tune.start < end))
        if not len(closing):
            continue
        note = len(tune) - 1 if is_last else closing[::-1][(tune.end - tune.start)[closing][::-1].round().argmax()]
        unit = max(int(np.searchsorted(strong, tune.start[note] + 0.6, "right")) - 1, 0)
        arrival, tonic = strong[unit], tonics[strong[unit]]
        held = slice(arrival, None if is_last else int(min(np.ceil(tune.end[note]), arrival + 2)))
        degree = (tune.pitch[note] - tonic) % 12
        if degree == 0 or (is_last and degree in (4 - minors[arrival], 7)):
            bonus[held, tonic] += ENDING_BONUS if is_last else CADENCE_BONUS
            bonus[strong[max(unit - 1, 0)] : arrival, (tonic + 7) % 12] += CADENCE_BONUS * (1 + is_last)
        elif degree in (2, 11):
            bonus[held, (tonic + 7) % 12] += CADENCE_BONUS
    return bonus
