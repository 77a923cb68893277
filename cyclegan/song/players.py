"""Who plays in a song, as a mixer or a set of stems has them."""

from collections import Counter

import numpy as np

from cyclegan.song.song import Song

LONGEST_NAME = 60
MOST_SHARED_BEATS = 0.1  # of one that takes turns with another, as a share of its own


def player_parts(song: Song) -> dict[str, list[int]]:
    """Each name's parts. Tracks of one name that take turns are one player; those that play together get numbers."""
    return song.memo.recall("players", lambda: _player_parts(song))


def _player_parts(song: Song) -> dict[str, list[int]]:
    instrument, beat = song.instruments[song.notes["part"]], song.notes["start"] // song.ticks_per_beat
    players: list[tuple[str, list[int], set[int]]] = []
    for first in np.unique(instrument).tolist():
        name, beats = song.parts[first].label[:LONGEST_NAME].strip(), set(beat[instrument == first].tolist())
        for label, parts, busy in players:  # noqa: B007
            if label == name and len(busy & beats) <= MOST_SHARED_BEATS * min(len(busy), len(beats)):
                break
        else:
            players.append((name, parts := [], busy := set()))
        parts += np.flatnonzero(song.instruments == first).tolist()
        busy |= beats
    counts, named = Counter(name for name, *_ in players), dict[str, list[int]]()
    for name, parts, _ in players:
        numbered = (f"{name} {number}" for number in range(1, 2 * len(players) + 1))
        named[name if counts[name] == 1 else next(one for one in numbered if one not in {*named, *counts})] = parts
    return named
