"""The tune of songs that the network never saw, through `Analysis`, with track names and lyrics hidden."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.songs import labelled_parser
from cyclegan.analysis.analysis import Analysis
from cyclegan.data.band_tunes import band_songs, without_words
from cyclegan.data.corpus import corpus_songs
from cyclegan.data.labelled import Labelled
from cyclegan.data.labelled_sets import analysed_scores, lead_sheets
from cyclegan.data.pop909 import melody_song, on_one_track, read_chord_song
from cyclegan.evaluation.tables import text_table
from cyclegan.formats.midi import read_file
from cyclegan.song.song import Mask, Song

DOUBLING_SHARE = 0.9


def levelled(song: Song) -> Song:
    notes = song.notes.copy()
    notes["velocity"] = 80
    return on_one_track(replace(song, notes=notes))


def agreement(found: Mask, truth: Mask) -> list[float]:
    """Precision, recall and F1."""
    right = (found & truth).sum()
    return [right / max(int(found.sum()), 1), right / truth.sum(), 2 * right / (found.sum() + truth.sum())]


def doubles(song: Song, part: Mask, tune: Mask) -> bool:
    """Whether nearly all of the part's notes are the tune's, in any octave, and the other way round."""
    cell = np.rint(song.notes["start"] * 4 / song.ticks_per_beat) * 12 + song.notes["pitch"] % 12
    return all(np.isin(cell[one], cell[other]).mean() > DOUBLING_SHARE for one, other in ((part, tune), (tune, part)))


def row(name: str, songs: Sequence[Labelled], layout: Callable[[Song], Song] = lambda song: song) -> list[str]:
    """Means over the songs. The grid is the one that the analysis finds."""
    shares, tracks = [], []
    for one in songs:
        assert one.tune is not None
        analysis = Analysis(without_words(layout(one.song)))
        song, top_line = analysis.song, analysis.corrected(melody="top").tune
        shares.append([*agreement(analysis.tune, one.tune), agreement(top_line, one.tune)[-1]])
        players = song.instruments[song.notes["part"]]
        if not np.isin(players[one.tune], players[~one.tune & analysis.sounding.is_heard]).all():
            found = players == analysis.melody_part
            is_named = (found & one.tune).any()
            tracks.append((is_named, is_named or (found.any() and doubles(song, found, one.tune))))
    counts = [f"{count} of {len(tracks)}" for count in np.sum(tracks, 0)] if tracks else ["", ""]
    return [name, str(len(songs)), *(f"{share:.1%}" for share in np.mean(shares, 0)), *counts]


def pop_rows(labelled: Path, corpus: Path, is_test: bool) -> list[list[str]]:
    """None of the corpus's POP909 songs is trained on, so its training songs validate too."""
    chord_files = {path.name: path for path in (labelled / "pop909-cl").glob("*/*.mid")}
    originals, regridded = [], []
    for listed in corpus_songs():
        if "POP909" in listed.repo and (listed.split == "test") == is_test:
            song = read_file(listed.location(corpus))
            originals.append(melody_song(song, listed.true_grid(song)))
            if path := chord_files.get(Path(listed.path).name):
                regridded.append(read_chord_song(path, song))
    regridded = [song for song in regridded if song.tune is not None]
    return [
        row("POP909 on one track", originals, on_one_track),
        row("POP909 on one track, levelled", originals, levelled),
        row("POP909-CL", regridded, on_one_track),
        row("POP909-CL, levelled", regridded, levelled),
        row("POP909 on its three tracks", originals),
    ]


def main() -> None:
    arguments = labelled_parser(__doc__).parse_args()
    labelled, corpus, is_test = arguments.labelled, arguments.corpus, arguments.split == "test"
    rows = pop_rows(labelled, corpus, is_test)
    rows += [
        row(f"Bands, {split}", band_songs(corpus, split)) for split in (["test"] if is_test else ["held-out", "val"])
    ]
    if not is_test:
        sheets, scores = lead_sheets(labelled, "val"), analysed_scores(labelled, "val")
        rows += [row("OpenEWLD over block chords", sheets), row("OpenEWLD on one track", sheets, on_one_track)]
        rows += [row("When in Rome", scores), row("When in Rome on one track", scores, on_one_track)]
    print(
        text_table(
            [["Music", "Songs", "Precision", "Recall", "F1", "Top line's F1", "Right track", "Or its double"], *rows]
        )
    )


if __name__ == "__main__":
    main()
