"""Reads a form's songs in the background and, if asked, starts their run. A reload does not end it; Cancel does."""

import re
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress

from cyclegan.data.corpus import corpus_host, fetch_corpus
from cyclegan.data.dataset import SPLITS, Genre, load_genre, shortage, without_shared_songs
from cyclegan.errors import CycleganError, explaining
from cyclegan.files import unused_path, user_folder
from cyclegan.training.run import ACTIVE, Run, Settings

from . import jobs
from .scratch import output_folder
from .tab_element import Json, without_folders
from .train_form import Form, run_name
from .train_songs import SongBox

SKIPPED_SHOWN = 200
_creating = threading.Lock()


class _Cancelled(Exception):
    pass


class Preparation:
    def __init__(self, form: Form, trains: bool) -> None:
        self._form, self._settings, self._trains = form, form.settings(), trains
        self._cancelled = threading.Event()
        self.view: Json = {"isBusy": True, "doing": "Reading the songs", "progress": None}
        threading.Thread(target=self._work, daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _work(self) -> None:
        outcome: Json = {"problems": {"form": "The songs could not be read; the app's terminal says why."}}
        try:
            with explaining("read the songs"):
                outcome = self._outcome()
        except CycleganError as error:
            outcome = {"problems": {"form": without_folders(str(error))}}
        except _Cancelled:
            outcome = {"problems": {}, "remark": "Cancelled."}
        finally:
            self.view = {"isBusy": False, **outcome}

    def _outcome(self) -> Json:
        if self._form.boxes is None:
            fetch_corpus(user_folder("corpus"), corpus_host(), None, self._downloading)
        genres = []
        for index in range(len(self._settings.genres)):
            try:
                genres.append(self._prepared(index))
            except CycleganError as error:
                return {"problems": {f"songs-{index}": without_folders(str(error))}}
        genres = without_shared_songs(genres, self._settings.genres)
        problems = {f"songs-{index}": lack for index, genre in enumerate(genres) if (lack := shortage(genre))}
        outcome: Json = {"reports": [_report(genre) for genre in genres], "problems": problems}
        if problems or not self._trains:
            return outcome | {"remark": "" if problems else "The songs will do."}
        self._show("Starting", None)
        run, is_new = start_run(self._settings, genres)
        remark = "" if is_new else f"{run.folder.name} is already this very run, so no second one was started."
        return outcome | {"run": run.folder.name, "remark": remark}

    def _prepared(self, index: int) -> Genre:
        """In another process, so that the page stays quick."""
        name, boxes, out = self._settings.genres[index], self._form.boxes, output_folder() / "genre.npz"
        source = user_folder("corpus") / name if boxes is None else SongBox(boxes[index]).folder

        def follow(output: str) -> None:
            percents = re.findall(r"^\[[# ]+\] +(\d+)%", output, re.MULTILINE) or [0]
            self._show(f"Reading the songs of {name}", (index + int(percents[-1]) / 100) / len(self._settings.genres))

        try:
            jobs.output_of(["prepare", str(source), f"--out={out}", f"--preset={self._form.preset}"], follow)
            return load_genre(out)
        except CycleganError as error:
            raise CycleganError(str(error).replace(f"{source.name}: ", f"{name}: ", 1)) from error
        finally:
            shutil.rmtree(out.parent, ignore_errors=True)

    def _downloading(self, done: int, total: int, remark: str) -> None:
        self._show(f"Downloading the corpus: {done:,} of {total:,} songs" + f", {remark}" * bool(remark), done / total)

    def _show(self, doing: str, progress: float | None) -> None:
        if self._cancelled.is_set():
            raise _Cancelled
        self.view = {"isBusy": True, "doing": doing, "progress": progress}


def start_run(settings: Settings, genres: Sequence[Genre]) -> tuple[Run, bool]:
    """The run, and whether it is new: one that is going with these settings and songs gets no twin."""
    with _creating:
        for run in jobs.all_runs().values():
            with suppress(CycleganError):
                if jobs.status(run).state in ACTIVE and run.settings == settings and _same(run.genres(), genres):
                    return run, False
        name = run_name(list(settings.genres), settings.recipe.variant)
        jobs.start(run := Run.create(unused_path(user_folder("runs"), name), settings, genres))
        return run, True


def _same(first: Sequence[Genre], second: Sequence[Genre]) -> bool:
    return all(
        set(one.splits[split].songs.tolist()) == set(other.splits[split].songs.tolist())
        for one, other in zip(first, second, strict=True)
        for split in SPLITS
    )


def _report(genre: Genre) -> Json:
    report = genre.report
    return {
        "songs": report.songs,
        "phrases": report.phrases,
        "skipped": report.skipped[:SKIPPED_SHOWN],
        "skippedInAll": len(report.skipped),
    }
