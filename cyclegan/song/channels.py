"""What each MIDI channel plays over time: an instrument, drums or a sound effect."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cyclegan.song.parameters import mpe_zones, passed_to_members
from cyclegan.song.song import PORT, Event, Kind, Mask, Notes, Song

DRUM_CHANNEL = 9
GM2_DRUM_BANK, XG_EFFECT_BANK, XG_DRUM_BANKS = 120, 64, (126, 127)
# General MIDI's percussive and sound-effect programs, less the steel drums, which play tunes.
EFFECT_PROGRAMS = frozenset(range(112, 128)) - {114}
DEVICE_NAME, MOST_PORTS = b"\xff\x09", 16
# General MIDI on or off; GS reset or mode set; XG on or reset.
RESET = re.compile(rb"(?s)\xf0(\x7e.\x09[\x01-\x03]|\x41.\x42\x12[\x00\x40]\x00\x7f|\x43.\x4c\x00\x00[\x7e\x7f])")

Voice = tuple[int, Kind]  # program, kind


def track_ports(events: Sequence[Event]) -> dict[int, int]:
    """Each track's first channel number: 16 for every port before its own. A port has a number, a name or both."""
    ports = {event.track: event.data[2] for event in events if event.data[:-1] == PORT}
    names = {event.track: event.data[2:] for event in events if event.data[:2] == DEVICE_NAME and event.data[2:]}
    devices = {name: ports[track] for track, name in names.items() if track in ports}
    for track, name in sorted(names.items()):
        if name not in devices:
            devices[name] = min(set(range(MOST_PORTS)) - set(devices.values()), default=0)
        ports.setdefault(track, devices[name])
    return defaultdict(int, {track: 16 * (port % MOST_PORTS) for track, port in ports.items()})


def default_voice(channel: int) -> Voice:
    return 0, "drums" if channel % 16 == DRUM_CHANNEL else "pitched"


def voice_changes(events: list[Event]) -> dict[int, dict[int, Voice]]:
    """For each channel that is ever set up, its voice from each tick on."""
    ports = track_ports(events)
    zones = mpe_zones(events, ports)
    in_zone = {channel for members in zones.values() for channel in members}
    is_xg = any(event.data[:2] == b"\xf0\x43" and event.data[3:4] == b"\x4c" for event in events)
    programs: dict[int, int] = defaultdict(int)
    banks: dict[int, int] = defaultdict(int)
    drum_modes: dict[int, bool] = {}
    changes: dict[int, dict[int, Voice]] = defaultdict(dict, {channel: {0: (0, "pitched")} for channel in in_zone})
    set_through: dict[int, int] = {}  # Sysex on one port can set up a part of another.
    for tick, _, track, data in _setup_events(events + passed_to_members(events, ports, zones)):
        port = ports[track]
        if RESET.match(data):
            channels = [channel for channel in changes if port in (channel - channel % 16, set_through.get(channel))]
            for channel in channels:
                banks.pop(channel, None)
                drum_modes.pop(channel, None)
        elif mode := _drum_mode(data, port):
            channels = [mode[0]]
            drum_modes[mode[0]], set_through[mode[0]] = mode[1], port
        elif data[0] < 0xF0:
            channels = [port + data[0] % 16]
            (programs if data[0] >= 0xC0 else banks)[channels[0]] = data[-1]
        else:
            continue
        for channel in channels:
            drum_mode = drum_modes.get(channel, channel % 16 == DRUM_CHANNEL and channel not in in_zone)
            changes[channel][tick] = programs[channel], _kind(programs[channel], banks[channel], drum_mode, is_xg)
    return changes


def while_pitched(notes: Notes, song: Song) -> Mask:
    """Which notes start while their channel plays an instrument, and not drums or an effect."""
    channels = song.channels_of(notes)
    pitched = np.ones(len(notes), bool)
    for channel, voices in voice_changes(list(song.events)).items():
        kinds = np.array([kind == "pitched" for _, kind in (default_voice(channel), *voices.values())])
        mine = channels == channel
        pitched[mine] = kinds[np.searchsorted(list(voices), notes["start"][mine], "right")]
    return pitched


def _kind(program: int, bank: int, drum_mode: bool, is_xg: bool) -> Kind:
    # Outside XG, bank 127 holds melodic MT-32 sounds.
    if drum_mode or bank == GM2_DRUM_BANK or (is_xg and bank in XG_DRUM_BANKS):
        return "drums"
    return "effect" if program in EFFECT_PROGRAMS or (is_xg and bank == XG_EFFECT_BANK) else "pitched"


def _setup_events(events: list[Event]) -> list[Event]:
    """In playing order. A reset does not undo what other tracks set up on its own tick."""
    setup = sorted(event for event in events if _sets_voice(event.data))
    resets = {(event.tick, event.track): event.order for event in setup if RESET.match(event.data)}

    def follows_resets(event: Event) -> bool:
        return (event.tick, event.track) not in resets or event.order > resets[event.tick, event.track]

    return sorted(setup, key=lambda event: (event.tick, follows_resets(event)))


def _sets_voice(data: bytes) -> bool:
    return data[0] == 0xF0 or data[0] >> 4 == 0xC or (data[0] >> 4 == 0xB and data[1] == 0)


def _drum_mode(data: bytes, port: int) -> tuple[int, bool] | None:
    """The channel and new mode, if this is a GS or XG message that turns a part's drums on or off."""
    if len(data) < 8 or data[0] != 0xF0:
        return None
    if data[1] == 0x41 and data[3:6] == b"\x42\x12\x40" and data[6] >> 4 == 1 and data[7] == 0x15 and len(data) > 8:
        block = data[6] % 16  # GS counts the drum part first.
        return port + (DRUM_CHANNEL if block == 0 else block - (block <= DRUM_CHANNEL)), data[8] > 0
    if data[1] == 0x43 and data[3:5] == b"\x4c\x08" and data[6] == 0x07:
        return (data[5] if data[5] >= 16 else port + data[5]), data[7] > 0  # Parts 17 and up are on later ports.
    return None
