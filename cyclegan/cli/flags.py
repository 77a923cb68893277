"""The options as flags."""

import argparse
import re
from functools import partial
from pathlib import Path
from typing import Any

from cyclegan.option_kinds import BarRange, ChartText, Choice, NoteList, Number, Several, Switch, TrackActions
from cyclegan.options import Corrections, Option


def add_flags(parser: argparse.ArgumentParser, options: type[Corrections]) -> None:
    for name, declared in options.declared().items():
        if isinstance(declared.kind, TrackActions):
            for action in declared.kind.actions[1:]:
                parser.add_argument(
                    f"--{action}",
                    dest=name,
                    action="append",
                    type=partial(_with_action, action),
                    metavar="TRACK",
                    help=f"{action} this track (a number or name from inspect); repeatable",
                )
        else:
            flag = declared.flag or f"--{name.replace('_', '-')}"
            settings = {"default": declared.default, "required": declared.required, "help": declared.help}
            parser.add_argument(flag, dest=name, **settings | _reading(declared))


def read_flags[Chosen: Corrections](arguments: argparse.Namespace, options: type[Chosen]) -> Chosen:
    return options(**{name: getattr(arguments, name) for name in options.declared()})


def flag_files(arguments: argparse.Namespace, options: type[Corrections]) -> list[Path]:
    """The files that the flags read, which are inputs too."""
    return [value for name in options.declared() if isinstance(value := getattr(arguments, name), Path)]


def _reading(declared: Option) -> dict[str, Any]:
    match declared.kind:
        case Number(low, high):
            limits = (
                f"{low:g} to {high:g}, default {declared.default:g}"
                if declared.default is not None
                else f"{low:g} to {high:g}"
            )
            return {"type": float, "metavar": declared.metavar, "help": f"{declared.help} ({limits})"}
        case Choice(choices):
            parse = str if isinstance(declared.default, str) else float
            return {"type": parse, "choices": choices, "help": f"{declared.help} (default {declared.default})"}
        case Switch():
            return {"action": "store_true"}
        case ChartText():
            return {"type": Path, "metavar": "FILE"}
        case NoteList():
            looks = {"metavar": "SECONDS:PITCH[:TRACK],...", "help": f"{declared.help}; repeatable"}
            return {"type": _notes, "action": "extend", "default": [], **looks}
        case Several():
            return {
                "action": "append",
                "default": [],
                "metavar": declared.metavar,
                "help": f"{declared.help}; repeatable",
            }
        case BarRange():
            return {"type": _bar_range, "metavar": "FIRST-LAST"}
    return {"metavar": declared.metavar or type(declared.kind).__name__.upper()}


def _with_action(action: str, track: str) -> tuple[str, str]:
    return track, action


def _notes(text: str) -> list[list[float]]:
    try:
        return [[float(number) for number in note.split(":")] for note in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError("give notes like 12.5:67,13:69") from None


def _bar_range(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[-:–](\d+))?", text.replace(" ", ""))):
        raise argparse.ArgumentTypeError("give bars like 9-16")
    return int(match[1]), int(match[2] or match[1])
