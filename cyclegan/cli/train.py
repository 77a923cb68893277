"""Train a model on two genres, or resume a run."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from cyclegan.cli.prepare import prepared
from cyclegan.cli.progress import ProgressBar
from cyclegan.data.dataset import Genre, fit_for_training, without_shared_songs
from cyclegan.errors import CycleganError
from cyclegan.gan.architecture import VARIANTS
from cyclegan.gan.recipe import PRESETS, Recipe, make_recipe, read_recipe_file
from cyclegan.needs_torch import require_torch
from cyclegan.training.processes import Processes, joined_processes
from cyclegan.training.run import Run, Settings, check_unused

RECIPE_FLAGS = (
    "preset",
    "variant",
    "steps",
    "minutes",
    "seed",
    "sigma_d",
    "cycle_weight",
    "gamma",
    "learning_rate",
    "batch",
)


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "genres",
        nargs="*",
        type=Path,
        metavar="A B",
        help="folders or zips of MIDI, MusicXML or .npy files, or prepared .npz files",
    )
    add("--extra", type=Path, metavar="C", help="a third genre, for the full variant")
    add("--names", nargs="+", metavar="NAME", help="the genres' names; default: the folders'")
    add("--preset", choices=PRESETS, help="default: studio")
    add("--variant", choices=VARIANTS, help="default: full with --extra, else base")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, metavar="N")
    length.add_argument("--minutes", type=float, metavar="M", help="default: 10 for studio; paper runs up to 30 epochs")
    add("--seed", type=int)
    add("--device", default="auto", help="auto, cuda, cuda:N, mps or cpu")
    add("--compile", action=argparse.BooleanOptionalAction, help="use torch.compile; default: on CUDA, where it works")
    add("--sigma-d", type=float, help="noise on the discriminators' input")
    add("--cycle-weight", type=float, help="the paper's lambda")
    add("--gamma", type=float, help="weight of the extra discriminators")
    add("--learning-rate", type=float)
    add("--batch", type=int)
    add("--recipe", type=Path, metavar="FILE.toml", help="any setting of docs/training.md; flags win over it")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="RUN", help="a new folder for the run")
    parser.add_argument("--init", type=Path, metavar="RUN", help="start from this run's networks and classifier")
    parser.add_argument("--resume", type=Path, metavar="RUN", help="go on with this run, under its own settings")
    parser.add_argument("--queue", action="store_true", help="wait for earlier runs in the same parent folder")


def run(arguments: argparse.Namespace) -> int:
    if arguments.resume:
        if any(
            getattr(arguments, name) not in (None, [])
            for name in (*RECIPE_FLAGS, "genres", "out", "extra", "recipe", "init", "names")
        ):
            raise CycleganError(
                "A resumed run keeps its own settings; give only --resume RUN, and --device or --no-compile if need be."
            )
    elif not arguments.out:
        raise CycleganError("Give two genres and --out RUN, or --resume RUN.")
    require_torch("Training")
    with joined_processes() as processes:
        if not arguments.resume and processes.is_main:
            check_unused(arguments.out)
            settings, genres = gather(arguments, read_recipe(arguments))
            Run.create(arguments.out, settings, genres, Run(arguments.init) if arguments.init else None)
        folder = processes.from_main(arguments.resume or arguments.out)
        state = train_run(Run(folder), processes, arguments.queue, arguments.device, arguments.compile)
    if processes.is_main and state == "finished":
        use = ["transfer", "SONG", f"--model={folder}", f"--to={Run(folder).settings.genres[1]}", "-o", "OUT"]
        print(f"Finished. Use it with: {shlex.join(use)}")
    elif processes.is_main:
        print(f"Stopped. Go on with: {shlex.join(['train', f'--resume={folder}'])}")
    return 0


def read_recipe(arguments: argparse.Namespace) -> Recipe:
    from_file = read_recipe_file(arguments.recipe) if arguments.recipe else {}
    return make_recipe(
        {"variant": "full" if arguments.extra else None},
        from_file,
        {name: getattr(arguments, name) for name in RECIPE_FLAGS},
    )


def gather(arguments: argparse.Namespace, recipe: Recipe) -> tuple[Settings, Sequence[Genre]]:
    """Prepares the genres and says what was accepted."""
    sources = [*arguments.genres, *[arguments.extra] * bool(arguments.extra)]
    if len(arguments.genres) != 2 or len(arguments.names or sources) != len(sources):
        raise CycleganError("Give two genres, and with --names one name for each genre, --extra included.")
    Settings(
        tuple(arguments.names or "ABC"[: len(sources)]), recipe
    )  # Refuses a wrong variant or name before the slow part.
    genres = [prepared(source, recipe.is_paper) for source in sources]
    settings = Settings(tuple(arguments.names or [genre.report.name for genre in genres]), recipe, arguments.device)
    genres = without_shared_songs(genres, settings.genres)
    print(*(line for genre in genres for line in genre.report.lines()), sep="\n")
    genres = fit_for_training(genres, settings.genres)
    from cyclegan.training.device import choose_device

    choose_device(settings.device)
    return settings, genres


def train_run(
    run: Run, processes: Processes, queue: bool = False, device: str = "auto", compiled: bool | None = None
) -> str:
    """Returns the state that the run ends in."""
    settings = run.settings  # Refuses a folder that is no run, before anything is written in it.
    device = settings.device if device == "auto" else device
    if not processes.is_main:
        from cyclegan.training.loop import train

        train(run, device, processes, compiled)
        return ""
    with run.owned(), ProgressBar() as bar:
        if processes.size > 1 or (run.recorded_status().state != "finished" and (not queue or run.wait_for_turn())):
            run.update_status(state="starting", message="")
            from cyclegan.training.loop import train

            train(
                run, device, processes, compiled, lambda status: bar.show(status.progress, status.describe()), bar.say
            )
    return run.recorded_status().state
