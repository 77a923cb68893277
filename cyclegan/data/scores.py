"""Labelled scores as songs: OpenEWLD's lead sheets, and When in Rome's pieces with their Roman numerals."""

import re
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cyclegan.data.labelled import Labelled
from cyclegan.song.grid import written_grid
from cyclegan.song.harmony import QUALITIES, SEVENTH, SIXTH, Chord, Key, Span
from cyclegan.song.song import FIRST, METER, TEMPO, Event, Part, Song, new_notes

Value = TypeVar("Value")

TICKS, VELOCITY, USUAL_BPM = 480, 80, 110
VOICE_PROGRAM = 73
LOWEST_BLOCK_BASS, LOWEST_BLOCK_NOTE = 36, 48
# Where a set of notes has two names, or an extension blurs it, the likelier comes first.
NAMING_ORDER = ("7", "min7", "maj7", "hdim7", "dim7", "aug7", "minmaj7", "maj", "min", "dim", "aug", "sus4", "sus2")


class _Note(NamedTuple):
    start: int
    end: int
    pitch: int
    staff: int


def read_lead_sheet(path: Path) -> Labelled:
    """The tune on one track, over its chords as blocks on another."""
    score = _parse(path)
    bars = _bars(score)
    tune = _top_notes(_notes(score, bars))
    changes = {
        start + _ticks(symbol.offset): named_chord(symbol)
        for bar, start in bars
        for symbol in bar.flatten().getElementsByClass("ChordSymbol")
    }
    end = bars[-1][1] + _ticks(bars[-1][0].duration.quarterLength)
    strikes = sorted({*changes, *(start for _, start in bars), end})
    blocks, chord = [], None
    for start, until in zip(strikes, strikes[1:], strict=False):
        if chord := changes.get(start, chord):
            pitches = [LOWEST_BLOCK_BASS + chord.bass, *(LOWEST_BLOCK_NOTE + tone for tone in chord.tones)]
            blocks += [_Note(start, until, pitch, 1) for pitch in pitches]
    song = _song(path, score, bars, [*tune, *blocks], [VOICE_PROGRAM, 0])
    signatures = {start: bar.keySignature.sharps for bar, start in bars if bar.keySignature is not None}
    # The files call nearly every key major, so the last chord says which of the signature's two it is.
    last = [chord for chord in changes.values() if chord][-1]
    is_minor = any(last.root == Key.of_signature(sharps, True).tonic for sharps in list(signatures.values())[-1:])
    keys = {start: Key.of_signature(sharps, is_minor) for start, sharps in signatures.items()}
    grid = written_grid(song)
    return Labelled(song, grid, _spans(changes, song), _spans(keys, song), song.notes["part"] == 0)


def read_analysed_score(path: Path) -> Labelled:
    """The tune is model-labelled: the top line of the top staff, which in a song is the voice."""
    score = _parse(path)
    bars = _bars(score)
    notes = _notes(score, bars)
    staves = len(score.parts)
    # A piano's two staves are one instrument.
    players = [note._replace(staff=min(note.staff, max(staves - 2, 0))) for note in notes]
    song = _song(path, score, bars, players, [*[VOICE_PROGRAM] * (staves - 2), 0])
    starts: dict[int, int] = {}
    for bar, start in bars:
        starts.setdefault(bar.number, start - _ticks(bar.paddingLeft) * (not starts))
    numerals = _numerals(path.with_suffix(".rntxt"))
    # A score and its analysis do not always agree on whether the pickup is bar 0 or bar 1.
    placings = [
        {starts[bar + by] + tick: heard for bar, tick, *heard in numerals if bar + by in starts} for by in (0, 1, -1)
    ]
    placed = max(placings, key=lambda placing: sum(_fits(note, placing.get(note.start, [None])[0]) for note in notes))
    chords, keys = ({tick: heard[index] for tick, heard in placed.items()} for index in (0, 1))
    tune = {note[:3] for note in _top_notes([note for note in notes if note.staff == 0])}
    is_tune = np.array([note in tune for note in song.notes[["start", "end", "pitch"]].tolist()])
    return Labelled(song, written_grid(song), _spans(chords, song), _spans(keys, song), is_tune)


def named_chord(chord: Any) -> Chord | None:
    """Of a music21 chord; None where no quality fits."""
    if not chord.pitches:
        return None
    root, bass = chord.root().pitchClass, chord.bass().pitchClass
    steps = {(pitch.pitchClass - root) % 12 for pitch in chord.pitches}
    if kind := getattr(chord, "chordKind", None):  # A symbol's bass need not be of its chord.
        steps = {pitch.pitchClass for pitch in type(chord)(root="C", kind=kind).pitches}
    for quality in NAMING_ORDER:
        if steps >= set(QUALITIES[quality]):
            sixth = SIXTH in steps and quality in ("maj", "min")
            return Chord(root, quality, bass, (SIXTH,) * sixth + (SEVENTH,) * (quality == "sus4" and SEVENTH in steps))
    return None


def _fits(note: _Note, chord: Chord | None) -> bool:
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
        for bar in _parse(text, format="romanText").parts[0].getElementsByClass("Measure")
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
    return named_chord(numeral)


def _parse(source: Path | str, **options: str) -> Any:
    from music21 import converter

    with warnings.catch_warnings(action="ignore"):
        return converter.parse(source, forceSource=True, **options)  # type: ignore[arg-type]


def _ticks(quarters: Any) -> int:
    return round(float(quarters) * TICKS)


def _bars(score: Any) -> list[tuple[Any, int]]:
    """The top staff's bars with their ticks. A pickup is filled up with silence."""
    bars = list(score.parts[0].getElementsByClass("Measure"))
    return [(bar, _ticks(bar.offset + bars[0].paddingLeft)) for bar in bars]


def _notes(score: Any, bars: list[tuple[Any, int]]) -> list[_Note]:
    """With ties joined, and without grace notes."""
    found: list[_Note] = []
    for staff, part in enumerate(score.parts):
        tied: dict[tuple[int, int], int] = {}
        for bar, (_, bar_start) in zip(part.getElementsByClass("Measure"), bars, strict=False):
            for element in bar.flatten().notes:
                start = bar_start + _ticks(element.offset)
                end = start + _ticks(element.quarterLength)
                if end == start or "Harmony" in element.classes:
                    continue
                for note in getattr(element, "notes", [element]):
                    if not note.isNote:
                        continue
                    index = tied.pop((start, note.pitch.midi), len(found))
                    if index < len(found):
                        found[index] = found[index]._replace(end=end)
                    else:
                        found.append(_Note(start, end, note.pitch.midi, staff))
                    if note.tie and note.tie.type != "stop":
                        tied[end, note.pitch.midi] = index
    return found


def _top_notes(notes: Iterable[_Note]) -> list[_Note]:
    top: list[_Note] = []
    for note in sorted(notes, key=lambda note: (note.start, -note.pitch)):
        if not top or note.start >= top[-1].end or (note.start > top[-1].start and note.pitch > top[-1].pitch):
            top.append(note._replace(staff=0))
    return top


def _song(path: Path, score: Any, bars: list[tuple[Any, int]], played: list[_Note], programs: list[int]) -> Song:
    marks = [mark.getQuarterBPM() for mark in score.recurse().getElementsByClass("MetronomeMark")]
    bpm = next((mark for mark in marks if mark and mark > 20), USUAL_BPM)
    events, meter, written = [Event(0, FIRST, 0, TEMPO + round(6e7 / bpm).to_bytes(3))], (4, 2), None
    for index, (bar, start) in enumerate(bars):
        if bar.timeSignature:
            meter = bar.timeSignature.numerator, bar.timeSignature.denominator.bit_length() - 1
        tick = start if index else 0
        on_a_bar_line = written and (tick - written[1]) * 2 ** meter[1] % (4 * TICKS * meter[0]) == 0
        is_whole = bar.duration.quarterLength * 2 ** meter[1] == 4 * meter[0]
        if not written or written[0] != meter or (is_whole and not on_a_bar_line):
            events.append(Event(tick, FIRST, 0, METER + bytes((*meter, 24, 8))))
            written = meter, tick
    start, end, pitch, staff = np.array(sorted(played)).T
    parts = tuple(Part(index + 1, index, program, "pitched") for index, program in enumerate(programs))
    events += [Event(0, FIRST, part.track, bytes((0xC0 + part.channel, part.program))) for part in parts]
    notes = new_notes(start, end, pitch, VELOCITY, staff)
    notes["origin"] = np.arange(len(notes))
    return Song(f"{path.stem}.mid", TICKS, notes, parts, tuple(events), (0,) * (len(parts) + 1))


def _spans(changes: dict[int, Value], song: Song) -> tuple[Span[Value], ...]:
    grid = written_grid(song)
    ticks = sorted(changes)
    beats = grid.in_beats([*ticks, song.end_tick]).round(3).tolist()
    return tuple(Span(beats[index], beats[index + 1], changes[tick]) for index, tick in enumerate(ticks))
