"""What a score states by the tick, on the beats of a grid."""

from collections.abc import Sequence

import numpy as np

from cyclegan.analysis.search import as_spans
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Span


def on_beats[Value](changes: Sequence[tuple[int, Value]], grid: Grid) -> tuple[Span[Value], ...]:
    """A change between beats goes to the nearer one. On the off-beat it anticipates the next."""
    beats = grid.in_beats([tick for tick, _ in changes])
    latest = np.searchsorted(beats, np.arange(len(grid.beat_steps)) + 0.49) - 1
    return as_spans([changes[index][1] for index in latest.clip(0).tolist()])
