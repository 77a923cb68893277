"""Work that has been done on a song. It is kept by the song, and so goes when the song does."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

MOST_RESULTS = 64
_UNKNOWN: Any = object()


class Memo:
    """No key or result may refer back to the song, or the two would wait for the garbage collector."""

    def __init__(self) -> None:
        self._results: OrderedDict[Hashable, Any] = OrderedDict()

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        """Another process does the work again."""
        return Memo, ()

    def recall[Result](self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Threads may at worst do the same work twice. The results used longest ago are forgotten first."""
        found = self._results.pop(key, _UNKNOWN)
        result: Result = work() if found is _UNKNOWN else found
        if isinstance(result, np.ndarray):  # Every caller gets this very array.
            result.flags.writeable = False
        self.keep(key, result)
        return result

    def keep(self, key: Hashable, result: object) -> None:
        self._results[key] = result
        if len(self._results) > MOST_RESULTS:
            self._results.popitem(last=False)
