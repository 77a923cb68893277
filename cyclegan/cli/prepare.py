"""Check a genre's files and turn them into one file to train from, on this machine or another."""

import argparse
from pathlib import Path

from cyclegan.cli.progress import ProgressBar
from cyclegan.data.dataset import Genre, load_genre
from cyclegan.data.prepare import prepare
from cyclegan.training.recipe import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="FOLDER_OR_ZIP")
    parser.add_argument("-o", "--out", type=Path, metavar="FILE.npz", help="if left out, only the report is shown")
    parser.add_argument("--preset", choices=PRESETS, default="studio", help="paper applies the paper's filters")


def prepared(source: Path, paper_filters: bool) -> Genre:
    with ProgressBar() as bar:
        return load_genre(prepare(source, paper_filters, bar.count))


def run(arguments: argparse.Namespace) -> int:
    genre = prepared(arguments.source, arguments.preset == "paper")
    print(*genre.report.lines(), sep="\n")
    if arguments.out:
        genre.save(arguments.out.with_suffix(".npz"))
    return 0
