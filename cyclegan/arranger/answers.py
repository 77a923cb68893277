"""Short phrases that answer the tune where it rests or holds a note."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from cyclegan.arranger.chance import share
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.scales import chord_scale, grating_classes
from cyclegan.arranger.strikes import Setting, Strike
from cyclegan.arranger.style import Line
from cyclegan.song.played import SLACK, Played

FEWEST_NOTES, MOST_NOTES, SHORTEST_PAUSE = 3, 7, 2.9  # The pause is in the pattern's beats, from attack to attack.
EAGERNESS, BEATS_BETWEEN, MOST_COST = 0.75, 10, 2.5


def answers(
    strikes: Sequence[Strike], line: Line, settings: Sequence[Setting], sheet: LeadSheet, stays_under: bool
) -> list[Played]:
    """`strikes` are the places where an answer's notes may fall. A pianist may go above a note that the tune holds."""
    starts, notes = [strike.start for strike in strikes], list[Played]()
    for index, (last, entry) in enumerate(pairwise(sheet.tune)):
        first = bisect_left(starts, last.start)
        if first == len(starts) or (notes and last.start < notes[-1].end + BEATS_BETWEEN):
            continue
        setting = settings[strikes[first].measure]
        if entry.start - last.start < SHORTEST_PAUSE * setting.step or share(setting.whim) > EAGERNESS:
            continue
        opening = bisect_left(starts, last.start + 1.2 * setting.step)
        places = strikes[opening : bisect_left(starts, entry.start - 0.3 * setting.step)][:MOST_NOTES]
        places = [place for place in places if place.start < last.start + 6 * setting.step]
        if (
            len(places) > FEWEST_NOTES
            and (places[-1].start - setting.start) / setting.step % 1 > SLACK
            and entry.start - places[-1].end > SLACK
        ):
            places.pop()  # Unless it leads straight into the tune, it ends on a beat.
        if len(places) >= FEWEST_NOTES and all(sheet.chords[sheet.chord_index(one.start)].value for one in places):
            motif = [note.pitch for note in sheet.tune[max(index + 1 - len(places), 0) : index + 1]]
            is_held = places[0].start < last.end - SLACK
            reach = replace(
                line, highest=min(line.highest, last.pitch - 2 if stays_under and is_held else max(last.pitch + 9, 76))
            )
            notes += _answer(places, motif, last, entry, reach, setting, sheet)
    return notes


def _answer(
    places: Sequence[Strike],
    motif: list[int],
    last: Played,
    entry: Played,
    line: Line,
    setting: Setting,
    sheet: LeadSheet,
) -> list[Played]:
    chords = [chord for place in places if (chord := sheet.chords[sheet.chord_index(place.start)].value)]
    key = sheet.key_at(places[0].start)
    is_held = [place.start < last.end - SLACK for place in places]
    tones = [_ladder(frozenset(chord.tones), line.lowest, line.highest) for chord in chords]
    steps = [_ladder(chord_scale(chord, key) - grating_classes(chord), line.lowest, line.highest) for chord in chords]

    def shapes(final: int) -> Iterator[tuple[float, list[int]]]:
        """Worked backwards from the last note: an echo of the tune's outline, a scale, or an arpeggio."""
        outline = [round((earlier - later) / 1.8) for earlier, later in pairwise(motif)][::-1]
        echoes = len(motif) == len(places) and all(outline) and max(map(abs, outline)) <= 3
        count = len(places) - 1
        for liking, ladders, moves in (
            *[(0.0, steps, outline)] * echoes,
            *((0.5, steps, [way] * count) for way in (1, -1)),
            *((0.6, tones, [way] * count) for way in (1, -1)),
            *((0.6, steps, [way] * (count // 2) + [-way] * (count - count // 2)) for way in (1, -1)),
        ):
            phrase = [final]
            for ladder, move in zip(ladders[-2::-1], moves, strict=True):
                rung = bisect_left(ladder, phrase[0]) + move - (move > 0 and phrase[0] not in ladder)
                if not 0 <= rung < len(ladder):
                    break
                phrase.insert(0, ladder[rung])
            else:
                yield liking, phrase

    def cost(liking: float, phrase: list[int]) -> float:
        for index, (pitch, place, chord) in enumerate(zip(phrase, places, chords, strict=True)):
            if pitch % 12 not in chord.tones:
                on_a_beat = (place.start - setting.start) / setting.step % 1 < SLACK
                liking += 0.8 * on_a_beat + 0.6 * (index == 0) + 2.0 * (abs(phrase[index + 1] - pitch) > 2)
                liking += 1.5 * (is_held[index] and abs(last.pitch - pitch) % 12 == 1)
        return (
            liking
            + 0.6 * (is_held[0] and last.pitch in phrase)
            + 0.3 * (len(phrase) - len(set(phrase)))
            + 0.08 * abs(max(phrase) - line.highest)
            + 0.04 * abs(phrase[-1] - entry.pitch)
            + 0.8 * share(setting.whim, phrase)
        )

    options = [(cost(*shape), shape[1]) for final in tones[-1][-6:] for shape in shapes(final)]
    if not options or min(options)[0] > MOST_COST:
        return []
    notes = [
        Played(place.start, place.end, pitch, place.velocity)
        for place, pitch in zip(places, min(options)[1], strict=True)
    ]
    until = min(entry.start, notes[-1].start + 2 * setting.step, sheet.chords[sheet.chord_index(notes[-1].start)].end)
    return [*notes[:-1], notes[-1]._replace(end=until)]


@lru_cache(1024)
def _ladder(classes: frozenset[int], lowest: int, highest: int) -> tuple[int, ...]:
    return tuple(pitch for pitch in range(lowest, highest + 1) if pitch % 12 in classes)
