"""Makes parts that people can play, and that leave the tune on top."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from cyclegan.song.played import Played

FINGERS, LEFT_REACH, RIGHT_REACH = 5, 16, 14
TOGETHER = 0.1  # beats
SHORTEST, JUST_STRUCK = 0.12, 0.4


def under_the_tune(notes: Sequence[Played], tune: Sequence[Played]) -> list[Played]:
    """A note that would cover one of the tune's as that is struck ends there, or is left out."""
    starts = [note.start for note in tune]
    lowest, kept = min((note.pitch for note in tune), default=128), []
    for note in notes:
        if note.pitch >= lowest:
            during = tune[bisect_left(starts, note.start - JUST_STRUCK) : bisect_left(starts, note.end)]
            end = next((over.start for over in during if over.pitch <= note.pitch), note.end)
            if end < note.end and end - note.start < SHORTEST:
                continue
            note = note._replace(end=end)
        kept.append(note)
    return kept


def for_two_hands(notes: Sequence[Played], tune: Sequence[Played]) -> list[Played]:
    """Thins each attack from the inside until the hands can reach it. `tune` is what the same hands play besides."""
    starts, kept = [note.start for note in tune], list[Played]()
    for attack in _attacks(notes):
        start = attack[0].start
        above = [
            note.pitch for note in tune[bisect_left(starts, start - TOGETHER) : bisect_right(starts, start + TOGETHER)]
        ]
        attack = sorted(
            {note.pitch: note for note in sorted(attack, key=lambda note: note.end)}.values(),
            key=lambda note: note.pitch,
        )
        while len(attack) > 1 and not fits_two_hands([*(note.pitch for note in attack), *above]):
            attack.pop(_least_missed([note.pitch for note in attack], above))
        kept += attack
    return kept


def fits_two_hands(pitches: Sequence[int], right_reach: int = RIGHT_REACH) -> bool:
    keys = sorted(set(pitches))
    left = min(bisect_right(keys, keys[0] + LEFT_REACH), FINGERS)
    return left == len(keys) or (len(keys) - left <= FINGERS and keys[-1] - keys[left] <= right_reach)


def _least_missed(pitches: list[int], above: list[int]) -> int:
    """Never the bass. A note that neither hand reaches goes first, and of those a doubled one."""
    top, classes = max(*pitches, *above, 0), Counter(pitch % 12 for pitch in (*pitches, *above))
    return max(
        range(1, len(pitches)),
        key=lambda index: (pitches[0] + LEFT_REACH < pitches[index] < top - RIGHT_REACH, classes[pitches[index] % 12]),
    )


def one_at_a_time(notes: Sequence[Played]) -> list[Played]:
    """Of notes struck together the highest stays, and each ends as the next starts."""
    line = [max(attack, key=lambda note: note.pitch) for attack in _attacks(notes)]
    return [*(note._replace(end=min(note.end, following.start)) for note, following in pairwise(line)), *line[-1:]]


def in_range(note: Played, lowest: int, highest: int) -> Played:
    pitch = note.pitch + 12 * (max(-((note.pitch - lowest) // 12), 0) + min((highest - note.pitch) // 12, 0))
    return note if pitch == note.pitch else note._replace(pitch=pitch)


def _attacks(notes: Sequence[Played]) -> list[list[Played]]:
    attacks: list[list[Played]] = []
    for note in sorted(notes):
        if attacks and note.start - attacks[-1][0].start < TOGETHER:
            attacks[-1].append(note)
        else:
            attacks.append([note])
    return attacks
