"""Chords, keys and harmonising on the labelled validation songs, through `cyclegan.analyse`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.songs import labelled_parser
from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.chords import held_so_far
from cyclegan.analysis.key import main_key
from cyclegan.arranger.styles import open_style
from cyclegan.data.labelled import UNKNOWN, Labelled
from cyclegan.data.labelled_sets import analysed_scores, lead_sheets, pop_piano_songs
from cyclegan.data.performances import performed
from cyclegan.data.pop909 import has_pedal, without_pedal
from cyclegan.evaluation.tables import text_table
from cyclegan.song.harmony import QUALITIES, Chord, Chords, Span
from cyclegan.song.song import Floats

CHORD_COLUMNS = ["Music", "Songs", "Root", "Quality", "Bass", "All three"]


def analysed(labelled: Labelled) -> Analysis:
    """On its true grid, since the labels are by beat."""
    return Analysis(labelled.song, known_grid=labelled.grid)


def agreement(labelled: Labelled, chords: Chords) -> Floats:
    """Shares of the labelled beats with the right root, quality, bass, and all three."""
    truth, found = labelled.by_beat(), replace(labelled, chords=chords).by_beat()
    truth, found = (rows[truth[:, 0] != UNKNOWN] for rows in (truth, found))
    right = [*np.equal(np.divmod(truth[:, 0], len(QUALITIES)), np.divmod(found[:, 0], len(QUALITIES)))]
    right.append(truth[:, 1] == found[:, 1])
    return np.asarray(np.mean([*right, np.all(right, 0)], 1))


def bare(sheet: Labelled) -> Labelled:
    return replace(sheet, song=replace(sheet.song, notes=sheet.song.notes[sheet.tune]), tune=None)


def three_chord_trick(tune: Labelled) -> Chords:
    """For each bar, whichever of I, IV and V in the true key has most of its notes."""
    grid, key = tune.grid, main_key(tuple(tune.keys))
    minor = "min" if key.is_minor else "maj"
    chords = [Chord(0, minor, 0), Chord(7, "maj", 7), Chord(5, minor, 5)]
    chords = [chord.transposed(key.tonic) for chord in chords]
    by_bar = np.diff(held_so_far(tune.heard(), len(grid.beat_steps))[grid.bar_beats], axis=0)
    return tuple(
        Span(start, end, max(chords, key=lambda chord: held[list(chord.tones)].sum()))
        for start, end, held in zip(grid.bar_beats, grid.bar_beats[1:], by_bar, strict=False)
    )


def chord_row(name: str, songs: Sequence[Labelled]) -> list[str]:
    shares = np.mean([agreement(one, analysed(one).chords) for one in songs], 0)
    return [name, str(len(songs)), *(f"{share:.1%}" for share in shares)]


def key_row(name: str, songs: Sequence[Labelled]) -> list[str]:
    pairs = [(analysed(one).key, main_key(tuple(one.keys))) for one in songs if one.keys]
    shares = np.mean([(found == true, found.sharps == true.sharps) for found, true in pairs], 0)
    return [name, str(len(pairs)), *(f"{share:.1%}" for share in shares)]


def harmony_rows(tunes: Sequence[Labelled]) -> list[list[str]]:
    ways: dict[str, Callable[[Labelled], Chords]] = {
        "I, IV and V": three_chord_trick,
        "Simple": lambda tune: analysed(tune).chords,
        "Rich": lambda tune: analysed(tune).corrected(harmony="rich").chords,
    }
    return [
        [name, str(len(tunes)), f"{np.mean([agreement(tune, way(tune))[0] for tune in tunes]):.1%}"]
        for name, way in ways.items()
    ]


def main() -> None:
    arguments = labelled_parser(__doc__).parse_args()
    pop = pop_piano_songs(arguments.labelled, arguments.corpus, "val")
    scores, sheets = analysed_scores(arguments.labelled, "val"), lead_sheets(arguments.labelled, "val")
    sets = {
        "POP909-CL": list(map(without_pedal, pop)),
        "POP909-CL under its pianists' pedal": list(filter(has_pedal, pop)),
        "When in Rome": scores,
        "OpenEWLD, block chords": sheets,
    }
    played = {
        f"OpenEWLD, played as {style}": [performed(sheet, open_style(style)) for sheet in sheets]
        for style in ("swing", "bossa", "stride")
    }
    tunes = [bare(sheet) for sheet in sheets if sheet.keys]
    tables = [
        [CHORD_COLUMNS, *(chord_row(*named) for named in (sets | played).items())],
        [
            ["Music", "Songs", "Key", "Signature"],
            *(key_row(*named) for named in (sets | {"OpenEWLD, bare": tunes}).items()),
        ],
        [["Harmony", "Tunes", "Roots as in the chart"], *harmony_rows(tunes)],
    ]
    print(*map(text_table, tables), sep="\n\n")


if __name__ == "__main__":
    main()
