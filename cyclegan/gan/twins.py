"""Bars that are the same in a song come out the same, although a generator hears each among other neighbours."""

import numpy as np

from cyclegan.gan.matching import RollNotes, written_starts
from cyclegan.gan.roll import HELD, Roll, draw_cells
from cyclegan.song.grid import Grid
from cyclegan.song.song import Ints, Mask


def first_twins(roll: Roll, grid: Grid) -> Ints:
    """For each bar, the first that has the same notes."""
    firsts: dict[bytes, int] = {}
    bars = np.split(roll, grid.first_steps[grid.bar_beats[1:-1]])
    return np.array([firsts.setdefault(cells.tobytes(), bar) for bar, cells in enumerate(bars)])


def alike(before: Roll, after: Roll, grid: Grid) -> Roll:
    """Each bar takes its first twin's notes. An edit crosses a bar line only if the two bars always go together."""
    twin, lines = first_twins(before, grid), grid.first_steps[grid.bar_beats]
    old, new, is_seamless = RollNotes(before), RollNotes(after), _always_together(twin)
    bar = np.searchsorted(lines, written_starts(old, new), "right") - 1
    earliest, latest = lines[:-1] - is_seamless[:-1], lines[1:] - 1 + is_seamless[1:]
    start = new.start.clip(earliest[bar], latest[bar])
    # A new note that leans towards the next bar's chord would be wrong before another.
    heard = np.logical_or.reduceat(before.reshape(len(before), -1, 12).any(1), lines[:-1])
    fits = heard[bar, new.column % 12] | is_seamless[bar + 1] | (start < lines[bar + 1] - 2)

    order = np.flatnonzero(fits)[np.argsort(bar[fits], kind="stable")]
    first, end = (np.searchsorted(bar[order], twin, side) for side in ("left", "right"))
    to_bar = np.repeat(np.arange(len(twin)), end - first)
    rows = order[np.arange(len(to_bar)) + np.repeat(end - np.cumsum(end - first), end - first)]
    shift, column = (lines[:-1] - lines[twin])[to_bar], new.column[rows]
    start, stop = start[rows] + shift, new.end[rows] + shift
    # A note that reaches such a bar line ends there, or is tied over it as it is in this place of the song.
    seams = lines[~is_seamless]
    seam = seams[np.searchsorted(seams, start, "right")]
    tied_until = old.end[(np.searchsorted(old.key, old.key_of(seam, column)) - 1).clip(0)]
    is_tied = (seam < len(before)) & (before[seam.clip(max=len(before) - 1), column] == HELD)
    stop = np.where(stop >= seam, np.where(is_tied, tied_until, seam), np.maximum(stop, start + 1))
    return draw_cells(start, stop, column, len(before))


def _always_together(twin: Ints) -> Mask:
    """For each bar line, from the first to the last: whether neither of its bars ever has another neighbour there."""
    left, right = np.append(-1, twin), np.append(twin, -1)
    pairs, left_alone, right_alone = (_occurrences(values) for values in (left * (len(twin) + 1) + right, left, right))
    return np.asarray((pairs == left_alone) & (pairs == right_alone) & (left >= 0) & (right >= 0))


def _occurrences(values: Ints) -> Ints:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts[which])
