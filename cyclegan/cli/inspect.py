"""Show what is in MIDI files or scores: tracks, grid, genre, key, chords, form and tune."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cyclegan.cli.flags import add_flags, read_flags
from cyclegan.cli.songs import analysed
from cyclegan.errors import CycleganError, within_memory
from cyclegan.formats.batch import SongFile, is_batch, song_files
from cyclegan.options import Corrections


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE_FOLDER_OR_ZIP")
    parser.add_argument("--json", action="store_true", help="one line of JSON per file")
    add_flags(parser, Corrections)


def run(arguments: argparse.Namespace) -> int:
    corrections = read_flags(arguments, Corrections)
    failures = 0
    for file, song in _songs(arguments.files):
        try:
            with within_memory(file):
                facts = analysed(song, corrections).report()
        except CycleganError as error:
            facts = {"error": str(error)}
            failures += 1
        if arguments.json:
            print(json.dumps({"file": file, **facts}))
        elif "error" in facts:
            print(facts["error"], file=sys.stderr)
        else:
            _print(file, facts)
    return int(failures > 0)


def _songs(names: list[str]) -> Iterator[tuple[str, SongFile]]:
    """A file is reported under the name that it was given by."""
    for name in names:
        for song in song_files(Path(name)):
            yield song.label if is_batch(Path(name)) else name, song


def _print(file: str, facts: dict[str, Any]) -> None:
    print(
        f"{file}: {facts['duration_s']:.1f} s, {facts['pitched_notes']} pitched notes, {facts['drum_notes']} drum notes"
    )
    print(f"  {facts['grid']['description']}")
    print("  Genre: " + (", ".join(f"{genre} {share:.0%}" for genre, share in facts["genre"].items()) or "unknown"))
    if facts["key"]:
        changes = " > ".join(span["key"] for span in facts["keys"])
        print(f"  Key: {facts['key']}" + f" ({changes})" * (len(facts["keys"]) > 1))
        print("  Form: " + " ".join(section["label"] for section in facts["sections"]))
    for track in facts["tracks"]:
        print("  Track {number}: {name} ({instrument}), {notes} notes".format(**track) + ", melody" * track["melody"])
    for warning in facts["warnings"]:
        if warning != facts["grid"]["description"]:
            print(f"  {warning}")
