"""The road map: each section's style and intensity, and where the fills and the ending go."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.pulse import Measure, eighths_tempo, section_pulse, swing_point
from cyclegan.arranger.style import LEVELS, Style
from cyclegan.song.harmony import Section
from cyclegan.song.played import SLACK

CALM_BELOW, FULL_ABOVE, FLAT_RANGE = 0.3, 0.62, 0.25
VELOCITIES, SWELL = (56, 64, 73), 0.05
FEWEST_BEFORE_A_FILL = 3
STRAIGHT = 0.5


@dataclass(frozen=True)
class Stretch:
    """A section as the band plays it."""

    section: Section
    style: Style
    level: int  # of LEVELS
    measures: tuple[Measure, ...]
    off_beat: float  # where in the beat the second eighth falls
    fills: bool

    @property
    def start(self) -> float:
        return self.measures[0].start

    @property
    def end(self) -> float:
        return self.measures[-1].end

    def velocity(self, measure: int) -> float:
        """It swells towards the third of every four measures."""
        return VELOCITIES[self.level] * (1 + SWELL * (-1, 0, 1, 0)[measure % 4])


def road_map(sheet: LeadSheet, styles: Sequence[Style]) -> list[Stretch]:
    """`styles` has one for each section."""
    levels, song_bpm, stretches = _levels(sheet.sections), eighths_tempo(sheet.grid, sheet.beat_s), []
    for index, (section, style, level) in enumerate(zip(sheet.sections, styles, levels, strict=True)):
        # Patterns count their bars from where the chords start, not from a pickup or a count-in.
        bars = range(section.first_bar, section.end_bar)
        opening = _first_played_bar(sheet, bars)
        bpm, measures = section_pulse(style, sheet.grid, sheet.beat_s, range(opening, bars.stop), song_bpm)
        if opening > bars.start:
            measures = (
                section_pulse(style, sheet.grid, sheet.beat_s, range(bars.start, opening), song_bpm)[1] + measures
            )
        swings = style.swing and all(measure.step <= 1 for measure in measures)  # The tune cannot swing its quarters.
        fills = index + 1 < len(levels) and len(measures) > FEWEST_BEFORE_A_FILL and level + levels[index + 1] > 0
        stretches.append(
            Stretch(section, style, level, tuple(measures), swing_point(bpm) if swings else STRAIGHT, fills)
        )
    return stretches


def passages(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """Runs of sections in one style."""
    return [list(run) for _, run in groupby(stretches, key=lambda stretch: id(stretch.style))]


def ending_beat(sheet: LeadSheet) -> float:
    """Where the last chord is struck and held: in the last bar in which anything starts."""
    bar_beats = sheet.grid.bar_beats
    last_beat = min(math.floor(sheet.last_attack + 0.2), len(sheet.grid.beat_steps) - 1)
    bar_start = float(bar_beats[sheet.grid.bar_of_beat[last_beat]])
    changes = [span.start for span in sheet.chords if span.value and span.start < sheet.end - SLACK]
    return max([bar_start, *changes])


def _first_played_bar(sheet: LeadSheet, bars: range) -> int:
    grid = sheet.grid
    whole = (bar for bar in bars if bar or not grid.pickup_beats)
    return next((bar for bar in whole if sheet.chords[sheet.chord_index(grid.bar_beats[bar])].value), bars.start)


def _levels(sections: Sequence[Section]) -> list[int]:
    """The song's own ups and downs or, where it has none, a build. A section that returns is no calmer for it."""
    energies = [section.energy for section in sections]
    sung = [index for index, section in enumerate(sections) if section.label not in ("intro", "outro")]
    if max(energies) - min(energies) > FLAT_RANGE:
        levels = [(energy >= CALM_BELOW) + (energy > FULL_ABOVE) for energy in energies]
    else:
        levels = [int(index in sung) for index in range(len(sections))]
        if len(sung) >= 4:
            levels[sung[0]] = 0
    # A song should get somewhere.
    if max(levels) < len(LEVELS) - 1 and len(sung) >= 2:
        peak = max(sung[len(sung) // 2 :], key=lambda index: (round(energies[index], 1), index))
        levels[peak] = len(LEVELS) - 1
    latest: dict[str, int] = {}
    for index, section in enumerate(sections):
        earlier = latest.get(section.label)
        if earlier is not None and abs(energies[index] - energies[earlier]) < FLAT_RANGE / 2:
            levels[index] = max(levels[index], min(levels[earlier], 1))
        latest[section.label] = index
    return levels
