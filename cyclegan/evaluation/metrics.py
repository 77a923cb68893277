"""What a transfer kept of the music. Rolls are (phrases, steps, 84); docs/results.md defines each measure."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cyclegan.gan.roll import HELD, ONSET, Roll
from cyclegan.gan.sheet import STRUCK, Sheet, read_tune


def content_scores(before: Roll, after: Roll) -> dict[str, float]:
    return {
        "chroma": chroma_similarity(before, after),
        "stray_notes": stray_notes(before, after),
        "note_ratio": float((after == ONSET).sum() / max((before == ONSET).sum(), 1)),
    }


def chroma_similarity(before: Roll, after: Roll) -> float:
    a, b = _chroma_windows(before), _chroma_windows(after)
    length_a, length_b = np.linalg.norm(a, axis=-1), np.linalg.norm(b, axis=-1)
    either_sounds = length_a + length_b > 0
    cosine = (a * b).sum(-1) / np.maximum(length_a * length_b, 1e-9)
    return float(cosine[either_sounds].mean()) if either_sounds.any() else 1.0


def melody_kept(sheets: Sheet, after: Roll) -> float:
    melody = (read_tune(sheets)[1] * sheets[..., STRUCK, None]) > 0
    return float(_within_a_step(after == ONSET)[melody].mean()) if melody.any() else 1.0


def stray_notes(before: Roll, after: Roll) -> float:
    onsets = after == ONSET
    one_step = onsets.copy()
    one_step[:, :-1] &= after[:, 1:] != HELD
    return float((one_step & ~_within_a_step(before > 0)).sum() / max(onsets.sum(), 1))


def note_agreement(first: Roll, second: Roll) -> float:
    """F1 of onsets at the same step and pitch."""
    a, b = first == ONSET, second == ONSET
    return float(2 * (a & b).sum() / max(a.sum() + b.sum(), 1))


def transfer_strength(real: float, transferred: float, round_trip: float) -> float:
    """The paper's S, from the shares heard as the source genre at the three stages of a cycle."""
    return (real + round_trip) / 2 - transferred


def _chroma_windows(rolls: Roll) -> NDArray[np.float64]:
    per_beat = (rolls > 0).reshape(len(rolls), -1, 4, 7, 12).sum((2, 3), dtype=np.float64)
    return np.asarray(sliding_window_view(per_beat, 2, axis=1).sum(-1))


def _within_a_step(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    near = cells.copy()
    near[:, 1:] |= cells[:, :-1]
    near[:, :-1] |= cells[:, 1:]
    return near
