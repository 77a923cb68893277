"""Hand-made descriptions of four-bar phrases, for the second judge and the distance to a genre."""

import numpy as np
from numpy.typing import NDArray

from cyclegan.gan.roll import ONSET, PITCHES, Roll, roll_notes

DURATION_EDGES = (2, 3, 4, 5, 9)
LEAP_EDGES = (1, 3, 5, 8)


def phrase_features(phrases: Roll) -> NDArray[np.float64]:
    """(phrases, 64, 84) to (phrases, features)."""
    sounding, onsets = phrases > 0, phrases == ONSET
    groups = (
        _onset_positions(onsets),
        _durations(phrases),
        _chord_sizes(sounding, onsets),
        _harmonic_intervals(sounding),
        _melodic_intervals(onsets),
        _register(sounding),
        _repetition(onsets),
    )
    return np.column_stack(groups).astype(np.float64)


def _shares(counts: NDArray[np.generic]) -> NDArray[np.float64]:
    values = counts.astype(np.float64)
    return np.asarray(values / np.maximum(values.sum(1, keepdims=True), 1))


def _histogram(
    phrase: NDArray[np.int64], value: NDArray[np.int64], edges: tuple[int, ...], n: int
) -> NDArray[np.float64]:
    bins = len(edges) + 1
    return _shares(np.bincount(phrase * bins + np.digitize(value, edges), minlength=n * bins).reshape(n, bins))


def _onset_positions(onsets: NDArray[np.bool_]) -> NDArray[np.float64]:
    by_place = _shares(onsets.sum(2).reshape(-1, 4, 16).sum(1)).reshape(-1, 4, 4)
    return np.column_stack([by_place.sum(1), by_place[:, 0, 0], by_place[:, 2, 0]])


def _durations(phrases: Roll) -> NDArray[np.float64]:
    padded = np.pad(phrases, ((0, 0), (0, 1), (0, 0)))
    start, end, _ = roll_notes(padded.reshape(-1, PITCHES))
    return _histogram(start // padded.shape[1], end - start, DURATION_EDGES, len(phrases))


def _chord_sizes(sounding: NDArray[np.bool_], onsets: NDArray[np.bool_]) -> NDArray[np.float64]:
    struck, voices = onsets.sum(2), sounding.sum(2)
    phrase, step = np.nonzero(struck)
    sizes = _histogram(phrase, struck[phrase, step], (2, 3, 4, 6), len(onsets))
    return np.column_stack([sizes, voices.mean(1), voices.std(1), (voices == 0).mean(1), (struck > 0).mean(1)])


def _harmonic_intervals(sounding: NDArray[np.bool_]) -> NDArray[np.float64]:
    classes = sounding.reshape(len(sounding), -1, 7, 12).any(2)
    pairs = [(classes & np.roll(classes, interval, 2)).sum((1, 2)) for interval in range(1, 7)]
    return np.column_stack([_shares(np.column_stack(pairs)), classes.sum(2).mean(1)])


def _melodic_intervals(onsets: NDArray[np.bool_]) -> NDArray[np.float64]:
    phrase, step = np.nonzero(onsets.any(2))
    top = PITCHES - 1 - onsets[phrase, step, ::-1].argmax(1)
    same_phrase = phrase[1:] == phrase[:-1]
    return _histogram(phrase[1:][same_phrase], np.abs(np.diff(top))[same_phrase], LEAP_EDGES, len(onsets))


def _register(sounding: NDArray[np.bool_]) -> NDArray[np.float64]:
    weight, pitch = _shares(sounding.sum(1)), np.arange(PITCHES)
    mean = weight @ pitch
    spread = np.sqrt((weight * (pitch - mean[:, None]) ** 2).sum(1))
    used = weight > 0
    return np.column_stack([mean, spread, used.argmax(1), PITCHES - 1 - used[:, ::-1].argmax(1)])


def _repetition(onsets: NDArray[np.bool_]) -> NDArray[np.float64]:
    def overlap(cells: NDArray[np.bool_], lag: int) -> NDArray[np.float64]:
        early, late = cells[:, :-lag], cells[:, lag:]
        return np.asarray((early & late).sum((1, 2)) / np.maximum((early | late).sum((1, 2)), 1))

    rhythm = np.asarray(onsets.any(2, keepdims=True))
    return np.column_stack([overlap(onsets, 4), overlap(onsets, 16), overlap(onsets, 32), overlap(rhythm, 16)])
