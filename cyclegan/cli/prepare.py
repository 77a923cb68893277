"""Check a genre's files and turn them into one file to train from, on this machine or another."""

import argparse
from pathlib import Path

from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.progress import ProgressBar
from cyclegan.data.dataset import Genre, load_genre
from cyclegan.data.prepare import prepare
from cyclegan.errors import CycleganError
from cyclegan.files import file_kind
from cyclegan.gan.recipe import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="FOLDER_OR_ZIP")
    parser.add_argument("-o", "--out", type=Path, metavar="FILE.npz", help="if left out, only the report is shown")
    add_force_argument(parser)
    parser.add_argument("--preset", choices=PRESETS, default="studio", help="paper applies the paper's filters")


def prepared(source: Path, paper_filters: bool) -> Genre:
    with ProgressBar() as bar:
        return load_genre(prepare(source, paper_filters, bar.count))


def run(arguments: argparse.Namespace) -> int:
    outputs, paths = Outputs(arguments.force, [arguments.source]), [_npz(arguments.out)] if arguments.out else []
    outputs.check_places(paths)
    genre = prepared(arguments.source, PRESETS[arguments.preset].is_paper)
    print(*genre.report.lines(), sep="\n")
    with outputs:
        for path in paths:
            outputs.write_bytes(path, genre.to_bytes())
    return 0


def _npz(path: Path) -> Path:
    if not file_kind(path):
        return Path(f"{path}.npz")
    if file_kind(path) != "npz":
        raise CycleganError(f"{path.name}: the name must end in .npz.")
    return path.with_suffix(".npz")
