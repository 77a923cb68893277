"""List the takes of a project that the page exported, or save them."""

import argparse
import sys
from pathlib import Path

from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.errors import CycleganError
from cyclegan.render import audio
from cyclegan.saving import MIDI_FORMATS, format_of, save_take
from cyclegan.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="PROJECT")
    add("-o", "--out", type=Path, help="a MIDI, audio, picture or score file, by suffix")
    add("--take", type=int, metavar="N", help="the one to save; 0 is the song (default: the one that was shown)")
    add("--soundfont", type=Path, metavar="SF2")
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    from cyclegan.project.file import read_project  # pydantic would slow every other command's start.
    from cyclegan.project.library import Library
    from cyclegan.project.mixer import mixed
    from cyclegan.project.open_project import OpenProject

    project = read_project(arguments.file)
    if arguments.out is None:
        if arguments.take is not None:
            raise CycleganError("Say with -o where the take is to go.")
        print(one_line(project.name))
        for take in project.takes:
            words = f"{take.name}: {take.title}" if take.name else take.title
            print(f"{take.number:3} {'*' if take.is_starred else ' '} {one_line(words)}")
        return 0
    number = project.shown if arguments.take is None else arguments.take
    outputs = Outputs(arguments.force, [arguments.file, arguments.soundfont])
    outputs.check_places([arguments.out])
    if format_of(arguments.out) in MIDI_FORMATS:
        with outputs:
            midi = project.take(number).midi if number else OpenProject.of(project, Library()).song_midi
            outputs.write_bytes(arguments.out, midi)
        return 0
    pair = OpenProject.of(project, Library()).pair(None, number)
    if format_of(arguments.out) in audio.FORMATS:
        with outputs:
            audio.save_together({arguments.out: mixed(pair.song, project.faders)}, outputs, arguments.soundfont)
    else:
        save_take(pair, {arguments.out: "after"}, outputs)
    for warning in pair.after.warnings:
        print(one_line(warning), file=sys.stderr)
    return 0
