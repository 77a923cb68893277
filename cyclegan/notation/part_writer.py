"""One player's bars as MusicXML, with the signatures, clefs and marks around the notes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from statistics import median

from cyclegan.formats.score_reader import VELOCITIES
from cyclegan.notation import elements
from cyclegan.notation.elements import direction, plain, tag
from cyclegan.notation.instruments import BASS, CLEFS, LOW_TREBLE, PERCUSSION, TREBLE, VOICES, Clef, clef_changes
from cyclegan.notation.lyrics import sung
from cyclegan.notation.players import Player, Staff
from cyclegan.notation.sheet import Sheet
from cyclegan.notation.staff_writer import StaffWriter
from cyclegan.notation.timeline import QUARTER
from cyclegan.notation.voices import Stack

HAND_CLEF_COST, CLEF_COST, NEVER = 9.0, 40.0, 1e9
DYNAMICS, NEW_DYNAMIC = ("pp", "p", "mp", "mf", "f", "ff"), 7


@dataclass(frozen=True)
class Role:
    """How a player appears in one document."""

    player: Player
    staves: Sequence[Staff]
    written_above: int = 0
    clefs: tuple[Clef, ...] = ()  # if not the instrument's
    is_on_top: bool = True  # and so has the tempo and the section marks
    shows_chords: bool = True
    sings: bool = False
    gathers_rests: bool = False


class PartWriter:
    def __init__(self, sheet: Sheet, role: Role, number: int) -> None:
        self.sheet, self.role, self.id, self.number = sheet, role, f"P{number}", number
        self.bars, shift = sheet.timeline.bars[: sheet.bar_count], role.written_above
        self.keys = [key.transposed(shift) for key in sheet.bar_keys]
        chords = {at: chord and chord.transposed(shift) for at, chord in sheet.symbols.items()}
        starts = sorted(stack.start for staff in role.staves for voice in staff for stack in voice if stack.is_tune)
        self.lyrics = sung(sheet.lyrics, starts) if role.sings else {}
        self.is_drums = role.player.program is None
        self.writers = [
            StaffWriter(
                Staff(*([_moved(stack, shift) for stack in voice] for voice in staff)) if shift else staff,
                index,
                chords,
                self.lyrics,
                role.shows_chords and index == 1,
                f"{self.id}-I" * self.is_drums,
                not any(voice for one in role.staves for voice in one),
            )
            for index, staff in enumerate(role.staves, 1)
        ]
        self.clefs = [self._clefs(writer) for writer in self.writers]
        self.dynamics = self._dynamics()
        self._written, self._unwritten = list[str](), self._contents()

    def listing(self, shows_name: bool) -> str:
        player = self.role.player
        hidden = {} if shows_name else {"print_object": "no"}
        text = tag("part-name", plain(player.name), **hidden)
        text += tag("part-abbreviation", plain(_abbreviated(player.name)), **hidden)
        if player.program is None:
            keys = sorted({note.pitch for note in player.notes})
            sounds = {key: tag("midi-channel", 10) + tag("midi-unpitched", key + 1) for key in keys}
        else:
            channel = (self.number - 1) % 15 + 1
            sounds = {1: tag("midi-channel", channel + (channel > 9)) + tag("midi-program", player.program + 1)}
        name = tag("instrument-name", plain(player.name))
        text += "".join(tag("score-instrument", name, id=f"{self.id}-I{key}") for key in sounds)
        text += "".join(tag("midi-instrument", sound, id=f"{self.id}-I{key}") for key, sound in sounds.items())
        return tag("score-part", text, id=self.id)

    def music(self, bars: range) -> str:
        """Bars are written when they are first asked for, and so the opening need not wait for the rest."""
        self._written += islice(self._unwritten, max(bars.stop - len(self._written), 0))
        measures = []
        for index in bars:
            implicit = {"implicit": "yes"} if self.bars[index].is_short else {}
            text = self._attributes(index, index == bars.start) + self._written[index]
            measures.append(tag("measure", text, number=index + 1 - self.bars[0].is_short, **implicit))
        return tag("part", "\n".join(measures), id=self.id)

    def _contents(self) -> Iterator[str]:
        """Of each bar, without its signatures and clefs."""
        rests = self._long_rests() if self.role.gathers_rests else {}
        silent = {bar for first, count in rests.items() for bar in range(first, first + count)}
        for index, bar in enumerate(self.bars):
            self.writers[0].shows_chords = self.role.shows_chords and index not in silent
            back = tag("backup", tag("duration", bar.end - bar.start))
            text = self._directions(index)
            if index in rests:  # Last, as Verovio reads no further in the bar.
                text += tag("attributes", tag("measure-style", tag("multiple-rest", rests[index])))
            text += back.join(writer.write(bar, self.keys[index]) for writer in self.writers)
            is_last = index + 1 == len(self.bars)
            if is_last or (index + 1 in self.sheet.marks and not bar.is_short):
                text += tag("barline", tag("bar-style", "light-heavy" if is_last else "light-light"), location="right")
            yield text

    def _clefs(self, writer: StaffWriter) -> list[Clef]:
        program = self.role.player.program
        if program is None:
            return [PERCUSSION] * len(self.bars)
        pitches = [
            [pitch for voice in writer.sounding(bar) for one in voice for pitch in one.pitches] for bar in self.bars
        ]
        if len(self.writers) == 2:
            return clef_changes(pitches, (TREBLE, BASS) if writer.number == 1 else (BASS, TREBLE), HAND_CLEF_COST)
        if self.role.clefs:
            return clef_changes(pitches, self.role.clefs, NEVER)
        if program in VOICES:
            by_name = {"Tenor": (LOW_TREBLE,), "Bass": (BASS,)}
            return clef_changes(pitches, by_name.get(self.role.player.name, (TREBLE, LOW_TREBLE, BASS)), NEVER)
        return clef_changes(pitches, CLEFS.get(program, (TREBLE, BASS)), CLEF_COST)

    def _dynamics(self) -> dict[int, str]:
        """For each section that is played differently, in the bar where the player comes in."""
        firsts, grid = sorted(self.sheet.marks), self.sheet.analysis.grid
        by_section = defaultdict(list)
        for note in self.role.player.notes:
            bar = int(grid.bar_of_beat[min(int(note.start + 0.1), len(grid.bar_of_beat) - 1)])
            by_section[max(bisect_right(firsts, bar), 1)].append((bar, note.velocity))
        marks, last = dict[int, str](), -NEVER
        for _, notes in sorted(by_section.items()):
            velocity = median(velocity for _, velocity in notes)
            mark = min(DYNAMICS, key=lambda name: abs(VELOCITIES[name] - velocity))
            if abs(velocity - last) >= NEW_DYNAMIC and mark != next(reversed(marks.values()), ""):
                marks[min(notes)[0]], last = mark, velocity
        return marks

    def _changes(self, index: int, is_first: bool) -> str:
        """Of key, meter and clefs."""
        bar, key = self.bars[index], self.keys[index]
        text = ""
        if not self.is_drums and (is_first or key.sharps != self.keys[index - 1].sharps):
            text += elements.key_signature(key)
        is_new = index == 0 or bar.meter != self.bars[index - 1].meter
        if is_first or is_new:
            hidden = {} if is_new else {"print_object": "no"}
            text += tag("time", tag("beats", bar.meter.numerator) + tag("beat-type", bar.meter.denominator), **hidden)
        if is_first and len(self.writers) > 1:
            text += tag("staves", len(self.writers))
        for number, clefs in enumerate(self.clefs, 1):
            text += elements.clef(clefs[index], number) if is_first or clefs[index] != clefs[index - 1] else ""
        return text

    def _attributes(self, index: int, is_first: bool) -> str:
        text = self._changes(index, is_first)
        if is_first:
            shift = self.role.written_above
            text = tag("divisions", QUARTER) + text + (elements.transposition(shift) if shift else "")
        return tag("attributes", text) if text else ""

    def _directions(self, index: int) -> str:
        sheet, text = self.sheet, ""
        if self.role.is_on_top:
            if index in sheet.marks:
                text += direction(tag("rehearsal", plain(sheet.marks[index]), enclosure="square"))
            words = (
                [tag("words", f"{feel}\u00a0\u00a0", font_weight="bold")]
                if (feel := sheet.feel_changes.get(index))
                else []
            )
            if index in sheet.tempos:
                bpm, is_dotted = sheet.tempos[index]
                unit = tag("beat-unit", "quarter") + "<beat-unit-dot/>" * is_dotted
                sound = tag("sound", tempo=round(bpm * (1.5 if is_dotted else 1), 2))
                text += direction(*words, tag("metronome", unit + tag("per-minute", round(bpm))), sound=sound)
            elif words:
                text += direction(*words)
        if mark := self.dynamics.get(index):
            marks = [tag("dynamics", f"<{mark}/>")]
            text += direction(*marks, placement="above" if self.lyrics else "below")
            if self.role.player.is_pedalled and index == min(self.dynamics):
                text += direction(tag("words", "con Ped.", font_style="italic"), placement="below")
        return text

    def _long_rests(self) -> dict[int, int]:
        """By first bar, the lengths of silences in which nothing changes."""
        sheet, runs = self.sheet, []
        marked = {*sheet.marks, *sheet.tempos, *sheet.feel_changes, *self.dynamics}
        run = 0
        for index, bar in enumerate(self.bars):
            is_silent = not bar.is_short and not any(any(writer.sounding(bar)) for writer in self.writers)
            run += not is_silent or index in marked or bool(self._changes(index, index == 0))
            runs += [(run, index)] * is_silent
        gathered = [[index for _, index in bars] for _, bars in groupby(runs, lambda pair: pair[0])]
        return {bars[0]: len(bars) for bars in gathered if len(bars) > 1}


def _moved(stack: Stack, semitones: int) -> Stack:
    pitches, *graces = (tuple(pitch + semitones for pitch in one) for one in (stack.pitches, *stack.graces))
    return stack._replace(pitches=pitches, graces=tuple(graces))


def _abbreviated(name: str) -> str:
    usual = {"Piano": "Pno.", "Guitar": "Gtr.", "Violin": "Vln.", "Viola": "Vla.", "Cello": "Vc.", "Drums": "Dr."}
    usual |= {"Vibraphone": "Vib.", "Flute": "Fl.", "Soprano": "S.", "Tenor": "T.", "Alto": "A.", "Strings": "Str."}
    return " ".join(usual.get(word, word if len(word) <= 4 else f"{word[:3]}.") for word in name.split()[:3])
