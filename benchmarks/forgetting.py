"""The arranger remembers voicings and bass lines, which would flatter a song that is timed twice.

Run as a script with the app's flags, this is the app, and it forgets them at SIGUSR1.
"""

import signal
import sys

from cyclegan.cli import main

REMEMBERING = ("cyclegan.arranger.", "cyclegan.notation.hands")


def forget() -> None:
    for name, module in list(sys.modules.items()):
        for function in list(vars(module).values()) if name.startswith(REMEMBERING) else ():
            if hasattr(function, "cache_clear") and function.__module__ == name:  # Weights stay loaded.
                function.cache_clear()


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, lambda *_: forget())
    sys.exit(main(["app", *sys.argv[1:]]))
