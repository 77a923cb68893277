"""Trains several runs at once, a process each, and stops them all in time."""

import multiprocessing
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from cyclegan.errors import CycleganError
from cyclegan.training.processes import Processes
from cyclegan.training.run import Run

POLL_S = 1.0
TIME_TO_STOP_S = 15.0  # A run that takes longer, as while it compiles, is killed; its last checkpoint stands.


def train_side_by_side(
    runs: Iterable[Run], jobs: int, deadline: float, device: str, compiled: bool | None, on_poll: Callable[[], None]
) -> None:
    """Returns by `deadline` of the monotonic clock. Each run's status says how it ended."""
    waiting = (run for run in runs if run.recorded_status().state != "finished")
    busy: dict[BaseProcess, Run] = {}
    try:
        while time.monotonic() < deadline - TIME_TO_STOP_S:
            busy = {process: run for process, run in busy.items() if process.is_alive()}
            if len(busy) < jobs and (run := next(waiting, None)):
                process = multiprocessing.get_context("spawn").Process(
                    target=_train, args=(run.folder, device, compiled)
                )
                process.start()
                busy[process] = run
            elif busy:
                wait([process.sentinel for process in busy], POLL_S)
                on_poll()
            else:
                return
    finally:
        _stop(busy)


def _stop(busy: dict[BaseProcess, Run]) -> None:
    for run in busy.values():
        run.stop_request.touch()
    latest = time.monotonic() + TIME_TO_STOP_S
    for process, run in busy.items():
        process.join(max(latest - time.monotonic(), 0))
        process.kill()
        process.join()
        run.stop_request.unlink(missing_ok=True)


def _train(folder: Path, device: str, compiled: bool | None) -> None:
    from cyclegan.training.loop import train

    run = Run(folder)
    with suppress(CycleganError, KeyboardInterrupt), run.owned():  # The status has the error.
        run.update_status(state="starting", message="")
        train(run, device, Processes(), compiled, say=print)
