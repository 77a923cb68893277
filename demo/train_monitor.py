"""How a run is going, as the JSON that the Train tab draws. Every state is read from the run's folder."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from cyclegan.errors import CycleganError
from cyclegan.gan.recipe import PRESETS, Recipe
from cyclegan.models.catalogue import Model, open_model
from cyclegan.models.store import load_generator
from cyclegan.training.faults import Fault, fault_in
from cyclegan.training.run import ACTIVE, Run, Status

from . import jobs
from .tab_element import Json, without_folders
from .train_form import NUMBERS

MOST_POINTS, PHRASES_TRIED = 300, 8
LOSSES = {"generators": "generators", "discriminators": "discriminators", "cycle": "cycle"}
STRENGTHS = {"heard_as_target": "heard as target", "strength": "strength S_tot"}
CONTENT = {"chroma": "harmony", "melody_kept": "melody"}
STATE_LINES = {
    "new": "Not started.",
    "queued": "Queued: it starts when the runs ahead of it end.",
    "starting": "Starting.",
    "stopping": "",  # The page says it, from the click on.
    "stopped": "Stopped.",
    "finished": "Finished.",
}
REMEDY_FACTORS = {"lower": 0.25, "smaller": 0.5, "higher": 2}


def run_listing() -> list[Json]:
    """Newest first."""
    return [{"name": name, "state": _state(run, jobs.status(run))} for name, run in jobs.all_runs().items()]


def run_view(run: Run) -> Json:
    status, metrics = jobs.status(run), run.metrics()
    state, validated = _state(run, status), [row["step"] for row in metrics if "validation" in row]
    view: Json = {
        "name": run.folder.name,
        "state": state,
        "progress": status.progress,
        "canStop": status.state in ACTIVE,
        "canResume": jobs.can_start(run),
        "charts": _charts(metrics),
        "sampleStep": validated[-1] if validated else None,
        "log": jobs.log_tail(run),
    }
    try:
        settings = run.settings
    except CycleganError as error:
        return view | {"state": "failed", "canResume": False, "line": without_folders(str(error)), "sampleStep": None}
    view |= {"genres": settings.genres, "variant": settings.recipe.variant, "preset": settings.recipe.preset}
    if status.state not in ACTIVE:
        view |= _outcome(run, state, validated)
    if state == "training":
        return view | {"line": f"Training on {status.device}: {status.describe()}."}
    if state != "failed":
        return view | {"line": STATE_LINES[state]}
    if (fault := fault_in(status.message)) is None:
        return view | {"line": f"Failed. {without_folders(status.message)}"}
    return view | _advice(fault, settings.recipe)


def mended(recipe: Recipe, fault: Fault) -> Recipe:
    """Each setting that is to blame moves the right way, and at least as far as the preset has it."""
    changes: dict[str, Any] = {}
    for way, name in fault.remedies:
        now, usual = getattr(recipe, name), getattr(PRESETS[recipe.preset], name)
        value = (max if way == "higher" else min)(now * REMEDY_FACTORS[way], usual)
        changes[name] = max(int(value), 2) if name == "batch" else value
    return replace(recipe, **changes)


def _state(run: Run, status: Status) -> str:
    if jobs.is_stopping(run):
        return "stopping"
    # A job is queued from its launch, also when nothing is ahead of it.
    others = (jobs.status(other) for other in jobs.all_runs().values() if other.folder != run.folder)
    if status.state == "queued" and not any(
        other.state in ACTIVE and (other.state != "queued" or other.queued_at < status.queued_at) for other in others
    ):
        return "starting"
    return status.state


def _advice(fault: Fault, recipe: Recipe) -> Json:
    better = mended(recipe, fault)
    needs = " or ".join(f"a {way} {NUMBERS[name].label}" for way, name in fault.remedies)
    changes = [
        f"{NUMBERS[name].label} {getattr(better, name):g}"
        for _, name in fault.remedies
        if getattr(better, name) != getattr(recipe, name)
    ]
    otherwise = " Or close other programs, and resume." * fault.may_pass
    return {
        "line": f"Failed. {fault.cause}: it needs {needs}.{otherwise}",
        "retry": f"Train again with {' and '.join(changes)}" if changes else None,
        "blamed": {
            name: {"value": getattr(recipe, name), "advice": f"{fault.cause} with this value; try a {way} one."}
            for way, name in fault.remedies
        },
    }


def _outcome(run: Run, state: str, validated: list[int]) -> Json:
    """What a run that is not going has to show for itself."""
    more = " Resume to train on." if state == "stopped" else ""
    try:
        model = open_model(run.folder, "run")
        step = model.card.training.get("step")
        if not step:
            return {"outcome": f"There is no model yet.{more}"}
        if not changes_notes(model):
            more = more or " Train for more minutes." * (state == "finished")
            return {"outcome": f"The model from step {step:,} changes no note of the phrases tried.{more}"}
    except CycleganError:
        return {"outcome": f"There is no model yet.{more}"}
    which = "The best model" if model.card.scores else "An unscored model"
    sample = {"sampleStep": step} if step in validated else {}
    return {"outcome": f"{which}, from step {step:,}, is ready to use.", "isUsable": True, **sample}


@lru_cache(maxsize=32)
def changes_notes(model: Model) -> bool:
    """Of a run's model. A young one returns what it is given."""
    for source, genre in enumerate(Run(model.path).genres()[:2]):
        phrases, generator = genre.splits["val"].spread(PHRASES_TRIED), load_generator(model, source)
        for one in map(phrases.select, np.arange(len(phrases))[:, None]):  # The paper's networks take long over each.
            if (generator.transfer(one.rolls, one.places, sheets=one.sheets) != one.rolls).any():
                return True
    return False


def _charts(metrics: list[dict[str, Any]]) -> list[Json]:
    """Until the generators have losses, the classifier's is the one to show."""
    losses = _lines(metrics, "losses", LOSSES)
    first = {
        "title": "Losses",
        "about": "The networks compete, so these need not fall.",
        "along": "step",
        "lines": losses,
    }
    if not losses and (early := _lines(metrics, "losses", {"classifier": "classifier"}, "seconds")):
        first |= {"about": "First, a classifier learns to tell the genres apart.", "along": "second", "lines": early}
    validated = {"along": "step", "isShare": True, "waiting": "Drawn from the first validation on."}
    return [
        first | {"range": [0, 0.1], "waiting": "Drawn from the first steps on."},
        validated
        | {
            "title": "Transfer strength",
            "about": "How much held-out phrases become the other genre.",
            "range": [0, 1],
            "lines": _lines(metrics, "validation", STRENGTHS),
        },
        validated
        | {
            "title": "Content kept",
            "about": "How much of their harmony and tune stays.",
            "range": [0.8, 1],
            "lines": _lines(metrics, "validation", CONTENT),
        },
    ]


def _lines(metrics: list[dict[str, Any]], section: str, labels: dict[str, str], along: str = "step") -> list[Json]:
    lines = []
    for key, label in labels.items():
        if points := [(row[along], row[section][key]) for row in metrics if key in row.get(section, {})]:
            lines.append({"label": label, "points": points[:: -(len(points) // MOST_POINTS + 1)][::-1]})
    return lines
