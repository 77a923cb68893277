"""Search for the best noise and variant, as the paper's Tables V to IX do. Run it again to resume."""

import argparse
import json
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from cyclegan.cli.outputs import Outputs, add_force_argument
from cyclegan.cli.progress import ProgressBar
from cyclegan.cli.train import add_training_arguments, gather, read_recipe
from cyclegan.errors import CycleganError
from cyclegan.evaluation.scores import merit
from cyclegan.evaluation.tables import paper_table, text_table
from cyclegan.files import json_bytes
from cyclegan.gan.architecture import VARIANTS
from cyclegan.models.catalogue import open_model
from cyclegan.needs_torch import require_torch
from cyclegan.training.run import Run, Settings
from cyclegan.training.side_by_side import train_side_by_side

PAPER_SIGMAS = (0, 0.01, 0.1, 1, 3, 5)
SHORTEST_LIMIT = 0.4  # minutes: time to start a run and to stop it
LOSSES = {"L_c": "cycle", "L_G": "generators", "L_D": "discriminators"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="gets a run for each value")
    parser.add_argument(
        "--sigmas", type=float, nargs="+", default=PAPER_SIGMAS, metavar="S", help="default: the paper's six"
    )
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, help="each with each value; full needs --extra")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="how many runs train side by side")
    parser.add_argument(
        "--time-limit", type=float, default=math.inf, metavar="MINUTES", help="stop, ready to resume, within this time"
    )
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    deadline = time.monotonic() + 60 * arguments.time_limit
    if arguments.jobs < 1 or not arguments.time_limit >= SHORTEST_LIMIT:
        raise CycleganError(f"A sweep needs at least one job, and a time limit of {SHORTEST_LIMIT:g} minutes or more.")
    require_torch("A sweep")
    outputs, summary = Outputs(arguments.force, [arguments.recipe]), arguments.out / "sweep.json"
    choices = {
        " ".join(filter(None, (variant, f"{sigma:g}"))): (variant, float(sigma))
        for sigma in arguments.sigmas
        for variant in arguments.variants or [None]
    }
    if _summarised(summary) != list(choices):
        outputs.check_changing(summary)
    settings, genres = gather(arguments, read_recipe(arguments))
    planned = {name: _planned(arguments.out, settings, *choice) for name, choice in choices.items()}
    runs = {name: one for name, (one, _) in planned.items()}

    def created() -> Iterator[Run]:
        """Each only as its turn comes, since that takes seconds in which the others can train."""
        for one, wanted in planned.values():
            yield one if _exists(one) else Run.create(one.folder, wanted, genres[: len(wanted.genres)])

    with ProgressBar() as bar, suppress(KeyboardInterrupt):
        show = partial(_show, bar, list(runs.values()))
        train_side_by_side(created(), arguments.jobs, deadline, arguments.device, arguments.compile, show)
    statuses = {name: one.recorded_status() for name, one in runs.items()}
    for name, status in statuses.items():
        if status.state != "finished":
            print(f"{runs[name].folder.name}: {status.message or f'at {status.progress:.0%}'}")
    if any(status.state not in ("finished", "failed") for status in statuses.values()):
        print("Stopped. Run the same command to go on.")
        return 0
    finished = {name: one for name, one in runs.items() if statuses[name].state == "finished"}
    if not finished:
        raise CycleganError("Every run of the sweep failed.")
    scores = {name: open_model(one.folder).card.scores for name, one in finished.items()}
    best = finished[max(scores, key=lambda name: merit(scores[name]))].folder
    print(f"{_losses_table(finished)}\n\nOn validation phrases:\n\n{paper_table(scores)}\n")
    with outputs:
        outputs.write_bytes(summary, json_bytes({"best": best.name, "scores": dict.fromkeys(runs) | scores}))
    print(f"The best, counting content as well as strength, is {best}")
    return 0


def _planned(parent: Path, settings: Settings, variant: str | None, sigma: float) -> tuple[Run, Settings]:
    recipe = replace(settings.recipe, sigma_d=sigma, variant=variant or settings.recipe.variant)
    wanted = replace(settings, genres=settings.genres[: 2 + (recipe.variant == "full")], recipe=recipe)
    one = Run(parent / "-".join(filter(None, (variant, "sigma", f"{sigma:g}"))))
    if _exists(one) and (one.settings.genres, one.settings.recipe) != (wanted.genres, wanted.recipe):
        raise CycleganError(f"{one.folder} was started with other settings; repeat them, or choose another --out.")
    return one, wanted


def _exists(one: Run) -> bool:
    return (one.folder / "settings.json").exists()


def _show(bar: ProgressBar, runs: list[Run]) -> None:
    statuses = [one.recorded_status() for one in runs]
    done, rate = sum(status.state == "finished" for status in statuses), sum(one.steps_per_s or 0 for one in statuses)
    bar.show(sum(one.progress for one in statuses) / len(runs), f"{done} of {len(runs)} runs, {rate:.3g} steps/s")


def _losses_table(runs: dict[str, Run]) -> str:
    last = [[row["losses"] for row in one.metrics() if "losses" in row][-1] for one in runs.values()]
    rows = ([label, *(f"{losses[name]:.2f}" for losses in last)] for label, name in LOSSES.items())
    return text_table([["sigma_D", *runs], *rows])


def _summarised(summary: Path) -> list[str]:
    """The values that an earlier sweep's summary is of."""
    try:
        return list(json.loads(summary.read_bytes())["scores"])
    except (OSError, ValueError, KeyError, TypeError):
        return []
