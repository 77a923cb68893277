"""Many songs at once, in a process for each core. Threads would mostly wait for Python's lock.

The standard library's pools will not do: one hangs when a worker is killed, and the other cannot stop a busy one.
"""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, NoReturn

from cyclegan.errors import CycleganError
from cyclegan.networks.cores import core_count, keep_to_one_core

Connection = Any  # Its class depends on the system.

PIECES_PER_WORKER = 6  # With fewer songs, a process takes longer to start than it saves.
LOST = "A process that was transferring songs was stopped, perhaps for lack of memory."
_has_the_cores = threading.Lock()  # A second batch in the same app would only add to its memory.


def across_processes[Piece, Result](
    work: Callable[[Piece], Result], pieces: Sequence[Piece]
) -> Generator[Result, None, None]:
    """The results, in order. All of it must pickle. Closing the generator stops the work."""
    count = min(core_count(), len(pieces) // PIECES_PER_WORKER)
    if count < 2 or not _has_the_cores.acquire(blocking=False):
        yield from map(work, pieces)
        return
    try:
        with _workers(count) as idle:
            for worker in idle:
                worker.send(work)
            waiting, busy, results = enumerate(pieces), dict[Connection, int](), dict[int, Result]()
            for wanted in range(len(pieces)):
                while wanted not in results:
                    finished: list[Connection] = wait(list(busy)) if busy else []
                    for worker in finished:
                        results[busy.pop(worker)] = worker.recv()
                        idle.append(worker)
                    for worker, (index, piece) in zip(idle, islice(waiting, len(idle)), strict=False):
                        worker.send(piece)
                        busy[worker] = index
                    idle.clear()
                yield results.pop(wanted)
    except (EOFError, ConnectionError):
        raise CycleganError(LOST) from None
    finally:
        _has_the_cores.release()


@contextmanager
def _workers(count: int) -> Iterator[list[Connection]]:
    context, started = multiprocessing.get_context("spawn"), {}
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            with theirs:
                (process := context.Process(target=_serve, args=(theirs,), daemon=True)).start()
            started[process] = ours
        yield list(started.values())
    finally:
        for process in started:
            process.terminate()
        for process, ours in started.items():
            process.join()
            ours.close()


def _serve(parent: Connection) -> None:
    """Only the parent stops a worker, which then clears its unfinished files. With no parent it ends after its song."""

    def stop(number: int, frame: object) -> NoReturn:
        signal.signal(number, signal.SIG_IGN)
        raise SystemExit

    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP"):
            signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, stop)
    with keep_to_one_core(), suppress(EOFError, ConnectionError):
        work = parent.recv()
        while True:
            parent.send(work(parent.recv()))
