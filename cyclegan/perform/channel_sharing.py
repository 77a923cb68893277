"""Finds MIDI channels for new players among those of a song, borrowing some for a few bars if need be."""

from collections.abc import Sequence

import numpy as np

from cyclegan.errors import CycleganError
from cyclegan.song.channels import DRUM_CHANNEL, default_voice, track_ports, voice_changes
from cyclegan.song.parameters import mpe_zones
from cyclegan.song.played import Player
from cyclegan.song.song import FIRST, Event, Song

CHANNELS = 16
BANK, MODULATION, DATA, VOLUME, PAN, EXPRESSION, FINE_BANK, SUSTAIN, REVERB = 0, 1, 6, 7, 10, 11, 32, 64, 91
RPN_FINE, RPN_COARSE = 100, 101
CONTROL, PROGRAM, BEND = 0xB0, 0xC0, 0xE0
# What a channel holds until it is told otherwise.
UNTOUCHED = {BANK: 0, FINE_BANK: 0, MODULATION: 0, VOLUME: 100, PAN: 64, EXPRESSION: 127, SUSTAIN: 0, REVERB: 40}
IN_CONCERT_PITCH = ((RPN_COARSE, 0), (RPN_FINE, 2), (DATA, 64), (RPN_COARSE, 127), (RPN_FINE, 127))


def choose_channels(song: Song, players: Sequence[Player], span: range) -> list[int]:
    """`song` has only the notes that stay. A channel that nobody uses is best, then one that is quiet in `span`."""
    notes, changes = song.notes, voice_changes(list(song.events))
    channel = np.array([part.channel % CHANNELS for part in song.parts], np.int64)[notes["part"]]
    early = song.ticks_per_beat // 8
    busy = set(channel[(notes["start"] >= span.start) & (notes["start"] < span.stop - early)].tolist())
    ringing = set(channel[(notes["end"] > span.start) & (notes["start"] < span.stop)].tolist())
    used = set(channel.tolist())
    busy |= zone_channels(song, busy)
    free = sorted(set(range(CHANNELS)) - busy, key=lambda one: (one in ringing, one in used, one))

    def is_drums(one: int) -> set[bool]:
        voices = {-1: default_voice(one)} | changes.get(one, {})
        latest = max(tick for tick in voices if tick <= span.start)
        return {kind == "drums" for tick, (_, kind) in voices.items() if latest <= tick < span.stop}

    chosen: list[int] = []
    for player in players:
        fitting = [
            one for one in free if is_drums(one) == {player.is_drums} and (player.is_drums or one != DRUM_CHANNEL)
        ]
        # The drum bank makes a kit of any channel, on the synthesisers that know it.
        fitting = sorted(fitting, key=lambda one: one != DRUM_CHANNEL) or free * player.is_drums
        if not fitting:
            raise CycleganError(f"{song.name}: the band needs {len(players)} MIDI channels; keep fewer tracks.")
        chosen.append(fitting[0])
        free.remove(fitting[0])
    return chosen


def zone_channels(song: Song, channels: set[int]) -> set[int]:
    """All of each MPE zone that one of these is in: its manager speaks for the rest."""
    zones = [{manager, *members} for manager, members in mpe_zones(song.events, track_ports(song.events)).items()]
    return {channel for zone in zones if zone & channels for channel in zone}


def lent(events: Sequence[Event], channels: set[int], span: range) -> list[Event]:
    """The channels' own events wait until `span` is over, and then each channel is put back as it was."""
    ports, kept = track_ports(events), []
    earlier: dict[int, list[Event]] = {channel: [] for channel in channels}
    for event in sorted(events):
        if (
            event.data[0] < 0xF0
            and not ports[event.track]
            and event.data[0] % CHANNELS in channels
            and event.tick < span.stop
        ):
            earlier[event.data[0] % CHANNELS].append(event)
            if event.tick >= span.start:
                continue
        kept.append(event)
    for channel, history in earlier.items():
        track = history[0].track if history else 0
        # Of a controller only the last value matters, but a parameter is set by several messages in order.
        latest: dict[object, bytes] = {
            (CONTROL, number): bytes((CONTROL + channel, number, value)) for number, value in UNTOUCHED.items()
        }
        latest |= {PROGRAM: bytes((PROGRAM + channel, 0))}
        for index, (_, _, _, data) in enumerate(history):
            kind = data[0] - channel
            key = (
                kind
                if kind != CONTROL
                else index
                if data[1] in (DATA, 38, 98, 99, RPN_FINE, RPN_COARSE)
                else (kind, data[1])
            )
            if kind >= CONTROL and (kind != CONTROL or data[1] < 120):
                latest[key] = data
        kept += [Event(span.stop, FIRST, track, data) for data in latest.values()]
    return kept
