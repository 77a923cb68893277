"""What the tune network is told about each note: itself, its neighbours, and the instrument that plays it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyclegan.analysis.heard import Heard
from cyclegan.networks.arrays import Array
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Ints

FEATURES, NEIGHBOURS = 126, 10
SEARCHED = 14  # notes either side, among which neighbours are looked for
OWN_WINDOWS, SHARED_WINDOWS = (1.5, 6, 24, np.inf), (1.5, np.inf)  # beats either side
FAR = np.float32(1e4)
SLOTS = 4  # per beat


class NoteGraph(NamedTuple):
    """Notes are in order of instrument, attack and pitch."""

    order: Ints  # of the heard notes
    features: NDArray[np.float32]  # (notes, FEATURES)
    neighbours: Ints  # (notes, NEIGHBOURS); a note stands in for a neighbour that it lacks
    own_windows: Ints  # (notes, windows, 2): first and end row of its instrument's notes nearby
    by_time: Ints  # the rows in order of their starts
    shared_windows: Ints  # (notes, windows, 2): first and end place in `by_time`


def note_graph(heard: Heard, grid: Grid, beat_s: float) -> NoteGraph:
    attack = np.zeros(len(heard), np.int64)
    for instrument in np.unique(heard.instrument):
        mine = heard.instrument == instrument
        attack[mine] = attack.max() + 1 + heard.select(mine).attacks()
    order = np.lexsort((heard.pitch, attack))
    notes, attack = heard.select(order), attack[order]
    player = np.unique(notes.instrument, return_inverse=True)[1]
    span = notes.start.max() + 1
    begun = np.minimum.reduceat(notes.start, np.flatnonzero(np.diff(attack, prepend=-1)))[attack - attack[0]]
    own = _windows(3 * span * player + begun, 3 * span * player + begun, np.minimum(OWN_WINDOWS, span))
    shared = _windows(heard.start, notes.start, np.array(SHARED_WINDOWS))
    neighbours = _neighbours(notes, attack, player)
    columns = [
        *_of_the_note(notes, attack, grid, beat_s),
        *_in_the_texture(notes, player, own),
        *_of_the_instrument(notes, attack, player),
        *(column for rows in neighbours.T for column in _beside(notes, rows)),
    ]
    features = np.stack(columns, dtype=np.float32).T
    return NoteGraph(order, np.ascontiguousarray(features), neighbours, own, np.argsort(order), shared)


def _windows(times: Floats, centres: Floats, reaches: Floats) -> Ints:
    return np.stack([np.searchsorted(times, centres[:, None] + way * reaches) for way in (-1, 1)], 2)


def _neighbours(notes: Heard, attack: Ints, player: Ints) -> Ints:
    """In its chord, the notes below and above; and either way, four guesses at the next note of its line."""
    row = np.arange(len(notes))
    pitch, start, velocity = (column.astype(np.float32) for column in (notes.pitch, notes.start, notes.velocity))
    found = [np.where(attack[other] == attack, other, row) for other in (np.roll(row, 1), np.roll(row, -1))]
    for way, side in ((-1, "left"), (1, "right")):
        nearest = np.searchsorted(attack, attack, side) - (way < 0)  # type: ignore[call-overload]
        others = (nearest[:, None] + way * np.arange(SEARCHED)).clip(0, len(row) - 1)
        wait = np.abs(start[others] - start[:, None])
        wait += FAR * ((player[others] != player[:, None]) | (attack[others] == attack[:, None]))
        rise = pitch[others] - pitch[:, None]
        leap = np.abs(rise)
        likeness = leap + np.abs(velocity[others] - velocity[:, None]) / 2
        for cost in (leap + 3 * wait, likeness + 3 * wait, 5 * wait - rise, 100 * wait - rise):
            best = cost.argmin(1)
            found.append(np.where(wait[row, best] < FAR, others[row, best], row))
    return np.stack(found, 1)


def _beside(notes: Heard, other: Ints) -> list[Array]:
    rise, wait = notes.pitch[other] - notes.pitch, notes.start[other] - notes.start
    gap = np.where(wait > 0, notes.start[other] - notes.end, notes.start - notes.end[other])
    exists = other != np.arange(len(other))
    return [
        exists * 1.0,
        np.tanh(rise / 10) * 2,
        exists * np.exp(-np.abs(rise) / 3),
        exists * (rise % 12 == 0) * 1.0,
        np.log1p(2 * np.abs(wait)).clip(max=4),
        exists * np.tanh(2 * gap),
        np.tanh((notes.velocity[other] - notes.velocity) / 20) * 2,
    ]


def _of_the_note(notes: Heard, attack: Ints, grid: Grid, beat_s: float) -> list[Array]:
    row, length = np.arange(len(notes)), notes.end - notes.start
    below, above = row - np.searchsorted(attack, attack), np.searchsorted(attack, attack, "right") - 1 - row
    beat = np.rint(notes.start).astype(np.int64).clip(max=len(grid.beat_steps) - 1)
    on = [np.abs((notes.start * parts + 0.5) % 1 - 0.5) < 0.08 * parts for parts in (1, 2, 3)]
    return [
        (notes.pitch - 66) / 12,
        np.log2(length).clip(-4, 3) / 2,
        np.tanh(length),
        np.full(len(row), np.log2(beat_s / 0.6).clip(-2, 2)),
        (notes.velocity - notes.velocity.mean()) / 20,
        np.log1p(below),
        np.log1p(above),
        (above == 0) * 1.0,
        *(marks * 1.0 for marks in (*on, on[0] & grid.is_downbeat[beat])),
        np.exp((notes.start.min() - notes.start) / 24),
        np.exp((notes.start - notes.start.max()) / 24),
    ]


def _in_the_texture(notes: Heard, player: Ints, own_windows: Ints) -> list[Array]:
    """How it lies against all that sounds and is struck with it, and against its instrument's notes nearby."""
    start = np.rint((notes.start - notes.start.min()) * SLOTS).astype(np.int64)
    end = np.maximum(np.rint((notes.end - notes.start.min()) * SLOTS).astype(np.int64), start + 1)
    changes = np.zeros((end.max() + 1, 128), np.int16)
    np.add.at(changes, (start, notes.pitch), 1)
    np.add.at(changes, (end, notes.pitch), -1)
    sounding = changes.cumsum(0, dtype=np.int16) > 0
    up_to = sounding.cumsum(1, dtype=np.int16)
    below = up_to[start, notes.pitch] - 1
    above = up_to[start, -1] - 1 - below
    cell = start * 12 + notes.pitch % 12
    players_of_class = np.bincount(np.unique(cell * (player.max() + 1) + player) // (player.max() + 1))[cell]
    columns = [np.log1p(above), np.log1p(below), (above == 0) * 1.0, np.log(players_of_class)]
    columns.append(sounding[start, (notes.pitch - 1) % 128] * 1.0 + sounding[start, (notes.pitch - 2) % 128])
    first, last = own_windows[:, :3].T
    for values, scale in ((notes.pitch, 10), (notes.velocity, 15)):
        so_far = np.concatenate([[0], np.cumsum(values)])
        columns += list((values - (so_far[last] - so_far[first]) / (last - first)) / scale)
    return [*columns, *(np.log((last - first) / np.array(OWN_WINDOWS[:3])[:, None] / 4) / 2)]


def _of_the_instrument(notes: Heard, attack: Ints, player: Ints) -> list[Array]:
    count = np.bincount(player)

    def mean(values: NDArray[np.generic]) -> Floats:
        return np.asarray(np.bincount(player, values.astype(float)) / count)[player]

    def distinct(values: Ints) -> Floats:
        size = values.max() + 1
        return np.bincount(np.unique(player * size + values) // size)[player].astype(float)

    bar = (notes.start // 4).astype(np.int64)
    leap = np.abs(np.diff(notes.pitch, prepend=0))
    gap = np.roll(notes.start, -1) - notes.end
    place = np.rint(notes.start * SLOTS).astype(np.int64)
    loudness = notes.velocity * notes.level
    family = notes.program // 8
    return [
        np.full(len(player), np.log(len(count))),
        distinct(attack) / count[player],
        2 * distinct(bar) / len(np.unique(bar)),
        np.log2(distinct(attack) / distinct(bar) / 5).clip(-3, 3),
        (mean(notes.pitch) - 68) / 12,
        np.sqrt(mean((notes.pitch - mean(notes.pitch)) ** 2)) / 6,
        np.log(distinct(notes.pitch) / 14),
        2 * mean(leap <= 4),
        2 * mean((leap > 0) & (leap <= 2)),
        2 * mean(leap == 0),
        2 * mean(gap < -0.25),
        4 * mean(gap > 0.9),
        2 * mean(np.isin(player * 2**32 + place + 4 * SLOTS, player * 2**32 + place)),
        3 * np.log(mean(loudness) / loudness.mean()).clip(-1, 1),
        np.sqrt(mean((notes.velocity - mean(notes.velocity)) ** 2)) / 12,
        *(
            np.isin(family, group) * 1.0
            for group in ((0,), (1,), (2,), (3,), (4,), (5, 6, 11, 12), (7,), (8, 9), (10,))
        ),
        np.isin(notes.program, (52, 53, 54, 85)) * 1.0,
        np.isin(notes.program, (40, 22, 11)) * 1.0,
        (mean(loudness) == mean(loudness).max()) * 1.0,
        (mean(notes.pitch) == mean(notes.pitch).max()) * 1.0,
    ]
