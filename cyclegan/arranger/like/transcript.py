"""What an instrument of the donor plays in each bar, in the signs of the pattern language."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.arranger.changes import FIGURES
from cyclegan.arranger.like.frame import TICKS, Frame
from cyclegan.arranger.style import Line
from cyclegan.song.harmony import Chord, Chords
from cyclegan.song.song import Floats

VOICES = {"figure": 3, "spread": 5, "close": 3, "rootless": 3, "guitar": 5}
BASS_REACH, BASS_UP_TO = 7, 55
AT_A_CHANGE = "?"  # The bass has no choice there, so it says nothing of the pattern.


class Attack(NamedTuple):
    bar: int
    tick: int
    pitches: tuple[int, ...]  # from the lowest
    length: float  # in ticks
    velocity: float
    chord: Chord | None
    span: int  # the chord's index


class Hit(NamedTuple):
    sign: str
    length: float
    velocity: float


@dataclass(frozen=True, eq=False)
class Transcript:
    line: Line
    bars: Sequence[dict[int, Hit]]  # by tick
    ticks: int  # in a bar
    usual_velocity: float
    is_one_voice: bool = False  # The instrument cannot play a chord.

    @cached_property
    def onsets(self) -> Floats:
        """(bars, ticks): 1 where it strikes."""
        table = np.zeros((len(self.bars), self.ticks))
        for row, hits in zip(table, self.bars, strict=True):
            row[list(hits)] = 1
        return table


Slot = Sequence[Attack]  # those of one chord in one bar
Signer = Callable[[Slot], Iterator[str]]


def attacks_of(notes: Heard, frame: Frame, chords: Chords) -> list[Attack]:
    """A rolled or strummed chord is one attack, where it begins."""
    number = notes.attacks()
    bars, ticks = frame.place(notes.start[np.diff(number, prepend=-1) > 0])
    rows: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, place in enumerate(zip(bars[number].tolist(), ticks[number].tolist(), strict=True)):
        if place[0] >= 0:
            rows[place].append(row)
    pitch, length, velocity = (
        column.tolist() for column in (notes.pitch, (notes.ring_end - notes.start) * TICKS, notes.velocity)
    )
    changes, attacks = np.array([span.start for span in chords]) * TICKS, []
    for (bar, tick), own in sorted(rows.items()):
        span = int(np.searchsorted(changes, frame.starts[bar] + tick, "right")) - 1
        pitches = tuple(sorted({pitch[row] for row in own}))
        longest, loudest = max(length[row] for row in own), max(velocity[row] for row in own)
        attacks.append(Attack(bar, tick, pitches, longest, loudest, chords[span].value, span))
    return attacks


def transcribed(line: Line, attacks: Sequence[Attack], signer: Signer, frame: Frame) -> Transcript:
    bars: list[dict[int, Hit]] = [{} for _ in frame.bars]
    for slot in slots(attacks):
        for attack, sign in zip(slot, signer(slot), strict=True):
            bars[attack.bar][attack.tick] = Hit(sign, attack.length, attack.velocity)
    return Transcript(line, bars, frame.ticks, float(np.median([one.velocity for one in attacks] or [1])))


def slots(attacks: Sequence[Attack]) -> Iterator[Slot]:
    return (list(run) for _, run in groupby(attacks, key=lambda attack: (attack.bar, attack.span)))


def hands(attacks: Sequence[Attack]) -> tuple[list[Attack], list[Attack]]:
    """The bass notes, with their octaves, and all that is above them."""
    low, high = [], []
    for _, run in groupby(attacks, key=lambda attack: attack.bar):
        bar = list(run)
        floor = min(attack.pitches[0] for attack in bar)
        for attack in bar:
            first, *others = attack.pitches
            is_bass = first == floor or first <= min(floor + (BASS_REACH if others else 12), BASS_UP_TO)
            count = is_bass * (1 + (others[:1] == [first + 12]))
            if count:
                low.append(attack._replace(pitches=attack.pitches[:count]))
            if attack.pitches[count:]:
                high.append(attack._replace(pitches=attack.pitches[count:]))
    return low, high


def bass_signs(slot: Slot) -> Iterator[str]:
    for index, (_, tick, (pitch, *others), _, _, chord, _) in enumerate(slot):
        signs = dict(zip(chord.tones[1:], "357", strict=False)) | {chord.root: "1", chord.bass: "1"} if chord else {}
        sign = signs.get(pitch % 12, "w")
        if pitch + 12 in others:
            yield "o"
        elif not index:
            yield AT_A_CHANGE if tick else "1"
        else:
            yield "8" if sign == "1" and pitch == slot[0].pitches[0] + 12 else sign


def chord_signs(plays: str) -> Signer:
    """A single note is numbered by its place among the chord's notes that the player uses."""

    def signs(slot: Slot) -> Iterator[str]:
        used = sorted({pitch for attack in slot for pitch in attack.pitches})
        squeeze = min((VOICES[plays] - 1) / max(len(used) - 1, 1), 1)
        last_pitch = last_voice = 0
        for attack in slot:
            pitch = attack.pitches[0]
            voice = 1 + round(used.index(pitch) * squeeze)
            if voice == last_voice and pitch != last_pitch:  # It has more notes than voices, and must still move.
                voice += 1 if (pitch > last_pitch and voice < VOICES[plays]) or voice == 1 else -1
            last_pitch, last_voice = pitch, voice
            if len(attack.pitches) == 1 or (plays == "spread" and (len(attack.pitches) == 2 or voice == 1)):
                yield str(voice)
            else:
                yield "u" if plays in FIGURES and pitch > used[0] else "x"

    return signs
