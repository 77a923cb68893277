"""Keeps edited and new notes playable beside the song's own."""

import numpy as np

from cyclegan.song.song import NEW, Notes, Song, retimed


def without_collisions(notes: Notes, song: Song, original: Notes | None = None) -> Notes:
    """One key cannot be down twice: where an edit overlaps a note of its channel and pitch, the earlier gives way.

    Overlaps between notes that stand as in `original` (by default the song's notes) are the user's, and stay.
    """
    original = song.notes if original is None else original
    lane = np.array([part.channel for part in song.parts])[notes["part"]] * 128 + notes["pitch"]
    order = np.lexsort((notes["origin"] == NEW, notes["start"], lane))
    notes, lane = notes[order], lane[order]
    untouched = (notes["origin"] != NEW) & np.isin(
        notes.view(f"V{notes.itemsize}"), original.view(f"V{notes.itemsize}")
    )
    doubled = np.zeros(len(notes), bool)
    doubled[1:] = (lane[1:] == lane[:-1]) & (notes["start"][1:] == notes["start"][:-1]) & (notes["origin"][1:] == NEW)
    notes, lane, untouched = notes[~doubled], lane[~doubled], untouched[~doubled]
    clash = (lane[1:] == lane[:-1]) & (notes["start"][1:] > notes["start"][:-1]) & ~(untouched[1:] & untouched[:-1])
    end = notes["end"].copy()
    end[:-1][clash] = np.minimum(end[:-1], notes["start"][1:])[clash]
    notes = retimed(notes, notes["start"], end)
    return notes[np.lexsort((notes["on_order"], notes["start"]))]
