"""Labelled scores as songs: OpenEWLD's lead sheets, and When in Rome's pieces with their Roman numerals."""

import re
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cyclegan.data.labelled import Labelled
from cyclegan.formats.assembly import Track, assembled, block_chords
from cyclegan.formats.midi import file_bytes
from cyclegan.formats.score_reader import TICKS, Written, WrittenNote, read_written
from cyclegan.formats.score_song import (
    Placed,
    chord_changes,
    key_changes,
    laid_out,
    tempo_changes,
    tied_notes,
    time_signatures,
)
from cyclegan.song.grid import written_grid
from cyclegan.song.harmony import QUALITIES, SEVENTH, SIXTH, Chord, Key, Span
from cyclegan.song.song import Song

VOICE_PROGRAM, VELOCITY = 73, 80
# Where a set of notes has two names, or an extension blurs it, the likelier comes first.
NAMING_ORDER = ("7", "min7", "maj7", "hdim7", "dim7", "aug7", "minmaj7", "maj", "min", "dim", "aug", "sus4", "sus2")


def read_lead_sheet(path: Path) -> Labelled:
    """The tune on one track, over its chords as blocks on another."""
    written, bars = _written_once(path)
    notes, changes = tied_notes(bars), chord_changes(bars)
    blocks = block_chords(changes, [*(bar.start for bar in bars), bars[-1].end])
    song = _song(path, written, bars, [_track(_top_notes(notes), VOICE_PROGRAM), _track(blocks.notes, 0)])
    keys = key_changes(written, bars, notes, changes)
    return Labelled(song, written_grid(song), _spans(changes, song), _spans(keys, song), song.notes["part"] == 0)


def read_analysed_score(path: Path) -> Labelled:
    """The tune is model-labelled: the top line of the top staff, which in a song is the voice."""
    written, bars = _written_once(path)
    notes = tied_notes(bars)
    staves = sorted({(note.part, note.staff) for note in notes})
    voices = staves[:-2]  # The last two are a piano's.
    tracks = [_track([note for note in notes if (note.part, note.staff) == staff], VOICE_PROGRAM) for staff in voices]
    piano = _track([note for note in notes if (note.part, note.staff) not in voices], 0)
    song = _song(path, written, bars, [*tracks, piano])
    starts: dict[int, int] = {}
    for bar in bars:
        # A pickup's numerals count from the start of a whole bar.
        start = bar.start if starts else bar.end - 4 * TICKS * bar.meter.numerator // bar.meter.denominator
        starts.setdefault(int(re.sub(r"\D", "", bar.bar.number) or 0), start)
    numerals = _numerals(path.with_suffix(".rntxt"))
    # A score and its analysis do not always agree on whether the pickup is bar 0 or bar 1.
    placings = [
        {starts[bar + by] + tick: heard for bar, tick, *heard in numerals if bar + by in starts} for by in (0, 1, -1)
    ]
    placed = max(placings, key=lambda placing: sum(_fits(note, placing.get(note.start, [None])[0]) for note in notes))
    chords, keys = ({tick: heard[index] for tick, heard in placed.items()} for index in (0, 1))
    tune = {note[:3] for note in _top_notes([note for note in notes if (note.part, note.staff) == staves[0]])}
    is_tune = np.array([note in tune for note in song.notes[["start", "end", "pitch"]].tolist()])
    return Labelled(song, written_grid(song), _spans(chords, song), _spans(keys, song), is_tune)


def _named_chord(chord: Any) -> Chord | None:
    """Of a music21 chord; None where no quality fits."""
    if not chord.pitches:
        return None
    root, bass = chord.root().pitchClass, chord.bass().pitchClass
    steps = {(pitch.pitchClass - root) % 12 for pitch in chord.pitches}
    for quality in NAMING_ORDER:
        if steps >= set(QUALITIES[quality]):
            sixth = SIXTH in steps and quality in ("maj", "min")
            return Chord(root, quality, bass, (SIXTH,) * sixth + (SEVENTH,) * (quality == "sus4" and SEVENTH in steps))
    return None


def _fits(note: WrittenNote, chord: Chord | None) -> bool:
    return chord is not None and note.pitch % 12 in chord.tones


def _numerals(path: Path) -> list[tuple[int, int, Any, Any]]:
    """Each one's bar, its tick in the bar, its chord and its key."""
    text = re.sub(r"( (?:b[\d.]+ )?[^b\s]\S*)\1(?=\s)", r"\1", path.read_text(encoding="utf-8"))  # Some are doubled.
    return [
        (
            bar.number,
            _ticks(numeral.offset + bar.paddingLeft),
            _numeral_chord(numeral.figure, numeral.key.tonicPitchNameWithCase),
            Key(numeral.key.tonic.pitchClass, numeral.key.mode == "minor"),
        )
        for bar in _parse_numerals(text).parts[0].getElementsByClass("Measure")
        if bar.numberSuffix in (None, "", "a")
        for numeral in bar.getElementsByClass("RomanNumeral")
        if numeral.key
    ]


@cache
def _numeral_chord(figure: str, key: str) -> Chord | None:
    """Suspensions, which the analyses write in brackets, count as the chord that they resolve to."""
    from music21 import roman

    cautious = roman.Minor67Default.CAUTIONARY
    numeral = roman.RomanNumeral(re.sub(r"\[.*?\]", "", figure), key, sixthMinor=cautious, seventhMinor=cautious)
    if re.match("It|Ger|Fr", figure):  # An augmented sixth sounds as a seventh chord on the flat sixth degree.
        home = numeral.secondaryRomanNumeralKey or numeral.key
        return Chord((home.tonic.pitchClass + 8) % 12, "7", numeral.bass().pitchClass)
    return _named_chord(numeral)


def _parse_numerals(text: str) -> Any:
    from music21 import converter

    with warnings.catch_warnings(action="ignore"):
        return converter.parse(text, forceSource=True, format="romanText")


def _ticks(quarters: Any) -> int:
    return round(float(quarters) * TICKS)


def _written_once(path: Path) -> tuple[Written, list[Placed]]:
    """Without repeats, which teach nothing new."""
    written = read_written(file_bytes(path))
    return written, laid_out(written, range(len(written.bars)))


def _top_notes(notes: Iterable[WrittenNote]) -> list[WrittenNote]:
    top: list[WrittenNote] = []
    for note in sorted(notes, key=lambda note: (note.start, -note.pitch)):
        if not top or note.start >= top[-1].end or (note.start > top[-1].start and note.pitch > top[-1].pitch):
            top.append(note)
    return top


def _track(notes: Iterable[tuple[int, ...]], program: int) -> Track:
    """With no name and one velocity, so that only the notes say which is the tune."""
    return Track("", program, notes=[(start, end, pitch, VELOCITY) for start, end, pitch, *_ in notes])


def _song(path: Path, written: Written, bars: list[Placed], tracks: list[Track]) -> Song:
    """It states nothing, as the analysis is to learn from it and be measured on it."""
    tempo = {0: tempo_changes(written, bars)[0]}
    return assembled(f"{path.stem}.mid", tracks, time_signatures(bars), tempo, None)


def _spans[Value](changes: dict[int, Value], song: Song) -> tuple[Span[Value], ...]:
    grid = written_grid(song)
    ticks = sorted(changes)
    beats = grid.in_beats([*ticks, song.end_tick]).round(3).tolist()
    return tuple(Span(beats[index], beats[index + 1], changes[tick]) for index, tick in enumerate(ticks))
