"""Transfer MIDI files, MusicXML scores or a text chart, or folders or zips of songs, to another genre."""

import argparse
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from cyclegan.analysis.analysis import Analysis
from cyclegan.cli.flags import add_flags, flag_files, read_flags
from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.plan import Job, plan
from cyclegan.cli.songs import analysed
from cyclegan.cli.warn import warning_lines
from cyclegan.errors import CycleganError, explaining, within_memory
from cyclegan.files import file_kind
from cyclegan.models.catalogue import Model, check_genres, open_model
from cyclegan.notation import documents
from cyclegan.options import Options
from cyclegan.pipeline import analyse, style_like, style_with_like, transfer
from cyclegan.render import audio, picture
from cyclegan.render.synth import INSTALL_HINT, has_fluidsynth
from cyclegan.saving import Side, format_of, part_files, save_take, stem_files
from cyclegan.take import Transfer
from cyclegan.workers import across_processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="FILE_FOLDER_OR_ZIP")
    add("-o", "--out", required=True, help="a MIDI, audio, picture or score file, by suffix; or a folder")
    add_force_argument(parser)
    add_flags(parser, Options)
    add("--model", type=Path, metavar="PATH", help="a run folder or an exported model")
    add("--like", type=Path, metavar="SONG", help="re-arrange with the accompaniment of this song as the style")
    add("--audio", action="store_true", help="also write NAME.before.wav and NAME.after.wav")
    add(
        "--stems",
        action="store_true",
        help="also write NAME.stem-PLAYER.mid and .wav for each player, and NAME.mix.wav",
    )
    add("--audio-format", choices=audio.FORMATS, default="wav")
    add("--soundfont", type=Path, metavar="SF2")
    add("--picture", choices=picture.FORMATS, help="also draw both piano-rolls")
    add("--score", action="store_true", help="also write the score, as NAME.score.pdf")
    add("--parts", action="store_true", help="also write a part for each player, as NAME.part-PLAYER.pdf")
    add(
        "--lead-sheet",
        action="append",
        default=[],
        choices=documents.LEAD_SHEET_KEYS,
        help="also write NAME.lead-sheet-KEY.pdf, for an instrument in this key; repeatable",
    )
    add(
        "--score-format",
        choices=documents.FORMATS,
        help="of those three (default: that of -o if it is a score, or pdf)",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.like:
        arguments.style = style_with_like(arguments.style)
    options = read_flags(arguments, Options)
    model = open_model(arguments.model) if arguments.model else None
    check_genres([options.to, options.source], model)
    like = analyse(arguments.like) if arguments.like else None
    if like:
        style_like(like)  # It is refused once, and not for every song.
    jobs = plan(arguments.inputs, arguments.out, _extras(arguments))
    inputs = [*(job.song.file for job in jobs), arguments.soundfont, arguments.model, arguments.like]
    outputs = Outputs(arguments.force, [*inputs, *flag_files(arguments, Options)])
    has_audio = arguments.stems or any(format_of(path) in audio.FORMATS for path in jobs[0].sides)
    if has_audio and not has_fluidsynth():
        print(INSTALL_HINT, file=sys.stderr)
    failures = 0
    with closing(across_processes(partial(_transferred, arguments, options, model, like, outputs), jobs)) as reports:
        for job, (complaints, summary) in zip(jobs, reports, strict=True):
            sys.stderr.write(complaints)
            if summary is None:
                failures += 1
            else:
                print(f"{job.out}: {summary}")
    return int(failures > 0)


def _transferred(
    arguments: argparse.Namespace,
    options: Options,
    model: Model | None,
    like: Analysis | None,
    outputs: Outputs,
    job: Job,
) -> tuple[str, str | None]:
    """Writes one song's files. Returns what there is to say on standard error, and its summary unless it failed."""
    try:
        with within_memory(job.song.label), explaining(f"write {job.out}"):
            outputs.check_places(job.sides)
            song = analysed(job.song, options.corrections)
            keywords = options.as_keywords() | song.corrections.as_keywords()
            result = transfer(song, model=model, like=like, **keywords)
            summary = result.summary
            stems = stem_files(result.song, f"{job.base}.", arguments.audio_format) if arguments.stems else {}
            save_take(result, job.sides, outputs, arguments.soundfont, _written(arguments, job, result), stems)
    except CycleganError as error:
        return f"{error}\n", None
    return warning_lines(result.analysis, result.warnings), summary


def _score_format(arguments: argparse.Namespace) -> str:
    kind = file_kind(Path(arguments.out))
    return str(arguments.score_format or (kind if kind in documents.FORMATS else "pdf"))


def _written(arguments: argparse.Namespace, job: Job, result: Transfer) -> dict[Path, documents.Document]:
    kind = _score_format(arguments)
    parts = part_files(result.sheet, f"{job.base}.part-", kind) if arguments.parts else {}
    return parts | {
        Path(f"{job.base}.lead-sheet-{key}.{kind}"): documents.lead_sheet(result.sheet, key)
        for key in arguments.lead_sheet
    }


def _extras(arguments: argparse.Namespace) -> dict[str, Side]:
    sides: tuple[Side, ...] = ("before", "after") if arguments.audio else ()
    extras = {f".{side}.{arguments.audio_format}": side for side in sides}
    if arguments.picture:
        extras[f".{arguments.picture}"] = "after"
    if arguments.score:
        extras[f".score.{_score_format(arguments)}"] = "after"
    return extras
