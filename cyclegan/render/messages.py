"""A song as the messages that make a General MIDI synthesiser play what the file means."""

import numpy as np

from cyclegan.render.synth import EVENT_FRAMES, SAMPLE_RATE
from cyclegan.song.channels import DRUM_CHANNEL, MOST_PORTS, Voice, track_ports, voice_changes
from cyclegan.song.parameters import (
    BEND_RANGE,
    COARSE_TUNING,
    DATA_ENTRY,
    RPN_COARSE,
    RPN_FINE,
    mpe_zones,
    parameter_entries,
    passed_to_members,
)
from cyclegan.song.song import FIRST, LAST, Ints, Song
from cyclegan.song.sounding import audible_notes

SET_DRUMS = 0x100  # Not a MIDI message: turns a channel into a drum part, or back.
ALL_NOTES_OFF = 123
MPE_SETUP = ((RPN_COARSE, 0), (RPN_FINE, BEND_RANGE), (DATA_ENTRY, 48), (RPN_COARSE, 127), (RPN_FINE, 127))

Row = tuple[int, int, int, int, int, int]  # tick, order, channel, kind and two data bytes


def synth_messages(song: Song) -> Ints:
    """Rows of frame, channel, kind and two data bytes, in playing order."""
    notes, voices = audible_notes(song), voice_changes(list(song.events))
    rows = _controls(song)
    channels = _part_channels(song, voices, rows)
    for part, channel in zip(song.parts, channels, strict=True):
        if channel != part.channel:  # It takes the controllers along, but no instrument's program.
            rows += [(*row[:2], channel, *row[3:]) for row in rows if row[2] == part.channel and row[3] != 0xC0]
            rows.append((0, LAST - 1, channel, SET_DRUMS, True, 0))
    for channel in {part.channel for part in song.parts}:
        is_drums = channel == DRUM_CHANNEL
        for tick, drums in _drum_times(channel, voices).items():
            if drums != is_drums:
                rows.append((tick, LAST - 1, channel, SET_DRUMS, is_drums := drums, 0))
    played_on, ones = np.array(channels)[notes["part"]], np.ones(len(notes), np.int64)
    # Set-up goes before notes even when it sits on a later track. A drum hit without length must still sound.
    ons = np.column_stack([notes["start"], LAST * ones, played_on, 0x90 * ones, notes["pitch"], notes["velocity"]])
    offs = np.column_stack(
        [np.maximum(notes["end"], notes["start"] + 1), FIRST * ones, played_on, 0x80 * ones, notes["pitch"], ones]
    )
    table = np.concatenate([np.array(rows, np.int64).reshape(-1, 6), offs, ons])
    # Omni, mono and poly (124-127) end their channel's notes. FluidSynth would also switch other channels off.
    table[(table[:, 3] == 0xB0) & (table[:, 4] > ALL_NOTES_OFF), 4] = ALL_NOTES_OFF
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    table[:, 1] = np.minimum(song.seconds(table[:, 0]), 1e6) * SAMPLE_RATE // EVENT_FRAMES * EVENT_FRAMES
    return table[:, 1:]


def _controls(song: Song) -> list[Row]:
    """Without the coarse tuning, since the notes go out at concert pitch."""
    ports = track_ports(song.events)
    zones = mpe_zones(song.events, ports)
    tunings = {event for _, event in parameter_entries(song.events, ports, COARSE_TUNING)}
    setup = [(0, FIRST, member, 0xB0, *one) for members in zones.values() for member in members for one in MPE_SETUP]
    return setup + [
        (event.tick, event.order, ports[event.track] + data[0] % 16, data[0] & 0xF0, data[1], data[-1])
        for event in (*song.events, *passed_to_members(song.events, ports, zones))
        if (data := event.data)[0] < 0xF0 and event not in tunings
    ]


def _drum_times(channel: int, voices: dict[int, dict[int, Voice]]) -> dict[int, bool]:
    changes = {tick: kind == "drums" for tick, (_, kind) in voices.get(channel, {}).items()}
    return {0: channel % 16 == DRUM_CHANNEL} | changes


def _part_channels(song: Song, voices: dict[int, dict[int, Voice]], rows: list[Row]) -> list[int]:
    """Drums that only their name gives away get a spare channel, since an instrument may share theirs."""
    taken = {part.channel for part in song.parts} | {row[2] for row in rows}
    spare = (channel for channel in range(16 * MOST_PORTS) if channel not in taken)
    return [
        next(spare, part.channel)
        if part.kind == "drums" and not any(_drum_times(part.channel, voices).values())
        else part.channel
        for part in song.parts
    ]
