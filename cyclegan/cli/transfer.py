"""Transfer MIDI files, or folders or zips of them, to another genre."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from cyclegan.cli.inspect import add_grid_arguments
from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.plan import plan
from cyclegan.errors import CycleganError, explaining, within_memory
from cyclegan.models.card import VARIANTS
from cyclegan.models.catalogue import DEFAULT_VARIANT, open_model
from cyclegan.options import BANDS, Steering
from cyclegan.pipeline import check_genres, transfer
from cyclegan.render import audio, picture
from cyclegan.render.synth import INSTALL_HINT, has_fluidsynth
from cyclegan.saving import Side, format_of, save_take
from cyclegan.take import Transfer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="FILE_FOLDER_OR_ZIP")
    add("--to", required=True, metavar="GENRE", help="jazz, classic, pop, or a genre of --model")
    add("--from", dest="source", metavar="GENRE", help="detected if left out")
    add("-o", "--out", required=True, help="a MIDI, audio or picture file, by suffix; a folder for several songs")
    add_force_argument(parser)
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
    jobs = plan(arguments.inputs, arguments.out, _extras(arguments))
    outputs = Outputs(arguments.force, [*(job.song.file for job in jobs), arguments.soundfont, arguments.model])
    if any(format_of(path) in audio.FORMATS for path in jobs[0].sides) and not has_fluidsynth():
        print(INSTALL_HINT, file=sys.stderr)
    failures = 0
    for job in jobs:
        try:
            with within_memory(job.song.label), explaining(f"write {job.out}"):
                outputs.check_places(job.sides)
                result = transfer(job.song.read(), arguments.to, source=arguments.source, model=model, **steering)
                summary = result.summary
                save_take(result, job.sides, outputs, arguments.soundfont)
        except CycleganError as error:
            print(error, file=sys.stderr)
            failures += 1
        else:
            _warn(result)
            print(f"{job.out}: {summary}")
    return int(failures > 0)


def _extras(arguments: argparse.Namespace) -> dict[str, Side]:
    sides: tuple[Side, ...] = ("before", "after") if arguments.audio else ()
    extras = {f".{side}.{arguments.audio_format}": side for side in sides}
    if arguments.picture:
        extras[f".{arguments.picture}"] = "after"
    return extras


def _warn(result: Transfer) -> None:
    guessed = [result.grid.describe(result.original)] * result.grid.is_guess
    for warning in (*result.warnings, *guessed):
        print(f"{result.original.name}: {warning}", file=sys.stderr)


def _bar_range(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[-:–](\d+))?", text.replace(" ", ""))):
        raise argparse.ArgumentTypeError("give bars like 9-16")
    return int(match[1]), int(match[2] or match[1])
