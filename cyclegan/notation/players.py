"""Who is in the score, and what each one's staves hold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cyclegan.formats.assembly import CHORDS
from cyclegan.formats.drum_staff import FEET
from cyclegan.notation.hands import two_hands
from cyclegan.notation.instruments import TWO_HANDED, VOICES
from cyclegan.notation.rhythm import TOGETHER, Sounded, attacks, written
from cyclegan.notation.timeline import Timeline
from cyclegan.notation.voices import Voice, drum_voice, pitched_voices
from cyclegan.song.general_midi import BASSES, GUITARS, ONE_AT_A_TIME, PIANOS
from cyclegan.song.grid import Grid
from cyclegan.song.played import MELODY
from cyclegan.song.song import Mask, Song
from cyclegan.song.sounding import sounding_notes

WIDEST_ON_ONE_STAFF, WIDEST_IN_ONE_HAND, LINE_SHARE, PEDALLED_SHARE = 34, 22, 0.9, 0.3
LONGEST_NAME, LOW_G = 24, 55


@dataclass(frozen=True, eq=False)
class Player:
    name: str
    program: int | None  # None for the drums
    notes: Sequence[Sounded]

    @property
    def tune_notes(self) -> int:
        return sum(note.is_tune for note in self.notes)

    @cached_property
    def is_pedalled(self) -> bool:
        ringing = sum(note.ring_end > note.end for note in self.notes)
        return self.program in PIANOS and ringing > PEDALLED_SHARE * len(self.notes)


class Staff(NamedTuple):
    upper: Voice
    lower: Voice


def players_of(song: Song, grid: Grid, is_tune: Mask) -> list[Player]:
    """The lead comes first, and the bass and drums last. Sound effects and what is never heard are left out."""
    sounding, notes = sounding_notes(song), song.notes
    times = [grid.in_beats(ticks) for ticks in (notes["start"], notes["end"], sounding.ring_end)]

    def played(rows: Mask) -> list[Sounded]:
        columns = (*times, sounding.pitch, notes["velocity"], is_tune)
        return list(map(Sounded, *(column[rows].tolist() for column in columns)))

    own = {int(index): song.parts[index] for index in np.unique(sounding.instrument[sounding.is_heard])}
    names = {part.name for part in own.values()}
    players = []
    for index, part in own.items():
        player = Player(part.label, part.program, played(sounding.is_heard & (sounding.instrument == index)))
        if part.name == MELODY:
            sings = part.program in VOICES and "Alto" in names
            name = "Soprano" if sings else f"{part.instrument} I" if f"{part.instrument} II" in names else ""
            player = replace(player, name=name or _short(part.instrument))
        players.append(replace(player, name=player.name if part.name else _short(player.name)))
    pianos = {player: part.name for player, part in zip(players, own.values(), strict=True) if part.program in PIANOS}
    is_piano_piece = len(players) == 2 and CHORDS not in names
    if len(pianos) == 2 and (is_piano_piece or {*pianos.values()} == {MELODY, "Piano"}):  # one pianist's hands
        both = Player("Piano", next(iter(pianos)).program, [note for hand in pianos for note in hand.notes])
        players = [both, *(player for player in players if player not in pianos)]
    most = max((player.tune_notes for player in players), default=0)
    players.sort(key=lambda player: (player.tune_notes < most, player.program in BASSES))
    if (drums := sounding.is_audible & song.of_kind("drums")).any():
        players.append(Player("Drums", None, played(drums)))
    return _named_apart(players)


def staves_of(player: Player, timeline: Timeline, feels: Sequence[str]) -> list[Staff]:
    if player.program is None:
        hands, feet = ([note for note in player.notes if (note.pitch in FEET) == side] for side in (False, True))
        return [Staff(*(drum_voice(written(limbs, timeline, feels, False), timeline) for limbs in (hands, feet)))]
    is_line = _is_line(player)
    low, high = np.percentile([note.pitch for note in player.notes], [3, 97])
    is_wide = high - low > WIDEST_ON_ONE_STAFF and player.program not in (*GUITARS, *ONE_AT_A_TIME)
    needs_both_hands = player.name in ("Piano", CHORDS) or (
        player.program in TWO_HANDED and high - low > WIDEST_IN_ONE_HAND and low < LOW_G
    )
    on_two = is_wide or (needs_both_hands and not is_line)
    return [
        staff_of(notes, timeline, feels, is_line) for notes in (two_hands(player.notes) if on_two else [player.notes])
    ]


def staff_of(notes: Sequence[Sounded], timeline: Timeline, feels: Sequence[str], is_line: bool) -> Staff:
    """The tune finds its own rhythm, as it may run in threes against the rest."""
    layers = [notes] if is_line else [[note for note in notes if note.is_tune == side] for side in (True, False)]
    placed = [note for layer in layers for note in written(layer, timeline, feels, is_line or _all_tune(layer))]
    return Staff(*pitched_voices(placed, timeline, is_line))


def _all_tune(notes: Sequence[Sounded]) -> bool:
    return all(note.is_tune for note in notes)


def _is_line(player: Player) -> bool:
    groups = attacks(player.notes)
    overlaps = sum(
        group[0].end > following[0].start + 6 * TOGETHER for group, following in zip(groups, groups[1:], strict=False)
    )
    return sum(len(group) == 1 for group in groups) - overlaps >= LINE_SHARE * len(groups)


def _short(instrument: str) -> str:
    if instrument.startswith(("Lead ", "Pad ")):
        return f"Synth {instrument.split()[0]}"
    return "Piano" if instrument.endswith(("Grand Piano", "Acoustic Piano")) else instrument.split(" (")[0]


def _named_apart(players: Sequence[Player]) -> list[Player]:
    names = [player.name[:LONGEST_NAME].strip() for player in players]
    counts, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = f"{name} {seen[name]}" if counts[name] > 1 else name
    return [replace(player, name=name) for player, name in zip(players, names, strict=True)]
