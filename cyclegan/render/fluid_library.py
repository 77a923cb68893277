"""FluidSynth's shared library, and the functions of it that we call directly."""

import ctypes
from functools import cache
from typing import Any

from cyclegan.quiet_import import quiet_import

POINTER, NUMBER, REAL = ctypes.c_void_p, ctypes.c_int, ctypes.c_float


@cache
def fluid_library() -> Any:
    """pyfluidsynth, or None where FluidSynth is not installed or does not load."""
    try:
        fluidsynth = quiet_import("fluidsynth")
    except ImportError:
        return None
    # Missing presets and stolen voices are routine, and would flood the terminal.
    set_log_function = ctypes.CFUNCTYPE(POINTER, NUMBER, POINTER, POINTER)
    for level in range(1, 5):
        set_log_function(("fluid_set_log_function", fluidsynth._fl))(level, None, None)
    return fluidsynth


def fluid_method(name: str, *arguments: Any, result: Any = NUMBER, holds_lock: bool = True) -> Any:
    """Takes a synthesiser or a voice, and then `arguments`."""
    # Calls that take a microsecond keep Python's lock; handing it over costs more than they do.
    prototype = ctypes.PYFUNCTYPE if holds_lock else ctypes.CFUNCTYPE
    return prototype(result, POINTER, *arguments)((f"fluid_{name}", fluid_library()._fl))
