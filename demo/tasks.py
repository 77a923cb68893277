"""Slow work that goes on beside the page, which asks how far it is and may call it off."""

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from cyclegan.errors import CycleganError, explaining, within_memory

_turns = threading.Semaphore(8)


class Cancelled(Exception):
    pass


class Task:
    def __init__(self, work: Callable[["Task"], None]) -> None:
        self.progress, self.is_cancelled = 0.0, False
        self.error: str | None = None
        self.ended_at: float | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self.ended_at is None

    def advance(self, share: float) -> None:
        """For the work to call at each step. It is where cancelled work ends."""
        self.progress += share
        if self.is_cancelled:
            raise Cancelled

    def wait(self, seconds: float | None) -> None:
        self._thread.join(seconds)

    def _run(self, work: Callable[["Task"], None]) -> None:
        try:
            with _turns, suppress(Cancelled), explaining("go on"), within_memory("The app"):
                work(self)
        except CycleganError as error:
            self.error = str(error)
        except Exception:  # The page must not wait for ever, nor take it for done.
            traceback.print_exc()
            self.error = "That failed; the app's terminal says why."
        finally:
            self.ended_at = time.monotonic()
