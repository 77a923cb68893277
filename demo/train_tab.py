"""The Train tab's calls. assets/page/workshop/train-tab.js is its other half."""

from dataclasses import replace
from functools import cache

from cyclegan.data.corpus import TERMS
from cyclegan.data.sources import READ_SUFFIXES
from cyclegan.errors import CycleganError
from cyclegan.models.card import LONGEST_NAME
from cyclegan.models.catalogue import GENRES
from cyclegan.training.faults import fault_in

from . import jobs
from .access import Access
from .model_card import VARIANT_WORDS
from .samples import run_sample, sample_view
from .tab_element import Json, add_element, uploaded
from .train_form import Form, number_fields
from .train_monitor import mended, run_listing, run_view
from .train_preparation import Preparation, start_run
from .train_songs import SongBox, clear_old_boxes


def add_train_tab(access: Access) -> None:
    tab = _TrainTab()
    songs = (tab.songs, tab.add_songs, tab.remove_songs)
    form = (tab.fields, tab.device, tab.review, tab.prepare, tab.preparation, tab.cancel)
    add_element("train-tab", access, (*songs, *form, tab.runs, tab.stop, tab.resume, tab.retry, tab.sample))


class _TrainTab:
    """A `page` is a random key that a browser tab keeps across reloads."""

    def __init__(self) -> None:
        self._preparations: dict[str, Preparation] = {}

    def fields(self) -> Json:
        clear_old_boxes()
        return {
            "numbers": number_fields(),
            "variants": VARIANT_WORDS,
            "corpus": GENRES,
            "terms": TERMS,
            "suffixes": READ_SUFFIXES,
            "longestName": LONGEST_NAME,
        }

    def device(self) -> Json:
        device, problem = _device()
        cause, _, remedy = problem.partition("\n")
        return {"device": device, "problem": cause, "remedy": remedy}

    def songs(self, box: str) -> Json:
        return SongBox(box).view()

    def add_songs(self, box: str, names: list[str], uploads: list[str]) -> None:
        for name, upload in zip(names, uploads, strict=True):
            SongBox(box).add(name, uploaded(upload))

    def remove_songs(self, box: str, name: str | None) -> None:
        SongBox(box).remove(name)

    def review(self, form: Json) -> Json:
        return {"problems": Form(**form).problems(), "command": Form(**form).command()}

    def prepare(self, page: str, form: Json, trains: bool) -> Json:
        if (earlier := self._preparations.get(page)) and earlier.view["isBusy"]:
            return earlier.view
        if trains and not _device()[0]:
            raise CycleganError(_device()[1].partition("\n")[0])
        if problems := Form(**form).problems():
            return {"isBusy": False, "problems": problems}
        self._preparations[page] = Preparation(Form(**form), trains)
        return self._preparations[page].view

    def preparation(self, page: str) -> Json | None:
        return self._preparations[page].view if page in self._preparations else None

    def cancel(self, page: str) -> None:
        if page in self._preparations:
            self._preparations[page].cancel()

    def runs(self, chosen: str | None) -> Json:
        """Without a choice, the run that is going is shown, or else the newest."""
        listing, runs = run_listing(), jobs.all_runs()
        going = [one["name"] for one in listing if one["state"] in ("starting", "training", "stopping")]
        shown = next((runs[name] for name in (chosen, *going, *runs) if name in runs), None)
        return {"runs": listing, "run": run_view(shown) if shown else None}

    def stop(self, name: str) -> None:
        jobs.stop(jobs.find_run(name))

    def resume(self, name: str) -> None:
        jobs.start(jobs.find_run(name))

    def retry(self, name: str) -> str:
        """A new run on a failed one's songs, with what was to blame put right."""
        run = jobs.find_run(name)
        if (fault := fault_in(jobs.status(run).message)) is None:
            raise CycleganError("No setting is to blame for how this run stands.")
        settings = replace(run.settings, recipe=mended(run.settings.recipe, fault), continues="")
        return start_run(settings, run.genres())[0].folder.name

    def sample(self, name: str, step: int, source: int, with_sound: bool) -> Json:
        return sample_view(run_sample(jobs.find_run(name), step, source), with_sound)


@cache
def _device() -> tuple[str, str]:
    """The device, if training can run, and any problem. From another process, so that the app holds no GPU memory."""
    try:
        *problem, device = jobs.output_of(["device"]).splitlines()
    except CycleganError as error:
        return "", str(error)
    return device, "\n".join(problem)
