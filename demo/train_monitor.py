"""The lower half of the Train tab: how a run is going. Every state is read from its folder."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import gradio as gr
import pandas as pd

from cyclegan.errors import CycleganError
from cyclegan.formats.midi import read_file
from cyclegan.models.catalogue import open_model
from cyclegan.pipeline import sample_take
from cyclegan.training.run import ACTIVE, Run, Status

from . import jobs
from .access import Access
from .open_pages import OpenPage, OpenPages, Take
from .train_form import TrainForm, Values
from .widgets import element, on, paragraph, player_value

REFRESH_S, MOST_POINTS = 2, 300
CURVES = {
    "Losses": ("losses", {"generators": "generators", "discriminators": "discriminators", "cycle": "cycle"}),
    "Transfer strength": ("validation", {"strength": "S_tot", "heard_as_target": "heard as target"}),
    "Content kept": ("validation", {"chroma": "harmony", "melody_kept": "melody"}),
}
RANGES: dict[str, list[float | None]] = {"Losses": [0, None], "Transfer strength": [0, 1], "Content kept": [0.6, 1]}
STATE_LINES = {
    "new": "Not started.",
    "queued": "Queued: it starts when the runs ahead of it end.",
    "starting": "Starting.",
    "stopped": "Stopped. The model so far is in the Transfer tab.",
    "finished": "Finished. The model is in the Transfer tab.",
}


class TrainMonitor:
    def __init__(
        self, tab: gr.Tab, other_tabs: list[gr.Tab], form: TrainForm, open_pages: OpenPages, access: Access
    ) -> None:
        self._form, self._open_pages, self._access = form, open_pages, access
        with gr.Column(visible=False, elem_id="monitor") as self.panel:
            with gr.Row(equal_height=True):
                self.run = gr.Dropdown([], label="Run", allow_custom_value=True, scale=4, elem_id="run")
                self.stop = gr.Button("Stop", variant="stop", interactive=False)
                self.resume = gr.Button("Resume", interactive=False)
            self.status = gr.HTML(elem_id="run-status")
            with gr.Row():
                self.curves = {
                    title: gr.LinePlot(
                        x="step",
                        y="value",
                        color="curve",
                        title=title,
                        y_title=" ",
                        color_title=" ",
                        y_lim=RANGES[title],
                        height=240,
                    )
                    for title in CURVES
                }
            self.player = element("roll-player", "sample")
            self.log = gr.Textbox(label="Log", lines=5, max_lines=12, interactive=False, elem_id="log")
        self._shown = gr.State({})
        timer = gr.Timer(REFRESH_S, active=False)
        parts = [
            self.panel,
            self.run,
            self.stop,
            self.resume,
            self.status,
            *self.curves.values(),
            self.player,
            self.log,
            self._shown,
        ]
        on(
            [tab.select, timer.tick, self.run.change],
            self._refresh,
            [self.run, self._shown],
            parts,
            trigger_mode="always_last",
        )
        on(tab.select, lambda: gr.Timer(active=True), None, timer)
        on([other.select for other in other_tabs], lambda: gr.Timer(active=False), None, timer)
        on(
            form.train.click,
            self._train,
            form.inputs,
            [form.report, self.run, self.panel],
            show_progress="full",
            show_progress_on=form.report,
        )
        on(self.stop.click, self._stop, self.run)
        on(self.resume.click, self._resume, self.run)

    def _train(self, values: Values, progress: gr.Progress = gr.Progress()) -> Values:  # noqa: B008 - how Gradio passes it
        run, report = self._form.create_run(values, progress)
        if run is None:
            return {self._form.report: report}
        jobs.start(run)
        return {
            self._form.report: report,
            self.run: gr.Dropdown(list(jobs.all_runs()), value=run.folder.name),
            self.panel: gr.Column(visible=True),
        }

    def _stop(self, name: str) -> None:
        self._access.require()
        jobs.stop(jobs.find_run(name))

    def _resume(self, name: str) -> None:
        self._access.require()
        jobs.start(jobs.find_run(name))

    def _refresh(self, name: str | None, shown: dict[str, Any], request: gr.Request) -> Values:
        """Sends only what has changed, so that a playing sample or an open list is left alone."""
        self._access.require()
        runs = jobs.all_runs()
        updates: Values = {self.panel: gr.Column(visible=bool(runs))}
        if name not in runs:
            name = next((key for key, run in runs.items() if jobs.status(run).state in ACTIVE), next(iter(runs), None))
            updates[self.run] = gr.Dropdown(list(runs), value=name)
        elif shown.get("runs") != list(runs):
            updates[self.run] = gr.Dropdown(list(runs))
        if name is None:
            return updates
        run = runs[name]
        status, metrics = jobs.status(run), run.metrics()
        validated = [row["step"] for row in metrics if "validation" in row]
        now = {"runs": list(runs), "metrics": (name, len(metrics)), "sample": (name, validated[-1:])}
        if now["metrics"] != shown.get("metrics"):
            updates |= {plot: _curve(metrics, *CURVES[title]) for title, plot in self.curves.items()}
        if now["sample"] != shown.get("sample"):
            open_page = self._open_pages.of(request.session_hash, "train")
            updates[self.player] = {"message": "A sample appears once a validation has notes to play."}
            with suppress(CycleganError):  # A young generator may write silence.
                updates |= {self.player: _samples(run, validated[-1], open_page)} if validated else {}
        return updates | {
            self.status: _status_html(status),
            self.stop: gr.Button(interactive=status.state in ACTIVE),
            self.resume: gr.Button(interactive=status.state in ("new", "stopped", "failed")),
            self.log: jobs.log_tail(run),
            self._shown: now,
        }


def _status_html(status: Status) -> str:
    lines = STATE_LINES | {
        "training": f"Training on {status.device}: {status.describe()}.",
        "failed": f"Failed. {status.message}",
    }
    return f'<progress value="{status.progress:.3f}"></progress>' + paragraph(
        lines[status.state], "problem" * (status.state == "failed")
    )


def _curve(metrics: list[dict[str, Any]], section: str, labels: dict[str, str]) -> pd.DataFrame:
    rows = [row for row in metrics if labels.keys() <= row.get(section, {}).keys()]
    points = [
        (row["step"], row[section][key], label)
        for row in rows[:: len(rows) // MOST_POINTS + 1]
        for key, label in labels.items()
    ]
    return pd.DataFrame(points, columns=["step", "value", "curve"])


def _samples(run: Run, step: int, open_page: OpenPage) -> dict[str, Any]:
    """The run's latest samples, one per direction, as takes."""
    model, takes = open_model(run.folder), []
    for target, side in enumerate("ba"):
        before, after = (read_file(run.sample(step, side, label)) for label in ("before", "after"))
        before = replace(before, name=f"Sample at step {step}")
        result = sample_take(before, after, model, model.card.genres[target])
        takes.append(Take(result.analysis, result, label=f"{result.source} → {result.target}"))
    open_page.takes = takes
    return player_value(open_page)
