"""How many notes are held in each cell of a table of time and pitch."""

import numpy as np
from numpy.typing import NDArray

from cyclegan.song.song import Ints


def held_counts(start: Ints, end: Ints, column: Ints, steps: int, columns: int) -> NDArray[np.int32]:
    """(steps, columns). `end` is the step after a note's last."""
    changes = np.zeros((steps + 1) * columns, np.int32)
    for step, change in ((start, 1), (end, -1)):  # NumPy is quick only with one index, and a value of the same type.
        np.add.at(changes, step * columns + column, np.int32(change))
    counts = changes.reshape(-1, columns)[:-1]
    return np.cumsum(counts, 0, out=counts)
