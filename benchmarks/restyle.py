"""A musician's checks of the CycleGAN at default settings: on OpenEWLD's sheets, and for consistency on the corpus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.arranger import COLUMNS, checked, figures
from benchmarks.songs import corpus_parser, read_songs
from cyclegan import Transfer, analyse, transfer
from cyclegan.data.labelled import Labelled
from cyclegan.data.labelled_sets import lead_sheets
from cyclegan.evaluation.metrics import note_agreement
from cyclegan.evaluation.tables import text_table
from cyclegan.formats.midi import read_midi, write_midi
from cyclegan.gan.roll import ONSET, Roll, song_roll
from cyclegan.gan.twins import first_twins
from cyclegan.models.catalogue import GENRES

CHECKS = COLUMNS[:5]
INTERVALS = (2, -5)


def sheet_table(sheets: Sequence[Labelled], **options: Any) -> str:
    songs = [analyse(write_midi(sheet.song)) for sheet in sheets]
    rows = [["Into", *(name.replace("_", " ").capitalize() for name in CHECKS)]]
    for target in ("untouched", *GENRES):
        written = (
            transfer(song, target, **options).midi if target in GENRES else write_midi(song.song) for song in songs
        )
        results = (checked(midi, sheet, lead="1") for midi, sheet in zip(written, sheets, strict=True))
        rows.append([target, *figures(results, CHECKS)[: len(CHECKS)]])
    return text_table(rows)


def written_roll(take: Transfer) -> Roll:
    return song_roll(read_midi(take.midi), take.grid)


def repeats_alike(take: Transfer) -> list[bool]:
    """For each bar with notes that repeats an earlier one, whether the same notes start in both at the same steps."""
    before, lines = song_roll(take.original, take.grid), take.grid.first_steps[take.grid.bar_beats[1:-1]]
    given, made = (np.split(roll == ONSET, lines) for roll in (before, written_roll(take)))
    return [
        np.array_equal(made[bar], made[twin])
        for bar, twin in enumerate(first_twins(before, take.grid))
        if twin != bar and given[bar].any()
    ]


def agreement_in_another_key(take: Transfer, semitones: int) -> float:
    notes = take.original.notes.copy()
    notes["pitch"] += semitones * take.original.of_kind("pitched")
    moved = replace(take.analysis, song=replace(take.original, notes=notes), known_grid=take.grid)
    other = written_roll(transfer(moved, take.target, source=take.source))
    return note_agreement(written_roll(take), np.roll(other, -semitones, 1))


def consistency_table(takes: Sequence[Transfer]) -> str:
    results: dict[str, list[Any]] = defaultdict(list)
    for take in takes:
        results["Notes of the tune intact"] += take.tune_intact[1].tolist()
        results["Repeated bars that come out the same"] += repeats_alike(take)
        for semitones in INTERVALS:
            results[f"Notes the same at {semitones:+} semitones"].append(agreement_in_another_key(take, semitones))
    return text_table([["Measure", "Share"], *([name, f"{np.mean(values):.1%}"] for name, values in results.items())])


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--labelled", type=Path, help="the folder of labelled sets; without it, corpus songs are taken")
    parser.add_argument("--every", type=int, default=1, help="take every n-th corpus song")
    arguments = parser.parse_args()
    if arguments.labelled:
        print(sheet_table(list(lead_sheets(arguments.labelled, "val"))))
        return
    takes = [
        transfer(song, target, source=listed.genre)
        for listed, song in read_songs(arguments, every=arguments.every)
        for target in GENRES
        if target != listed.genre
    ]
    print(consistency_table(takes))


if __name__ == "__main__":
    main()
