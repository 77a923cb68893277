"""A polite kill or a closed terminal ends a command as Ctrl-C does, so that it clears its unfinished files."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class Terminated(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    def terminate(number: int, frame: object) -> NoReturn:
        raise Terminated(number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays ignored.
    numbers = [number for number in ENDING if in_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
