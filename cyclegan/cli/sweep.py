"""Search for the best noise on the discriminators, as the paper's Tables V and VI do. Run it again to resume."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.train import add_training_arguments, gather, read_recipe, train_run
from cyclegan.errors import CycleganError
from cyclegan.evaluation.tables import paper_table, text_table
from cyclegan.files import json_bytes
from cyclegan.models.catalogue import open_model
from cyclegan.needs_torch import require_torch
from cyclegan.training.processes import Processes
from cyclegan.training.run import Run

PAPER_SIGMAS = (0, 0.01, 0.1, 1, 3, 5)
LOSSES = {"L_c": "cycle", "L_G": "generators", "L_D": "discriminators"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="gets a run for each value")
    parser.add_argument(
        "--sigmas", type=float, nargs="+", default=PAPER_SIGMAS, metavar="S", help="default: the paper's six"
    )
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    require_torch("A sweep")
    outputs, summary = Outputs(arguments.force, [arguments.recipe]), arguments.out / "sweep.json"
    if _summarised(summary) != list(dict.fromkeys(f"{sigma:g}" for sigma in arguments.sigmas)):
        outputs.check_changing(summary)
    settings, genres = gather(arguments, read_recipe(arguments))
    runs = {}
    for sigma in arguments.sigmas:
        wanted, folder = (
            replace(settings, recipe=replace(settings.recipe, sigma_d=float(sigma))),
            arguments.out / f"sigma-{sigma:g}",
        )
        one = Run(folder) if (folder / "settings.json").exists() else Run.create(folder, wanted, genres)
        if (one.settings.genres, one.settings.recipe) != (wanted.genres, wanted.recipe):
            raise CycleganError(f"{folder} was started with other settings; repeat them, or choose another --out.")
        print(f"sigma_D = {sigma:g}")
        if train_run(one, Processes(), device=arguments.device, compiled=arguments.compile) != "finished":
            print("Stopped. Run the same command to go on.")
            return 0
        runs[f"{sigma:g}"] = one

    from cyclegan.evaluation.scores import merit

    scores = {sigma: open_model(one.folder).card.scores for sigma, one in runs.items()}
    last = [[row["losses"] for row in one.metrics() if "losses" in row][-1] for one in runs.values()]
    print(
        text_table(
            [
                ["sigma_D", *runs],
                *([label, *(f"{losses[name]:.2f}" for losses in last)] for label, name in LOSSES.items()),
            ]
        )
    )
    print(f"\nOn validation phrases:\n\n{paper_table(scores)}\n")
    best = max(scores, key=lambda sigma: merit(scores[sigma]))
    with outputs:
        outputs.write_bytes(summary, json_bytes({"best": runs[best].folder.name, "scores": scores}))
    print(f"The best, counting content as well as strength, is {runs[best].folder}")
    return 0


def _summarised(summary: Path) -> list[str]:
    """The values that an earlier sweep's summary is of."""
    try:
        return list(json.loads(summary.read_bytes())["scores"])
    except (OSError, ValueError, KeyError, TypeError):
        return []
