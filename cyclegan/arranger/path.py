"""The search that voicings, bass lines and part-writing share."""

from collections.abc import Sequence

import numpy as np

from cyclegan.song.song import Floats


def cheapest_path(costs: Sequence[Floats], moves: Sequence[Floats]) -> list[int]:
    """A choice for each step. `moves[i]` is the cost from each choice of step i to each of step i + 1."""
    if not costs:
        return []
    total, came_from = costs[0], []
    for cost, move in zip(costs[1:], moves, strict=True):
        routes = total[:, None] + move
        came_from.append(routes.argmin(0))
        total = routes.min(0) + cost
    path = [int(np.argmin(total))]
    for earlier in reversed(came_from):
        path.append(int(earlier[path[-1]]))
    return path[::-1]
