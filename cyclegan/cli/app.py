"""Serve the page."""

import argparse
import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

from cyclegan.errors import CycleganError
from cyclegan.files import bundled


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
    _find_page()
    server = import_module("demo.server")
    server.serve(arguments.host, arguments.port, (user, password) if user else None, not arguments.no_browser)
    return 0


def _find_page() -> None:
    """The wheel keeps `demo` inside the package, to claim no second top-level name. It is imported as `demo` anyway."""
    if spec := PathFinder.find_spec("demo", [str(bundled("demo").parent)]):
        sys.modules.setdefault("demo", module_from_spec(spec))
