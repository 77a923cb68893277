"""Get the standard training corpus. Run it again to resume."""

import argparse
from pathlib import Path

from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.progress import ProgressBar
from cyclegan.data.corpus import NOTICE, corpus_host, fetch_corpus, missing_songs
from cyclegan.files import user_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="default: in your data folder")
    parser.add_argument("--archive", type=Path, help="take the songs from this zip or tar file and download nothing")
    parser.add_argument(
        "--mirror", default=corpus_host(), metavar="URL", help="serves URL/REPO/COMMIT/PATH; or set CYCLEGAN_MIRROR"
    )
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.out or user_folder("corpus")
    outputs = Outputs(arguments.force, [arguments.archive])
    for song in missing_songs(folder):
        outputs.check_changing(song.location(folder))
    print(NOTICE)
    with ProgressBar() as bar:
        fetch_corpus(folder, arguments.mirror, arguments.archive, bar.count)
    print(f"The corpus is complete, with a folder for each genre in {folder}")
    return 0
