"""What the paper's classifiers hear in a song."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cyclegan.gan.roll import PHRASE_STEPS, Roll, cut_phrases, is_full_phrase, song_roll
from cyclegan.models.catalogue import DEFAULT_VARIANT, GENRES, Model, shipped_model
from cyclegan.models.store import load_classifier
from cyclegan.song.grid import Grid
from cyclegan.song.song import Floats, Mask, Song


@dataclass(frozen=True)
class Verdict:
    """A two-genre classifier's opinion of a song."""

    genres: tuple[str, str]
    by_phrase: Floats  # (phrases, 2) probabilities, four bars each from the first full bar; NaN where too little sounds

    @property
    def probabilities(self) -> dict[str, float]:
        judged = self.by_phrase[~np.isnan(self.by_phrase[:, 0])]
        return dict(zip(self.genres, judged.mean(0).tolist(), strict=True)) if len(judged) else {}


def verdict(song: Song, grid: Grid, model: Model) -> Verdict:
    return song.memo.recall(("verdict", grid, model), lambda: _judge(song, grid, model))


def _judge(song: Song, grid: Grid, model: Model) -> Verdict:
    phrases, judged = song.memo.recall(("phrases", grid), lambda: _phrases_to_judge(song, grid))
    by_phrase = np.full((len(phrases), 2), np.nan)
    if judged.any():
        by_phrase[judged] = load_classifier(model).probabilities(phrases[judged])
    return Verdict(model.card.genres, by_phrase)


def _phrases_to_judge(song: Song, grid: Grid) -> tuple[Roll, Mask]:
    phrases = cut_phrases(song_roll(song, grid), grid.first_full_bar_step)
    judged = is_full_phrase(phrases)
    if not judged.any():  # A short or sparse song still gets a verdict: what sounds is repeated to fill each phrase.
        judged = np.asarray(phrases.any((1, 2)))
        for index in np.flatnonzero(judged):
            bars = phrases[index].reshape(4, -1)
            phrases[index] = np.resize(bars[bars.any(1)], (PHRASE_STEPS, phrases.shape[2]))
    return phrases, judged


def pair_model(first: str, second: str) -> Model:
    return shipped_model(first, second, DEFAULT_VARIANT)


def likeliest_source(heard: dict[str, float], target: str) -> str:
    return max((genre for genre in GENRES if genre != target.casefold()), key=lambda genre: heard.get(genre, 0))


def genre_probabilities(song: Song, grid: Grid) -> dict[str, float]:
    """The three classifiers' verdicts coupled into one, averaged over phrases."""
    odds_against: dict[str, Floats | float] = dict.fromkeys(GENRES, 1.0)
    for pair in combinations(GENRES, 2):
        heard = verdict(song, grid, pair_model(*pair))
        judged = heard.by_phrase[~np.isnan(heard.by_phrase[:, 0])].clip(1e-6)
        if not len(judged):
            return {}
        for index, genre in enumerate(heard.genres):
            odds_against[genre] = odds_against[genre] + judged[:, 1 - index] / judged[:, index]
    shares = 1 / np.array([odds_against[genre] for genre in GENRES])
    return dict(zip(GENRES, (shares / shares.sum(0)).mean(1).tolist(), strict=True))
