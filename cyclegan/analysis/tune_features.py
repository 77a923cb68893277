"""What the tune network is told about each note: first among all the notes, then among those that may be the tune."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyclegan.analysis.heard import Heard
from cyclegan.analysis.tune_links import SLOTS, Links, Pool, neighbours, own_pools, pools, ranked, repeats
from cyclegan.networks.arrays import Array
from cyclegan.song.grid import Grid
from cyclegan.song.held import held_counts
from cyclegan.song.song import Floats, Ints, Song

NEARBY_BEATS, PHRASE_BEATS = (1.5, 6, 24), (3, 12, 40, np.inf)
ALIKE, EVERYWHERE = (0, 0), (-np.inf, np.inf)
FINE_SLOTS = 480  # per beat


class Clock(NamedTuple):
    grid: Grid
    beat_s: float
    ticks_per_beat: int

    @classmethod
    def of(cls, song: Song, grid: Grid) -> "Clock":
        return cls(grid, float(np.median(grid.beat_lengths_s(song))), song.ticks_per_beat)


class NoteGraph(NamedTuple):
    order: Ints  # of the heard notes
    features: NDArray[np.float32]
    links: Links


def texture_graph(heard: Heard, clock: Clock) -> NoteGraph:
    """Of all the notes: each one's place in its chord, its line and its instrument."""
    order, notes, attack, player = ranks = ranked(heard)
    own = own_pools(ranks, *((-beats, beats) for beats in NEARBY_BEATS), EVERYWHERE)
    near = neighbours(ranks)
    columns = [
        *_of_the_note(notes, attack, clock),
        *_exactness(notes, clock),
        *_in_the_texture(notes, player, own[:-1]),
        *_of_the_instrument(notes, attack, player),
    ]
    links = Links.of(near, [*own, *pools(notes.start, (-1.5, 1.5), EVERYWHERE)])
    return NoteGraph(order, _table(columns, _beside(notes, near)), links)


def line_graph(heard: Heard, clock: Clock, chances: Floats) -> NoteGraph:
    """Of the candidates: their phrases, their repeats, and their likeness to the rest. `chances` are (notes, 2)."""
    order, notes, attack, player = ranks = ranked(heard)
    tune, lead = chances[order].T
    near = neighbours(ranks, 1 - tune)
    again, likeness = repeats(notes, np.maximum(tune, lead))
    length, wait = notes.end - notes.start, notes.start[near[:, -1]] - notes.start
    touch = np.log2(length / np.where(wait > 0, wait, length)).clip(-3, 1)
    rhythm = np.rint(notes.start * SLOTS) % (2 * SLOTS) * 64 + np.rint(wait * SLOTS).clip(0, 63)
    alike = [
        *pools(128 * player + notes.pitch, ALIKE),
        *pools(256 * player + notes.velocity, (-2, 2)),
        *pools(8 * player + touch, (-0.08, 0.08)),
        *pools(8 * player + length.clip(max=4), (-0.004, 0.004)),
        *pools((rhythm * 128 + notes.pitch) * 128 + notes.pitch[near[:, -1]], ALIKE),
    ]
    since = notes.start - notes.start.min()
    columns = [
        *_of_the_note(notes, attack, clock),
        touch,
        *(np.tanh(values / scale) for values in (since, since.max() - since) for scale in (8, 64)),
        since / (since.max() + 1),
        np.full(len(since), np.log(since.max() / 256 + 0.05)),
        *(2 * likeness.T),
        *np.exp(-since[again.T] / 24),
        *(np.log(end - first) / 2 for _, first, end in alike),
        *(4 * (_mean_in(pool, tune) - tune.mean()) for pool in alike),
        *(_unlikeness(values, tune) for values in (notes.pitch, notes.velocity, touch, np.log2(length))),
    ]
    own = own_pools(ranks, *(reach for beats in PHRASE_BEATS for reach in ((-beats, 0), (0, beats))))
    links = Links.of(np.hstack([near, again]), [*own, *pools(notes.start, (-2, 2), (-10, 10), EVERYWHERE), *alike])
    return NoteGraph(order, _table(columns, _beside(notes, near), _as_played_again(notes, again)), links)


def _table(columns: list[Array], *blocks: list[Array]) -> NDArray[np.float32]:
    wide = [np.array(columns, np.float32).T, *(part for block in blocks for part in block)]
    return np.concatenate(wide, 1, dtype=np.float32)


def _unlikeness(values: Floats | Ints, tune: Floats) -> Floats:
    """In deviations from the likely tune's mean."""
    apart = values - np.average(values, weights=tune**2 + 1e-9)
    return np.asarray(3 * np.tanh(apart / 3 / (np.average(apart**2, weights=tune**2 + 1e-9) + 0.01) ** 0.5))


def _beside(notes: Heard, others: Ints) -> list[Array]:
    pitch, start, end, velocity = (
        column.astype(np.float32) for column in (notes.pitch, notes.start, notes.end, notes.velocity)
    )
    rise, wait, louder = (column[others] - column[:, None] for column in (pitch, start, velocity))
    gap = np.where(wait > 0, start[others] - end[:, None], start[:, None] - end[others])
    exists = others != np.arange(len(others))[:, None]
    return [
        exists,
        np.tanh(rise / 10) * 2,
        exists * np.exp(-np.abs(rise) / 3),
        np.abs(rise) == 12,
        np.log1p(2 * np.abs(wait)).clip(max=4),
        exists * np.tanh(2 * gap),
        exists * np.tanh(30 * gap),
        np.tanh(louder / 20) * 2,
    ]


def _as_played_again(notes: Heard, again: Ints) -> list[Array]:
    """A part that was copied and pasted repeats its lengths and velocities, too."""
    length, exists = notes.end - notes.start, again != np.arange(len(again))[:, None]
    return [
        exists * np.exp(-np.abs(length[again] - length[:, None]) * 50),
        exists * np.tanh((notes.velocity[again] - notes.velocity[:, None]) / 10),
        np.log1p(np.abs(notes.start[again] - notes.start[:, None]) / 8) / 2,
    ]


def _exactness(notes: Heard, clock: Clock) -> list[Array]:
    """Sequenced notes keep to the file's ticks, wherever its beats were found; played ones stray."""
    beat_ticks = clock.grid.beat_ticks
    start, end = (
        np.rint(np.interp(beats, np.arange(len(beat_ticks)), beat_ticks) * FINE_SLOTS / clock.ticks_per_beat)
        for beats in (notes.start, notes.end)
    )
    usual = np.bincount((start % (FINE_SLOTS // SLOTS)).astype(np.int64)).argmax()
    columns = []
    for slots, parts in ((start - usual, 4), (start - usual, 6), (end - start, 4)):
        step = FINE_SLOTS // parts
        astray = np.abs((slots + step // 2) % step - step // 2)
        columns += [np.exp(-astray / 2), np.tanh(astray / 20)]
    return [*columns, np.full(len(start), 2 * columns[0].mean() - 1)]


def _of_the_note(notes: Heard, attack: Ints, clock: Clock) -> list[Array]:
    row, length, grid = np.arange(len(notes)), notes.end - notes.start, clock.grid
    below, above = row - np.searchsorted(attack, attack), np.searchsorted(attack, attack, "right") - 1 - row
    beat = np.rint(notes.start).astype(np.int64).clip(max=len(grid.beat_steps) - 1)
    on = [np.abs((notes.start * parts + 0.5) % 1 - 0.5) < 0.08 * parts for parts in (1, 2, 3)]
    return [
        (notes.pitch - 66) / 12,
        np.log2(length).clip(-4, 3) / 2,
        np.tanh(length),
        np.log2(length * clock.beat_s).clip(-4, 2) / 2,
        np.full(len(row), np.log2(clock.beat_s / 0.6).clip(-2, 2)),
        (notes.velocity - notes.velocity.mean()) / 20,
        np.full(len(row), np.tanh(notes.velocity.std() / 10)),
        np.log1p(below),
        np.log1p(above),
        above == 0,
        *on,
        on[0] & grid.is_downbeat[beat],
        np.exp((notes.start.min() - notes.start) / 24),
        np.exp((notes.start - notes.start.max()) / 24),
    ]


def _in_the_texture(notes: Heard, player: Ints, nearby: Sequence[Pool]) -> list[Array]:
    """How it lies against all that sounds and is struck with it, and against its instrument's notes nearby."""
    start = np.rint((notes.start - notes.start.min()) * SLOTS).astype(np.int64)
    end = np.maximum(np.rint((notes.end - notes.start.min()) * SLOTS).astype(np.int64), start + 1)
    sounding = held_counts(start, end, notes.pitch, end.max(), 128) > 0
    up_to = sounding.cumsum(1, dtype=np.int16)
    below = up_to[start, notes.pitch] - 1
    above = up_to[start, -1] - 1 - below
    cell = start * 12 + notes.pitch % 12
    players_of_class = np.bincount(np.unique(cell * (player.max() + 1) + player) // (player.max() + 1))[cell]
    columns = [np.log1p(above), np.log1p(below), (above == 0) * 1.0, np.log(players_of_class)]
    columns.append(sounding[start, (notes.pitch - 1) % 128] * 1.0 + sounding[start, (notes.pitch - 2) % 128])
    for values, scale in ((notes.pitch, 10), (notes.velocity, 15)):
        columns += [(values - _mean_in(pool, values)) / scale for pool in nearby]
    spans = zip(nearby, NEARBY_BEATS, strict=True)
    return [*columns, *(np.log((end - first) / beats / 4) / 2 for (_, first, end), beats in spans)]


def _mean_in(pool: Pool, values: Floats | Ints) -> Floats:
    order, first, end = pool
    so_far = np.concatenate([[0], np.cumsum(values[order])])
    return np.asarray((so_far[end] - so_far[first]) / (end - first))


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
