"""Transfer MIDI files, or folders of them, to another genre."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cyclegan.cli.inspect import add_grid_arguments
from cyclegan.errors import CycleganError
from cyclegan.formats.midi import is_midi_name
from cyclegan.models.card import VARIANTS
from cyclegan.models.catalogue import DEFAULT_VARIANT, open_model
from cyclegan.options import BANDS, Steering
from cyclegan.pipeline import check_genres, transfer
from cyclegan.render import audio, picture
from cyclegan.render.synth import INSTALL_HINT, has_fluidsynth
from cyclegan.take import Transfer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="FILE_OR_FOLDER")
    add("--to", required=True, metavar="GENRE", help="jazz, classic, pop, or a genre of --model")
    add("--from", dest="source", metavar="GENRE", help="detected if left out")
    add("-o", "--out", required=True, help="a MIDI file, or a folder for several inputs")
    add("--variant", choices=VARIANTS, default=DEFAULT_VARIANT)
    add("--strength", type=float, default=1.0, help="0 (untouched) to 2 (bold); default 1")
    add("--model", type=Path, metavar="PATH", help="a run folder or an exported model")
    add("--plain", action="store_true", help="the model's note edits only, without feel and band")
    add("--feel", type=float, default=1.0, help="0 to 1: how far to swing into jazz, or straighten out of it")
    add(
        "--band", choices=BANDS, default="original", help="the song's instruments, solo piano, or the target's ensemble"
    )
    add(
        "--keep",
        action="append",
        default=[],
        metavar="TRACK",
        help="leave this track as it is (a number or name from inspect)",
    )
    add("--mute", action="append", default=[], metavar="TRACK", help="leave this track out")
    add("--melody", default="auto", metavar="TRACK", help="the track to protect, or auto, top or none")
    add("--bars", type=_bar_range, metavar="FIRST-LAST", help="transfer only these bars")
    add_grid_arguments(parser)
    add("--audio", action="store_true", help="also write NAME.before.wav and NAME.after.wav")
    add("--audio-format", choices=audio.FORMATS, default="wav")
    add("--soundfont", type=Path, metavar="SF2")
    add("--picture", choices=picture.FORMATS, help="also draw both piano-rolls")


def run(arguments: argparse.Namespace) -> int:
    steering: dict[str, Any] = {name: getattr(arguments, name, None) for name in Steering.__dataclass_fields__}
    steering["tracks"] = dict.fromkeys(arguments.keep, "keep") | dict.fromkeys(arguments.mute, "mute")
    Steering(**steering)
    model = open_model(arguments.model) if arguments.model else None
    check_genres(arguments.source, arguments.to, model)
    jobs = list(_jobs(arguments.inputs, arguments.out))
    inputs = {_identity(path) for path, _ in jobs if path.exists()}
    if arguments.audio and not has_fluidsynth():
        print(INSTALL_HINT, file=sys.stderr)
    failures = 0
    for path, out in jobs:
        try:
            if path.is_dir():
                raise CycleganError(f"{path}: the folder holds no MIDI files.")
            if out.exists() and _identity(out) in inputs:
                raise CycleganError(f"{out} is an input, and inputs are never overwritten; choose another -o.")
            _save(transfer(path, arguments.to, source=arguments.source, model=model, **steering), out, arguments)
        except CycleganError as error:
            print(error, file=sys.stderr)
            failures += 1
    return int(failures > 0)


def _save(result: Transfer, out: Path, arguments: argparse.Namespace) -> None:
    if arguments.audio:  # First, so that a bad SoundFont leaves nothing behind.
        before, after = (out.with_suffix(f".{side}.{arguments.audio_format}") for side in ("before", "after"))
        result.save_audio(before, after, arguments.soundfont)
    if arguments.picture:
        result.save_picture(out.with_suffix(f".{arguments.picture}"))
    result.save(out)
    guessed = [result.grid.describe(result.original)] * result.grid.is_guess
    for warning in (*result.warnings, *guessed):
        print(f"{result.original.name}: {warning}", file=sys.stderr)
    print(f"{out}: {result.summary}")


def _jobs(inputs: list[Path], out: str) -> Iterator[tuple[Path, Path]]:
    """Each song with its output. A folder without songs is passed on, to be reported in its turn."""
    folder = Path(out)
    if len(inputs) == 1 and not (inputs[0].is_dir() or folder.is_dir() or out.endswith(("/", "\\"))):
        yield inputs[0], folder
        return
    taken: set[str] = set()
    for given in dict.fromkeys(inputs):
        songs = (
            sorted(path for path in given.rglob("*") if path.is_file() and is_midi_name(path.name))
            if given.is_dir()
            else []
        )
        for path in songs or [given]:
            wanted = target = folder / (path.relative_to(given) if songs else path.name)
            copy = 1
            while str(target).casefold() in taken:
                copy += 1
                target = wanted.with_stem(f"{wanted.stem}-{copy}")
            taken.add(str(target).casefold())
            yield path, target


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _bar_range(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[-:–](\d+))?", text.replace(" ", ""))):
        raise argparse.ArgumentTypeError("give bars like 9-16")
    return int(match[1]), int(match[2] or match[1])
