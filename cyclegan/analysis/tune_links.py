"""Which other notes a note hears from in the tune network: single neighbours, and pools of many."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.networks.arrays import Array
from cyclegan.song.song import Floats, Ints

SEARCHED = 12  # notes either side, among which neighbours are looked for
FAR = np.float32(1e4)
SLOTS = 4  # per beat
LAG_BEATS, LAGS, PASSAGE_NOTES = 2, 128, 8  # Repeats are sought at so many lags either way, and notes either side.

Pool = tuple[Ints, Ints, Ints]  # an order of the notes, and for each note the first and end place of its pool in it


class Links(NamedTuple):
    neighbours: Array  # (notes, neighbours); a note stands in for a neighbour that it lacks
    order: Array  # (notes, pools), like the two below: the columns of each `Pool`
    first: Array
    end: Array

    @classmethod
    def of(cls, neighbours: Ints, pools: Sequence[Pool]) -> "Links":
        return cls(neighbours, *(np.stack(columns, 1) for columns in zip(*pools, strict=True)))


class Ranks(NamedTuple):
    """Notes in order of instrument, attack and pitch."""

    order: Ints  # of the heard notes
    notes: Heard
    attack: Ints
    player: Ints  # its instrument, counted from 0


def ranked(heard: Heard) -> Ranks:
    attack, player = np.zeros(len(heard), np.int64), np.unique(heard.instrument, return_inverse=True)[1]
    for index in range(player.max() + 1):
        attack[player == index] = attack.max() + 1 + heard.select(player == index).attacks()
    order = np.lexsort((heard.pitch, attack))
    return Ranks(order, heard.select(order), attack[order], player[order])


def pools(keys: Floats | Ints, *reaches: tuple[float, float]) -> list[Pool]:
    """For each reach, the notes whose keys are within it of a note's own."""
    order = np.argsort(keys, kind="stable")
    in_order, place = keys[order], np.argsort(order)
    return [
        (order, in_order.searchsorted(in_order + low)[place], in_order.searchsorted(in_order + high, "right")[place])
        for low, high in reaches
    ]


def own_pools(ranks: Ranks, *reaches: tuple[float, float]) -> list[Pool]:
    """Of its instrument's notes, by beats. A chord's notes are in or out together."""
    _, notes, attack, player = ranks
    span = notes.start.max() + 1
    begun = np.minimum.reduceat(notes.start, np.flatnonzero(np.diff(attack, prepend=-1)))[attack - attack[0]]
    return pools(3 * span * player + begun, *np.clip(reaches, -span, span))


def neighbours(ranks: Ranks, doubt: Floats | None = None) -> Ints:
    """In its chord, the notes below and above; and either way, four guesses at the next note of its line.

    Given each note's `doubt` of being the tune, a fifth guess is the nearest that is likely to be.
    """
    _, notes, attack, player = ranks
    row = np.arange(len(notes))
    pitch, start, velocity = (column.astype(np.float32) for column in (notes.pitch, notes.start, notes.velocity))
    found = [np.where(attack[other] == attack, other, row) for other in (np.roll(row, 1), np.roll(row, -1))]
    for way, nearest in ((-1, attack.searchsorted(attack) - 1), (1, attack.searchsorted(attack, "right"))):
        others = (nearest[:, None] + way * np.arange(SEARCHED)).clip(0, len(row) - 1)
        wait = np.abs(start[others] - start[:, None])
        wait += FAR * ((player[others] != player[:, None]) | (attack[others] == attack[:, None]))
        rise = pitch[others] - pitch[:, None]
        leap = np.abs(rise)
        likeness = leap + np.abs(velocity[others] - velocity[:, None]) / 2
        costs = [leap + 3 * wait, likeness + 3 * wait, 5 * wait - rise, 100 * wait - rise]
        for cost in costs if doubt is None else [*costs, wait + 3 * doubt[others]]:
            best = cost.argmin(1)
            found.append(np.where(wait[row, best] < FAR, others[row, best], row))
    return np.stack(found, 1)


def repeats(notes: Heard, weight: Floats) -> tuple[Ints, Floats]:
    """The same note in the two likest earlier passages and the two likest later ones, and how alike they are."""
    row, reach = np.arange(len(notes)), LAGS * LAG_BEATS * SLOTS
    slot = np.rint((notes.start - notes.start.min()) * SLOTS).astype(np.int64) + reach
    struck = np.full((128, slot.max() + reach + 1), -1, np.int32)
    struck[notes.pitch, slot] = row
    around = np.lib.stride_tricks.sliding_window_view(struck, 2 * reach + 1, 1)[..., :: LAG_BEATS * SLOTS]
    same = around[notes.pitch, slot - reach]
    first, end = (row - PASSAGE_NOTES).clip(0), (row + PASSAGE_NOTES + 1).clip(max=len(row))
    met = np.zeros((len(row) + 1, same.shape[1]), np.float32)
    np.cumsum((same >= 0) * weight[:, None].astype(np.float32), 0, out=met[1:])
    likeness = (met[end] - met[first]) * (same >= 0)
    whole, lags, shares = likeness[:, LAGS] + 0.1, [], []
    for side in (slice(0, LAGS), slice(0, LAGS), slice(LAGS + 1, None), slice(LAGS + 1, None)):
        lags.append(best := side.start + likeness[:, side].argmax(1))
        shares.append(likeness[row, best] / whole)
        likeness[row, best] = 0
    found, share = same[row[:, None], np.stack(lags, 1)], np.stack(shares, 1)
    return np.where(share > 0, found, row[:, None]), share
