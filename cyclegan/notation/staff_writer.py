"""One staff's notes as MusicXML, a bar at a time: spelled, with their accidentals, stems, ties and words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cyclegan.formats.drum_staff import OTHER_PLACE, PLACE_OF_DRUM
from cyclegan.notation.elements import ACCIDENTALS, harmony, plain, tag
from cyclegan.notation.players import Staff
from cyclegan.notation.timeline import EIGHTH, QUARTER, Bar
from cyclegan.notation.values import Value, bar_values
from cyclegan.notation.voices import Stack, Voice
from cyclegan.song.harmony import Chord, Key
from cyclegan.song.spelling import letter_and_sharps, signature_sharps, written_place

Spelled = tuple[str, int, int]  # letter, sharps and octave


@dataclass
class StaffWriter:
    staff: Staff  # at written pitch, like the chords
    number: int
    chords: Mapping[int, Chord | None]
    lyrics: Mapping[int, tuple[str, str]]
    shows_chords: bool = False
    kit: str = ""  # for drums, what their instruments' ids start with
    has_slashes: bool = False  # in place of rests

    def __post_init__(self) -> None:
        self._spellings: dict[tuple[int, int], Spelled] = {}  # by start and pitch, so that a tie keeps its note

    def sounding(self, bar: Bar) -> list[Sequence[Stack]]:
        """Of each voice."""
        return [_during(voice, bar) for voice in self.staff]

    def write(self, bar: Bar, key: Key) -> str:
        upper, lower = self.sounding(bar)
        if self.has_slashes:
            upper = [Stack(start, end, (71,)) for start, end in zip(bar.beats, bar.beats[1:], strict=False)]
        first_voice, length = 2 * self.number - 1, tag("duration", bar.end - bar.start)
        voices = [bar_values(stacks, bar) if stacks or bar.is_short else [] for stacks in (upper, lower)][
            : 1 + bool(lower)
        ]
        accidentals = {} if self.kit or self.has_slashes else self._accidentals(voices, key)
        texts = []
        for index, values in enumerate(voices):
            place = tag("voice", first_voice + index), tag("staff", self.number)
            stem = ("up", "down")[index] if lower or self.kit else "none" if self.has_slashes else ""
            if not values:
                hidden = {"print_object": "no"} if lower else {}
                rest = tag("note", tag("rest", measure="yes") + length + "".join(place), **hidden)
                texts.append(self._symbols(bar.start, bar.end, key) + rest)
                continue
            texts.append(
                "".join(
                    (self._symbols(value.start, value.end, key) if index == 0 else "")
                    + "".join(self._notes(value, index, place, stem, accidentals))
                    for value in values
                )
            )
        return tag("backup", length).join(texts)

    @cached_property
    def _chord_times(self) -> list[int]:
        return sorted(self.chords)

    def _symbols(self, start: int, end: int, key: Key) -> str:
        times = self._chord_times if self.shows_chords else []
        return "".join(
            harmony(self.chords[at], key, at - start)
            for at in times[bisect_left(times, start) : bisect_left(times, end)]
        )

    def _spelled(self, stack: Stack, pitch: int, voice: Voice, key: Key) -> Spelled:
        if (stack.start, pitch) not in self._spellings:
            # A note that is held into the next chord anticipates it.
            latest = bisect_right(self._chord_times, min(stack.start + EIGHTH, stack.end - 1))
            chord = self.chords[self._chord_times[latest - 1]] if latest else None
            after = bisect_right(voice, stack.start, key=lambda one: one.start)
            goals = stack.pitches if pitch not in stack.pitches else voice[after].pitches if after < len(voice) else ()
            step = (pitch + 1 in goals) - (pitch - 1 in goals)
            letter, sharps = letter_and_sharps(written_place(pitch, key, chord, step))
            self._spellings[stack.start, pitch] = letter, sharps, (pitch - sharps) // 12 - 1
        return self._spellings[stack.start, pitch]

    def _accidentals(self, voices: Sequence[Sequence[Value]], key: Key) -> dict[tuple[int, int, int], str]:
        """By start, place among the graces, and pitch. One holds for its line until the bar ends."""
        struck = sorted(
            (value.start, turn, pitch, self._spelled(stack, pitch, voice, key))
            for values, voice in zip(voices, self.staff, strict=False)
            for value in values
            if (stack := value.stack) and stack.start == value.start
            for turn, pitches in enumerate((*stack.graces, stack.pitches), -len(stack.graces))
            for pitch in pitches
        )
        in_force: dict[tuple[str, int], int] = {}
        shown = {}
        for start, turn, pitch, (letter, sharps, octave) in struck:
            if in_force.get((letter, octave), signature_sharps(letter, key)) != sharps:
                shown[start, turn, pitch] = tag("accidental", ACCIDENTALS[sharps])
            in_force[letter, octave] = sharps
        return shown

    def _notes(
        self,
        value: Value,
        voice: int,
        place: tuple[str, str],
        stem: str,
        accidentals: Mapping[tuple[int, int, int], str],
    ) -> Iterator[str]:
        name, dots, _ = value.look
        stack, duration, look = (
            value.stack,
            tag("duration", value.end - value.start),
            tag("type", name) + "<dot/>" * dots,
        )
        ratio, bracket = "", ""
        if value.tuplet:
            ratio = tag("time-modification", tag("actual-notes", 3) + tag("normal-notes", 2))
            edges = {"start": value.start == value.tuplet[0], "stop": value.end == value.tuplet[1]}
            bracket = "".join(tag("tuplet", type=edge) for edge, is_here in edges.items() if is_here)
        if stack is None:
            hidden = {"print_object": "no"} if voice and value.end - value.start >= QUARTER and not ratio else {}
            notations = tag("notations", bracket) if bracket else ""
            yield tag("note", "<rest/>" + duration + place[0] + look + ratio + place[1] + notations, **hidden)
            return
        is_struck = stack.start == value.start
        for turn, pitches in enumerate(stack.graces if is_struck else (), -len(stack.graces)):
            for index, pitch in enumerate(pitches):
                sound = tag("grace", slash="yes") if len(stack.graces) == 1 else "<grace/>"
                sound += "<chord/>" * bool(index) + self._sound(stack, pitch)[0] + place[0]
                kind = tag("type", "eighth" if len(stack.graces) == 1 else "16th")
                yield tag("note", sound + kind + accidentals.get((value.start, turn, pitch), "") + place[1])
        ties = ["stop"] * (not is_struck) + ["start"] * (value.end < stack.end)
        for index, pitch in enumerate(stack.pitches):
            sound, instrument, head = self._sound(stack, pitch)
            notations = "".join(tag("tied", type=tie) for tie in ties)
            text = "<chord/>" * bool(index) + sound + duration + "".join(tag("tie", type=tie) for tie in ties)
            text += instrument + place[0] + look + (accidentals.get((value.start, 0, pitch), "") if is_struck else "")
            text += ratio + (tag("stem", stem) if stem else "") + head + place[1]
            words = ""
            if index == 0:
                text += "".join(tag("beam", beam, number=level) for level, beam in enumerate(value.beams, 1))
                notations += bracket + "<articulations><staccato/></articulations>" * (stack.is_staccato and not ties)
                if is_struck and stack.is_tune and (sung := self.lyrics.get(stack.start)):
                    words = tag("lyric", tag("syllabic", sung[1]) + tag("text", plain(sung[0])), number=1)
            silent = {"dynamics": 0} if self.has_slashes else {}
            yield tag("note", text + (tag("notations", notations) if notations else "") + words, **silent)

    def _sound(self, stack: Stack, pitch: int) -> tuple[str, str, str]:
        """Its pitch or its place, its instrument and its notehead."""
        if self.kit:
            place, head = PLACE_OF_DRUM.get(pitch, OTHER_PLACE)
            shown = tag("unpitched", tag("display-step", place[0]) + tag("display-octave", place[1]))
            return shown, tag("instrument", id=f"{self.kit}{pitch}"), tag("notehead", head) * (head != "normal")
        letter, sharps, octave = ("B", 0, 4) if self.has_slashes else self._spellings[stack.start, pitch]
        content = tag("step", letter) + (tag("alter", sharps) if sharps else "") + tag("octave", max(octave, 0))
        return tag("pitch", content), "", tag("notehead", "slash") * self.has_slashes


def _during(voice: Voice, bar: Bar) -> Sequence[Stack]:
    first = bisect_right(voice, bar.start, key=lambda stack: stack.end)
    return voice[first : bisect_left(voice, bar.end, key=lambda stack: stack.start)]
