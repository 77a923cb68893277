"""Opinions that owe nothing to a neural network. They only ever score; nothing is trained against them."""

from functools import cached_property
from typing import Any

import numpy as np

from cyclegan.evaluation.features import phrase_features
from cyclegan.gan.roll import Roll
from cyclegan.song.song import Ints

MOST_PHRASES = 8000


class SecondJudge:
    """Fitted in seconds on two genres' training phrases, so it is never stored."""

    def __init__(self, first: Roll, second: Roll, most_phrases: int = MOST_PHRASES) -> None:
        count = min(len(first), len(second), most_phrases)
        random = np.random.default_rng(0)
        self._real = [phrase_features(genre[random.permutation(len(genre))[:count]]) for genre in (first, second)]
        self._scale = np.maximum(np.concatenate(self._real).std(0), 1e-6)

    def heard_as(self, phrases: Roll) -> Ints:
        """0 or 1 for each phrase, by boosted trees on hand-made features."""
        return np.asarray(self._trees.predict(phrase_features(phrases)))

    def distance(self, phrases: Roll, genre: int) -> float:
        """Squared Fréchet distance to the genre's real phrases, in standardised features."""
        a, b = phrase_features(phrases) / self._scale, self._real[genre] / self._scale
        spread_a, spread_b = np.cov(a.T, bias=True), np.cov(b.T, bias=True)
        shared = np.sqrt(np.linalg.eigvals(spread_a @ spread_b).real.clip(0)).sum()
        return float(((a.mean(0) - b.mean(0)) ** 2).sum() + np.trace(spread_a + spread_b) - 2 * shared)

    @cached_property
    def _trees(self) -> Any:
        from sklearn.ensemble import (
            HistGradientBoostingClassifier,
        )  # Training, which uses only the distance, must not need it.

        return HistGradientBoostingClassifier(random_state=0).fit(
            np.concatenate(self._real), np.repeat([0, 1], len(self._real[0]))
        )
