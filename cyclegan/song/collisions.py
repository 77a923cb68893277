"""Keeps edited and new notes playable beside the song's own."""

import numpy as np

from cyclegan.song.song import NEW, Ints, Mask, Notes, Song, retimed


def without_collisions(notes: Notes, song: Song, original: Notes | None = None, fixed: Mask | None = None) -> Notes:
    """One key cannot be down twice: where an edit overlaps a note of its channel and pitch, the earlier gives way.

    Overlaps between notes that stand as in `original` (by default the song's notes) are the user's, and stay.
    The `fixed` ones of `notes` never give way.
    """
    original = song.notes if original is None else original
    fixed = np.zeros(len(notes), bool) if fixed is None else fixed
    notes, stays = _clear_of(fixed, notes, song, original)
    notes, fixed, lane = notes[stays], fixed[stays], _lanes(notes[stays], song)
    order = np.lexsort((notes["origin"] == NEW, notes["start"], lane))
    notes, lane, fixed = notes[order], lane[order], fixed[order]
    untouched = _are_among(notes, original)
    doubled = np.zeros(len(notes), bool)
    doubled[1:] = (lane[1:] == lane[:-1]) & (notes["start"][1:] == notes["start"][:-1]) & (notes["origin"][1:] == NEW)
    notes, lane, untouched, fixed = notes[~doubled], lane[~doubled], untouched[~doubled], fixed[~doubled]
    clash = (lane[1:] == lane[:-1]) & (notes["start"][1:] > notes["start"][:-1]) & ~(untouched[1:] & untouched[:-1])
    clash &= ~fixed[:-1]
    end = notes["end"].copy()
    end[:-1][clash] = np.minimum(end[:-1], notes["start"][1:])[clash]
    notes = retimed(notes, notes["start"], end)
    return notes[np.lexsort((notes["on_order"], notes["start"]))]


def _are_among(notes: Notes, others: Notes) -> Mask:
    """Of those that are not new. They are looked up by their origin, as `np.isin` is slow to sort whole records."""
    order = np.flatnonzero(others["origin"] != NEW)
    order = order[np.argsort(others["origin"][order])]
    first, end = (np.searchsorted(others["origin"][order], notes["origin"], side) for side in ("left", "right"))
    found = np.zeros(len(notes), bool)
    for turn in range((end - first).max(initial=0)):
        found |= others.take(order.take(first + turn, mode="clip")) == notes
    return found


def _lanes(notes: Notes, song: Song) -> Ints:
    return np.asarray(song.channels_of(notes) * 128 + notes["pitch"])


def _clear_of(fixed: Mask, notes: Notes, song: Song, original: Notes) -> tuple[Notes, Mask]:
    """A note moved to where a fixed one holds its key waits for the key. A new one there is not among those to stay."""
    if not fixed.any():
        return notes, ~fixed
    # The lanes are laid end to end, so that one search finds the fixed note that lasts longest under each start.
    offset = _lanes(notes, song) * (int(notes["end"].max()) + 1)
    starts, ends = (np.append(-1, (offset + notes[edge])[fixed]) for edge in ("start", "end"))
    order = np.argsort(starts)
    latest = np.searchsorted(starts[order], offset + notes["start"], "right") - 1
    free_at = np.maximum.accumulate(ends[order])[latest] - offset
    was_at = np.full(max(notes["origin"].max(), original["origin"].max(initial=0)) + 2, -1)
    was_at[original["origin"]] = original["start"]
    is_new = notes["origin"] == NEW
    waits = ~fixed & (notes["start"] < free_at) & (is_new | (was_at[notes["origin"]] >= free_at))
    start = np.where(waits, free_at, notes["start"])
    end = np.where(waits & (notes["end"] <= start), notes["end"] + start - notes["start"], notes["end"])
    return retimed(notes, start, end), ~(waits & is_new)
