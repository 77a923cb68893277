"""Spreads a network's work over the CPU's cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

MOST_THREADS = 8  # Each holds a piece's features, and all share Python's lock between operations.
_is_one_of_many = threading.Event()
# threadpoolctl heeds only the thread that set the first limit. By process, since a fork has none of its threads.
_limiters: dict[int, ThreadPoolExecutor] = {}
_limits: list[Any] = []  # one for each job. They are the whole process's, and have to be undone in order.

# Once glibc has freed such a block, it reuses memory that it would otherwise give back and fetch again at every layer.
np.empty(32_000_000, np.uint8)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Left to itself, BLAS splits only the products, and its threads wait for each other at every one.

    That is three to six times slower when the synthesiser or a training run has a core.
    """
    limiter = _limiters.setdefault(os.getpid(), ThreadPoolExecutor(1))
    limiter.submit(lambda: _limits.append(_blas().limit(limits=1).__enter__())).result()
    try:
        yield
    finally:
        limiter.submit(lambda: _limits.pop().__exit__(None, None, None)).result()


def core_count() -> int:
    return 1 if _is_one_of_many.is_set() else min(os.cpu_count() or 1, MOST_THREADS)


@contextmanager
def keep_to_one_core() -> Iterator[None]:
    """For a process that has a sibling on every other."""
    _is_one_of_many.set()
    with one_blas_thread():
        yield


def across_cores[Piece, Result](work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    threads = min(len(pieces), core_count())
    with one_blas_thread():
        if threads < 2:
            return [work(piece) for piece in pieces]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, pieces))


def at_once[Piece, Result](first: Callable[[], Piece], second: Callable[[], Result]) -> tuple[Piece, Result]:
    """For two jobs of which neither would keep every core busy."""
    if core_count() < 2:
        return first(), second()
    with one_blas_thread(), ThreadPoolExecutor(1) as pool:
        beside = pool.submit(second)
        return first(), beside.result()


def even_spans(count: int, longest: int) -> list[slice]:
    """Of one length, and in pairs, so that no core waits for another. They are the same on every machine."""
    length = -(-count // (2 * -(-count // (2 * longest)))) if count else 1
    return [slice(first, first + length) for first in range(0, count, length)]


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController  # Training from prepared data must not need it.

    return ThreadpoolController().select(user_api="blas")
