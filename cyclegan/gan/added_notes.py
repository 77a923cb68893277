"""Finds a player for each note that a generator has added."""

from typing import NamedTuple

import numpy as np

from cyclegan.gan.roll import LOWEST_PITCH, note_cells
from cyclegan.song.channels import while_pitched
from cyclegan.song.general_midi import BASS_LINES, ONE_AT_A_TIME
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Ints, Mask, Notes, Song, new_notes
from cyclegan.song.sounding import transposition

NEIGHBOURS = np.arange(-32, 16)
NOTES_AT_ONCE = 20_000
# In semitones of distance: how much less fitting a neighbour is per step away, if it bends, and if it is out of
# range or has a line of its own to play.
STEP_COST, BEND_COST, OUT_OF_RANGE_COST, BASS_BONUS = 0.5, 6, 24, 8
NEW_NOTE_LOUDNESS = 0.88
# The lowest note of General MIDI's guitars, strings, brass, reeds and pipes. The rest can play anything.
LOWEST_PLAYABLE = (
    dict.fromkeys(range(24, 32), 40)
    | {40: 55, 41: 48, 42: 36, 56: 54, 57: 40, 59: 54, 60: 35, 110: 55}
    | {64: 56, 65: 49, 66: 44, 67: 36, 68: 58, 69: 52, 70: 34, 71: 50}
    | dict.fromkeys(range(72, 80), 60)
)


class Wanted(NamedTuple):
    """Notes of a generator's roll."""

    start: Ints
    end: Ints
    column: Ints
    is_bass: Mask  # the lowest that sounds, and low


def given_out(wanted: Wanted, donors: Notes, playing: Notes, song: Song, grid: Grid, ticks: Floats) -> Notes:
    """Each takes its part and velocity from the nearest donor in pitch and time. `playing` are the notes that stay.

    A bass or a horn takes only a note of its own line, and only when it is free. A note too low for its instrument
    goes up an octave, or else is left out.
    """
    donor_start, donor_end, donor_column = note_cells(donors, grid)
    bent = {
        (event.track, event.data[0] % 16) for event in song.events if event.data[0] >> 4 == 0xE and event.data[2] != 64
    }
    part, programs = donors["part"], [one.program for one in song.parts]
    bends = np.array([(one.track, one.channel % 16) in bent for one in song.parts])[part]
    floor = np.array([LOWEST_PLAYABLE.get(program, 0) for program in programs])[part] - LOWEST_PITCH
    on_bass, is_single = (np.isin(programs, list(kind)) for kind in (BASS_LINES, ONE_AT_A_TIME))
    busy_from, busy_until = _busy(playing[is_single[playing["part"]]], on_bass, song, grid)
    nearest = np.zeros(len(wanted.start), np.int64)
    for first in range(0, len(nearest), NOTES_AT_ONCE):
        rows = slice(first, first + NOTES_AT_ONCE)
        step, _, column, is_bass = (values[rows, None] for values in wanted)
        near = (np.searchsorted(donor_start, step) + NEIGHBOURS).clip(0, len(donors) - 1)
        steps_away = np.maximum(donor_start[near] - step, step + 1 - donor_end[near]).clip(0)
        cost = np.abs(donor_column[near] - column) + STEP_COST * steps_away + BEND_COST * bends[near]
        cost += OUT_OF_RANGE_COST * (column < floor[near])
        place, bass = song.instruments[part[near]] * (grid.steps + 1) + step, on_bass[part[near]]
        is_free = busy_until[np.searchsorted(busy_from, place, "right") - 1] <= place
        is_its_own = is_free & np.where(bass, is_bass, donor_column[near] == column)
        cost += np.where(is_its_own, -BASS_BONUS * bass, OUT_OF_RANGE_COST * is_single[part[near]])
        nearest[rows] = near[np.arange(len(near)), cost.argmin(1)]
    column = wanted.column + 12 * (wanted.column < floor[nearest])
    velocity = np.ceil(donors["velocity"][nearest] * NEW_NOTE_LOUDNESS)
    added = new_notes(ticks[wanted.start], ticks[wanted.end], column + LOWEST_PITCH, velocity, part[nearest])
    return _as_written(added[column >= floor[nearest]], song)


def raised_bass(kept: Wanted, removed: Notes, song: Song, grid: Grid, ticks: Floats) -> Notes:
    """Where the lowest note is now another player's, an octave up, the bass player doubles it and does not drop out."""
    removed = removed[np.isin([part.program for part in song.parts], BASS_LINES)[removed["part"]]]
    start, _, column = note_cells(removed, grid)
    places = (kept.start * 128 + kept.column)[kept.is_bass]
    _, mine, theirs = np.intersect1d(start * 128 + column + 12, places, return_indices=True)
    old, end = removed[mine], np.minimum(removed["end"][mine], ticks[kept.end[kept.is_bass][theirs]])
    return _as_written(new_notes(old["start"], end, old["pitch"] + 12, old["velocity"], old["part"]), song)


def _busy(notes: Notes, on_bass: Mask, song: Song, grid: Grid) -> tuple[Ints, Ints]:
    """Sorted spans of steps, with the instruments laid end to end. A bass may leave one note for the next."""
    start, end, _ = note_cells(notes, grid)
    offset = song.instruments[notes["part"]] * (grid.steps + 1)
    order = np.argsort(offset + start)
    until = offset + np.where(on_bass[notes["part"]], start + 1, end)
    return np.append(-1, (offset + start)[order]), np.maximum.accumulate(np.append(-1, until[order]))


def _as_written(notes: Notes, song: Song) -> Notes:
    """From concert pitch, and without those that cannot be written."""
    notes["pitch"] -= transposition(notes, song)
    is_note = (notes["end"] > notes["start"]) & (notes["pitch"] >= 0) & (notes["pitch"] < 128)
    return notes.compress(is_note & while_pitched(notes, song))
