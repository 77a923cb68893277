"""A project's audio. The last few renderings are kept, and none goes while somebody reads it."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cyclegan.project.version import Pair
from cyclegan.render.audio import Rendering

MOST_IDLE = 4


class Renderings:
    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, Rendering] = OrderedDict()
        self._readers: Counter[Hashable] = Counter()
        self._most_idle = MOST_IDLE
        self._lock = threading.Lock()

    @contextmanager
    def of(self, pair: Pair, soundfont: Path | None) -> Iterator[list[Rendering]]:
        """Before and after, started on first use."""
        versions = pair.before, pair.after
        keys = [(version.take and version.take.number, soundfont) for version in versions]
        with self._lock:
            for key, version in zip(keys, versions, strict=True):
                if key not in self._kept:
                    self._kept[key] = Rendering(version.song, soundfont)
                self._kept.move_to_end(key)
            self._readers.update(keys)
            renderings = [self._kept[key] for key in keys]
        try:
            yield renderings
        finally:
            with self._lock:
                self._readers.subtract(keys)
            self._trim()

    def close(self) -> None:
        self._most_idle = 0
        self._trim()

    def _trim(self) -> None:
        """One that failed, as on a full disk, is tried again next time."""
        with self._lock:
            idle = [key for key in reversed(self._kept) if not self._readers[key]]
            for age, key in enumerate(idle):
                if age >= self._most_idle or self._kept[key].has_failed:
                    self._kept.pop(key).close()
