"""Imports pyfluidsynth, or pretty_midi, which imports it."""

import io
import threading
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from typing import Any

_one_at_a_time = threading.Lock()


@cache
def quiet_import(name: str) -> Any:
    """Where the variable CI is set, pyfluidsynth prints as it loads, which would spoil our JSON."""
    with _one_at_a_time, redirect_stdout(io.StringIO()):
        return import_module(name)
