"""The Models tab: every model with its card and scores; export, import and delete."""

import shutil
from pathlib import Path
from typing import Any

import gradio as gr

from cyclegan.data.cache import forget_music
from cyclegan.errors import CycleganError, explaining
from cyclegan.evaluation.tables import direction_header, model_rows
from cyclegan.files import safe_stem
from cyclegan.models.catalogue import Model, shipped_models
from cyclegan.models.exchange import delete_imported, export_model, import_model
from cyclegan.training.run import ACTIVE

from . import jobs
from .access import Access, model_label
from .scratch import output_folder
from .widgets import on, paragraph, table

Values = dict[Any, Any]
KINDS = {"shipped": "shipped", "run": "trained here", "imported": "imported"}


class ModelsTab:
    def __init__(self, tab: gr.Tab, access: Access) -> None:
        self._access = access
        with gr.Row(equal_height=False):
            with gr.Column(scale=5, min_width=330):
                self.scores = gr.HTML(elem_id="model-scores")
            with gr.Column(scale=2, min_width=330):
                self.chosen = gr.Dropdown([], label="Model", allow_custom_value=True, elem_id="chosen-model")
                with gr.Row(visible=access.is_trusted):
                    export = gr.Button("Export", min_width=80)
                    upload = gr.UploadButton("Import", min_width=80, elem_id="import")
                    self.delete = gr.Button("Delete", variant="stop", min_width=80)
                with gr.Column(visible=False, variant="panel") as self.confirmation:
                    self.question = gr.HTML()
                    with gr.Row():
                        confirm, cancel = gr.Button("Yes, delete it", variant="stop"), gr.Button("Keep it")
                self.exported = gr.File(label="Exported model", visible=False, interactive=False, elem_id="exported")
                self.card = gr.JSON(label="Card", max_height=520, elem_id="card")
        listing = [self.scores, self.chosen, self.confirmation]
        on(tab.select, self._list, self.chosen, listing)
        on(self.chosen.change, self._show, self.chosen, [self.card, self.delete, self.confirmation, self.exported])
        on(export.click, self._export, self.chosen, self.exported)
        on(upload.upload, self._import, upload, listing)
        on(self.delete.click, self._ask, self.chosen, [self.question, self.confirmation])
        on(cancel.click, lambda: gr.Column(visible=False), None, self.confirmation)
        on(confirm.click, self._delete, self.chosen, listing)

    def _models(self) -> dict[str, Model]:
        return self._access.own_models() | {f"shipped:{model.name}": model for model in shipped_models()}

    def _list(self, chosen: str | None) -> Values:
        models = self._models()
        choices = [(model_label(model), key) for key, model in models.items()]
        if self._access.is_trusted:  # A run that failed before its first model can still be deleted.
            choices += [
                (f"{name} (no model)", f"run:{name}") for name in jobs.all_runs() if f"run:{name}" not in models
            ]
        rows = [[model.name, KINDS[model.home], *row] for model in models.values() for row in model_rows(model.card)]
        methods = (
            "Shipped models are scored on whole test songs, yours on validation phrases. Each card has the details."
        )
        return {
            self.scores: table(["Model", "Kind", *direction_header()], rows) + paragraph(methods, "hint"),
            self.chosen: gr.Dropdown(choices, value=chosen if chosen in models else choices[0][1]),
            self.confirmation: gr.Column(visible=False),
        }

    def _show(self, key: str | None) -> tuple[Any, ...]:
        model = self._models().get(key or "")
        deletable = model is None or model.home != "shipped"
        return (
            model.card.as_json() if model else None,
            gr.Button(interactive=deletable),
            gr.Column(visible=False),
            gr.File(visible=False),
        )

    def _export(self, key: str) -> gr.File:
        self._access.require()
        model = self._models().get(key) or self._access.own_model(key)
        export_model(model, path := output_folder() / f"{safe_stem(model.name)}.zip")
        return gr.File(str(path), visible=True)

    def _import(self, file: str) -> Values:
        self._access.require()
        return self._list(f"imported:{import_model(Path(file)).name}")

    def _ask(self, key: str) -> tuple[str, gr.Column]:
        return paragraph(f"Delete {key.partition(':')[2]} and everything in it? This cannot be undone."), gr.Column(
            visible=True
        )

    def _delete(self, key: str) -> Values:
        self._access.require()
        home, _, name = key.partition(":")
        if home == "run":
            if jobs.status(run := jobs.find_run(name)).state in ACTIVE:
                raise CycleganError("This run is still going; stop it in the Train tab first.")
            with explaining(f"delete {name}"):
                forget_music(run.folder.glob("data/*.npz"))
                shutil.rmtree(run.folder)
        else:
            delete_imported(self._models().get(key) or self._access.own_model(key))
        return self._list(None)
