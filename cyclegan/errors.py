"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class CycleganError(Exception):
    """Its message is a sentence for the user that names the cause."""


@contextmanager
def explaining(action: str) -> Iterator[None]:
    """Turns a refusal by the operating system into "Cannot <action>: <why>."."""
    try:
        yield
    except OSError as error:
        raise CycleganError(f"Cannot {action}: {(error.strerror or str(error)).lower()}.") from error


@contextmanager
def within_memory(subject: str) -> Iterator[None]:
    """Turns running out of memory into a sentence, so that a batch can go on to its next song."""
    try:
        yield
    except MemoryError:
        raise CycleganError(f"{subject}: there is not enough memory for this.") from None
