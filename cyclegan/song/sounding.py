"""What a song's notes sound like, which is not always what is written."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from cyclegan.song.channels import track_ports
from cyclegan.song.general_midi import KEYBOARDS
from cyclegan.song.parameters import COARSE_TUNING, DATA_ENTRY, mpe_zones, parameter_entries, passed_to_members
from cyclegan.song.song import Floats, Ints, Mask, Notes, Song

VOLUME, EXPRESSION, SUSTAIN, RESET = 7, 11, 64, 121
DEFAULTS = {VOLUME: 100, EXPRESSION: 127, SUSTAIN: 0, DATA_ENTRY: 64}
SILENT_LEVEL = 0.03
LOWEST_PIANO_KEY, LOWEST_OTHER_NOTE = 21, 23
# Sample libraries put keyswitches below an instrument's range: for violins, trumpets and high winds up to B1.
HIGH_PROGRAMS, HIGH_KEYSWITCHES_BELOW = frozenset((40, 41, 56, 59, 64, 65, 68, 69, *range(71, 80))), 36
LOWEST_AUDIBLE, KEYSWITCH_GAP = 12, 12
LONGEST_RING_BEATS = 8

Changes = tuple[Ints, Ints]  # ticks from -1 on, and the value from each


@dataclass(frozen=True, eq=False)
class Sounding:
    """A value for each note of the song."""

    is_audible: Mask  # neither silenced nor a keyswitch
    is_heard: Mask  # audible, pitched, and within an instrument's range
    pitch: Ints  # at concert pitch
    ring_end: Ints  # the tick at which the sustain pedal lets it go
    level: Floats  # its channel's volume and expression, where 1 is the default
    instrument: Ints  # the first of the parts that are one instrument


def sounding_notes(song: Song) -> Sounding:
    return song.memo.recall("sounding", lambda: _sounding(song))


def concert_notes(song: Song) -> Notes:
    """`song.notes` at the pitches that they sound."""
    notes = song.notes.copy()
    notes["pitch"] = sounding_notes(song).pitch
    return notes


def audible_notes(song: Song) -> Notes:
    """What a listener gets, drums included, at concert pitch."""
    return concert_notes(song)[sounding_notes(song).is_audible]


def transposition(notes: Notes, song: Song) -> Ints:
    """By how many semitones each note's channel is tuned up when it starts."""
    channels, shift = song.channels_of(notes), np.zeros(len(notes), np.int64)
    for (channel, number), changes in controller_changes(song).items():
        if number == DATA_ENTRY and len(changes[0]) > 1:
            mine = channels == channel
            shift[mine] = _at(changes, notes["start"][mine]) - DEFAULTS[DATA_ENTRY]
    return shift


def controller_changes(song: Song) -> dict[tuple[int, int], Changes]:
    """By channel and controller, for those in DEFAULTS. DATA_ENTRY stands for the coarse tuning alone."""
    return song.memo.recall("controllers", lambda: _controller_changes(song))


def _controller_changes(song: Song) -> dict[tuple[int, int], Changes]:
    ports = track_ports(song.events)
    controls = [event for event in song.events if event.data[0] >> 4 == 0xB]
    controls += passed_to_members(controls, ports, mpe_zones(controls, ports))
    rows: dict[int, dict[int, list[tuple[int, int]]]] = defaultdict(
        lambda: {number: [(-1, value)] for number, value in DEFAULTS.items()}
    )
    for channel, event in parameter_entries(controls, ports, COARSE_TUNING):
        rows[channel][DATA_ENTRY].append((event.tick, event.data[2]))
    for tick, _, track, (status, number, value) in sorted(controls):
        if number == RESET:
            for reset in (EXPRESSION, SUSTAIN):
                rows[ports[track] + status % 16][reset].append((tick, DEFAULTS[reset]))
        elif number in (VOLUME, EXPRESSION, SUSTAIN):
            rows[ports[track] + status % 16][number].append((tick, value))
    return {
        (channel, number): (table[:, 0], table[:, 1])
        for channel, by_number in rows.items()
        for number, changes in by_number.items()
        for table in [np.array(changes)]
    }


def _sounding(song: Song) -> Sounding:
    notes, controls = song.notes, controller_changes(song)
    start, end, channels = notes["start"], notes["end"], song.channels_of(notes)
    ring_end, level = end.copy(), np.ones(len(notes))
    for channel in {channel for channel, _ in controls}:
        mine = np.flatnonzero(channels == channel)
        ticks, values = controls[channel, SUSTAIN]
        lifts = np.append(ticks[values < 64], song.end_tick)
        lifts = lifts[np.searchsorted(lifts[:-1], end[mine])].clip(max=song.end_tick)
        held = _at((ticks, values), end[mine] - 1) >= 64
        ring_end[mine] += held * (lifts - end[mine]).clip(0, LONGEST_RING_BEATS * song.ticks_per_beat)
        level[mine] = _loudest(controls[channel, VOLUME], controls[channel, EXPRESSION], start[mine], ring_end[mine])
    pitch = notes["pitch"] + transposition(notes, song) * ~song.of_kind("drums")
    is_audible = (level > SILENT_LEVEL) & (pitch >= 0) & (pitch < 128) & ~_keyswitches(song, pitch)
    lowest = np.array([LOWEST_PIANO_KEY if part.program in KEYBOARDS else LOWEST_OTHER_NOTE for part in song.parts])
    is_heard = is_audible & song.of_kind("pitched") & (pitch >= lowest[notes["part"]])
    return Sounding(is_audible, is_heard, pitch, ring_end, level, song.instruments[notes["part"]])


def _loudest(volume: Changes, expression: Changes, start: Ints, end: Ints) -> Floats:
    """A swell may start from nothing, so a note counts at its loudest."""
    ticks = np.union1d(volume[0], expression[0])
    levels = _at(volume, ticks) * _at(expression, ticks) / (DEFAULTS[VOLUME] * DEFAULTS[EXPRESSION])
    spans = np.column_stack([np.searchsorted(ticks, start, "right") - 1, np.searchsorted(ticks, end)])
    return np.asarray(np.maximum.reduceat(np.append(levels, 0), spans.ravel())[::2])


def _keyswitches(song: Song, pitch: Ints) -> Mask:
    """Too low to hear, or low and far from all else that the part plays. A bass that dips to its A is neither."""
    found, parts = song.of_kind("pitched") & (pitch < LOWEST_AUDIBLE), song.notes["part"]
    ceilings = [HIGH_KEYSWITCHES_BELOW if part.program in HIGH_PROGRAMS else LOWEST_PIANO_KEY for part in song.parts]
    low = song.of_kind("pitched") & (pitch < np.array(ceilings)[parts])
    for part in np.unique(parts[low]):
        suspects, rest = (parts == part) & low, (parts == part) & ~low
        if rest.any() and pitch[rest].min() - pitch[suspects].max() > KEYSWITCH_GAP:
            found |= suspects
    return found


def _at(changes: Changes, ticks: Ints) -> Ints:
    return np.asarray(changes[1][(np.searchsorted(changes[0], ticks, "right") - 1).clip(0)])
