"""One instrument on several channels: an MPE keyboard, a guitar with a channel a string, or one more for its bends."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from cyclegan.song.channels import DRUM_CHANNEL
from cyclegan.song.parameters import Zones
from cyclegan.song.song import Notes, Part

FRETTED_PROGRAMS, STRINGS = range(24, 38), range(4, 9)
FEWEST_ROTATING_CHANNELS = 8  # MPE that does not declare its zone
MOST_CHORD_SHARE, MOST_SIDE_SHARE = 0.05, 0.4


def joined(parts: list[Part], notes: Notes, zones: Zones) -> list[Part]:
    """The parts, with `first_channel` set on those that are one instrument. Players who only share a sound are not."""
    zone_of = {channel: manager for manager, members in zones.items() for channel in (manager, *members)}
    groups: dict[tuple[int, int | None, int], list[int]] = defaultdict(list)
    for index, part in enumerate(parts):
        if part.kind == "pitched":
            groups[part.track, zone_of.get(part.channel), part.program].append(index)
    result = list(parts)
    for (_, zone, _), members in groups.items():
        if len(members) > 1 and (zone is not None or _is_one_player(members, parts, notes)):
            for index in members:
                result[index] = replace(parts[index], first_channel=parts[members[0]].channel)
    return result


def _is_one_player(members: list[int], parts: list[Part], notes: Notes) -> bool:
    first, last = parts[members[0]], parts[members[-1]]
    starts = [notes["start"][notes["part"] == index] for index in members]
    counts = [len(ticks) for ticks in starts]
    has_own_track = sum(part.track == first.track for part in parts) == len(members) < len(parts)
    if has_own_track and sum(counts) - max(counts) <= MOST_SIDE_SHARE * max(counts):
        return True
    are_neighbours = sum(channel % 16 != DRUM_CHANNEL for channel in range(first.channel, last.channel)) < len(members)
    are_lines = all((np.diff(ticks) == 0).sum() <= MOST_CHORD_SHARE * len(ticks) for ticks in starts)
    are_strings = first.program in FRETTED_PROGRAMS and len(members) in STRINGS
    return are_neighbours and are_lines and (are_strings or len(members) >= FEWEST_ROTATING_CHANNELS)
