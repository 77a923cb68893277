"""MMA, given a lead sheet's true chords. Run alone, it scores our chord analysis on MMA's jazz. Needs `mma`."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harmony import CHORD_COLUMNS, chord_row
from benchmarks.songs import labelled_parser
from cyclegan.data.labelled import Labelled
from cyclegan.data.labelled_sets import lead_sheets
from cyclegan.evaluation.tables import text_table
from cyclegan.formats.midi import read_file
from cyclegan.formats.symbols import write_symbol
from cyclegan.perform.seating import with_band
from cyclegan.song.harmony import Chord, Key
from cyclegan.song.played import MELODY, Band, Played, Player, PlayersPart
from cyclegan.song.spelling import note_name

Grooves = tuple[str, str]  # for four beats in a bar, and for three

MOST_BARS = 10_000
SWING, BALLAD = ("Swing1Walk", "JazzWaltz"), ("PopBallad", "Waltz")
JAZZ = (
    SWING,
    ("JazzCombo", "JazzWaltz1"),
    ("ModernJazz", "ModernJazzWaltz"),
    ("Bebop", "FastJazzWaltz"),
    ("BossaNova", "LatinWaltz"),
)
# The symbols that MMA reads as we write them, and those that it spells its own way.
KINDS = {
    kind: kind
    for kinds in (
        ("", "m", "aug", "sus2", "sus4", "7", "maj7", "m7", "m7b5", "dim7", "aug7", "6", "m6", "add9", "7sus4"),
        ("9", "m9", "maj9", "aug9", "11", "m11", "13", "m13", "7b5", "7b9", "7#9", "7#11", "9#11", "13b9", "9sus4"),
    )
    for kind in kinds
} | {"dim": "dim3", "m(maj7)": "mM7", "6/9": "69", "m6/9": "m69"}


def symbol(chord: Chord | None) -> str:
    """Tensions that MMA has no name for are left out."""
    if chord is None:
        return "z"
    full, plain = (write_symbol(Chord(0, chord.quality, 0, added), Key(0))[1:] for added in (chord.added, ()))
    root, bass = (note_name(pitch, Key(0)) for pitch in (chord.root, chord.bass))
    return root + KINDS.get(full, KINDS[plain]) + f"/{bass}" * (bass != root)


def chart(sheet: Labelled, grooves: Grooves) -> str:
    """One of MMA's beats for each of the grid's."""
    is_waltz = sheet.grid.beats_per_bar == 3
    tempo = 60 / np.median(sheet.grid.beat_lengths_s(sheet.song))
    heading = ["RndSeed 1", f"Tempo {tempo:.0f}", f"Groove {grooves[is_waltz]}"]
    return "\n".join([*heading, *_bars(sheet, 3 if is_waltz else 4), ""])


def _bars(sheet: Labelled, beats: int) -> Iterator[str]:
    lines = sheet.grid.bar_beats.tolist()
    for bar_start, bar_end in zip(lines, lines[1:], strict=False):
        for first in range(bar_start, bar_end, beats):
            end = min(first + beats, bar_end)
            if end - first < beats:
                yield f"Truncate {end - first}"
            changes = {first: symbol(None)} | {
                max(start, first): symbol(chord) for start, stop, chord in sheet.chords if start < end and stop > first
            }
            yield " ".join(f"{name}@{beat - first + 1:g}" for beat, name in changes.items())


def run_mma(chart_file: Path) -> Path:
    midi = chart_file.with_suffix(".mid")
    subprocess.run(["mma", "-m", str(MOST_BARS), "-f", midi, chart_file], check=True, capture_output=True)
    return midi


def played_by_mma(sheet: Labelled, grooves: Grooves) -> Labelled:
    """With the tune, untouched, on a track of its own."""
    with tempfile.TemporaryDirectory() as folder:
        (chart_file := Path(folder, "chart.mma")).write_text(chart(sheet, grooves))
        theirs = read_file(run_mma(chart_file))
    assert sheet.tune is not None
    heard = sheet.heard()
    tune = heard.select(sheet.tune[heard.row])
    lead = Player(MELODY, (int(tune.program[0]),))
    band: Band = {lead: PlayersPart(list(map(Played, tune.start, tune.end, tune.pitch, tune.velocity)))}
    for index, part in enumerate(theirs.parts):
        notes = theirs.notes[theirs.notes["part"] == index]
        start, end = (notes[edge] / theirs.ticks_per_beat for edge in ("start", "end"))
        player = Player(f"MMA {index}", (part.program,), part.kind == "drums")
        band[player] = PlayersPart(list(map(Played, start, end, notes["pitch"], notes["velocity"])))
    beats = len(sheet.grid.beat_steps)
    song = with_band(sheet.song, np.zeros_like(sheet.tune), band, sheet.grid, range(beats), np.ones(beats))
    return replace(sheet, song=song, tune=song.notes["part"] == 0)


def chord_table(sheets: list[Labelled]) -> str:
    rows = (chord_row(", ".join(grooves), [played_by_mma(sheet, grooves) for sheet in sheets]) for grooves in JAZZ)
    return text_table([CHORD_COLUMNS, *rows])


if __name__ == "__main__":
    print(chord_table(lead_sheets(labelled_parser(__doc__).parse_args().labelled, "val")))
