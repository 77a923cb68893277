"""Registered parameters (RPNs), and the MPE zones that one of them declares."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cyclegan.song.song import Event

DATA_ENTRY, NRPN, RPN_FINE, RPN_COARSE = 6, (98, 99), 100, 101
BEND_RANGE, FINE_TUNING, COARSE_TUNING, MPE_CONFIGURATION = 0, 1, 2, 6
PARAMETER_CONTROLLERS = frozenset((DATA_ENTRY, *NRPN, RPN_FINE, RPN_COARSE))
# Bank, modulation, volume, pan, expression, the pedals, reverb and reset.
ZONE_CONTROLLERS = frozenset((0, 1, 7, 10, 11, 32, 64, 66, 67, 91, 121))

Zones = dict[int, range]  # the member channels of each manager channel


def parameter_entries(events: Sequence[Event], ports: Mapping[int, int], number: int) -> Iterator[tuple[int, Event]]:
    """The channel and the message wherever this parameter is given a value, in playing order."""
    chosen: dict[int, dict[int, int]] = defaultdict(dict)
    for event in sorted(one for one in events if one.data[0] >> 4 == 0xB and one.data[1] in PARAMETER_CONTROLLERS):
        channel, (controller, value) = ports[event.track] + event.data[0] % 16, event.data[1:]
        if controller in NRPN:
            chosen[channel].clear()
        elif controller != DATA_ENTRY:
            chosen[channel][controller] = value
        elif chosen[channel] == {RPN_COARSE: 0, RPN_FINE: number}:
            yield channel, event


def mpe_zones(events: Sequence[Event], ports: Mapping[int, int]) -> Zones:
    """A zone counts for the whole song, even if the file switches it off at the end."""
    zones: Zones = {}
    for manager, event in parameter_entries(events, ports, MPE_CONFIGURATION):
        if (count := min(event.data[2], 15)) and manager % 16 in (0, 15):
            zones[manager] = (
                range(manager - count, manager) if manager % 16 else range(manager + 1, manager + 1 + count)
            )
    return zones


def passed_to_members(events: Sequence[Event], ports: Mapping[int, int], zones: Zones) -> list[Event]:
    """Copies, for each channel of a zone, of the programs and controllers that its manager sets for them all."""
    return [
        event._replace(data=bytes((event.data[0] & 0xF0 | member % 16, *event.data[1:])))
        for event in (events if zones else ())
        if event.data[0] >> 4 == 0xC or (event.data[0] >> 4 == 0xB and event.data[1] in ZONE_CONTROLLERS)
        for member in zones.get(ports[event.track] + event.data[0] % 16, ())
    ]
