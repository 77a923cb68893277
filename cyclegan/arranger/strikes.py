"""When each line plays: a style's patterns, written out over the song. Pitches come later."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cyclegan.arranger.chance import draw
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.other_meters import groove_in
from cyclegan.arranger.plan import Stretch
from cyclegan.arranger.pulse import Measure
from cyclegan.arranger.style import ANSWERS, BASS, FILL, HOLD, LEVELS, REST, Bar, Pattern
from cyclegan.song.played import SLACK

ACCENT, GHOST, ON_THE_ONE, OFF_THE_BEAT = 1.18, 0.7, 1.06, 0.93


class Strike(NamedTuple):
    start: float
    end: float
    sign: str
    velocity: float
    measure: int  # counted through the passage
    chord: int = -1  # the index of the chord that it plays, once that is settled


class Setting(NamedTuple):
    """A measure of a passage, as its strikes need to know it."""

    start: float
    end: float
    step: float
    whim: int
    velocity: float
    lines: frozenset[str]  # that play in it
    opens: bool  # a section


def written_out(
    passage: Sequence[Stretch], sheet: LeadSheet, ending: float, take: int
) -> tuple[dict[str, list[Strike]], list[Setting]]:
    """Each line's strikes, and the passage's measures."""
    style = passage[0].style
    strikes: dict[str, list[Strike]] = defaultdict(list)
    settings: list[Setting] = []

    openings = {stretch.start for stretch in passage}

    def write(
        measure: Measure, bars: dict[str, Bar], off_beat: float, until: float, whim: int, velocity: float
    ) -> None:
        playing = []
        for name, bar in bars.items():
            line = style.lines[name]
            held, hits = _hits(bar, off_beat, measure.short_end, line.plays == BASS)
            if not (held or hits):
                continue
            playing.append(name)
            written, loudness = strikes[name], velocity * line.loudness
            if held and written and written[-1].end > measure.start - SLACK:
                written[-1] = written[-1]._replace(end=min(measure.start + held * measure.step, until))
            for first, last, sign, stress in hits:
                if (start := measure.start + first * measure.step) < until - SLACK:
                    end = min(measure.start + last * measure.step, until)
                    written.append(Strike(start, end, sign, loudness * stress, len(settings)))
        end, opens = min(measure.end, until), measure.start in openings
        settings.append(Setting(measure.start, end, measure.step, whim, velocity, frozenset(playing), opens))

    for stretch in passage:
        skipped = sum(not sheet.chords[sheet.chord_index(one.end - 0.2)].value for one in stretch.measures[:2])
        for index, measure in enumerate(stretch.measures):
            number = max(index - skipped, 0)
            whim, velocity = draw(take, stretch.section.label, number), stretch.velocity(number)
            if measure.start < ending - SLACK:
                bars = dict(_chosen_bars(stretch, measure, number, index == len(stretch.measures) - 1, take))
                if (
                    index == 0 < stretch.section.first_bar
                    and stretch.level == len(LEVELS) - 1
                    and "crash" in style.ending
                ):
                    bars["crash"] = ("x",)
                write(measure, bars, stretch.off_beat, ending, whim, velocity)
            if measure.start - SLACK <= ending < measure.end - SLACK:
                beats = max(round((sheet.end - ending) / measure.step), 1)
                bars = {name: _closing(patterns[0], beats) for name, patterns in style.ending.items()}
                last = Measure(ending, measure.step, measure.meter, tuple(range(beats + 1)))
                write(last, bars, stretch.off_beat, sheet.end, whim, velocity)
    return strikes, settings


def _closing(pattern: Pattern, beats: int) -> Bar:
    """Squeezed if there is little time left, and held to the end."""
    words = [word for bar in pattern for word in bar]
    struck = max((index + 1 for index, word in enumerate(words) if word.strip(HOLD + REST)), default=0)
    if struck > beats:
        return ("".join(words[:struck]), HOLD)
    return (*words, *[REST if words[-1].endswith(REST) else HOLD] * (beats + 1 - len(words)))


def _chosen_bars(
    stretch: Stretch, measure: Measure, number: int, is_last: bool, take: int
) -> Iterator[tuple[str, Bar]]:
    """In swing each player chooses afresh every other measure. Otherwise the band keeps to one choice for a section."""
    style, label = stretch.style, stretch.section.label
    groove = dict(groove_in(style, measure.meter, LEVELS[stretch.level]))
    if is_last and stretch.fills:
        groove |= groove_in(style, measure.meter, FILL)
    bands_choice = take + draw(label, stretch.level)
    for name, patterns in groove.items():
        choice = draw(take, label, name, number // 2) if style.swing else bands_choice
        pattern = patterns[choice % len(patterns)]
        bar = pattern[number % len(pattern)]
        if style.lines[name].plays != ANSWERS or measure.beats[0] == 0:
            yield name, tuple(map(bar.__getitem__, measure.beats))


@lru_cache(4096)
def _hits(
    bar: Bar, off_beat: float, short_end: bool, is_bass: bool
) -> tuple[float, list[tuple[float, float, str, float]]]:
    """For how many beats it holds the last bar's note; and each strike's start, end, sign and stress."""
    slots = [
        (beat + (off_beat * index if len(word) == 2 else index / len(word)), sign)
        for beat, word in enumerate((*bar[:-1], bar[-1][0]) if short_end else bar)
        for index, sign in enumerate(word)
    ]
    marks = [*((place, sign) for place, sign in slots if sign != HOLD), (float(len(bar)), REST)]
    hits = []
    for (place, sign), (end, _) in zip(marks, marks[1:], strict=False):
        if sign != REST:
            stress = 1 if is_bass else {"X": ACCENT, "o": GHOST}.get(sign, 1)
            hits.append((place, end, sign, stress * (ON_THE_ONE if place == 0 else OFF_THE_BEAT if place % 1 else 1)))
    return marks[0][0], hits
