"""Applies the difference between two rolls to the notes of the user's song."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cyclegan.gan.added_notes import Wanted, given_out, raised_bass
from cyclegan.gan.matching import UNMATCHED, RollNotes, successors
from cyclegan.gan.places import between_compound_eighths, step_places
from cyclegan.gan.roll import MIDDLE_C, Roll, draw_notes, in_model_range, model_notes, note_cells
from cyclegan.gan.studio.cells import beside, lowest
from cyclegan.song.channels import while_pitched
from cyclegan.song.collisions import without_collisions
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Ints, Mask, Notes, Song, retimed
from cyclegan.song.sounding import audible_notes, transposition

LOWEST_DOUBLING = MIDDLE_C - 5
HABITUAL_SHARE = 0.1


@dataclass(frozen=True)
class Permissions:
    editable: Mask  # notes that may change at all
    protected: Mask  # notes that may move by a step, but are never removed or struck again, and get no new neighbours
    melody_part: int | None  # its instrument takes no new notes while another can
    first_step: int
    end_step: int
    may_add: bool
    straight_beats: Mask  # where a late eighth would be the only one to swing


def apply_edits(song: Song, grid: Grid, before: Roll, after: Roll, allowed: Permissions) -> Song:
    """`before` is the song's roll. Notes that `after` keeps come back exactly as they were."""
    visible = in_model_range(song)
    notes, editable, protected = model_notes(song), allowed.editable[visible], allowed.protected[visible]
    if not editable.any():
        return song
    old, new = RollNotes(before), RollNotes(after)
    successor = successors(old, new)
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
    off_limits = (draw_notes(notes[fixed], grid) > 0) | (beside(draw_notes(notes[protected], grid), 1, 2) > 0)
    off_limits &= draw_notes(notes[~fixed], grid) == 0
    may_add = ~off_limits[new.start, new.column] & (new.start >= allowed.first_step) & (new.start < allowed.end_step)
    is_bass = (new.column == lowest(np.sign(after)[None])[0, new.start, 0]) & (new.column < MIDDLE_C)
    wanted, kept = (
        Wanted(new.start[rows], new.end[rows], new.column[rows], is_bass[rows])
        for rows in (is_added & may_add & allowed.may_add, ~is_added)
    )
    low, high = grid.step_ticks[[allowed.first_step, allowed.end_step]]
    ticks = rewrite.ticks.clip(np.ceil(low), min(high, song.end_tick))
    is_accompanying = song.instruments[notes["part"]] != allowed.melody_part
    donors = next(notes[rows] for rows in (~fixed & is_accompanying, ~fixed, editable) if rows.any())
    added = np.concatenate(
        [
            given_out(wanted, donors, edited[survives | fixed], song, grid, ticks),
            raised_bass(kept, notes[~(survives | fixed)], song, grid, ticks),
        ]
    )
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
    for sixteenth in range(4):  # The odd note that falls near a sixteenth says nothing of where the band plays it.
        there = in_beat[struck] == sixteenth
        ticks += (in_beat == sixteenth) * np.median(lateness[there | (there.mean() < HABITUAL_SHARE)]) * lengths
    # A sixteenth between the eighths of 6/8 is a 4/4 habit of the models, unless the song has one there.
    foreign = np.flatnonzero(between_compound_eighths(grid))
    ticks[struck] = onsets[first + count // 2]
    foreign = foreign[~np.isin(foreign, struck)]
    ticks[foreign] = ticks[foreign - 1]
    return np.asarray(ticks.clip(0).round())


class _Rewrite(NamedTuple):
    """The generator's notes, and how they may be set in the song's time."""

    new: RollNotes
    is_added: Mask  # those that succeed no old note
    grid: Grid
    ticks: Floats  # at which each step is played
    allowed: Permissions


def _follow(notes: Notes, protected: Mask, old_end: Ints, successor: Ints, rewrite: _Rewrite) -> Notes:
    """Moves, lengthens or shortens each note as its successor in the new roll was."""
    new, is_added, grid, ticks, allowed = rewrite
    start, end, column = note_cells(notes, grid)
    new_start = new.start[successor].clip(allowed.first_step, allowed.end_step - 1)
    new_start = np.where(ticks[new_start] == ticks[new_start - 1], start, new_start)  # The song has no such step.
    stays_straight = (step_places(grid) % 4 == 2) & np.repeat(allowed.straight_beats, grid.beat_steps)
    new_start = np.where((new_start > start) & stays_straight[start], start, new_start)
    is_upbeat = new.end[successor] <= start  # It is over before its chord, and so no longer part of it.
    together = _with_their_chords(start, np.where(is_upbeat, start, new_start), notes["part"], protected)
    new_start = np.where(is_upbeat, new_start, _with_the_tune(start, column, together, protected))
    # A note held under later strikes of its pitch lasts until the new roll falls silent or adds a strike.
    continues = np.append((new.column[1:] == new.column[:-1]) & (new.start[1:] == new.end[:-1]) & ~is_added[1:], False)
    run_ends = np.flatnonzero(~continues)
    may_last_until = new.end[run_ends[np.searchsorted(run_ends, successor)]]
    new_end = np.where(end == old_end, new.end[successor], np.minimum(end, may_last_until))
    new_end = np.where(end > allowed.end_step, end, new_end.clip(new_start + 1, allowed.end_step))

    low, high = grid.step_ticks[[allowed.first_step, allowed.end_step]]
    moved_tick = (notes["start"] + ticks[new_start] - ticks[start]).clip(max(low, 0), high - 1)
    start_tick = np.where(new_start == start, notes["start"], moved_tick).astype(np.int64)
    end_tick = np.where(new_end == end, notes["end"], np.minimum(ticks[new_end], high))
    shortest = np.minimum(notes["end"] - notes["start"], np.ceil(np.diff(grid.step_ticks)[new_start] * 0.6))
    unchanged = (new_start == start) & (new_end == end)
    return retimed(notes, start_tick, np.where(unchanged, notes["end"], np.maximum(end_tick, start_tick + shortest)))


def _with_their_chords(start: Ints, new_start: Ints, part: Ints, protected: Mask) -> Ints:
    """One player's chord comes early as a whole, if most of it does, or not at all."""
    chord = np.unique((start * 2 + protected) * (part.max(initial=0) + 1) + part, return_inverse=True)[1]
    is_early = (2 * np.bincount(chord, new_start < start) > np.bincount(chord))[chord]
    return np.where(is_early, start - 1, np.maximum(new_start, start))


def _with_the_tune(start: Ints, column: Ints, new_start: Ints, protected: Mask) -> Ints:
    """A note that doubles the tune at the octave moves with it, or it would be heard as an echo."""
    if not protected.any():
        return new_start
    places = start * 128 + column
    tune = np.flatnonzero(protected)[np.argsort(places[protected])]
    for octave in (12, -12):
        partner = tune[np.searchsorted(places[tune], places + octave).clip(max=len(tune) - 1)]
        doubles = (places[partner] == places + octave) & ~protected & (column >= LOWEST_DOUBLING)
        new_start = np.where(doubles, new_start[partner], new_start)
    return new_start
