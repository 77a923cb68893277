"""Scores the generators on held-out songs as they learn, and keeps the best in the run folder."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from cyclegan.data.dataset import Genre
from cyclegan.evaluation.judge import SecondJudge
from cyclegan.evaluation.scores import Cycle, Scores, classifier_accuracy, run_cycle, score_cycles
from cyclegan.files import write_bytes
from cyclegan.formats.midi import write_midi
from cyclegan.gan.architecture import PAPER_WIDTH
from cyclegan.gan.roll import ONSET, PITCHES, mean_pitch, roll_song
from cyclegan.models.card import Card
from cyclegan.models.catalogue import MODEL_STEM
from cyclegan.networks.modules import save_network
from cyclegan.networks.precision import fast_precision
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.run import Run

PHRASES, PAPER_PHRASES_ON_CPU, REFERENCE_PHRASES = 256, 32, 2000
CLASSIFIER_STEM = "classifier"


class Validation:
    def __init__(self, run: Run, genres: Sequence[Genre], trainer: Trainer) -> None:
        self._run, self._trainer = run, trainer
        self._data = {
            genre.report.name: {
                "songs": genre.report.songs,
                "phrases": genre.report.phrases,
                "mean_pitch": mean_pitch(genre.splits["train"].rolls),
                "terms": genre.report.terms,
            }
            for genre in genres
        }
        slow = trainer.recipe.is_paper and trainer.recipe.width >= PAPER_WIDTH and trainer.device.type == "cpu"
        self._held_out = [genre.splits["val"].spread(PAPER_PHRASES_ON_CPU if slow else PHRASES) for genre in genres[:2]]
        self._judge = SecondJudge(genres[0].splits["train"].rolls, genres[1].splits["train"].rolls, REFERENCE_PHRASES)

    def score(self, step: int) -> Scores:
        """Also writes this step's sample."""
        pair = self._trainer.averaged
        with fast_precision(self._trainer.device):
            cycles = [
                run_cycle(
                    pair.away_from(index), pair.away_from(1 - index), phrases.rolls, phrases.places, phrases.sheets
                )
                for index, phrases in enumerate(self._held_out)
            ]
        self._write_sample(step, cycles)
        classifier = self._trainer.classifier.as_it_stands()
        scores = score_cycles(self._run.settings.genres, cycles, classifier, self._judge, trees=False)
        return {"method": "validation phrases", **scores}

    def keep_classifier(self, measured: bool) -> None:
        rolls = [phrases.rolls for phrases in self._held_out]
        scores = {}
        if measured:
            accuracy = classifier_accuracy(self._trainer.classifier.as_it_stands(), rolls)
            scores = {"method": "validation phrases", "accuracy": accuracy}
        card = {"genres": self._run.settings.genres[:2], "data": dict(list(self._data.items())[:2]), "scores": scores}
        save_network(self._trainer.classifier, self._run.folder / CLASSIFIER_STEM, card)

    def keep_generators(self, scores: Scores, training: dict[str, Any]) -> None:
        settings = self._run.settings
        recipe, pair = settings.recipe, (settings.genres[0], settings.genres[1])
        training = training | ({"continues": settings.continues} if settings.continues else {})
        card = Card(
            pair, recipe.variant, recipe.generator, CLASSIFIER_STEM, asdict(recipe), self._data, training, scores
        )
        save_network(self._trainer.averaged, self._run.folder / MODEL_STEM, card.as_json())

    def _write_sample(self, step: int, cycles: Sequence[Cycle]) -> None:
        """Two phrases of middling density from each genre, before and after."""
        for name, (real, there, *_) in zip("ab", cycles, strict=True):
            typical = np.argsort((real == ONSET).sum((1, 2)), kind="stable")[len(real) // 2 :][:2]
            for label, rolls in (("before", real), ("after", there)):
                song = roll_song(rolls[typical].reshape(-1, PITCHES))
                write_bytes(self._run.sample(step, name, label), write_midi(song))
