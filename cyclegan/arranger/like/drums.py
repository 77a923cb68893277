"""The donor's drummer: each drum's strokes, and the fill that comes back most often."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.like.consensus import ALIKE, likeness
from cyclegan.arranger.like.frame import Frame
from cyclegan.arranger.like.notation import written
from cyclegan.arranger.like.signs import agreed_hits
from cyclegan.arranger.like.transcript import Hit, Transcript
from cyclegan.arranger.style import DRUM, Groove, Line
from cyclegan.song.general_midi import DRUMS
from cyclegan.song.song import Floats, Ints

DRUMMER = "Drums"
# General MIDI's other drums, under the nearest that a style can name.
STAND_INS = {
    "kick": (35,),
    "snare": (40,),
    "floor-tom": (41,),
    "low-tom": (47,),
    "high-tom": (50,),
    "crash": (52, 55, 57),
    "ride": (59,),
    "high-conga": (60, 62, 65),
    "low-conga": (61, 66),
    "cowbell": (67, 68),
    "shaker": (69, 82),
    "claves": (76, 77, 85),
}
BRUSH_KIT, BRUSH_SLAP, BRUSH_SWIRL, BRUSH_LOUDNESS = 40, 39, 40, 0.6
ROLLED = ("snare", "high-tom", "low-tom", "floor-tom")
FEWEST_FILL_STROKES, USUAL_SHARE = 3, 0.3


class Strokes(NamedTuple):
    beat: Floats
    pitch: Ints
    velocity: Floats
    level: Floats


def drum_strokes(analysis: Analysis) -> Strokes:
    song, grid, sounding = analysis.song, analysis.grid, analysis.sounding
    is_brushed = np.array([part.program == BRUSH_KIT for part in song.parts])[song.notes["part"]]
    pitch = np.where(is_brushed & (sounding.pitch == BRUSH_SLAP), DRUMS["snare"], sounding.pitch)
    rows = song.of_kind("drums") & sounding.is_audible & ~(is_brushed & (pitch == BRUSH_SWIRL))
    beat = grid.in_beats(song.notes["start"][rows])
    velocity = song.notes["velocity"] * np.where(is_brushed & (pitch == DRUMS["snare"]), BRUSH_LOUDNESS, 1)
    return Strokes(beat, pitch[rows], velocity[rows], sounding.level[rows])


def kit(strokes: Strokes, frame: Frame) -> dict[str, Transcript]:
    """The drums that are played, by name."""
    drums, (bar, tick) = {}, frame.place(strokes.beat)
    for name, pitch in DRUMS.items():
        rows = np.flatnonzero(np.isin(strokes.pitch, (pitch, *STAND_INS.get(name, ()))) & (bar >= 0))
        bars: list[dict[int, Hit]] = [{} for _ in frame.bars]
        for row in rows[np.argsort(strokes.velocity[rows])]:  # Of two that fall together, the louder stays.
            bars[bar[row]][int(tick[row])] = Hit("x", 1, float(strokes.velocity[row]))
        if len(rows):
            usual = float(np.median(strokes.velocity))
            drums[name] = Transcript(Line(name, DRUMMER, DRUM, pitch, pitch), bars, frame.ticks, usual)
    return drums


def fill(drums: dict[str, Transcript], in_grooves: Collection[str], frame: Frame) -> Groove:
    """Strokes on the snare and toms that the groove lacks, late in a bar, and much the same in several bars."""
    rolled = [drums[name].onsets for name in ROLLED if name in drums]
    if not rolled:
        return {}
    extra = np.array([onsets * (onsets.mean(0) < USUAL_SHARE) for onsets in rolled], float).max(0)
    bars = np.flatnonzero(extra[:, frame.ticks // 2 :].sum(1) >= FEWEST_FILL_STROKES)
    alike = likeness(extra[bars], extra[bars])
    if not len(bars) or (alike >= ALIKE).sum(1).max() < 2:
        return {}
    bars = bars[alike[(alike >= ALIKE).sum(1).argmax()] >= ALIKE]
    shared = np.max(rolled, 0)[bars].mean(0) > 0.5
    strokes = {name: one.onsets[bars].mean(0) for name, one in drums.items() if name != "crash"}
    # Fills that share a rhythm go round the kit in different ways, so each stroke goes to its likeliest drum.
    names = [name for name in ROLLED if name in drums]
    likeliest = np.argmax([strokes[name] for name in names], 0)
    struck = {name: share > 0.5 for name, share in strokes.items()}
    struck |= {name: shared & (likeliest == index) for index, name in enumerate(names)}
    return {
        name: (written([agreed_hits(drums[name], np.flatnonzero(ticks).tolist(), bars, frame)], True, frame),)
        for name, ticks in struck.items()
        if ticks.any() or name in in_grooves
    }
