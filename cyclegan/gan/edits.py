"""Applies the difference between two rolls to the notes of the user's song."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cyclegan.gan.places import between_compound_eighths, step_places
from cyclegan.gan.roll import LOWEST_PITCH, Roll, draw_notes, in_model_range, model_notes, note_cells, roll_notes
from cyclegan.song.channels import while_pitched
from cyclegan.song.collisions import without_collisions
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Ints, Mask, Notes, Song, new_notes, retimed
from cyclegan.song.sounding import audible_notes, transposition

UNMATCHED = -1
NEIGHBOURS = np.arange(-32, 16)
NOTES_AT_ONCE = 20_000
# In semitones of distance: how much less fitting a neighbour is per step away, if it bends or is out of range.
STEP_COST, BEND_COST, OUT_OF_RANGE_COST = 0.5, 6, 24
NEW_NOTE_LOUDNESS = 0.88
# The lowest note of General MIDI's guitars, strings, brass, reeds and pipes. The rest can play anything.
LOWEST_PLAYABLE = (
    dict.fromkeys(range(24, 32), 40)
    | {40: 55, 41: 48, 42: 36, 56: 54, 57: 40, 59: 54, 60: 35, 110: 55}
    | {64: 56, 65: 49, 66: 44, 67: 36, 68: 58, 69: 52, 70: 34, 71: 50}
    | dict.fromkeys(range(72, 80), 60)
)


@dataclass(frozen=True)
class Permissions:
    editable: Mask  # notes that may change at all
    protected: Mask  # notes that may move by a step, but are never removed, struck again or cut by more than half
    melody_part: int | None  # its instrument takes no new notes while another can
    first_step: int
    end_step: int
    may_add: bool


def apply_edits(song: Song, grid: Grid, before: Roll, after: Roll, allowed: Permissions) -> Song:
    """`before` is the song's roll. Notes that `after` keeps come back exactly as they were."""
    visible = in_model_range(song)
    notes, editable, protected = model_notes(song), allowed.editable[visible], allowed.protected[visible]
    if not editable.any():
        return song
    old, new = _RollNotes(before), _RollNotes(after)
    successor = _match(old, new)
    is_added = np.ones(len(new.start), bool)
    is_added[successor[successor != UNMATCHED]] = False
    rewrite = _Rewrite(new, is_added, grid, played_ticks(song, grid), allowed)

    start, _, column = note_cells(notes, grid)
    group = np.searchsorted(old.key, old.key_of(start, column))
    survives = successor[group] != UNMATCHED
    changing = editable & survives
    edited = notes.copy()
    mine = group[changing]
    edited[changing] = _follow(notes[changing], protected[changing], old.end[mine], successor[mine], rewrite)

    written = song.notes[visible]
    edited["pitch"] = written["pitch"]
    edited["end"] = edited["end"].clip(max=song.last_beat_tick)
    # No move across a change of tuning or to a sound effect, nor out of the song.
    may_move = while_pitched(edited, song) & (transposition(edited, song) == transposition(written, song))
    edited = np.where(may_move & (edited["end"] > edited["start"]), edited, written)

    fixed = ~editable | protected
    off_limits = (draw_notes(notes[fixed], grid) > 0) & (draw_notes(notes[~fixed], grid) == 0)
    may_add = ~off_limits[new.start, new.column] & (new.start >= allowed.first_step) & (new.start < allowed.end_step)
    added = _new_notes(song, notes[editable], rewrite._replace(is_added=is_added & may_add & allowed.may_add))
    result = np.concatenate([song.notes[~visible], edited[survives | fixed], added])
    stands = np.concatenate([np.ones((~visible).sum(), bool), ~editable[survives | fixed], np.zeros(len(added), bool)])
    return replace(song, notes=without_collisions(result, song, fixed=stands))


def played_ticks(song: Song, grid: Grid) -> Floats:
    """When each step is really played, so that a new note lands with the band and not on the bare grid."""
    onsets = np.sort(audible_notes(song)["start"])
    step = grid.nearest_step(onsets)
    struck, first, count = np.unique(step, return_index=True, return_counts=True)
    ticks, lengths = grid.step_ticks.copy(), np.gradient(grid.step_ticks)
    lateness = (onsets[first + count // 2] - ticks[struck]) / lengths[struck]
    in_beat = np.append(step_places(grid) % 4, 0)
    for sixteenth in np.unique(in_beat[struck]):
        ticks += (in_beat == sixteenth) * np.median(lateness[in_beat[struck] == sixteenth]) * lengths
    # A sixteenth between the eighths of 6/8 is a 4/4 habit of the models, unless the song has one there.
    foreign = np.flatnonzero(between_compound_eighths(grid))
    ticks[struck] = onsets[first + count // 2]
    foreign = foreign[~np.isin(foreign, struck)]
    ticks[foreign] = ticks[foreign - 1]
    return np.asarray(ticks.clip(0).round())


class _RollNotes:
    def __init__(self, roll: Roll) -> None:
        self.start, self.end, self.column = roll_notes(roll)
        self._lane_length = len(roll) + 2
        self.key = self.key_of(self.start, self.column)

    def key_of(self, start: Ints, column: Ints) -> Ints:
        return column * self._lane_length + start


class _Rewrite(NamedTuple):
    """The generator's notes, and how they may be set in the song's time."""

    new: _RollNotes
    is_added: Mask  # those that succeed no old note
    grid: Grid
    ticks: Floats  # at which each step is played
    allowed: Permissions


def _match(old: _RollNotes, new: _RollNotes) -> Ints:
    """For each old note, the new one at its pitch on the same step or, failing that, a step away."""
    successor = np.full(len(old.key), UNMATCHED)
    free = np.ones(len(new.key), bool)
    for shift in (0, 1, -1) if len(new.key) else ():
        found = np.searchsorted(new.key, old.key + shift).clip(max=len(new.key) - 1)
        hit = (successor == UNMATCHED) & (new.key[found] == old.key + shift) & free[found]
        successor[hit] = found[hit]
        free[found[hit]] = False
    return successor


def _follow(notes: Notes, protected: Mask, old_end: Ints, successor: Ints, rewrite: _Rewrite) -> Notes:
    """Moves, lengthens or shortens each note as its successor in the new roll was."""
    new, is_added, grid, ticks, allowed = rewrite
    start, end, _ = note_cells(notes, grid)
    new_start = new.start[successor].clip(allowed.first_step, allowed.end_step - 1)
    new_start = np.where(ticks[new_start] == ticks[new_start - 1], start, new_start)  # The song has no such step.
    new_start = np.where(_crowds_the_tune(start, new_start, protected), start, new_start)
    # A note held under later strikes of its pitch lasts until the new roll falls silent or adds a strike.
    continues = np.append((new.column[1:] == new.column[:-1]) & (new.start[1:] == new.end[:-1]) & ~is_added[1:], False)
    run_ends = np.flatnonzero(~continues)
    may_last_until = new.end[run_ends[np.searchsorted(run_ends, successor)]]
    new_end = np.where(end == old_end, new.end[successor], np.minimum(end, may_last_until))
    new_end = np.where(protected, np.maximum(new_end, new_start + (end - start + 1) // 2), new_end)
    new_end = np.where(end > allowed.end_step, end, new_end.clip(new_start + 1, allowed.end_step))

    low, high = grid.step_ticks[[allowed.first_step, allowed.end_step]]
    moved_tick = (notes["start"] + ticks[new_start] - ticks[start]).clip(max(low, 0), high - 1)
    start_tick = np.where(new_start == start, notes["start"], moved_tick).astype(np.int64)
    end_tick = np.where(new_end == end, notes["end"], np.minimum(ticks[new_end], high))
    shortest = np.minimum(notes["end"] - notes["start"], np.ceil(np.diff(grid.step_ticks)[new_start] * 0.6))
    unchanged = (new_start == start) & (new_end == end)
    return retimed(notes, start_tick, np.where(unchanged, notes["end"], np.maximum(end_tick, start_tick + shortest)))


def _crowds_the_tune(start: Ints, new_start: Ints, protected: Mask) -> Mask:
    """Moves that would make two notes of the tune one chord. Where two meet halfway, the earlier has its way."""
    meets_a_late_one = (new_start < start) & np.isin(new_start, new_start[protected & (new_start > start)])
    return np.asarray(protected & (np.isin(new_start, start[protected]) | meets_a_late_one))


def _new_notes(song: Song, donors: Notes, rewrite: _Rewrite) -> Notes:
    """Each takes its part and velocity from the nearest note in pitch and time.

    A note too low for its instrument goes up an octave, or else is left out.
    """
    new, is_added, grid, ticks, allowed = rewrite
    if (accompanying := song.instruments[donors["part"]] != allowed.melody_part).any():
        donors = donors[accompanying]
    donor_start, donor_end, donor_column = note_cells(donors, grid)
    bent = {
        (event.track, event.data[0] % 16) for event in song.events if event.data[0] >> 4 == 0xE and event.data[2] != 64
    }
    bends = np.array([(part.track, part.channel % 16) in bent for part in song.parts])[donors["part"]]
    start, column = new.start[is_added], new.column[is_added]
    lowest = np.array([LOWEST_PLAYABLE.get(part.program, 0) for part in song.parts])[donors["part"]] - LOWEST_PITCH
    nearest = np.zeros(len(start), np.int64)
    for first in range(0, len(start), NOTES_AT_ONCE):
        rows = slice(first, first + NOTES_AT_ONCE)
        step = start[rows, None]
        near = (np.searchsorted(donor_start, step) + NEIGHBOURS).clip(0, len(donors) - 1)
        steps_away = np.maximum(donor_start[near] - step, step + 1 - donor_end[near]).clip(0)
        cost = np.abs(donor_column[near] - column[rows, None]) + STEP_COST * steps_away + BEND_COST * bends[near]
        cost += OUT_OF_RANGE_COST * (column[rows, None] < lowest[near])
        nearest[rows] = near[np.arange(len(near)), cost.argmin(1)]
    low, high = grid.step_ticks[[allowed.first_step, allowed.end_step]]
    start_tick = np.maximum(ticks[start], np.ceil(low))
    end_tick = np.minimum(ticks[new.end[is_added]], min(high, song.end_tick))
    velocity = np.ceil(donors["velocity"][nearest] * NEW_NOTE_LOUDNESS)
    column = column + 12 * (column < lowest[nearest])
    added = new_notes(start_tick, end_tick, column + LOWEST_PITCH, velocity, donors["part"][nearest])
    added["pitch"] -= transposition(added, song)
    playable = (column >= lowest[nearest]) & (added["pitch"] >= 0) & (added["pitch"] < 128)
    return added.compress((added["end"] > added["start"]) & playable & while_pitched(added, song))
