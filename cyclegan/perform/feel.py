"""Swing and straightening, by rule: one warp of time inside each beat, shared by all tracks so that nothing flams."""

from dataclasses import dataclass, replace

import numpy as np

from cyclegan.song.channels import track_ports
from cyclegan.song.collisions import without_collisions
from cyclegan.song.grid import STEPS_PER_BEAT, Grid
from cyclegan.song.parameters import mpe_zones
from cyclegan.song.song import NEW, Floats, Ints, Mask, Notes, Song, retimed
from cyclegan.song.sounding import sounding_notes

# Places in the beat. Everything from EARLY to LATE can be the off-beat eighth: straight, swung or dotted.
KNOTS = np.array([0, 0.25, 0.36, 0.44, 0.5, 0.75, 0.8, 1])
EARLY, LATE = 0.42, 0.84
DISTINCT_BEATS = 0.12
# Players swing less as the tempo rises.
SWING_BPM, SWING_POINT = (60, 140, 280), (0.68, 2 / 3, 0.57)
TEXT_EVENTS = (b"\xff\x01", b"\xff\x05")


@dataclass(frozen=True, eq=False)
class Feel:
    """How many ticks later each of these is played."""

    knots: Floats
    shifts: Floats
    last_tick: int

    def warp(self, ticks: Ints) -> Ints:
        warped = ticks + np.interp(ticks, self.knots, self.shifts).round().astype(np.int64)
        return np.asarray(warped.clip(0, np.maximum(ticks, self.last_tick)))


def find_feel(song: Song, original: Song, grid: Grid, double_time: Mask | None, amount: float, beats: range) -> Feel:
    """Swings `beats` of the edited `song`, or without `double_time` straightens them. Compound beats already roll."""
    heard = replace(song, notes=song.notes[_is_audible(song, original)])
    targets = (
        _straightened(heard, original, grid) if double_time is None else _swung(heard, original, grid, double_time)
    )
    active = np.zeros(len(targets), bool)
    active[beats.start : beats.stop] = grid.beat_steps[beats.start : beats.stop] == STEPS_PER_BEAT
    targets = KNOTS + (targets - KNOTS) * amount * active[:, None]
    starts, lengths = grid.beat_ticks[:-1, None], np.diff(grid.beat_ticks)[:, None]
    knots, shifts = (starts + lengths * KNOTS[:-1]).ravel(), (lengths * (targets - KNOTS)[:, :-1]).ravel()
    return Feel(np.append(knots, grid.beat_ticks[-1]), np.append(shifts, 0), original.last_beat_tick - 1)


def apply_feel(song: Song, original: Song, feel: Feel, first_tick: float, fixed_parts: frozenset[int]) -> Song:
    notes, audible, warp = song.notes, _is_audible(song, original), feel.warp
    movable = ~np.isin(notes["part"], list(fixed_parts))
    movable &= notes["start"] >= first_tick
    movable &= audible | _overtaken(notes, audible, warp(notes["start"]))
    start = np.where(movable, warp(notes["start"]), notes["start"])
    # The warp is flat around the off-beat, which would squeeze a short note there to nothing.
    shortest = np.minimum(notes["end"] - notes["start"], song.ticks_per_beat // 6)
    least_end = np.minimum(start + shortest, np.maximum(notes["end"], original.last_beat_tick))
    end = np.where(movable, np.maximum(warp(notes["end"]), least_end), notes["end"])
    # Any track's pedal or bend reaches a kept track on its channel, and an MPE manager's reaches its whole zone.
    ports, fixed_channels = track_ports(song.events), {song.parts[part].channel for part in fixed_parts}
    fixed_channels |= {
        manager for manager, members in mpe_zones(song.events, ports).items() if fixed_channels.intersection(members)
    }
    events = tuple(
        event._replace(tick=tick)
        if tick != event.tick
        and (
            event.data[:2] in TEXT_EVENTS
            or (event.data[0] < 0xF0 and ports[event.track] + event.data[0] % 16 not in fixed_channels)
        )
        else event
        for event, tick in zip(
            song.events, warp(np.array([event.tick for event in song.events], np.int64)).tolist(), strict=True
        )
    )
    return replace(song, notes=without_collisions(retimed(notes, start, end), song, fixed=~movable), events=events)


def _is_audible(song: Song, original: Song) -> Mask:
    return np.asarray(np.append(sounding_notes(original).is_audible, True)[song.notes["origin"]])


def _overtaken(notes: Notes, audible: Mask, start: Ints) -> Mask:
    """What is not heard stays, unless a note of its part would pass it: a keyswitch must stay ahead of its note."""
    offset = notes["part"].astype(np.int64) * (max(start.max(), notes["start"].max()) + 1)
    before, after = (
        np.searchsorted(np.sort((offset + ticks)[audible]), offset + notes["start"])
        for ticks in (notes["start"], start)
    )
    return np.asarray(before != after)


def _swung(song: Song, original: Song, grid: Grid, double_time: Mask) -> Floats:
    """Where each of KNOTS goes in each beat."""
    bpm = 60 / grid.beat_lengths_s(song)
    point = np.interp(bpm, SWING_BPM, SWING_POINT)
    half, late = point / 2, (1 + point) / 2
    eighths = np.column_stack([0 * point, half, half, point, point, point, point, point * 0 + 1])
    with_pickup = _through(half, point, late)
    quick = np.interp(2 * bpm, SWING_BPM, SWING_POINT) / 2
    sixteenths = _through(quick, 0.5 + 0 * quick, 0.5 + quick)

    targets = np.where(_has_two_offbeats(song, original, grid)[:, None], with_pickup, eighths)
    return np.where(double_time[:, None], sixteenths, targets)


def _straightened(song: Song, original: Song, grid: Grid) -> Floats:
    beat, place = _beat_and_place(song.notes["start"], grid)
    count = len(grid.beat_steps)
    triplet = _any_in_beat(beat, (place > 0.29) & (place < 0.38), count)
    straight = np.array([0, 0.25, 0.36, 0.44, 0.5, 0.5, 0.5, 1])
    # A triplet becomes an eighth's two sixteenths and an eighth, which keeps it clear of the straightened off-beat.
    from_triplet = np.array([0, 0.25, 0.25, 0.44, 0.5, 0.5, 0.5, 1])
    targets = np.where(triplet[:, None], from_triplet, straight)
    return np.where(_has_two_offbeats(song, original, grid)[:, None], KNOTS, targets)


def _through(first: Floats, second: Floats, third: Floats) -> Floats:
    """Targets for KNOTS that send the three later sixteenths to these places, and the rest in proportion."""
    quarters = np.linspace(0, 1, 5)
    weights = np.array([np.interp(KNOTS, quarters, row) for row in np.eye(5)])
    return np.asarray(np.column_stack([0 * first, first, second, third, 0 * first + 1]) @ weights)


def _has_two_offbeats(song: Song, original: Song, grid: Grid) -> Mask:
    """Beats in which some voice of the user's own plays twice in the off-beat's span, which must not merge."""
    notes = song.notes[song.notes["origin"] != NEW]
    beat, place = _beat_and_place(notes["start"], grid)
    written = original.notes["start"][notes["origin"]] / song.ticks_per_beat
    drum = np.array([part.kind == "drums" for part in song.parts])[notes["part"]]
    voice = notes["part"].astype(np.int64) * 128 + notes["pitch"] * drum
    inside = (place > EARLY) & (place < LATE)
    order = np.lexsort((written[inside], voice[inside], beat[inside]))
    rows = np.flatnonzero(inside)[order]
    beat, voice, written, place = beat[rows], voice[rows], written[rows], place[rows]
    # Notes that the model has brought together are one chord now.
    twice = (
        (np.diff(beat) == 0) & (np.diff(voice) == 0) & (np.minimum(np.diff(written), np.diff(place)) > DISTINCT_BEATS)
    )
    return _any_in_beat(beat[1:], twice, len(grid.beat_steps))


def _beat_and_place(ticks: Ints, grid: Grid) -> tuple[Ints, Floats]:
    beat, place = np.divmod(grid.in_beats(ticks), 1)
    return beat.astype(np.int64).clip(max=len(grid.beat_steps) - 1), place


def _any_in_beat(beat: Ints, marked: Mask, count: int) -> Mask:
    return np.bincount(beat[marked], minlength=count) > 0
