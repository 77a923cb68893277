"""Writes each player's part, a passage at a time."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from cyclegan.arranger.answers import answers
from cyclegan.arranger.bass import bass_line
from cyclegan.arranger.changes import FIGURES, on_the_changes
from cyclegan.arranger.comping import comped
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.part_writing import four_parts
from cyclegan.arranger.plan import Stretch, ending_beat, passages
from cyclegan.arranger.strikes import Setting, Strike, written_out
from cyclegan.arranger.style import ANSWERS, BASS, DRUM, VOICE, Line, Style
from cyclegan.song.general_midi import KEYBOARDS
from cyclegan.song.played import SLACK, Band, Played, PlayersPart

PEDAL_DELAY = 0.12  # beats


def accompaniment(sheet: LeadSheet, stretches: Sequence[Stretch], take: int) -> Band:
    band: Band = defaultdict(PlayersPart)
    ending = ending_beat(sheet)
    for passage in passages(stretches):
        style = passage[0].style
        strikes, settings = written_out(passage, sheet, ending, take)
        if not settings:
            continue
        by_line = _pitched(style, strikes, settings, sheet)
        for player in style.players.values():
            lines = [line for line in style.lines.values() if line.player == player.name and line.name in by_line]
            notes = [note for line in lines if line.plays != ANSWERS for note in by_line[line.name]]
            answering = [note for line in lines if line.plays == ANSWERS for note in by_line[line.name]]
            if player.programs[0] not in KEYBOARDS:
                notes = _making_way(notes, answering)
            band[player].notes += notes + answering
            if player.pedal:
                band[player].pedal += _pedalling(settings, sheet)
    return dict(band)


def _pitched(
    style: Style, strikes: dict[str, list[Strike]], settings: Sequence[Setting], sheet: LeadSheet
) -> dict[str, list[Played]]:
    voices = tuple(sorted((line for line in style.lines.values() if line.plays == VOICE), key=lambda line: line.lowest))

    def fitted(line: Line) -> list[Strike]:
        is_lowest = line.plays in (BASS, *FIGURES) or line in voices[:1]
        return on_the_changes(strikes.get(line.name, []), line, is_lowest, settings, sheet)

    by_line = four_parts({line.name: fitted(line) for line in voices}, voices, settings, sheet) if voices else {}
    for name, own in strikes.items():
        line = style.lines[name]
        if line.plays == DRUM:  # The drummer rests with the band.
            playing = (strike for strike in own if sheet.chords[sheet.chord_index(strike.start)].value)
            by_line[name] = [Played(strike.start, strike.end, line.lowest, strike.velocity) for strike in playing]
        elif line.plays == ANSWERS:
            by_line[name] = answers(own, line, settings, sheet)
        elif line.plays == BASS:
            by_line[name] = bass_line(fitted(line), line, settings, sheet)
        elif line.plays != VOICE:
            by_line[name] = comped(fitted(line), line, style.harmony == "sevenths", settings, sheet)
    return by_line


def _making_way(notes: list[Played], answering: list[Played]) -> list[Played]:
    """An instrument that plays one line leaves it while it answers."""
    breaks = [
        0,
        *(index + 1 for index, pair in enumerate(pairwise(answering)) if pair[1].start > pair[0].end + 1),
        len(answering),
    ]
    for first, end in pairwise(breaks if answering else []):
        start, until = answering[first].start, answering[end - 1].end
        notes = [
            note if note.end <= start or note.start >= until else note._replace(end=start)
            for note in notes
            if not start - SLACK < note.start < until - SLACK
        ]
    return notes


def _pedalling(settings: Sequence[Setting], sheet: LeadSheet) -> list[tuple[float, float]]:
    """It is changed just after each new chord, and each new measure."""
    start, end = settings[0].start, settings[-1].end
    changes = sorted(
        {*(one.start for one in settings), *(span.start for span in sheet.chords if start < span.start < end), end}
    )
    return [
        (down + PEDAL_DELAY, up)
        for down, up in pairwise(changes)
        if up - down > 3 * PEDAL_DELAY and sheet.chords[sheet.chord_index(down)].value
    ]
