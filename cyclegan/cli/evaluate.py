"""Score models as the paper's Tables IV and VII to IX do, with content and realism beside them."""

import argparse
import json
from pathlib import Path

from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.prepare import prepared
from cyclegan.data.dataset import Genre, Phrases
from cyclegan.errors import CycleganError
from cyclegan.evaluation.scores import Cycle, noise_robustness, run_cycle, score_cycles
from cyclegan.evaluation.tables import paper_table, text_table
from cyclegan.models.catalogue import Model, open_model, shipped_models
from cyclegan.models.store import load_classifier
from cyclegan.needs_torch import require_torch
from cyclegan.networks.weights import reading_weights
from cyclegan.options import Options
from cyclegan.render.picture import draw_rolls
from cyclegan.training.run import Run

FIGURES, FIGURE_PHRASES = ("a-to-b.png", "b-to-a.png"), 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", nargs="+", metavar="MODEL", help="runs, model files or shipped names, all of one genre pair")
    add(
        "--data",
        nargs=2,
        type=Path,
        metavar=("A", "B"),
        help="in the model's order; default: the run's data, or the standard corpus",
    )
    add("--split", choices=("val", "test"), default="test")
    add("--strength", type=float, default=1.0)
    add("--phrases", type=int, default=100_000, metavar="N", help="at most so many of each genre")
    add("--device", default="auto", help="where the generators run: auto, cuda, cuda:N, mps or cpu")
    add("--json", action="store_true")
    add("--figures", type=Path, metavar="FOLDER", help="draw the paper's Figures 2 and 3 there")
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    require_torch("Evaluating")
    shipped = {model.name: model for model in shipped_models()}
    models = {
        name: shipped[name] if name in shipped and not Path(name).exists() else open_model(name)
        for name in arguments.models
    }
    first = next(iter(models.values()))
    if any(model.card.genres != first.card.genres for model in models.values()):
        raise CycleganError("Models in one table need the same two genres in the same order.")
    Options(strength=arguments.strength)
    figures = [arguments.figures / name for name in FIGURES] if arguments.figures else []
    outputs = Outputs(arguments.force)
    outputs.check_places(figures)
    genres = _data(first, arguments.data)
    held_out = [genre.splits[arguments.split].spread(max(arguments.phrases, 2)) for genre in genres]
    if not all(len(genre.splits["train"]) and len(genre.splits[arguments.split]) for genre in genres):
        raise CycleganError("There is too little music to evaluate on; each genre needs at least three songs.")

    from cyclegan.evaluation.judge import SecondJudge

    judge, classifier = (
        SecondJudge(genres[0].splits["train"].rolls, genres[1].splits["train"].rolls),
        load_classifier(first),
    )
    cycles = {name: _cycles(model, held_out, arguments.strength, arguments.device) for name, model in models.items()}
    scores = {name: score_cycles(first.card.genres, both, classifier, judge) for name, both in cycles.items()}
    accuracy = noise_robustness(classifier, [phrases.rolls for phrases in held_out])
    if arguments.json:
        print(
            json.dumps(
                {
                    "genres": first.card.genres,
                    "split": arguments.split,
                    "classifier_accuracy": accuracy,
                    "models": scores,
                }
            )
        )
    else:
        print(
            "A: {}, B: {}. Share of {} phrases heard as the source genre.\n".format(*first.card.genres, arguments.split)
        )
        print(paper_table(scores), end="\n\n")
        print(
            text_table(
                [
                    ["Noise on the classifier's input", *accuracy],
                    ["Accuracy", *(f"{share:.2%}" for share in accuracy.values())],
                ]
            )
        )
    with outputs:
        for source, figure in enumerate(figures):
            every = max(len(held_out[source]) // FIGURE_PHRASES, 1)
            rows = [
                (first.card.genres[source], held_out[source].rolls),
                *((models[name].name, both[source][1]) for name, both in cycles.items()),
            ]
            shown = [(label, list(rolls[every // 2 :: every][:FIGURE_PHRASES])) for label, rolls in rows]
            outputs.write_bytes(figure, draw_rolls(shown))
    return 0


def _cycles(model: Model, held_out: list[Phrases], strength: float, device: str) -> list[Cycle]:
    from cyclegan.gan.presets import GeneratorPair
    from cyclegan.gan.trainable import with_weights
    from cyclegan.training.device import choose_device

    with reading_weights(model.weights_file) as arrays:
        pair = with_weights(GeneratorPair(model.card.architecture), arrays)
    pair.to(choose_device(device))
    return [
        run_cycle(
            pair.away_from(source), pair.away_from(1 - source), phrases.rolls, phrases.places, phrases.sheets, strength
        )
        for source, phrases in enumerate(held_out)
    ]


def _data(model: Model, given: list[Path] | None) -> list[Genre]:
    if given is None and (model.path / "settings.json").exists():
        return Run(model.path).genres()[:2]
    return [prepared(source, paper_filters=False) for source in given or map(Path, model.card.genres)]
