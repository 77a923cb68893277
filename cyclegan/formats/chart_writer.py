"""A song's chords as a text chart, which `chart_reader` reads back."""

from collections.abc import Sequence
from math import gcd
from pathlib import PurePath

import numpy as np

from cyclegan.formats.symbols import write_symbol
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Chord, Chords, Key, Keys, Section, by_beat
from cyclegan.song.song import Song
from cyclegan.song.spelling import key_name
from cyclegan.text import as_title

BARS_A_LINE = 4


def write_chart(song: Song, grid: Grid, chords: Chords, keys: Keys, sections: Sequence[Section]) -> str:
    chord_at, key_at, starts, meters = by_beat(chords), by_beat(keys), grid.bar_beats.tolist(), grid.meters
    lines = [
        f"Title: {as_title(PurePath(song.name).stem)}",
        f"Key: {key_name(key_at[0])}",
        f"Meter: {meters[0]}",
        f"Tempo: {60 / np.median(grid.beat_lengths_s(song)):.0f} bpm",
    ]
    for section in sections:
        lines += ["", f"[{section.label}] bar {section.first_bar + 1}"]
        rows: list[list[str] | str] = [[]]
        for bar in range(section.first_bar, section.end_bar):
            start, key = starts[bar], key_at[starts[bar]]
            if bar and key != key_at[start - 1]:
                rows += [f"Key: {key_name(key)}", []]
            elif len(rows[-1]) == BARS_A_LINE:
                rows.append([])
            text = _bar(chord_at[start : starts[bar + 1]], key)
            if bar == 0 and grid.pickup_beats:
                rows += [f"| {text} |  # pickup", []]
            elif isinstance(row := rows[-1], list):
                row.append(f"({meters[bar]}) {text}" if bar and meters[bar] != meters[bar - 1] else text)
        lines += [row if isinstance(row, str) else f"| {' | '.join(row)} |" for row in rows if row]
    return "\n".join(lines) + "\n"


def _bar(beats: Sequence[Chord | None], key: Key) -> str:
    """Chords that share the bar evenly stand alone; otherwise every beat is shown."""
    changes = [beat for beat, chord in enumerate(beats) if beat == 0 or chord != beats[beat - 1]]
    is_even = gcd(*changes, len(beats)) * len(changes) == len(beats)
    shown = changes if is_even else range(len(beats))
    return " ".join(write_symbol(beats[beat], key) if beat in changes else "/" for beat in shown)
