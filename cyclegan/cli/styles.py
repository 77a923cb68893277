"""List the styles, or print, copy or save one: a style by name, or the accompaniment of a song."""

import argparse
from pathlib import Path

from cyclegan.arranger.style_file import read_style
from cyclegan.arranger.style_writer import style_text
from cyclegan.arranger.styles import style_path
from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.errors import CycleganError
from cyclegan.files import user_folder
from cyclegan.models.style_names import SUFFIX, own_style_path, style_files
from cyclegan.pipeline import style_like


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which, where = parser.add_mutually_exclusive_group(), parser.add_mutually_exclusive_group()
    which.add_argument("style", nargs="?", metavar="STYLE", help="a style's name, or a .toml file, which is checked")
    which.add_argument("--like", type=Path, metavar="SONG", help="the accompaniment of this song, as a style")
    where.add_argument("-o", "--out", type=Path, metavar="FILE.toml", help="write it to this file")
    where.add_argument("--save", metavar="NAME", help="keep it among your own styles, for --style NAME")
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    out = arguments.out if arguments.save is None else own_style_path(arguments.save)
    if arguments.style is None and arguments.like is None:
        if out:
            raise CycleganError("Name a style to copy, or give --like SONG.")
        print(_listing())
        return 0
    if out and out.suffix.casefold() != SUFFIX:
        raise CycleganError(f"A style's file must end in {SUFFIX}, and {out} does not.")
    source = arguments.like or style_path(arguments.style)
    if arguments.like:
        text = style_text(style_like(source))
    else:
        read_style(source)  # Only a sound style is passed on, with its own comments.
        text = source.read_text("utf-8-sig")
    if out:
        with Outputs(arguments.force, [source]) as outputs:
            outputs.check_places([out])
            outputs.write_bytes(out, text.encode())
    print(out or text.removesuffix("\n"))
    return 0


def _listing() -> str:
    shipped, own = style_files("shipped"), style_files("own")
    width = max(map(len, shipped | own))

    def row(name: str, path: Path) -> str:
        try:
            style = read_style(path)
        except CycleganError as error:
            return f"{name:{width}}  {error}"
        return f"{name:{width}}  {style.genre:7}  {style.about}"

    by_genre = sorted(shipped.items(), key=lambda item: read_style(item[1]).genre)
    heading = f"\nYour own, in {user_folder('styles')}:{'' if own else ' none yet.'}"
    return "\n".join([*(row(*item) for item in by_genre), heading, *(row(*item) for item in own.items())])
