"""Prints some bars of a take as note names, player by player, to be read as an arranger would."""

import argparse
from itertools import groupby

import numpy as np

from cyclegan import Transfer, transfer
from cyclegan.song.general_midi import DRUMS

NAMES = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
DRUM_NAMES = {pitch: name for name, pitch in DRUMS.items()}


def bar_lines(take: Transfer, bars: range, with_drums: bool) -> list[str]:
    """Each attack is its beat in the bar, from 1, and its notes."""
    song, grid, lines = take.song, take.grid, []
    beat = np.interp(song.notes["start"], grid.beat_ticks, np.arange(len(grid.beat_ticks)))
    for bar in bars:
        first, end = grid.bar_beats[bar - 1 : bar + 1]
        chords = [
            chord for start, stop, chord in take.draft.chords or take.analysis.chords if start < end and stop > first
        ]
        symbols = (
            f"{NAMES[one.root]}{one.quality}{one.added or ''}/{NAMES[one.bass]}" if one else "N.C." for one in chords
        )
        lines.append(f"{bar}: {' '.join(symbols)}")
        for index, part in enumerate(song.parts):
            rows = np.flatnonzero((song.notes["part"] == index) & (beat > first - 0.1) & (beat < end - 0.1))
            notes = zip(
                (np.rint((beat[rows] - first) * 6) / 6 + 1).round(1).tolist(),
                song.notes["pitch"][rows].tolist(),
                strict=True,
            )
            attacks = [
                f"{place:g}:"
                + "+".join(
                    DRUM_NAMES.get(pitch, "drum") if part.kind == "drums" else f"{NAMES[pitch % 12]}{pitch // 12 - 1}"
                    for _, pitch in run
                )
                for place, run in groupby(sorted(notes), key=lambda note: note[0])
            ]
            if attacks and (with_drums or part.kind != "drums"):
                lines.append(f"  {part.label:10}{' '.join(attacks)}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("song")
    parser.add_argument("to")
    parser.add_argument("style", nargs="?")
    parser.add_argument("--bars", nargs=2, type=int, default=(1, 8))
    arguments = parser.parse_args()
    take = transfer(arguments.song, arguments.to, style=arguments.style)
    first, last = arguments.bars
    print(take.title, *bar_lines(take, range(first, min(last, take.grid.bars_in(take.original)) + 1), True), sep="\n")


if __name__ == "__main__":
    main()
