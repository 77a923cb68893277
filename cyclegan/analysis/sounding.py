"""What a song's notes sound like, which is not always what is written."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from cyclegan.song.channels import track_ports
from cyclegan.song.song import Floats, Ints, Mask, Song

DATA_ENTRY, VOLUME, EXPRESSION, SUSTAIN, RESET = 6, 7, 11, 64, 121
NRPN, RPN_FINE, RPN_COARSE = (98, 99), 100, 101
COARSE_TUNING = (0, 2)
DEFAULTS = {VOLUME: 100, EXPRESSION: 127, SUSTAIN: 0, DATA_ENTRY: 64}
SILENT_LEVEL = 0.03
PIANOS, LOWEST_PIANO_KEY, LOWEST_OTHER_NOTE = range(8), 21, 23  # Sample libraries put their keyswitches below.
LONGEST_RING_BEATS = 8
FEWEST_CHANNELS_OF_ONE = 4

Changes = tuple[Ints, Ints]  # ticks from -1 on, and the value from each


@dataclass(frozen=True, eq=False)
class Sounding:
    """A value for each note of the song."""

    is_heard: Mask  # pitched, and neither silenced nor a keyswitch
    pitch: Ints  # at concert pitch
    ring_end: Ints  # the tick at which the sustain pedal lets it go
    level: Floats  # its channel's volume and expression, where 1 is the default
    instrument: Ints  # the first of the parts that are one instrument


def sounding_notes(song: Song) -> Sounding:
    notes, controls = song.notes, controller_changes(song)
    start, end = notes["start"], notes["end"]
    channels = np.array([part.channel for part in song.parts])[notes["part"]]
    pitch, ring_end, level = notes["pitch"].astype(np.int64), end.copy(), np.ones(len(notes))
    for channel in {channel for channel, _ in controls}:
        mine = np.flatnonzero(channels == channel)
        # A swell may start from nothing, so a note is as loud as the loudest of three looks at it.
        looks = np.linspace(start[mine], np.maximum(end[mine] - 1, start[mine]), 3)
        volume, expression = (_at(controls[channel, number], looks) for number in (VOLUME, EXPRESSION))
        level[mine] = (volume * expression).max(0) / (DEFAULTS[VOLUME] * DEFAULTS[EXPRESSION])
        pitch[mine] += _at(controls[channel, DATA_ENTRY], start[mine]) - DEFAULTS[DATA_ENTRY]
        ticks, values = controls[channel, SUSTAIN]
        lifts = np.append(ticks[values < 64], song.end_tick)
        lifts = lifts[np.searchsorted(lifts[:-1], end[mine])]
        held = _at((ticks, values), end[mine] - 1) >= 64
        ring_end[mine] = np.where(held, np.minimum(lifts, song.end_tick), end[mine])
    ring_end = ring_end.clip(end, end + LONGEST_RING_BEATS * song.ticks_per_beat)
    lowest = np.array([LOWEST_PIANO_KEY if part.program in PIANOS else LOWEST_OTHER_NOTE for part in song.parts])
    playable = (pitch >= lowest[notes["part"]]) & (pitch < 128)
    is_heard = song.of_kind("pitched") & playable & (level > SILENT_LEVEL)
    return Sounding(is_heard, pitch, ring_end, level, instruments(song)[notes["part"]])


def instruments(song: Song) -> Ints:
    """For each part, the first part of its instrument: a guitar may have a channel a string, and MPE one a note."""
    groups: dict[tuple[int, int, str], list[int]] = defaultdict(list)
    for index, part in enumerate(song.parts):
        groups[part.track, part.program, part.kind].append(index)
    has_a_track_each = len({part.track for part in song.parts}) > 1
    first = np.arange(len(song.parts))
    for members in groups.values():
        if has_a_track_each or len(members) >= FEWEST_CHANNELS_OF_ONE:
            first[members] = members[0]
    return first


def controller_changes(song: Song) -> dict[tuple[int, int], Changes]:
    """By channel and controller, for those in DEFAULTS. DATA_ENTRY stands for the coarse tuning alone."""
    ports = track_ports(song.events)
    rows: dict[int, dict[int, list[tuple[int, int]]]] = defaultdict(
        lambda: {number: [(-1, value)] for number, value in DEFAULTS.items()}
    )
    parameter: dict[int, dict[int, int]] = defaultdict(dict)
    for tick, _, track, data in sorted(event for event in song.events if event.data[0] >> 4 == 0xB):
        channel, number, value = ports[track] + data[0] % 16, data[1], data[2]
        chosen = parameter[channel]
        if number in (RPN_COARSE, RPN_FINE):
            chosen[number] = value
        elif number in NRPN:
            chosen.clear()
        elif number == RESET:
            for reset in (EXPRESSION, SUSTAIN):
                rows[channel][reset].append((tick, DEFAULTS[reset]))
        elif number in DEFAULTS and (
            number != DATA_ENTRY or (chosen.get(RPN_COARSE), chosen.get(RPN_FINE)) == COARSE_TUNING
        ):
            rows[channel][number].append((tick, value))
    return {
        (channel, number): (table[:, 0], table[:, 1])
        for channel, by_number in rows.items()
        for number, changes in by_number.items()
        for table in [np.array(changes)]
    }


def _at(changes: Changes, ticks: Ints | Floats) -> Ints:
    return np.asarray(changes[1][(np.searchsorted(changes[0], ticks, "right") - 1).clip(0)])
