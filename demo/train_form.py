"""The upper half of the Train tab: data and settings for a new run."""

import html
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import gradio as gr

from cyclegan.data.corpus import NOTICE, corpus_host, fetch_corpus
from cyclegan.data.dataset import Genre, fit_for_training, load_genre
from cyclegan.errors import CycleganError
from cyclegan.files import safe_stem, unused_path, user_folder
from cyclegan.gan.architecture import VARIANTS
from cyclegan.gan.recipe import PRESETS, make_recipe
from cyclegan.models.catalogue import GENRES
from cyclegan.training.run import Run, Settings

from . import jobs
from .access import Access
from .scratch import scratch_root
from .widgets import on, paragraph, table

Values = dict[Any, Any]

OWN, CORPUS = "own", "corpus"
ADVANCED = {
    "sigma_d": "σ_D",
    "cycle_weight": "λ",
    "gamma": "γ",
    "learning_rate": "Learning rate",
    "batch": "Batch",
    "seed": "Seed",
}
SKIPPED_SHOWN = 200


@dataclass
class GenreBox:
    column: gr.Column
    name: gr.Textbox
    files: gr.File
    folder: gr.UploadButton
    standard: gr.Radio


class TrainForm:
    def __init__(self, tab: gr.Tab, access: Access) -> None:
        self._access = access
        self.data = gr.Radio(
            [("My own songs", OWN), ("The standard corpus", CORPUS)], value=OWN, label="Train on", elem_id="data"
        )
        self.terms = gr.HTML(f'<pre class="hint">{html.escape(NOTICE)}</pre>', visible=False)
        with gr.Row():
            self.boxes = [self._genre_box(index) for index in range(3)]
        with gr.Row():
            presets = "Studio suits a laptop. Paper is the published network, and needs a GPU."
            self.preset = gr.Radio(list(PRESETS), value="studio", label="Preset", info=presets, elem_id="preset")
            self.variant = gr.Radio(
                VARIANTS, value="base", label="Variant", info="Full takes a third genre.", elem_id="train-variant"
            )
            self.minutes = gr.Number(PRESETS["studio"].minutes, label="Minutes", info="Stop and resume at any time.")
        with gr.Accordion("Advanced", open=False), gr.Row():
            self.advanced = {
                name: gr.Number(
                    getattr(PRESETS["studio"], name),
                    label=label,
                    precision=0 if name in ("batch", "seed") else None,
                    min_width=110,
                )
                for name, label in ADVANCED.items()
            }
        self.command = gr.HTML(elem_id="command")
        with gr.Row():
            check = gr.Button("Check the songs")
            self.train = gr.Button("Train", variant="primary", elem_id="train")
        self.report = gr.HTML(elem_id="data-report", min_height=48)

        settings: set[Any] = {self.data, self.preset, self.variant, self.minutes, *self.advanced.values()}
        settings |= {control for box in self.boxes for control in (box.name, box.standard)}
        self.inputs = settings | {box.files for box in self.boxes}
        on(
            [tab.select, *(control.change for control in settings)],
            self._describe,
            settings,
            self.command,
            # Every change, in order: "always_last" can end on an old one after a slow reply, and the first loads torch.
            trigger_mode="multiple",
            concurrency_limit=1,
        )
        on(
            self.preset.change,
            lambda preset: [getattr(PRESETS[preset], name) for name in ADVANCED],
            self.preset,
            [*self.advanced.values()],
        )
        arranged = [self.terms, *(part for box in self.boxes for part in vars(box).values())]
        on([self.data.change, self.variant.change], self._arrange, [self.data, self.variant], arranged)
        on(check.click, self._check, self.inputs, self.report, show_progress="full")

    @staticmethod
    def _genre_box(index: int) -> GenreBox:
        label = f"Genre {'ABC'[index]}"
        with gr.Column(min_width=240, visible=index < 2) as column:
            name = gr.Textbox(label=label, placeholder="Its name", max_length=60, max_lines=1)
            files = gr.File(
                label="MIDI files, a folder or a zip", file_count="multiple", height=150, elem_id=f"genre-{index}"
            )
            folder = gr.UploadButton("Choose a folder", file_count="directory", size="sm", elem_id=f"folder-{index}")
            standard = gr.Radio(GENRES, value=GENRES[index], label=label, visible=False)
        on(folder.upload, lambda chosen, earlier: [*(earlier or []), *chosen], [folder, files], files)
        return GenreBox(column, name, files, folder, standard)

    def _arrange(self, data: str, variant: str) -> Values:
        shown: Values = {self.terms: data == CORPUS}
        for index, box in enumerate(self.boxes):
            shown |= {box.column: index < 2 or variant == "full", box.standard: data == CORPUS}
            shown |= dict.fromkeys((box.name, box.files, box.folder), data == OWN)
        return {part: gr.update(visible=visible) for part, visible in shown.items()}

    def _boxes_in_use(self, values: Values) -> list[GenreBox]:
        return self.boxes[: 3 if values[self.variant] == "full" else 2]

    def _names(self, values: Values) -> list[str]:
        return [
            (values[box.name if values[self.data] == OWN else box.standard] or "").strip()
            for box in self._boxes_in_use(values)
        ]

    def _chosen(self, values: Values) -> dict[str, Any]:
        """The settings that differ from the preset's."""
        changed = {
            name: values[box]
            for name, box in self.advanced.items()
            if values[box] not in (None, getattr(PRESETS[values[self.preset]], name))
        }
        return {
            "preset": values[self.preset],
            "variant": values[self.variant],
            "minutes": values[self.minutes] or 0,
            **changed,
        }

    def _describe(self, values: Values) -> str:
        self._access.require()
        names = [name or letter for name, letter in zip(self._names(values), "ABC", strict=False)]
        folders = names if values[self.data] == CORPUS else [f"./{safe_stem(name)}" for name in names]
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in self._chosen(values).items()]
        words = [
            "python",
            "-m",
            "cyclegan",
            "train",
            *folders[:2],
            *(f"--extra={extra}" for extra in folders[2:]),
            *flags,
        ]
        command = html.escape(shlex.join([*words, f"--out={_run_name(names, values[self.variant])}"]))
        device, problem = _device()
        found = paragraph(f"{device} The same from a terminal:", "hint") + f"<pre>{command}</pre>"
        cause, _, remedy = problem.partition("\n")
        warning = paragraph(cause, "problem") + f"<pre>{html.escape(remedy)}</pre>" * bool(remedy)
        return warning * bool(problem) + found * bool(device)

    def _check(self, values: Values, progress: gr.Progress = gr.Progress()) -> str:  # noqa: B008 - how Gradio passes it
        return self._gather(values, progress)[2]

    def create_run(self, values: Values, progress: gr.Progress) -> tuple[Run | None, str]:
        """The new run, unless the data will not do, and the report on its data."""
        self._access.require()
        device, problem = _device()
        if not device:
            raise CycleganError(problem)
        settings, genres, report = self._gather(values, progress)
        if not genres:
            return None, report
        return Run.create(
            unused_path(user_folder("runs"), _run_name(list(settings.genres), settings.recipe.variant)),
            settings,
            genres,
        ), report

    def _gather(self, values: Values, progress: gr.Progress) -> tuple[Settings, list[Genre], str]:
        self._access.require()
        settings = Settings(tuple(self._names(values)), make_recipe(self._chosen(values)))
        if values[self.data] == CORPUS:
            fetch_corpus(
                user_folder("corpus"),
                corpus_host(),
                None,
                lambda done, total, remark: progress((done, total), remark.capitalize() or "Downloading", unit="songs"),
            )
        genres = []
        for index, (name, box) in enumerate(zip(settings.genres, self.boxes, strict=False)):
            progress((index, len(settings.genres)), "Reading the songs", unit="genres")
            genres.append(
                _prepared(name, values[box.files] or [] if values[self.data] == OWN else None, settings.recipe.preset)
            )
        try:
            genres = fit_for_training(genres, settings.genres)
        except CycleganError as error:
            return settings, [], paragraph(str(error), "problem") + _report(genres, settings.genres)
        return settings, genres, _report(genres, settings.genres)


@cache
def _device() -> tuple[str, str]:
    """The device, if training can run, and any problem. From another process, so that the app holds no GPU memory."""
    try:
        *problem, device = jobs.output_of(["device"]).splitlines()
    except CycleganError as error:
        return "", str(error)
    return device, "\n".join(problem)


def _run_name(names: list[str], variant: str) -> str:
    return safe_stem(f"{names[0]}-{names[1]}-{variant}")


def _prepared(name: str, uploads: list[str] | None, preset: str) -> Genre:
    """From the uploads, or from the standard corpus. In another process, so that the page stays quick."""
    if uploads == []:
        raise CycleganError(f"Drop in some songs for {name}.")
    with tempfile.TemporaryDirectory(dir=scratch_root()) as scratch:
        source, out = Path(scratch) / "songs" if uploads else user_folder("corpus") / name, Path(scratch) / "genre.npz"
        for upload in map(Path, uploads or []):
            source.mkdir(exist_ok=True)
            shutil.copyfile(upload, unused_path(source, upload.stem, upload.suffix))
        try:
            jobs.output_of(["prepare", str(source), f"--out={out}", f"--preset={preset}"])
        except CycleganError as error:
            raise CycleganError(f"{name}: {str(error).removeprefix('songs: ')}") from error
        return load_genre(out)


def _report(genres: list[Genre], names: tuple[str, ...]) -> str:
    reports = [(name, genre.report) for name, genre in zip(names, genres, strict=True)]
    accepted = [
        [name, f"{one.songs:,}", *(f"{count:,}" for count in one.phrases.values()), f"{len(one.skipped):,}"]
        for name, one in reports
    ]
    skipped = [[name, file, reason] for name, one in reports for file, reason in one.skipped[:SKIPPED_SHOWN]]
    summary = table(
        ["Genre", "Songs accepted", "Phrases to train", "To validate", "To test", "Files skipped"], accepted
    )
    return summary + (table(["Genre", "Skipped", "Why"], skipped) if skipped else "")
