"""Fits a line's strikes to the chord changes, which a pattern knows nothing of."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.scales import grating_classes, suits
from cyclegan.arranger.strikes import Setting, Strike
from cyclegan.arranger.style import BASS, VOICE, Line
from cyclegan.song.played import SLACK

FIGURES = ("figure", "spread")  # They carry their own bass.
WHOLE_CHORD = "xXou"
SHORTEST_CHORD_TO_STATE = 1.5  # of the pattern's beats


def on_the_changes(
    strikes: Sequence[Strike], line: Line, is_lowest: bool, settings: Sequence[Setting], sheet: LeadSheet
) -> list[Strike]:
    """Each strike gets its chord. No note is held into another chord, and no chord is passed over."""
    by_chord: dict[int, list[Strike]] = defaultdict(list)
    for index, strike in enumerate(strikes):
        chord, start = sheet.chord_index(strike.start), strike.start
        if not is_lowest and line.plays != VOICE and strike.end > sheet.chords[chord].end + SLACK:
            following = strikes[index + 1].start if index + 1 < len(strikes) else sheet.end
            chord += _anticipates(strike, following, chord, settings, sheet)
        while True:
            until = sheet.chords[chord].end
            by_chord[chord].append(
                Strike(start, min(strike.end, until), strike.sign, strike.velocity, strike.measure, chord)
            )
            if strike.end - until < 0.4 * settings[strike.measure].step or chord + 1 == len(sheet.chords):
                break
            chord, start = chord + 1, until
            strike = strike._replace(sign="x" if strike.sign == "p" else strike.sign)

    starts, fitted = [setting.start for setting in settings], []
    for chord in range(sheet.chord_index(starts[0]), sheet.chord_index(settings[-1].end - 2 * SLACK) + 1):
        start, end, value = sheet.chords[chord]
        if value is None:
            continue
        start = max(start, starts[0])
        measure = bisect_right(starts, start + SLACK) - 1
        setting, own = settings[measure], by_chord[chord]
        is_late = not own or own[0].start > start + SLACK
        is_missed = not own and (line.plays == VOICE or end - start >= SHORTEST_CHORD_TO_STATE * setting.step)
        if line.name in setting.lines and (is_missed or (is_lowest and is_late)):
            until = own[0].start if own else min(end, setting.end)
            sign = "1" if line.plays == BASS else "x"
            own.insert(0, Strike(start, until, sign, setting.velocity * line.loudness, measure, chord))
        if own and line.plays in FIGURES and own[0].sign not in "1xX":
            own = _from_the_top(own, strikes)
        fitted += own
    return fitted


def _anticipates(strike: Strike, following: float, chord: int, settings: Sequence[Setting], sheet: LeadSheet) -> bool:
    """A chord just before a change is the next chord, come early, unless that would grate."""
    _, change, now = sheet.chords[chord]
    step = settings[strike.measure].step
    if change - strike.start > step / 2 + SLACK or following < change + step / 2 or chord + 1 == len(sheet.chords):
        return False
    coming = sheet.chords[chord + 1].value
    if not (now and coming and strike.sign in WHOLE_CHORD):
        return False
    tune = frozenset(note.pitch % 12 for note in sheet.tune_during(strike.start, change))
    return suits(coming, tune | {now.bass}) and not grating_classes(now) & {*coming.tones, (coming.root + 2) % 12}


def _from_the_top(own: list[Strike], strikes: Sequence[Strike]) -> list[Strike]:
    """A broken chord starts again from its bass when the chord changes under it."""
    measure = own[0].measure
    first = bisect_right(strikes, measure - 1, key=lambda strike: strike.measure)
    signs = ["1", *(strike.sign for strike in strikes[first + 1 : first + len(own)])]
    is_alone = len(own) == 1 or own[1].measure != measure
    return [
        strike._replace(sign="x" if is_alone else signs[index]) if strike.measure == measure else strike
        for index, strike in enumerate(own)
    ]
