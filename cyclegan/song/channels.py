"""What each MIDI channel plays over time: an instrument, drums or a sound effect."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from cyclegan.song.song import PORT, Event, Kind, Mask, Notes, Song

DRUM_CHANNEL = 9
GM2_DRUM_BANK, XG_EFFECT_BANK, XG_DRUM_BANKS = 120, 64, (126, 127)
# General MIDI's percussive and sound-effect programs, less the steel drums, which play tunes.
EFFECT_PROGRAMS = frozenset(range(112, 128)) - {114}

Voice = tuple[int, Kind]  # program, kind


def track_ports(events: Iterable[Event]) -> dict[int, int]:
    """Each track's first channel number: 16 for every port before its own."""
    ports = {event.track: 16 * (event.data[2] % 16) for event in events if event.data[:-1] == PORT}
    return defaultdict(int, ports)


def default_voice(channel: int) -> Voice:
    return 0, "drums" if channel % 16 == DRUM_CHANNEL else "pitched"


def voice_changes(events: list[Event]) -> dict[int, dict[int, Voice]]:
    """For each channel that is ever set up, its voice from each tick on."""
    ports = track_ports(events)
    is_xg = any(event.data[:2] == b"\xf0\x43" and event.data[3:4] == b"\x4c" for event in events)
    programs: dict[int, int] = defaultdict(int)
    banks: dict[int, int] = defaultdict(int)
    drum_modes: dict[int, bool] = {}
    changes: dict[int, dict[int, Voice]] = defaultdict(dict)
    for tick, _, track, data in sorted(event for event in events if _sets_voice(event.data)):
        if mode := _drum_mode(data):
            channel = ports[track] + mode[0]
            drum_modes[channel] = mode[1]
        elif data[0] < 0xF0:
            channel = ports[track] + data[0] % 16
            (programs if data[0] >= 0xC0 else banks)[channel] = data[-1]
        else:
            continue
        bank, program = banks[channel], programs[channel]
        kind: Kind = "effect" if program in EFFECT_PROGRAMS or (is_xg and bank == XG_EFFECT_BANK) else "pitched"
        # Outside XG, bank 127 holds melodic MT-32 sounds.
        drum_bank = bank == GM2_DRUM_BANK or (is_xg and bank in XG_DRUM_BANKS)
        if drum_bank or drum_modes.get(channel, channel % 16 == DRUM_CHANNEL):
            kind = "drums"
        changes[channel][tick] = program, kind
    return changes


def while_pitched(notes: Notes, song: Song) -> Mask:
    """Which notes start while their channel plays an instrument, and not drums or an effect."""
    channels = np.array([part.channel for part in song.parts])[notes["part"]]
    pitched = np.ones(len(notes), bool)
    for channel, voices in voice_changes(list(song.events)).items():
        kinds = np.array([kind == "pitched" for _, kind in (default_voice(channel), *voices.values())])
        mine = channels == channel
        pitched[mine] = kinds[np.searchsorted(list(voices), notes["start"][mine], "right")]
    return pitched


def _sets_voice(data: bytes) -> bool:
    return data[0] == 0xF0 or data[0] >> 4 == 0xC or (data[0] >> 4 == 0xB and data[1] == 0)


def _drum_mode(data: bytes) -> tuple[int, bool] | None:
    """The channel and new mode, if this is a GS or XG message that turns a part's drums on or off."""
    if len(data) < 8 or data[0] != 0xF0:
        return None
    if data[1] == 0x41 and data[3:6] == b"\x42\x12\x40" and data[6] >> 4 == 1 and data[7] == 0x15 and len(data) > 8:
        block = data[6] % 16  # GS counts the drum part first.
        return (DRUM_CHANNEL if block == 0 else block - (block <= DRUM_CHANNEL)), data[8] > 0
    if data[1] == 0x43 and data[3:5] == b"\x4c\x08" and data[6] == 0x07:
        return data[5] % 16, data[7] > 0
    return None
