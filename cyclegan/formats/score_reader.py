"""A MusicXML score as it is written: its bars once each, at concert pitch, with ticks counted inside the bar."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cyclegan.errors import CycleganError
from cyclegan.formats.drum_staff import DRUM_AT, SNARE
from cyclegan.formats.midi import MOST_BEATS, TOO_LONG
from cyclegan.formats.repeats import Signs
from cyclegan.formats.score_file import score_root
from cyclegan.formats.score_symbols import read_harmony
from cyclegan.song.general_midi import instrument_names
from cyclegan.song.grid import Meter
from cyclegan.song.harmony import Chord
from cyclegan.text import as_title

TICKS = 480
MOST_PARTS = 200
STEPS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
VELOCITIES = {"ppp": 30, "pp": 40, "p": 52, "mp": 66, "mf": 80, "f": 94, "ff": 108, "fff": 120}
JUMP_WORDS = {
    "da_capo": re.compile(r"\bD\. ?C\b|\bDC al\b|(?i:\bda capo)"),
    "dal_segno": re.compile(r"\bD\. ?S\b|\bDS al\b|(?i:\bdal segno)"),
    "fine": re.compile(r"(?i)^\W*fine\W*$"),
    "to_coda": re.compile(r"(?i)^\W*(to|al) coda"),
    "coda": re.compile(r"(?i)^\W*coda\W*$"),
}
JUMP_SOUNDS = {"da_capo": "dacapo", "dal_segno": "dalsegno", "fine": "fine", "to_coda": "tocoda", "segno": "segno"}


class WrittenNote(NamedTuple):
    start: int
    end: int
    pitch: int
    part: int
    staff: int  # of its part, from 0
    is_tied: bool  # to the next
    is_drum: bool


@dataclass
class WrittenBar:
    number: str
    meter: Meter | None = None
    filled: int = 0  # ticks
    signature: tuple[int, bool] | None = None  # its sharps, and whether it is called minor
    signs: Signs = field(default_factory=Signs)
    notes: list[WrittenNote] = field(default_factory=list)
    chords: dict[int, Chord | None] = field(default_factory=dict)
    tempos: dict[int, float] = field(default_factory=dict)  # quarter notes a minute
    velocities: dict[int, dict[int, int]] = field(default_factory=dict)  # by part and tick
    pedals: list[tuple[int, int, bool]] = field(default_factory=list)  # part, tick, and whether it goes down
    lyrics: dict[int, dict[str, dict[int, str]]] = field(default_factory=dict)  # by part, verse and tick


class WrittenPart(NamedTuple):
    name: str
    program: int


class Written(NamedTuple):
    title: str
    composer: str
    parts: list[WrittenPart]
    bars: list[WrittenBar]


def read_written(data: bytes) -> Written:
    root = score_root(data)
    by_part: dict[str, list[tuple[str, Element]]] = {}
    for outer in root.iterfind("part" if root.tag == "score-partwise" else "measure"):
        for inner in outer:
            part, measure = (outer, inner) if outer.tag == "part" else (inner, outer)
            (measures := by_part.setdefault(part.get("id", ""), [])).append((measure.get("number", ""), inner))
            if len(by_part) > MOST_PARTS:
                raise CycleganError(f"the score has more than {MOST_PARTS} parts")
            if len(measures) > MOST_BEATS:
                raise CycleganError(TOO_LONG)
    listed = {part.get("id"): part for part in root.iterfind("part-list/score-part")}
    bars = [WrittenBar(number) for number, _ in max(by_part.values(), key=len, default=[])]
    parts = []
    for index, (name, measures) in enumerate(by_part.items()):
        where = "its list of parts"
        try:
            listing = listed.get(name, Element("score-part"))
            parts.append(_part(listing))
            reader = _PartReader(index, listing)
            for bar, (_, measure) in zip(bars, measures, strict=False):
                where = f"bar {as_title(bar.number)[:10]}"
                reader.read(measure, bar)
        except (ValueError, KeyError, ArithmeticError):
            raise CycleganError(f"the score has an impossible value in {where}") from None
    title = root.findtext("movement-title") or root.findtext("work/work-title")
    return Written(as_title(title), as_title(root.findtext("identification/creator[@type='composer']")), parts, bars)


def _part(listing: Element) -> WrittenPart:
    name = as_title(listing.findtext("part-name"))
    if program := listing.findtext("midi-instrument/midi-program"):
        return WrittenPart(name, min(max(int(program) - 1, 0), 127))
    called = f"{name} {listing.findtext('score-instrument/instrument-name', '')}".casefold()
    known = enumerate(instrument_names() if called.strip() else ())
    matches = [(len(one), program) for program, one in known if one.casefold() in called]
    return WrittenPart(name, max(matches, default=(0, 0))[1])


class _PartReader:
    def __init__(self, part: int, listing: Element) -> None:
        self.part, self.divisions, self.transposition = part, 1.0, 0
        self.at = self.chord_at = 0.0
        self.drums = {
            instrument.get("id"): int(key) - 1
            for instrument in listing.iterfind("midi-instrument")
            if (key := instrument.findtext("midi-unpitched"))
        }

    def read(self, measure: Element, bar: WrittenBar) -> None:
        self.at = self.chord_at = 0.0
        has_chords = bool(bar.chords)  # from a part above
        for element in measure:
            match element.tag:
                case "note":
                    self._note(element, bar)
                case "backup":
                    self.at = max(self.at - self._ticks(element, "duration"), 0)
                case "forward":
                    self.at += max(self._ticks(element, "duration"), 0)
                case "attributes":
                    self._attributes(element, bar)
                case "direction" | "sound":
                    self._direction(element, bar)
                case "barline":
                    self._bar_line(element, bar.signs)
                case "harmony" if not has_chords:
                    with suppress(CycleganError, ValueError):
                        chord = read_harmony(element)
                        bar.chords.setdefault(self._tick(element), chord and chord.transposed(self.transposition))
            bar.filled = max(bar.filled, round(self.at))

    def _ticks(self, element: Element, tag: str) -> float:
        return float(element.findtext(tag) or 0) * TICKS / self.divisions

    def _tick(self, element: Element) -> int:
        return max(round(self.at + self._ticks(element, "offset")), 0)

    def _attributes(self, attributes: Element, bar: WrittenBar) -> None:
        self.divisions = abs(float(attributes.findtext("divisions") or self.divisions))
        if (shift := attributes.find("transpose")) is not None:
            octaves = int(shift.findtext("octave-change") or 0)
            self.transposition = round(float(shift.findtext("chromatic") or 0)) + 12 * octaves
        if (beats := attributes.findtext("time/beats")) and not bar.meter:
            bar.meter = Meter(sum(map(int, beats.split("+"))), int(attributes.findtext("time/beat-type", "")))
            if min(bar.meter) < 1:
                raise ValueError
        mode = attributes.findtext("key/mode", "").strip()
        is_pitched = attributes.findtext("clef/sign") != "percussion" and not self.drums
        if (fifths := attributes.findtext("key/fifths")) and is_pitched and mode != "none":
            signature = int(fifths) + 7 * self.transposition, mode == "minor"
            # Horns and trumpets often have no signature, so an instrument in C knows better.
            if not bar.signature or (self.transposition % 12 == 0 and abs(bar.signature[0]) > 7):
                bar.signature = signature

    def _note(self, note: Element, bar: WrittenBar) -> None:
        if note.find("grace") is not None:
            return
        length = max(self._ticks(note, "duration"), 0)
        if note.find("chord") is None:
            self.chord_at, self.at = self.at, self.at + length
        start, end, head = round(self.chord_at), round(self.chord_at + length), note.findtext("notehead", "normal")
        if end == start or note.find("cue") is not None or head == "slash":
            return
        if (pitch := note.find("pitch")) is not None:
            key = 12 * (int(pitch.findtext("octave", "")) + 1) + STEPS[pitch.findtext("step", "").strip()]
            key += round(float(pitch.findtext("alter") or 0)) + self.transposition
        elif (drum := note.find("unpitched")) is not None:
            place = drum.findtext("display-step", "") + drum.findtext("display-octave", "")
            named = next((one.get("id") for one in note.iterfind("instrument")), next(iter(self.drums), None))
            key = self.drums.get(named, DRUM_AT.get((place, head), SNARE))
        else:
            return
        is_tied = any(tie.get("type") == "start" for tag in ("tie", "tied") for tie in note.iter(tag))
        if 0 <= key < 128:
            staff = int(note.findtext("staff") or 1) - 1
            bar.notes.append(WrittenNote(start, end, key, self.part, staff, is_tied, pitch is None))
        for place_in_note, lyric in enumerate(note.findall("lyric"), 1):
            if text := as_title(" ".join(text.text or "" for text in lyric.iterfind("text"))):
                runs_on = lyric.findtext("syllabic") in ("begin", "middle") or text.endswith("-")
                verse = bar.lyrics.setdefault(self.part, {}).setdefault(lyric.get("number", str(place_in_note)), {})
                verse.setdefault(start, text.rstrip("-") + ("-" if runs_on else " "))

    def _direction(self, direction: Element, bar: WrittenBar) -> None:
        tick = self._tick(direction)
        sound = {name: value for one in direction.iter("sound") for name, value in one.items()}
        if bpm := float(sound.get("tempo") or 0) or _metronome(direction):
            bar.tempos[tick] = min(1000, max(10, bpm))
        for mark in direction.iterfind("direction-type/dynamics/*"):
            if mark.tag in VELOCITIES:
                bar.velocities.setdefault(self.part, {})[tick] = VELOCITIES[mark.tag]
        for pedal in direction.iter("pedal"):
            moves = {"start": [True], "stop": [False], "change": [False, True]}.get(pedal.get("type", ""), [])
            bar.pedals += [(self.part, tick, is_down) for is_down in moves]
        words = as_title(" ".join(words.text or "" for words in direction.iter("words")))
        found = {sign for sign, pattern in JUMP_WORDS.items() if pattern.search(words)}
        found |= {sign for sign, name in JUMP_SOUNDS.items() if sound.get(name, "no") != "no"}
        if not found:
            found = {sign for sign in ("segno", "coda") if direction.find(f"direction-type/{sign}") is not None}
            found = {"to_coda" if sign == "coda" and self.at else sign for sign in found}
        for sign in found:
            setattr(bar.signs, sign, True)

    def _bar_line(self, line: Element, signs: Signs) -> None:
        for repeat in line.iterfind("repeat"):
            if repeat.get("direction") == "forward":
                signs.opens = True
            else:
                signs.times = max(int(repeat.get("times") or 2), 1)
        for ending in line.iterfind("ending"):
            if ending.get("type") == "start":
                numbers = re.findall(r"\d{1,2}", ending.get("number", "").strip() or ending.text or "")
                signs.ending = frozenset(map(int, numbers))
            else:
                signs.stops_ending = True
        signs.segno |= line.find("segno") is not None


def _metronome(direction: Element) -> float:
    """In quarter notes a minute; 0 where there is none."""
    for mark in direction.iter("metronome"):
        if number := re.search(r"\d+(\.\d+)?", mark.findtext("per-minute", "")):
            dot = 1 if mark.find("beat-unit-dot") is None else 1.5
            return float(number[0]) * QUARTERS.get(mark.findtext("beat-unit", ""), 1) * dot
    return 0
