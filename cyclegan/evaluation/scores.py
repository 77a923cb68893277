"""Scores a pair of generators: the paper's strength, with content and realism beside it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyclegan.evaluation.judge import SecondJudge
from cyclegan.evaluation.metrics import content_scores, melody_kept, transfer_strength
from cyclegan.gan.classifier import Classifier
from cyclegan.gan.generator import Generator, to_channels
from cyclegan.gan.roll import Roll
from cyclegan.gan.sheet import Sheet
from cyclegan.gan.studio.tune_rules import sheet_after

Scores = dict[str, Any]

NOISE_LEVELS = (0, 0.01, 0.1, 0.2, 0.3, 0.5)


class Cycle(NamedTuple):
    real: Roll
    there: Roll
    back: Roll
    melody_kept: float


def run_cycle(
    there: Generator, back: Generator, rolls: Roll, places: NDArray[np.uint8], sheets: Sheet, strength: float = 1.0
) -> Cycle:
    """Each leg is rounded to a binary roll, as a round trip through a MIDI file would be."""
    made = there.transfer(rolls, places, strength, sheets=sheets)
    its_sheets = sheet_after(sheets, to_channels(rolls), to_channels(made))
    return Cycle(rolls, made, back.transfer(made, places, strength, sheets=its_sheets), melody_kept(sheets, made))


def score_cycles(
    genres: Sequence[str], cycles: Sequence[Cycle], classifier: Classifier, judge: SecondJudge, trees: bool = True
) -> Scores:
    """`cycles[i]` starts in `genres[i]`. Shares count phrases by the likelier genre."""
    directions = []
    for source, cycle in enumerate(cycles):
        real, there, back, melody = cycle
        as_source = [
            float((classifier.probabilities(stage).argmax(1) == source).mean()) for stage in (real, there, back)
        ]
        directions.append(
            {
                "source": genres[source],
                "target": genres[1 - source],
                "phrases": len(real),
                "heard_as_source": as_source,
                "strength": transfer_strength(*as_source),
                "heard_as_target": 1 - as_source[1],
                **({"second_judge": float((judge.heard_as(there) != source).mean())} if trees else {}),
                **content_scores(real, there),
                "melody_kept": melody,
                "distance_left": judge.distance(there, 1 - source) / max(judge.distance(real, 1 - source), 1e-9),
            }
        )
    return {"strength_total": mean_of(directions, "strength"), "directions": directions}


def mean_of(directions: Sequence[Scores], measure: str) -> float:
    return float(np.mean([direction[measure] for direction in directions]))


def merit(scores: Scores) -> float:
    """One number to choose a model by: its strength, less what it owes in realism and content."""

    def debt(one: Scores) -> float:
        content = (
            4 * max(0.92 - one["chroma"], 0)
            + 2 * max(0.95 - one["melody_kept"], 0)
            + 2 * max(one["stray_notes"] - 0.03, 0)
        )
        return float(
            content + max(0.7 - one["note_ratio"], one["note_ratio"] - 1.4, 0) + 0.5 * min(one["distance_left"], 4)
        )

    return float(scores["strength_total"] - np.mean([debt(direction) for direction in scores["directions"]]))


def classifier_accuracy(classifier: Classifier, phrases: Sequence[Roll], noise: float = 0) -> float:
    """The mean of the two genres' accuracies."""
    return float(
        np.mean(
            [(classifier.probabilities(rolls, noise).argmax(1) == genre).mean() for genre, rolls in enumerate(phrases)]
        )
    )


def noise_robustness(classifier: Classifier, phrases: Sequence[Roll]) -> dict[str, float]:
    """The paper's Table IV."""
    return {str(noise): classifier_accuracy(classifier, phrases, noise) for noise in NOISE_LEVELS}
