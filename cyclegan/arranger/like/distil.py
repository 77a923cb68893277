"""Puts the donor's players and their commonest bars together as a style."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.like.cast import Member, accompanists, balanced, lead, seated
from cyclegan.arranger.like.consensus import FEWEST_PAIRS, consensus, typical_bars
from cyclegan.arranger.like.drums import DRUMMER, drum_strokes, fill, kit
from cyclegan.arranger.like.frame import Frame, donor_frame
from cyclegan.arranger.like.lines import Soloist, bass_line, chord_line, line_for, soloist, without_its_bass
from cyclegan.arranger.like.transcript import Transcript, attacks_of
from cyclegan.arranger.pulse import eighths_tempo
from cyclegan.arranger.style import BASS, DRUM, FILL, HOLD, LEVELS, METERS, Groove, Line, Pattern, Style, drum_lines
from cyclegan.errors import CycleganError
from cyclegan.song.general_midi import SINGLE_LINES
from cyclegan.song.harmony import Chords
from cyclegan.song.played import Player
from cyclegan.song.song import Ints

FEWEST_PLAYED_BARS, LEAST_COVERAGE = 4, 0.25
MOST_CHORD_LINES, PRESENT_SHARE, STEADY, STEADY_DRUM = 3, 0.55, 0.55, 0.4
SLOWEST, FASTEST, FASTEST_SWUNG = 0.6, 1.5, 2.2  # against the donor's tempo
JAZZ_SEVENTHS, LOOSENESS, LONGEST_NAME = 0.5, 6.0, 40
STAND_IN = Player("Keys", (0,), level=80)  # where the donor has nobody for the chords, or for the bass


@dataclass(frozen=True)
class Band:
    frame: Frame
    bass: Transcript | None
    solo: Soloist | None  # where there is no bass
    chordal: Sequence[Transcript]
    drums: Sequence[Transcript]


def style_of(analysis: Analysis) -> Style:
    """Raises CycleganError where the song has no accompaniment to learn from."""
    key = (style_of, analysis.known_grid, analysis.corrections)
    return analysis.song.memo.recall(key, lambda: _distilled(analysis))


def _distilled(analysis: Analysis) -> Style:
    song, grid = analysis.song, analysis.grid
    if not len(analysis.heard) or analysis.is_bare:
        has = "only a tune" if len(analysis.heard) else "no pitched notes"
        raise CycleganError(f"{song.name} has {has}, so there is no accompaniment to learn a style from.")
    strokes = drum_strokes(analysis)
    frame = donor_frame(analysis, strokes.beat)
    if len(frame.bars) < FEWEST_PLAYED_BARS:
        raise CycleganError(f"{song.name} is too short to learn a style from: that takes {FEWEST_PLAYED_BARS} bars.")
    bass, others = accompanists(analysis, frame)
    members = [*filter(None, [bass]), *others]
    if max((one.coverage for one in members), default=0) < LEAST_COVERAGE:
        raise CycleganError(f"{song.name} has too little accompaniment to learn a style from.")

    genre = max(analysis.genre, key=analysis.genre.__getitem__, default="pop")
    harmony = _harmony(analysis.chords, genre, frame.swing)
    drums = kit(strokes, frame)
    drumming = float(np.median(strokes.velocity * strokes.level)) if drums else 0
    loudest = max(drumming, *(one.loudness for one in members))
    seats = seated(members, song, loudest)
    band = _band(bass, others, seats, drums, analysis.chords, harmony == "sevenths", frame)
    grooves, lines = _grooves(band)
    players = [lead(analysis), *seats.values(), STAND_IN, Player(DRUMMER, (0,), True, balanced(drumming, loudest))]
    players[1:] = [one for one in players[1:] if any(line.player == one.name for line in lines.values())]
    has_drums = players[-1].is_drums
    grooves[FILL] = fill(drums, lines, frame) if any(name in drums for name in grooves["medium"]) else {}
    bpm, title = eighths_tempo(grid, grid.beat_lengths_s(song)), _title(song.name)
    return Style(
        f"like {title}",
        genre,
        f"The accompaniment of {title}.",
        (max(round(SLOWEST * bpm), 1), round((FASTEST_SWUNG if frame.swing else FASTEST) * bpm) + 1),
        frame.swing,
        harmony,
        LOOSENESS,
        {player.name: player for player in players},
        (drum_lines(DRUMMER) if has_drums else {}) | lines,
        {(frame.meter, level): groove for level, groove in grooves.items()},
        _ending(grooves["full"], lines, "crash" in drums),
    )


def _title(name: str) -> str:
    return "".join(filter(str.isprintable, Path(name).stem))[:LONGEST_NAME].strip() or "a song"


def _harmony(chords: Chords, genre: str, swing: bool) -> str:
    sevenths = sum((end - start) * (len(chord.tones) > 3) for start, end, chord in chords if chord)
    share = sevenths / (sum(end - start for start, end, chord in chords if chord) or 1)
    if share > JAZZ_SEVENTHS / (2 if swing and genre == "jazz" else 1):
        return "sevenths"
    return "triads" if genre == "classic" else "as written"


def _band(
    bass: Member | None,
    others: list[Member],
    seats: dict[Member, Player],
    drums: dict[str, Transcript],
    chords: Chords,
    is_jazz: bool,
    frame: Frame,
) -> Band:
    attacks = {member: attacks_of(member.notes, frame, chords) for member in seats}
    solo = None
    if bass is None:
        lowest = min(others, key=lambda one: np.percentile(one.notes.pitch, 10) - 24 * one.coverage)
        others = [one for one in others if one is not lowest]
        if lowest.program in SINGLE_LINES:
            bass = lowest
        else:
            solo = soloist(seats[lowest], attacks[lowest], is_jazz, frame)
    voices = sorted((one for one in others if one.program in SINGLE_LINES), key=lambda one: -one.height)
    voice_of = {one: 3 - index % 3 for index, one in enumerate(voices)}
    return Band(
        frame,
        bass_line(seats[bass], attacks[bass], frame) if bass else None,
        solo,
        [
            chord_line(seats[one], without_its_bass(attacks[one], one), is_jazz, voice_of.get(one, 0), frame)
            for one in others
        ],
        [one for name, one in drums.items() if name != "crash"],  # The arranger knows where a crash goes.
    )


def _grooves(band: Band) -> tuple[dict[str, Groove], dict[str, Line]]:
    """By level, and the lines that they use. A level that the donor hardly has is played as the nearest."""
    grooves: dict[str, Groove] = {}
    lines: dict[str, Line] = {}
    firsts = band.frame.bars[::2]
    pitched = [*filter(None, [band.bass]), *(band.solo.split if band.solo else ()), *band.chordal]
    onsets = [one.onsets for one in pitched]
    is_played = np.hstack(onsets).reshape(len(firsts), -1).any(1)
    onsets += [np.hstack([one.onsets for one in band.drums])] if band.drums else []
    for index, level in enumerate(LEVELS):
        distance = np.array([abs(bar.level - index) + 1.5 * (not bar.is_sung) for bar in firsts]) + 9 * ~is_played
        pairs = np.flatnonzero(distance <= min(np.sort(distance)[:FEWEST_PAIRS][-1], distance[is_played].max()))
        groups = list(typical_bars(onsets, pairs, 3 if band.frame.swing else 2))
        playing = _playing(band, groups)
        grooves[level] = {line.name: patterns for line, patterns in playing.items()}
        lines |= {line.name: line for line in playing}
    return grooves, lines


def _playing(band: Band, groups: list[Ints]) -> dict[Line, tuple[Pattern, ...]]:
    """Those who keep to a pattern in the commonest bars. Somebody always gives the bass, and somebody the chords."""
    frame, bars = band.frame, groups[0]

    def patterns(transcript: Transcript, least_fit: float = 0) -> tuple[Pattern, ...]:
        """One for each group, so that the players change together, or one for all."""
        found = [
            consensus(transcript, group, frame) if transcript.onsets[group].any(1).mean() > PRESENT_SHARE else None
            for group in groups
        ]
        if not found[0] or found[0].fit < least_fit:
            return ()
        every = [one.pattern if one and one.fit >= least_fit else found[0].pattern for one in found]
        return tuple(dict.fromkeys(every) if frame.swing or len(set(every)) == 1 else every)

    def held(sign: str) -> tuple[Pattern, ...]:
        return (((sign, *HOLD * (METERS[frame.meter] - 1)),),)

    base = [band.bass] if band.bass else band.solo.reading(bars) if band.solo else []
    playing = {one.line: patterns(one) or held("1" if one.line.plays == BASS else "x") for one in base}
    steady = [(one.line, found) for one in band.chordal if (found := patterns(one, STEADY))]
    playing |= dict(steady[:MOST_CHORD_LINES])
    if not _states_the_chords(playing):
        able = (one for one in band.chordal if one.line not in playing and _has_chords(one))
        if first := max(able, key=lambda one: one.onsets[bars].any(1).mean() > PRESENT_SHARE, default=None):
            playing[first.line] = patterns(first) or held("x")
        if not _states_the_chords(playing):
            playing[first.line if first else line_for("keys", STAND_IN, "close", [])] = held("x")
    return playing | {one.line: found for one in band.drums if (found := patterns(one, STEADY_DRUM))}


def _has_chords(transcript: Transcript) -> bool:
    return len({hit.sign for bar in transcript.bars for hit in bar.values()} - {"x"}) != 1


def _states_the_chords(playing: dict[Line, tuple[Pattern, ...]]) -> bool:
    """Whether a whole chord, or two notes of it, are heard whichever patterns are chosen."""
    signs = [
        set.intersection(*({*"".join(bar)} for pattern in patterns for bar in pattern))
        if any(not {*"".join(bar)} & {*"xXou"} for pattern in patterns for bar in pattern)
        else {*"123"}
        for line, patterns in playing.items()
        if line.plays != BASS
    ]
    return len(set[str]().union(*signs) & {*"123456"}) > 1


def _ending(full: Groove, lines: dict[str, Line], has_crash: bool) -> Groove:
    """One chord, held."""
    ending = {}
    for name, patterns in full.items():
        plays, signs = lines[name].plays, {*"".join(word for bar in patterns[0] for word in bar)} & {*"xXou123456"}
        if plays != DRUM:
            sign = "1" if plays == BASS else min(signs) if len(signs) == 1 and min(signs).isdigit() else "X"
            ending[name] = "12 34 5 -" if plays == "spread" else f"{sign} - - -"
        elif name == "kick":
            ending |= dict.fromkeys(["kick", "crash"][: 1 + has_crash], "X . . .")
    return {name: ((tuple(text.split()),),) for name, text in ending.items()}
