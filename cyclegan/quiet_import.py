"""Imports pyfluidsynth, or a library that imports it (pretty_midi, pypianoroll), whatever state FluidSynth is in."""

import io
import os
import sys
import threading
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from typing import Any

APPLE_SILICON_HOMEBREW = "/opt/homebrew"
_one_at_a_time = threading.Lock()


@cache
def quiet_import(name: str) -> Any:
    """Where the variable CI is set, pyfluidsynth prints as it loads, which would spoil our JSON."""
    with _one_at_a_time, redirect_stdout(io.StringIO()):
        if sys.platform == "darwin":  # pyfluidsynth looks there only if told; only Homebrew's own Python knows it.
            os.environ.setdefault("HOMEBREW_PREFIX", APPLE_SILICON_HOMEBREW)
        try:
            import_module("fluidsynth")
        except Exception:  # A damaged library gives OSError, and one that lacks a function TypeError.
            # From now on it counts as not installed, which is the one failure that pretty_midi expects.
            sys.modules["fluidsynth"] = None  # type: ignore[assignment]
        return import_module(name)
