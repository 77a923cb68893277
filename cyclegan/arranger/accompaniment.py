"""Writes each player's part, a passage at a time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, pairwise

from cyclegan.arranger.answers import answers
from cyclegan.arranger.bass import bass_line
from cyclegan.arranger.changes import FIGURES, on_the_changes
from cyclegan.arranger.comping import comped
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.part_writing import four_parts
from cyclegan.arranger.plan import Stretch, ending_beat, passages
from cyclegan.arranger.strikes import Setting, Strike, written_out
from cyclegan.arranger.style import ANSWERS, BASS, DRUM, VOICE, VOICINGS, Line, Style
from cyclegan.song.general_midi import KEYBOARDS, PIANOS
from cyclegan.song.played import MELODY, SLACK, Band, Played, Player, PlayersPart

PEDAL_DELAY = 0.12  # beats


def accompaniment(sheet: LeadSheet, stretches: Sequence[Stretch], take: int) -> Band:
    band: Band = defaultdict(PlayersPart)
    ending, hired = ending_beat(sheet), dict[object, Player]()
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
            notes = _making_way(notes, answering, player.programs[0] in KEYBOARDS)
            # From one style to the next, whoever has the same instrument stays in their seat.
            part = band[hired.setdefault(player.is_drums or (player.name, player.programs), player)]
            part.notes += notes + answering
            if player.pedal:
                part.pedal += _pedalling(settings, sheet)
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
            playing = compress(own, sheet.has_chord([strike.start for strike in own]))
            by_line[name] = [Played(strike.start, strike.end, line.lowest, strike.velocity) for strike in playing]
        elif line.plays == ANSWERS:
            by_line[name] = answers(own, line, settings, sheet, style.players[line.player].programs[0] not in KEYBOARDS)
        elif line.plays == BASS:
            by_line[name] = bass_line(fitted(line), line, settings, sheet)
    for line in (style.lines[name] for name in strikes if style.lines[name].plays in VOICINGS):
        has_the_tune = all(style.players[name].programs[0] in PIANOS for name in (MELODY, line.player))
        basses = [
            one.name for one in style.lines.values() if has_the_tune and (one.player, one.plays) == (line.player, BASS)
        ]
        left_hand = {note.start for name in basses for note in by_line.get(name, ())}
        by_line[line.name] = comped(fitted(line), line, style.harmony == "sevenths", settings, sheet, left_hand)
    return by_line


def _making_way(notes: list[Played], answering: list[Played], has_two_hands: bool) -> list[Played]:
    """A player who answers leaves their own part meanwhile, or as much of it as is in the way."""
    if not answering:
        return notes
    breaks = [index + 1 for index, (earlier, later) in enumerate(pairwise(answering)) if later.start > earlier.end + 1]
    phrases = [answering[first:end] for first, end in pairwise([0, *breaks, len(answering)])]
    ends, kept = [phrase[-1].end - SLACK for phrase in phrases], []
    for note in notes:
        index = bisect_right(ends, note.start)
        phrase = phrases[index] if index < len(phrases) and note.end > phrases[index][0].start else []
        if not phrase or (has_two_hands and note.pitch < min(other.pitch for other in phrase) - 2):
            kept.append(note)
        elif note.start < phrase[0].start - SLACK:
            kept.append(note._replace(end=phrase[0].start))
    return kept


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
