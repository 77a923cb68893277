"""What a General MIDI channel is set to over a song: its sound, its controls and its pedals."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from cyclegan.render import tone
from cyclegan.render.tone import UNTOUCHED, Controls
from cyclegan.song import parameters
from cyclegan.song.channels import track_ports
from cyclegan.song.song import Ints, Song

BANK, SUSTAIN, PORTAMENTO, SOSTENUTO, RESET, LOCAL_CONTROL = 0, 64, 65, 66, 121, 122
PEDALS = (SUSTAIN, PORTAMENTO, SOSTENUTO)
ENDS_NOTES = frozenset((120, *range(123, 128)))
OUTLAST_A_RESET = frozenset((7, 8, 10, 39, 40, 42, *range(70, 80), tone.BEND_RANGE, tone.FINE_TUNING))
# The fine bank, data entry, legato, a glide's start, the effects and the parameter numbers.
UNHEARD = frozenset((6, 32, 38, 68, 84, *range(91, 102), LOCAL_CONTROL))
PARAMETERS = {parameters.BEND_RANGE: tone.BEND_RANGE, parameters.FINE_TUNING: tone.FINE_TUNING}
PROGRAM, MPE_BEND_RANGE = -1, 48


@dataclass
class ChannelState:
    """Each list is in playing order, and starts with a tick."""

    sounds: list[tuple[int, int, int]] = field(default_factory=lambda: [(-1, 0, 0)])  # with bank and program
    moves: list[tuple[int, int, int]] = field(default_factory=list)  # with control and value
    controls: list[Controls] = field(default_factory=lambda: [frozenset()])  # at the start, and after each move
    switches: dict[int, list[int]] = field(default_factory=lambda: {pedal: [] for pedal in PEDALS})  # down, up, down…
    stops: list[int] = field(default_factory=list)  # where all its notes end
    _bank: int = 0

    def take(self, tick: int, control: int, value: int) -> None:
        if control == PROGRAM:
            self.sounds.append((tick, self._bank, value))
        elif control == BANK:
            self._bank = value
        elif control in PEDALS:
            if (value >= 64) != len(self.switches[control]) % 2:
                self.switches[control].append(tick)
        elif control in ENDS_NOTES:
            self.stops.append(tick)
        elif control == RESET:
            for one in (*PEDALS, *sorted(dict(self.controls[-1]).keys() - OUTLAST_A_RESET)):
                self.take(tick, one, UNTOUCHED.get(one, 0))
        elif control not in UNHEARD:
            now, start = dict(self.controls[-1]), UNTOUCHED.get(control, 0)
            if now.pop(control, start) != value:
                self.moves.append((tick, control, value))
                self.controls.append(frozenset([*now.items(), *[(control, value)] * (value != start)]))

    def pedalled(self, pedal: int, ticks: Ints) -> tuple[Ints, Ints]:
        """When the pedal that is down just before each tick went down, and comes up. If it is up, both are -1."""
        switches = np.array([*self.switches[pedal], np.iinfo(np.int32).max])
        after = np.searchsorted(switches[:-1], ticks)
        return np.where(after % 2, switches[after - 1], -1), np.where(after % 2, switches[after], -1)


def channel_states(song: Song) -> dict[int, ChannelState]:
    """Without the coarse tuning, since notes go out at concert pitch."""
    ports = track_ports(song.events)
    zones = parameters.mpe_zones(song.events, ports)
    rows = [(-1, 0, member, tone.BEND_RANGE, MPE_BEND_RANGE) for members in zones.values() for member in members]
    for number, control in PARAMETERS.items():
        entries = parameters.parameter_entries(song.events, ports, number)
        rows += [(event.tick, event.order, channel, control, event.data[2]) for channel, event in entries]
    rows += [
        (tick, order, ports[track] + data[0] % 16, *change)
        for tick, order, track, data in (*song.events, *parameters.passed_to_members(song.events, ports, zones))
        if (change := _change(data))
    ]
    states: dict[int, ChannelState] = defaultdict(ChannelState)
    for tick, _, channel, control, value in sorted(rows, key=lambda row: row[:2]):
        states[channel].take(tick, control, value)
    return states


def _change(data: bytes) -> tuple[int, int] | None:
    match data[0] >> 4:
        case 0xB:
            return data[1], data[2]
        case 0xC:
            return PROGRAM, data[1]
        case 0xD:
            return tone.PRESSURE, data[1]
        case 0xE:
            return tone.BEND, data[1] + 128 * data[2]
    return None
