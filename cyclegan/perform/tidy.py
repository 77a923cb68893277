"""Parts the notes that edits have brought together where they cannot be: on one horn or bass, or in a low cluster."""

from dataclasses import replace

import numpy as np

from cyclegan.song.general_midi import ONE_AT_A_TIME
from cyclegan.song.song import NEW, Ints, Mask, Notes, Song, retimed
from cyclegan.song.sounding import concert_notes, sounding_notes

MUDDY_BELOW, MUDDY_WITHIN = 48, 4  # a pitch, and semitones
TOGETHER_BEATS = 0.1
MOST_AT_ONCE = 12


def tidied(song: Song, original: Song, stays: Mask) -> Song:
    """Of two notes struck together the newer goes, and else the earlier ends. What the original had may stay."""
    notes, is_heard = concert_notes(song), sounding_notes(song).is_heard
    instrument = song.instruments[notes["part"]]
    is_single = np.isin([part.program for part in song.parts], list(ONE_AT_A_TIME))[notes["part"]]
    in_line = _overlapping(notes, is_heard & is_single, instrument)
    low = _overlapping(notes, is_heard & (notes["pitch"] < MUDDY_BELOW), 0 * instrument)
    interval = np.abs(np.diff(notes["pitch"][low], axis=0))[0]
    earlier, later = np.concatenate([in_line, low[:, (interval > 0) & (interval <= MUDDY_WITHIN)]], 1)

    is_new, written = notes["origin"] == NEW, original.notes[notes["origin"]]
    shared = np.minimum(written["end"][earlier], written["end"][later])
    shared -= np.maximum(written["start"][earlier], written["start"][later])
    shared = shared.clip(0) * ~(is_new[earlier] | is_new[later])

    def together(some: Notes) -> Mask:
        return np.asarray(np.abs(some["start"][later] - some["start"][earlier]) < TOGETHER_BEATS * song.ticks_per_beat)

    is_chord = (shared > 0) & together(written)
    is_fault = ~is_chord & (np.minimum(notes["end"][earlier], notes["end"][later]) - notes["start"][later] > shared)
    right = np.where(stays, 3, np.where(is_new, 0, 1 + (notes["start"] == written["start"]))) * 128 - notes["pitch"]
    one_goes = is_fault & (together(notes) | stays[earlier]) & (shared == 0)
    goes = np.zeros(len(notes), bool)
    goes[np.where(right[earlier] < right[later], earlier, later)[one_goes]] = True
    goes &= ~stays
    is_cut = is_fault & ~one_goes & ~goes[later] & ~stays[earlier]
    end = notes["end"].copy()
    np.minimum.at(end, earlier[is_cut], (notes["start"][later] + shared)[is_cut])
    return replace(song, notes=retimed(song.notes, notes["start"], end)[~goes])


def _overlapping(notes: Notes, chosen: Mask, lane: Ints) -> Ints:
    """(2, pairs): the rows of chosen notes that sound together in one lane, the earlier first."""
    rows = np.flatnonzero(chosen)[np.lexsort((notes["start"][chosen], lane[chosen]))]
    start, end, lane = notes["start"][rows], notes["end"][rows], lane[rows]
    pairs = [
        np.stack([rows[:-gap], rows[gap:]])[:, (lane[gap:] == lane[:-gap]) & (start[gap:] < end[:-gap])]
        for gap in range(1, MOST_AT_ONCE)
    ]
    return np.concatenate(pairs, 1)
