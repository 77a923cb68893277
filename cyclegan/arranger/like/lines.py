"""The kind of line that describes each of the donor's instruments, and where it lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cyclegan.arranger.like.cast import Member
from cyclegan.arranger.like.frame import Frame
from cyclegan.arranger.like.transcript import (
    Attack,
    Transcript,
    bass_signs,
    chord_signs,
    hands,
    slots,
    transcribed,
)
from cyclegan.arranger.style import BASS, Line
from cyclegan.song.general_midi import GUITARS, KEYBOARDS, SINGLE_LINES, note_range
from cyclegan.song.played import Player
from cyclegan.song.song import Ints

# For each kind: between which notes its lowest lies, how far it reaches at least, and its highest note at most.
REGISTERS = {
    BASS: (28, 38, 21, 59),
    "close": (50, 55, 19, 76),
    "rootless": (48, 52, 21, 74),
    "guitar": (40, 40, 29, 69),
    "figure": (40, 48, 19, 69),
    "spread": (33, 41, 30, 72),
}
BASS_LOUDNESS, LEFT_HAND_LOUDNESS, CHORD_LOUDNESS = 1.3, 1.05, 0.9
ROOTED_SHARE, CHORD_SHARE, ONE_HAND, LOWEST_CHORD = 0.6, 0.25, 13, 48


@dataclass(frozen=True, eq=False)
class Soloist:
    """An instrument that gives both the bass and the chords, read in each of the ways that it may do so."""

    attacks: Sequence[Attack]
    split: tuple[Transcript, Transcript]
    figure: Transcript
    spread: Transcript

    def reading(self, bars: Ints) -> tuple[Transcript, ...]:
        """A figure if it all lies under one hand, a spread chord if it is wider and broken, or else two hands."""
        chosen = set(bars.tolist())
        attacks = [attack for attack in self.attacks if attack.bar in chosen]
        if not attacks:
            return self.split
        sizes = np.array([len(one.pitches) for one in attacks])
        is_broken = (sizes == 1).mean() > 0.5 and (sizes > 2).mean() < CHORD_SHARE and len(sizes) > 3 * len(bars)
        spans = [np.ptp([pitch for one in slot for pitch in one.pitches]) for slot in slots(attacks) for _ in slot]
        is_bass_line = np.median([one.pitches[-1] for one in attacks]) < LOWEST_CHORD
        if (self.split[1].line.plays == "rootless" and not is_broken) or is_bass_line:
            return self.split
        return (self.figure,) if np.median(spans) <= ONE_HAND else (self.spread,) if is_broken else self.split


def line_for(name: str, player: Player, plays: str, attacks: Sequence[Attack]) -> Line:
    """Where the donor has it, as far as that leaves room for another tune."""
    low, high = np.percentile([pitch for attack in attacks for pitch in attack.pitches] or [0], [8, 92]).tolist()
    floor, highest_floor, reach, ceiling = REGISTERS[plays]
    program = player.programs[0]
    lowest = max(min(max(round(low) - 2 * (plays == BASS), floor), highest_floor), note_range(program)[0])
    highest = min(max(min(round(high), ceiling), lowest + reach), note_range(program)[1])
    loudness = CHORD_LOUDNESS if plays != BASS else LEFT_HAND_LOUDNESS if program in KEYBOARDS else BASS_LOUDNESS
    return Line(name, player.name, plays, lowest, highest, loudness)


def line_name(player: Player, role: str = "") -> str:
    return "-".join([*player.name.lower().split(), *role.split()])


def bass_line(player: Player, attacks: Sequence[Attack], frame: Frame, role: str = "") -> Transcript:
    return transcribed(line_for(line_name(player, role), player, BASS, attacks), attacks, bass_signs, frame)


def chord_line(player: Player, attacks: Sequence[Attack], is_jazz: bool, voice: int, frame: Frame) -> Transcript:
    """An instrument that plays one note at a time is given `voice` of the chord, from 1 at the bottom."""
    program = player.programs[0]
    rooted = [
        any(pitch % 12 == one.chord.root for pitch in one.pitches) for one in attacks if one.chord and one.pitches[1:]
    ]
    is_rootless = is_jazz and program not in SINGLE_LINES and sum(rooted) < ROOTED_SHARE * len(rooted)
    plays = "guitar" if program in GUITARS else "rootless" if is_rootless else "close"
    line = line_for(line_name(player), player, plays, attacks)
    if program in SINGLE_LINES:
        # Its rhythm on one note is only its part if it repeats notes. If it moves, it holds a note for each chord.
        if 2 * sum(one.pitches == other.pitches for one, other in pairwise(attacks)) < len(attacks):
            attacks = [one._replace(tick=0, length=frame.ticks) for one in attacks]
        return replace(transcribed(line, attacks, lambda slot: iter(str(voice) * len(slot)), frame), is_one_voice=True)
    return transcribed(line, attacks, chord_signs(plays), frame)


def soloist(player: Player, attacks: Sequence[Attack], is_jazz: bool, frame: Frame) -> Soloist:
    low, high = hands(attacks)
    figure, spread = (
        transcribed(line_for(line_name(player, plays), player, plays, attacks), attacks, chord_signs(plays), frame)
        for plays in ("figure", "spread")
    )
    split = bass_line(player, low, frame, "bass"), chord_line(player, high, is_jazz, 3, frame)
    return Soloist(attacks, split, figure, spread)


def without_its_bass(attacks: Sequence[Attack], member: Member) -> Sequence[Attack]:
    """Beside a bassist, a keyboard's left hand only doubles."""
    if member.program not in KEYBOARDS:
        return attacks
    upper = (one._replace(pitches=tuple(pitch for pitch in one.pitches if pitch >= LOWEST_CHORD)) for one in attacks)
    return [one for one in upper if one.pitches]
