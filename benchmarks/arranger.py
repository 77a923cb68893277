"""A musician's checks of every style: on OpenEWLD's validation sheets against their charts, or on corpus songs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks import mma
from benchmarks.checks import Checks, Count
from benchmarks.quality import judge_for, read_back
from benchmarks.songs import corpus_parser, read_songs
from cyclegan import Transfer, analyse, transfer
from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.styles import open_style
from cyclegan.data.labelled import Labelled
from cyclegan.data.labelled_sets import lead_sheets
from cyclegan.evaluation.tables import text_table
from cyclegan.formats.midi import read_midi, write_midi
from cyclegan.models.store import load_classifier
from cyclegan.models.style_names import style_files
from cyclegan.song.played import MELODY

EVERY_STYLE = ("tune_intact", "bass_at_changes", "third_heard", "clashing", "tune_covered", "playable")
OWN_CHECKS = {"swing": ("walks",)} | dict.fromkeys(("quartet", "chorale"), ("double_stops", "parallels"))
MMA_CHECKS = {mma.SWING: OWN_CHECKS["swing"], mma.BALLAD: ()}
COLUMNS = (*EVERY_STYLE, "walks", "double_stops", "parallels")


def checked(midi: bytes, truth: Labelled, lead: str = MELODY) -> Checks:
    """Of the written file, whose tune is on the track `lead`."""
    song = read_midi(midi)
    notes, source = Labelled(song, truth.grid).heard(), truth.heard()
    is_lead = np.isin(song.notes["part"][notes.row], song.parts_called(lead))
    assert truth.tune is not None
    return Checks(notes, is_lead, source.select(truth.tune[source.row]), truth.chords, truth.grid)


def as_analysed(analysis: Analysis) -> Labelled:
    """Corpus songs have no labels, so they are held to their own analysis."""
    return Labelled(analysis.song, analysis.grid, analysis.chords, tune=analysis.tune)


def figures(results: Iterable[Checks], names: Sequence[str]) -> list[str]:
    counts: dict[str, list[Count]] = defaultdict(list)
    for result in results:
        for name in names:
            counts[name].append(getattr(result, name)())
    totals = {name: np.sum(rows, 0) for name, rows in counts.items()}
    return [f"{totals[name][0] / totals[name][1]:.1%}" if totals.get(name, (0, 0))[1] else "" for name in COLUMNS]


def in_style(analysis: Analysis, style: str) -> Transfer:
    return transfer(analysis, open_style(style).genre, style=style)


def style_table(songs: Sequence[tuple[Analysis, Labelled]], styles: Iterable[str], with_mma: bool = False) -> str:
    rows = [["Style", *(name.replace("_", " ").capitalize() for name in COLUMNS)]]
    for style in styles:
        results = (checked(in_style(analysis, style).midi, truth) for analysis, truth in songs)
        rows.append([style, *figures(results, (*EVERY_STYLE, *OWN_CHECKS.get(style, ())))])
    for grooves, own_checks in MMA_CHECKS.items() if with_mma else ():
        results = (checked(write_midi(mma.played_by_mma(truth, grooves).song), truth) for _, truth in songs)
        rows.append([f"MMA, {' or '.join(grooves)}", *figures(results, (*EVERY_STYLE, *own_checks))])
    return text_table(rows)


def judged_table(songs: Sequence[tuple[str, Analysis]], styles: Iterable[str], corpus: Path) -> str:
    """The share of phrases heard as the style's genre, over songs of the other two. Nothing was tuned to it."""
    rows = [["Style", "Classifier", "Second judge"]]
    for style in styles:
        target, verdicts = open_style(style).genre, []
        for source, analysis in (song for song in songs if song[0] != target):
            take = transfer(analysis, target, source=source, style=style)
            genres, written = take.draft.judge.card.genres, read_back(take)
            if len(written):
                by_classifier = load_classifier(take.draft.judge).probabilities(written).argmax(1)
                verdicts.append(
                    np.stack([by_classifier, judge_for(corpus, genres).heard_as(written)]) == genres.index(target)
                )
        rows.append([style, *(f"{share:.0%}" for share in np.concatenate(verdicts, 1).mean(1))])
    return text_table(rows)


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--labelled", type=Path, help="the folder of labelled sets; without it, corpus songs are taken")
    parser.add_argument("--styles", nargs="+", default=list(style_files("shipped")))
    parser.add_argument("--mma", action="store_true", help="add rows for MMA, which is given the true chords")
    parser.add_argument("--every", type=int, default=1, help="take every n-th corpus song")
    arguments = parser.parse_args()
    if arguments.labelled:
        songs = [(analyse(write_midi(sheet.song)), sheet) for sheet in lead_sheets(arguments.labelled, "val")]
    else:
        analyses = [(listed.genre, analyse(song)) for listed, song in read_songs(arguments, every=arguments.every)]
        songs = [(analysis, as_analysed(analysis)) for _, analysis in analyses]
        print(judged_table(analyses, arguments.styles, arguments.corpus), end="\n\n")
    print(style_table(songs, arguments.styles, arguments.mma))


if __name__ == "__main__":
    main()
