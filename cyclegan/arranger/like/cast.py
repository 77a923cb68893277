"""Who plays in the donor: its lead, its bass, and the few instruments that carry its chords."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.heard import Heard
from cyclegan.arranger.like.frame import Frame
from cyclegan.song.channels import track_ports
from cyclegan.song.general_midi import BASSES, GUITARS, KEYBOARDS, SINGLE_LINES, note_range
from cyclegan.song.played import MELODY, Player
from cyclegan.song.song import Floats, Mask, Song

FAMILIES = (
    *("Piano", "Mallets", "Organ", "Guitar", "Bass", "Strings", "Strings", "Brass"),
    *("Reeds", "Pipes", "Synth", "Pad", "Synth", "Plucked", "Steel Drums"),
)
TIMPANI, ORCHESTRA_HIT, CHOIRS = 47, 55, range(52, 55)
# Where a low lead would leave the band no room under a tune, a higher relative takes over.
HIGHER = {41: 40, 42: 40, 43: 40, 57: 56, 58: 56, 60: 56, 66: 65, 67: 65, 69: 68, 70: 71}
CELLO, BASSOON, BOWED = 42, 70, (40, 41, 110)
# Chords on a violin or a trumpet stand for a section.
SECTIONS = dict.fromkeys((*range(40, 44), 110), 48) | dict.fromkeys((*range(56, 61), *range(64, 68)), 61)
PAN, CENTRE, WIDEST_PAN = 10, 64, 48
MOST_CHORDAL, LEAST_COVERAGE, SHADOW_SHARE = 4, 0.2, 0.75
BASS_BELOW, COUNTERMELODY_ABOVE, RIGHT_HAND_FROM, HIGHEST_FLOOR, LOWEST_BASS_NEEDED = 50, 62, 70, 57, 40
LEAD_LEVEL, FADING_LEAD_LEVEL, LOUDEST, SOFTEST, PEDALLED_SHARE = 102, 120, 104, 58, 0.4


@dataclass(frozen=True, eq=False)
class Member:
    """An instrument of the donor, with its accompanying notes."""

    notes: Heard
    program: int
    coverage: float  # the share of bars that it plays in

    @cached_property
    def height(self) -> float:
        return float(np.median(self.notes.pitch))

    @cached_property
    def single_share(self) -> float:
        """Of its attacks, those that are one note."""
        return float((np.bincount(self.notes.attacks()) == 1).mean())

    @property
    def loudness(self) -> float:
        return float(np.median(self.notes.velocity * self.notes.level))

    @property
    def is_pedalled(self) -> bool:
        return self.program in KEYBOARDS and bool((self.notes.ring_end > self.notes.end).mean() > PEDALLED_SHARE)

    @property
    def is_countermelody(self) -> bool:
        return self.single_share > 0.75 and self.height > COUNTERMELODY_ABOVE


def accompanists(analysis: Analysis, frame: Frame) -> tuple[Member | None, list[Member]]:
    """The bass, if one instrument is given over to it, and the others with the most important first."""
    heard, is_tune = analysis.heard, analysis.tune[analysis.heard.row]

    def member(rows: Mask) -> Member:
        bars, program = frame.place(heard.start[rows])[0], int(np.bincount(heard.program[rows]).argmax())
        one = Member(heard.select(rows), program, len(np.unique(bars[bars >= 0])) / len(frame.bars))
        is_section = program in SECTIONS and one.single_share < 0.5 and one.height >= BASS_BELOW
        return replace(one, program=SECTIONS[program]) if is_section else one

    rows_of: dict[Member, Mask] = {}
    for instrument in np.unique(heard.instrument):
        mine = heard.instrument == instrument
        # What a pianist plays high up beside the tune belongs to the tune.
        rows = mine & ~is_tune & ((heard.pitch < RIGHT_HAND_FROM) | (is_tune[mine].mean() < 0.1))
        if rows.sum() > mine.sum() / 4 and (one := member(rows)).program not in (TIMPANI, ORCHESTRA_HIT):
            rows_of[one] = rows
    members = [one for one in rows_of if one.program not in KEYBOARDS]
    for program in KEYBOARDS:  # A pianist's hands often have a track each.
        tracks = [one for one in rows_of if one.program == program]
        if hands := [one for one in tracks if not one.is_countermelody] or tracks[:1]:
            members.append(member(np.any([rows_of[one] for one in hands], 0)))
    least = LEAST_COVERAGE * max((one.coverage for one in members), default=0)
    members = sorted((one for one in members if one.coverage > least), key=_importance, reverse=True)
    basses = [one for one in members if one.program in BASSES or (one.height < BASS_BELOW and one.single_share > 0.8)]
    bass = max(basses, key=lambda one: one.coverage + 0.3 * (one.program in BASSES) - one.height / 50, default=None)
    others = [one for one in members if one not in basses and note_range(one.program)[0] <= HIGHEST_FLOOR]
    tune = heard.start[is_tune]
    others = [one for one in others if not _shadows(one.notes.start, tune)] or others
    if bass and bass.program not in (*BASSES, *SINGLE_LINES) and not others:
        return None, [bass]  # A left hand or a guitar alone, which has to give the chords too.
    if others and not bass and _is_a_line(lowest := lowest_of(others), len(others) > 1):
        bass, others = lowest, [one for one in others if one is not lowest]
    if bass and bass.program in SINGLE_LINES and note_range(bass.program)[0] > LOWEST_BASS_NEEDED:
        bass = replace(bass, program=CELLO if bass.program in BOWED else BASSOON)
    distinct = [
        one
        for index, one in enumerate(others)
        if one.program in SINGLE_LINES or all(earlier.program != one.program for earlier in others[:index])
    ]
    return bass, distinct[:MOST_CHORDAL]


def lowest_of(members: list[Member]) -> Member:
    """Of those who play throughout."""
    return min(members, key=lambda one: np.percentile(one.notes.pitch, 10) - 24 * one.coverage)


def _is_a_line(member: Member, has_company: bool) -> bool:
    is_broken_chord = member.program in (*KEYBOARDS, *GUITARS) or not has_company
    return member.program in SINGLE_LINES or (member.single_share > 0.8 and not is_broken_chord)


def _shadows(starts: Floats, tune: Floats) -> bool:
    """A second voice in the rhythm of the tune belongs to that tune."""
    own, tunes = (set(np.rint(beats * 4).tolist()) for beats in (starts, tune))
    bars = {step // 16 for step in own}
    return len(own & tunes) > SHADOW_SHARE * len(own | {step for step in tunes if step // 16 in bars})


def _importance(member: Member) -> float:
    """The rhythm section first, and chords before single lines."""
    role = 3 + (member.program in (*KEYBOARDS, *GUITARS)) - member.single_share - member.is_countermelody
    return member.coverage * role * sqrt(member.loudness)


def seated(members: list[Member], song: Song) -> dict[Member, Player]:
    """Named by their families."""
    players, count = {}, Counter[str]()
    for member in members:
        family = "Choir" if member.program in CHOIRS else FAMILIES[member.program // 8]
        count[family] += 1
        name = family if count[family] == 1 else f"{family} {count[family]}"
        pan = _pan(member.notes, song) if members[1:] else 0
        players[member] = Player(name, (member.program,), pan=pan, pedal=member.is_pedalled)
    return players


def balanced(loudness: dict[Player, float]) -> list[Player]:
    """As in the donor, but with nobody lost."""
    loudest = max(loudness.values())
    return [replace(one, level=max(round(LOUDEST * own / loudest), SOFTEST)) for one, own in loudness.items()]


def lead(analysis: Analysis) -> Player:
    """In the middle and on top, wherever the donor has it."""
    programs = analysis.heard.program[analysis.tune[analysis.heard.row]]
    program = int(np.bincount(programs, minlength=1).argmax())
    program = 0 if program in (*BASSES, TIMPANI, ORCHESTRA_HIT) else program
    chosen = (program, HIGHER[program]) if program in HIGHER else (program,)
    return Player(MELODY, chosen, level=FADING_LEAD_LEVEL if program in (*KEYBOARDS, *GUITARS) else LEAD_LEVEL)


def _pan(notes: Heard, song: Song) -> int:
    """Where its channels stand in the middle of its part."""
    ports, tick = track_ports(song.events), np.median(song.notes["start"][notes.row])
    pans = dict.fromkeys(song.channels_of(song.notes[notes.row]).tolist(), CENTRE)
    for event in sorted(one for one in song.events if one.data[0] >> 4 == 0xB and one.data[1] == PAN):
        if event.tick <= tick and (channel := ports[event.track] + event.data[0] % 16) in pans:
            pans[channel] = event.data[2]
    return round(float(np.clip(np.mean(list(pans.values())) - CENTRE, -WIDEST_PAN, WIDEST_PAN)))
