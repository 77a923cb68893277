"""Gives each voice's chosen pitches their rhythm, with passing notes where they do no harm."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.scales import chord_scale, grating_classes
from cyclegan.arranger.strikes import Strike
from cyclegan.arranger.style import Line
from cyclegan.song.played import SLACK, Played


def sung(
    strikes: Mapping[str, Sequence[Strike]],
    lines: Sequence[Line],
    spans: Sequence[tuple[float, float]],
    pitches: Sequence[Sequence[int]],
    sheet: LeadSheet,
) -> dict[str, list[Played]]:
    """`pitches` has each voice's note for each of `spans`."""
    starts = [start for start, _ in spans]
    voices: list[list[Played]] = []
    openings: list[list[float]] = []
    for voice, line in enumerate(lines):
        notes: list[Played] = []
        voices.append(notes)
        openings.append([])
        for strike in strikes[line.name]:
            slot, start = max(bisect_right(starts, strike.start + SLACK) - 1, 0), strike.start
            is_new_chord = abs(sheet.chords[strike.chord].start - start) < SLACK
            ties = not is_new_chord and (strike.sign == "p" or (strike.sign == "t" and not sheet.tune_strikes(start)))
            while slot < len(spans) and start < strike.end - SLACK:
                end, pitch = min(strike.end, spans[slot][1]), pitches[slot][voice]
                if ties and notes and notes[-1].pitch == pitch and notes[-1].end > start - SLACK:
                    notes[-1] = notes[-1]._replace(end=end)
                    openings[-1] += [start] * (strike.sign == "p")
                elif end > start:
                    notes.append(Played(start, end, pitch, strike.velocity))
                slot, start, ties = slot + 1, end, True
    for notes, beats in zip(voices, openings, strict=True):
        for beat in beats:
            _pass_through(notes, beat, [sheet.tune, *(other for other in voices if other is not notes)], sheet)
    return {line.name: notes for line, notes in zip(lines, voices, strict=True)}


def _index_at(notes: Sequence[Played], beat: float) -> int:
    return bisect_right(notes, beat + SLACK, key=lambda note: note.start) - 1


def _pass_through(notes: list[Played], beat: float, others: Sequence[Sequence[Played]], sheet: LeadSheet) -> None:
    """Fills a third by step, or a wider leap with a note of the chord."""
    index = _index_at(notes, beat)
    here, chord = notes[index], sheet.chords[sheet.chord_index(beat)].value
    if (
        index + 1 == len(notes)
        or notes[index + 1].start > here.end + SLACK
        or here.end - beat > beat - here.start + SLACK
    ):
        return
    goal = notes[index + 1].pitch
    assert chord is not None
    allowed = chord_scale(chord, sheet.key_at(beat)) if abs(goal - here.pitch) <= 4 else chord.tones
    between = [pitch for pitch in range(min(here.pitch, goal) + 1, max(here.pitch, goal)) if pitch % 12 in allowed]
    if not between or abs(goal - here.pitch) < 3 or abs(goal - here.pitch) > 9:
        return
    pitch = min(between, key=lambda pitch: max(abs(pitch - here.pitch), abs(pitch - goal)))
    if pitch % 12 in grating_classes(chord) or pitch >= sheet.ceiling(beat, here.end):
        return
    for other in filter(None, others):
        now, then = (other[max(_index_at(other, time), 0)].pitch for time in (here.end - 2 * SLACK, here.end))
        apart = abs(now - pitch) % 12
        if (
            (apart in (0, 7) and apart == abs(then - goal) % 12)
            or (apart == 1 and pitch % 12 not in chord.tones)
            or now == pitch
        ):
            return
    notes[index : index + 1] = here._replace(end=beat), Played(beat, here.end, pitch, here.velocity * 0.92)
