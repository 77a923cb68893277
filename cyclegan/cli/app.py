"""Serve the page."""

import argparse
import os
from importlib import import_module
from importlib.util import find_spec

from cyclegan.errors import CycleganError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="beyond loopback, training and models need a login")
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")
    parser.add_argument(
        "--login", default=os.environ.get("CYCLEGAN_LOGIN"), metavar="USER:PASSWORD", help="or set CYCLEGAN_LOGIN"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")


def run(arguments: argparse.Namespace) -> int:
    user, _, password = (arguments.login or "").partition(":")
    if arguments.login is not None and not (user and password):
        raise CycleganError("Give the login as USER:PASSWORD.")
    # The wheel carries the page inside the package, so that it claims no second top-level name.
    server = import_module("cyclegan.demo.server" if find_spec("cyclegan.demo") else "demo.server")
    server.serve(arguments.host, arguments.port, (user, password) if user else None, not arguments.no_browser)
    return 0
