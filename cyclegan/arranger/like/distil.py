"""Puts the donor's players and their commonest bars together as a style."""

from pathlib import Path

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.like.cast import Member, accompanists, balanced, lead, lowest_of, seated
from cyclegan.arranger.like.drums import DRUMMER, drum_strokes, fill, kit
from cyclegan.arranger.like.frame import Frame, donor_frame
from cyclegan.arranger.like.grooves import STAND_IN, Band, band_grooves, ending
from cyclegan.arranger.like.lines import bass_line, chord_line, soloist, without_its_bass
from cyclegan.arranger.like.transcript import Transcript, attacks_of
from cyclegan.arranger.pulse import eighths_tempo
from cyclegan.arranger.style import FILL, Style, drum_lines
from cyclegan.errors import CycleganError
from cyclegan.song.general_midi import SINGLE_LINES
from cyclegan.song.harmony import Chords
from cyclegan.song.played import Player

FEWEST_PLAYED_BARS, LEAST_COVERAGE = 4, 0.25
SLOWEST, FASTEST, FASTEST_SWUNG = 0.6, 1.5, 2.2  # against the donor's tempo
JAZZ_SEVENTHS, LOOSENESS, LONGEST_NAME = 0.5, 6.0, 40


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
    seats = seated(members, song)
    grooves, lines = band_grooves(_band(bass, others, seats, drums, analysis.chords, harmony == "sevenths", frame))
    playing = {line.player for line in lines.values()}
    loudness = {player: member.loudness for member, player in seats.items() if player.name in playing}
    if DRUMMER in playing:
        loudness[Player(DRUMMER, (0,), is_drums=True)] = float(np.median(strokes.velocity * strokes.level))
    players = [lead(analysis), *balanced(loudness), *[STAND_IN] * (STAND_IN.name in playing)]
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
        (drum_lines(DRUMMER) if DRUMMER in playing else {}) | lines,
        {(frame.meter, level): groove for level, groove in grooves.items()},
        ending(grooves["full"], lines, "crash" in drums),
    )


def _title(name: str) -> str:
    return "".join(filter(str.isprintable, Path(name).stem))[:LONGEST_NAME].strip() or "a song"


def _harmony(chords: Chords, genre: str, swing: bool) -> str:
    sevenths = sum((end - start) * (len(chord.tones) > 3) for start, end, chord in chords if chord)
    share = sevenths / (sum(end - start for start, end, chord in chords if chord) or 1)
    if genre == "classic" and not swing:
        return "as written" if share > JAZZ_SEVENTHS else "triads"
    return "sevenths" if share > JAZZ_SEVENTHS / (2 if swing and genre == "jazz" else 1) else "as written"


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
        lowest = lowest_of(others)
        solo, others = (
            soloist(seats[lowest], attacks[lowest], is_jazz, frame),
            [one for one in others if one is not lowest],
        )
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
