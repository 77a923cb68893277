"""The likeliest sequence of choices, where each change of choice has a cost."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from cyclegan.song.harmony import Span
from cyclegan.song.song import Floats, Ints


def steadiest(scores: Floats, change_costs: ArrayLike) -> Ints:
    """Viterbi over (steps, choices) scores. `change_costs` is one number, or one for the start of each step."""
    costs = np.broadcast_to(change_costs, len(scores)).tolist()
    totals = np.array(scores, float)
    floors = np.zeros(len(scores))
    for step in range(1, len(scores)):
        floors[step] = totals[step - 1].max() - costs[step]
        totals[step] += np.maximum(totals[step - 1], floors[step])
    path = np.full(len(scores), totals[-1].argmax())
    for step in range(len(scores) - 1, 0, -1):
        stays = totals[step - 1, path[step]] >= floors[step]
        path[step - 1] = path[step] if stays else totals[step - 1].argmax()
    return path


def log_shares(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))


def as_spans[Value](by_beat: Sequence[Value]) -> tuple[Span[Value], ...]:
    spans: list[Span[Value]] = []
    for value, run in groupby(by_beat):
        start = spans[-1].end if spans else 0
        spans.append(Span(start, start + len(list(run)), value))
    return tuple(spans)
