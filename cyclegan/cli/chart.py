"""Print a song's chord chart. Edit it, and pass it back as --chords."""

import argparse
from pathlib import Path

from cyclegan.cli.flags import add_flags, flag_files, read_flags
from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.songs import analysed
from cyclegan.cli.warn import warn
from cyclegan.formats.batch import single_song
from cyclegan.options import Corrections


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("song", type=Path, metavar="SONG")
    parser.add_argument("-o", "--out", type=Path, metavar="FILE", help="write it to this file")
    add_force_argument(parser)
    add_flags(parser, Corrections)


def run(arguments: argparse.Namespace) -> int:
    analysis = analysed(single_song(arguments.song), read_flags(arguments, Corrections))
    if arguments.out:
        with Outputs(arguments.force, [arguments.song, *flag_files(arguments, Corrections)]) as outputs:
            outputs.check_places([arguments.out])
            outputs.write_bytes(arguments.out, analysis.chart.encode())
    else:
        print(analysis.chart, end="")
    warn(analysis, analysis.warnings)
    return 0
