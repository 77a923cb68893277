"""The small differences in time and weight that make a part sound played."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from cyclegan.song.played import Played, Player, as_columns
from cyclegan.song.song import Floats

LIFT_S, DRUM_BEATS, VELOCITY_PER_MS = 0.025, 0.12, 0.007
WHIMS = 997


def with_touch(notes: Sequence[Played], player: Player, looseness_ms: float, take: int, beat_s: Floats) -> list[Played]:
    """Each note's depends on its place alone, so redoing some bars leaves the others as they were."""
    if not notes:
        return []
    start, end, pitch, velocity, origin = as_columns(notes)
    whims = np.random.default_rng([take, crc32(player.name.encode())]).triangular(-1, 0, 1, (2, WHIMS))
    place = np.rint(start * 12).astype(np.int64)
    seconds = beat_s[start.astype(np.int64).clip(0, len(beat_s) - 1)]
    room = (end - start) / 4
    moved = start + (whims[0, place % WHIMS] * looseness_ms / 1000 / seconds).clip(
        -np.minimum(room, 0.03), np.minimum(room, 0.03)
    )
    velocity = velocity * (1 + VELOCITY_PER_MS * looseness_ms * whims[1, (7 * place + pitch.astype(np.int64)) % WHIMS])
    end = moved + np.minimum(DRUM_BEATS, 2 * room) if player.is_drums else end - np.minimum(LIFT_S / seconds, room)
    columns = (moved.clip(0), end, pitch.astype(np.int64), velocity, origin.astype(np.int64))
    return list(map(Played, *(column.tolist() for column in columns)))
