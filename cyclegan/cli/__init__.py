"""The command line: a thin module per command. None imports torch or gradio until it runs."""

import argparse
import io
import sys
from collections.abc import Sequence

from cyclegan.cli import app, corpus, evaluate, inspect, models, prepare, sweep, train, transfer
from cyclegan.errors import CycleganError, explaining

COMMANDS = (transfer, inspect, models, app, train, prepare, corpus, evaluate, sweep)
INTERRUPTED = 130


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
        with explaining("go on"):
            return int(arguments.run(arguments))
    except CycleganError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
