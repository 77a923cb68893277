"""From a lead sheet and a style for each section to a band's parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cyclegan.arranger.accompaniment import accompaniment
from cyclegan.arranger.colour import coloured
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.plan import STRAIGHT, VELOCITIES, Stretch, passages, road_map
from cyclegan.arranger.reharmonise import reharmonised
from cyclegan.arranger.style import Style
from cyclegan.perform.phrasing import Knots, phrased, straightened_knots, swung_knots
from cyclegan.song.harmony import Chord, Chords, Span
from cyclegan.song.played import SLACK, Band, Played, PlayersPart

MOST_TAKES = 10_000


class Redo(NamedTuple):
    player: str | None  # in lower case; None is everyone
    start: float
    end: float


@dataclass(frozen=True)
class Arrangement:
    sheet: LeadSheet  # with the tune as it is phrased and the chords as they are played
    stretches: Sequence[Stretch]
    band: Band  # all but the lead
    knots: Knots  # how the tune was moved, for its lyrics to follow


def arrange(
    sheet: LeadSheet, styles: Sequence[Style], take: int = 1, reharmonise: float = 0, redo: Sequence[Redo] = ()
) -> Arrangement:
    stretches = road_map(sheet, styles)
    knots = [knot for stretch in stretches for knot in _phrasing(stretch, sheet)]
    tune = [note for stretch in stretches for note in _in_dynamics(stretch, sheet, stretches)]
    sheet = replace(sheet, tune=tuple(phrased(tune, knots)))
    sheet = replace(sheet, chords=_played_chords(sheet, stretches, reharmonise))
    band = accompaniment(sheet, stretches, take)
    for index, wanted in enumerate(redo):
        # One more than a multiple of the number of patterns, so that asking again moves on to the next of them.
        band = _spliced(band, accompaniment(sheet, stretches, take + (index + 1) * (6 * MOST_TAKES + 1)), wanted)
    return Arrangement(sheet, stretches, band, knots)


def _phrasing(stretch: Stretch, sheet: LeadSheet) -> Knots:
    """In the pattern's beats, so that in double time it is the sixteenths that swing."""
    simple = [measure for measure in stretch.measures if measure.meter != "6/8" and measure.step in (0.5, 1)]
    if not simple:
        return []
    step = simple[-1].step if stretch.off_beat != STRAIGHT else 1
    onsets = [note.start / step for one in simple for note in sheet.tune_from(one.start, one.end - one.short_end)]
    knots = straightened_knots(onsets) if stretch.off_beat == STRAIGHT else swung_knots(onsets, stretch.off_beat)
    return [(written * step, played * step) for written, played in knots]


def _in_dynamics(stretch: Stretch, sheet: LeadSheet, stretches: Sequence[Stretch]) -> list[Played]:
    """The section's share of the tune, a little louder or softer with the band."""
    gain = (VELOCITIES[stretch.level] / VELOCITIES[1]) ** 0.7
    notes = sheet.tune_from(
        -1 if stretch is stretches[0] else stretch.start, 1e9 if stretch is stretches[-1] else stretch.end
    )
    return [note._replace(velocity=note.velocity * gain) for note in notes]


def _played_chords(sheet: LeadSheet, stretches: Sequence[Stretch], dial: float) -> Chords:
    played: list[Span[Chord | None]] = []
    for passage in passages(stretches):
        harmony = passage[0].style.harmony
        # Cut at the sections, so that none opens on a substitute for a chord that was held into it.
        spans = [
            Span(max(start, first), min(end, last), chord)
            for first, last in ((stretch.start, stretch.end) for stretch in passage)
            for start, end, chord in sheet.chords[sheet.chord_index(first) : sheet.chord_index(last) + 1]
            if start < last and end > first
        ]
        for span in coloured(reharmonised(spans, dial, harmony == "sevenths", sheet), harmony, sheet):
            if played and played[-1].value == span.value:
                span = span._replace(start=played.pop().start)
            played.append(span)
    return tuple(played)


def _spliced(band: Band, other: Band, wanted: Redo) -> Band:
    def is_redone(note: Played) -> bool:
        return wanted.start - SLACK <= note.start < wanted.end - SLACK

    result = dict(band)
    for player, part in band.items():
        if wanted.player in (None, player.name.casefold()):
            notes = [*(note for note in part.notes if not is_redone(note)), *filter(is_redone, other[player].notes)]
            result[player] = PlayersPart(notes, part.pedal)
    return result
