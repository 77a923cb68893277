"""A text chart with no tune, as a song of block chords."""

import re
from dataclasses import replace

from cyclegan.errors import CycleganError
from cyclegan.formats.assembly import Track, assembled, block_chords
from cyclegan.formats.chart_reader import laid_on
from cyclegan.formats.chart_text import ChartBars, chart_in
from cyclegan.formats.score_reader import TICKS
from cyclegan.formats.symbols import read_symbol
from cyclegan.song.grid import STEPS_PER_BEAT, Meter, beat_steps, written_grid
from cyclegan.song.harmony import Key
from cyclegan.song.song import Song
from cyclegan.song.stated import Stated

SUFFIXES = (".txt", ".chart")
MOST_BARS, USUAL_BPM, SLOWEST_BPM, FASTEST_BPM = 2000, 120, 20, 400


def read_chart_alone(data: bytes, name: str) -> Song:
    if b"|" not in data:
        raise CycleganError("this is not a MIDI file, a score or a chart; write a chart like | C | Am7 | Dm7 G7 |")
    text, written = chart_in(data), ChartBars(MOST_BARS, is_alone=True)
    written.read(text)
    starts, meters, meter = [0], {}, Meter(4, 4)
    for bar in written.bars or [None]:
        meters[starts[-1]] = meter = (bar and bar.meter) or meter
        if meter.denominator not in (2, 4, 8, 16):
            raise CycleganError(f"{meter} is not a meter")
        starts.append(starts[-1] + sum(beat_steps(meter)) * TICKS // STEPS_PER_BEAT)
    meters = {
        tick: one
        for before, (tick, one) in zip([None, *meters.values()], meters.items(), strict=False)
        if one != before
    }
    headers = {(word, starts[bar]): value for word, bar, value in written.headers if value}
    quarters = beat_steps(meters[0])[0] / STEPS_PER_BEAT
    tempos = {0: USUAL_BPM} | {at: _bpm(value) * quarters for (word, at), value in headers.items() if word == "tempo"}
    keys = tuple((tick, _key(value)) for (word, tick), value in headers.items() if word == "key")
    stated = Stated(data, headers.get(("title", 0), ""), headers.get(("composer", 0), ""), (), keys, ())

    grid = written_grid(assembled(name, [Track("", notes=[(0, starts[-1], 60, 1)])], meters, tempos, stated))
    changes = {0: None} | {
        round(grid.beat_ticks[round(beat)]): chord
        for start, end, value in laid_on(text, grid, len(written.bars)).chords
        for beat, chord in ((start, value), (end, None))
    }
    if not any(changes.values()):
        raise CycleganError("the chart has no chords")
    stated = replace(stated, chords=tuple(changes.items()))
    return assembled(name, [block_chords(changes, starts)], meters, tempos, stated)


def _bpm(text: str) -> float:
    """A word, such as "medium", is the usual tempo."""
    bpm = float(number[0]) if (number := re.search(r"\d+(\.\d+)?", text)) else USUAL_BPM
    if not SLOWEST_BPM <= bpm <= FASTEST_BPM:
        raise CycleganError(f"the chart's tempo must be from {SLOWEST_BPM} to {FASTEST_BPM} bpm")
    return bpm


def _key(text: str) -> Key:
    try:
        if tonic := read_symbol(text):
            return Key(tonic.root, tonic.quality == "min")
    except CycleganError:
        pass
    raise CycleganError("the chart's key cannot be read; write it like Key: Bb or Key: F# minor")
