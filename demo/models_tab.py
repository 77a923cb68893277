"""The Models tab's calls. assets/page/workshop/models-tab.js is its other half.

A key is `shipped:`, `run:`, `imported:` or `style:` and a name, so that no path ever comes from a browser.
"""

import shutil
from dataclasses import replace
from pathlib import PurePosixPath

from cyclegan.arranger.styles import open_style, style_path
from cyclegan.data.cache import forget_music
from cyclegan.errors import CycleganError, explaining
from cyclegan.files import file_kind, safe_stem, write_bytes
from cyclegan.gan.architecture import PAPER, VARIANTS
from cyclegan.models.catalogue import GENRES, Model, shipped_models
from cyclegan.models.exchange import delete_imported, export_model, export_name, import_model
from cyclegan.training.run import ACTIVE

from . import jobs
from .access import Access
from .model_card import card_view, model_entry, model_key
from .samples import model_sample, sample_view, style_sample
from .scratch import output_folder
from .style_library import delete_style, import_style, style_entries, style_facts
from .tab_element import Json, add_element, served, uploaded


def add_models_tab(access: Access) -> None:
    tab = _ModelsTab(access)
    add_element("models-tab", access, (tab.export, tab.take_in, tab.delete), (tab.listing, tab.card, tab.sample))


class _ModelsTab:
    def __init__(self, access: Access) -> None:
        self._access = access

    def listing(self) -> Json:
        entries = {key: model_entry(model) for key, model in self._models().items()}
        # A run that failed before its first model can still be deleted.
        for name, run in jobs.all_runs().items() if self._access.is_trusted else ():
            bare = {"key": f"run:{name}", "name": name, "home": "run", "problem": "This run has no model yet."}
            entries.setdefault(f"run:{name}", bare | {"isTraining": jobs.status(run).state in ACTIVE})
        return {
            "models": [*entries.values()],
            "styles": style_entries(self._access),
            "canManage": self._access.is_trusted,
        }

    def card(self, key: str) -> Json:
        if style := self._style(key):
            return style_facts(style)
        return card_view(self._model(key), [*self._models().values()])

    def sample(self, key: str, source: int, with_sound: bool) -> Json:
        if style := self._style(key):
            return sample_view(style_sample(replace(open_style(style), name=style)), with_sound)
        return sample_view(model_sample(self._model(key), source), with_sound)

    def export(self, key: str) -> Json:
        """Made anew each time, so that it is the model as it stands."""
        if style := self._style(key):
            write_bytes(path := output_folder() / style_path(style).name, style_path(style).read_bytes())
        else:
            model = self._model(key)
            export_model(model, path := output_folder() / export_name(model))
        return served(path)

    def take_in(self, name: str, upload: str) -> Json:
        """`name` is the file's own, of which an upload keeps only some letters."""
        given, known = PurePosixPath(name), {entry["key"] for entry in style_entries(self._access)} | {*self._models()}
        if (kind := file_kind(given)) not in ("zip", "toml"):
            raise CycleganError(f"{given.name} is neither an exported model (.zip) nor a style (.toml).")
        file = shutil.copyfile(uploaded(upload), output_folder() / f"{safe_stem(given.stem)}.{kind}")
        key = model_key(import_model(file)) if kind == "zip" else f"style:{import_style(file)}"
        return {"key": key, "isNew": key not in known}

    def delete(self, key: str) -> None:
        home, _, name = key.partition(":")
        if home == "style":
            delete_style(name)
        elif home == "run":
            if jobs.status(run := jobs.find_run(name)).state in ACTIVE:
                raise CycleganError("This run is still going; stop it in the Train tab first.")
            with explaining(f"delete {name}"):
                forget_music(run.folder.glob("data/*.npz"))
                shutil.rmtree(run.folder)
        else:
            delete_imported(self._model(key))

    def _models(self) -> dict[str, Model]:
        shipped = sorted(shipped_models(), key=_place_in_list)
        return self._access.own_models() | {model_key(model): model for model in shipped}

    def _model(self, key: str) -> Model:
        return self._models().get(key) or self._access.own_model(key)

    def _style(self, key: str) -> str | None:
        home, _, name = key.partition(":")
        return self._access.style_name(name) if home == "style" else None


def _place_in_list(model: Model) -> tuple[int, bool, int]:
    card = model.card
    return sum(map(GENRES.index, card.genres)), card.architecture.network == PAPER, VARIANTS.index(card.variant)
