"""The command line: a thin module per command. None imports torch or gradio until it runs."""

import argparse
import io
import signal
import sys
from collections.abc import Sequence

from cyclegan.cli import (
    app,
    chart,
    corpus,
    device,
    evaluate,
    inspect,
    models,
    prepare,
    project,
    styles,
    sweep,
    train,
    transfer,
)
from cyclegan.cli.signals import Terminated, unwinding_on_termination
from cyclegan.errors import CycleganError, explaining, within_memory

COMMANDS = (transfer, inspect, chart, project, styles, models, app, device, train, prepare, corpus, evaluate, sweep)
BY_SIGNAL = 128  # plus the signal's number, as shells report it


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Names come in every script, and not every terminal has them all.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    parser = argparse.ArgumentParser(prog="cyclegan", description="Transfer MIDI songs between genres.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        subparser = subparsers.add_parser(
            command.__name__.rpartition(".")[2], help=command.__doc__, description=command.__doc__
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(argv)
    try:
        with unwinding_on_termination(), explaining("go on"), within_memory(parser.prog):
            return int(arguments.run(arguments))
    except CycleganError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        return BY_SIGNAL + (stop.number if isinstance(stop, Terminated) else signal.SIGINT)
