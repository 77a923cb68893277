"""The controls that only the arranger has."""

import html
from pathlib import Path
from typing import Any
from urllib.parse import quote

import gradio as gr

from cyclegan import CycleganError, analyse
from cyclegan.arranger.style_file import read_style
from cyclegan.arranger.style_writer import style_text
from cyclegan.arranger.styles import open_style
from cyclegan.files import safe_stem
from cyclegan.models.style_names import AUTO, style_files
from cyclegan.pipeline import style_like

from .access import Access
from .controls import control
from .style_choices import offered_name, style_listing
from .widgets import Values, element, on, paragraph

ONLY = "rearrange-only"
# No style can have these names, as no file can.
LIKE, FILE = "/like", "/file"


class ArrangeControls:
    def __init__(self, access: Access) -> None:
        self._access = access
        with gr.Column(elem_id="arranging", elem_classes=ONLY):
            self._styles = element("style-list", "styles")
            with gr.Column(elem_id="like-box"):
                self._like = gr.File(label="The song to be like (MIDI)", height=100, elem_id="like")
                self._like_note = gr.HTML(elem_id="like-note")
            with gr.Column(elem_id="style-file-box"):
                self._file = gr.File(label="A style (.toml)", height=100, elem_id="style-file")
                self._file_note = gr.HTML(elem_id="style-file-note")
            self._reharmonise = control("reharmonise", label="Reharmonise", elem_id="reharmonise")
            with gr.Row(elem_id="retune"):
                self._tempo = control("tempo", label="Tempo (bpm)", placeholder="The song's", min_width=100)
                self._transpose = control("transpose", typed=True, label="Transpose (± 12)", min_width=100)

    @property
    def inputs(self) -> set[Any]:
        return {self._styles, self._like, self._file, self._reharmonise, self._tempo, self._transpose}

    def options(self, values: Values, target: str) -> dict[str, Any]:
        return self._style(values, target) | {
            "reharmonise": values[self._reharmonise],
            "tempo": values[self._tempo] or None,
            "transpose": values[self._transpose] or 0,
        }

    def listen(self, page: gr.Blocks, tab: gr.Tab, target: gr.Radio) -> None:
        # Gradio starts an empty number at 0.
        page.load(None, None, self._tempo, js="() => null", api_visibility="private")
        listed = gr.JSON(visible="hidden")
        on([page.load, tab.select], self._list_styles, None, listed)
        _tell_list([listed.change], listed, "styles")
        _tell_list([page.load, target.change], target, "genre")
        for upload, note, describe in (
            (self._like, self._like_note, _about_donor),
            (self._file, self._file_note, _about_file),
        ):
            on(upload.change, describe, upload, note, trigger_mode="always_last")

    def _list_styles(self) -> list[dict[str, Any]]:
        return style_listing(self._access)

    def _style(self, values: Values, target: str) -> dict[str, Any]:
        chosen = values[self._styles] or AUTO
        if chosen == LIKE:
            donor = analyse(_uploaded(values[self._like], "the song to be like"))
            style_like(donor)  # It is refused once, and not for every song of a batch.
            return {"like": donor}
        if chosen == FILE:
            return {"style": _style_path(values[self._file])}
        if chosen == AUTO:
            return {"style": AUTO}
        style = open_style(name := offered_name(chosen, self._access))
        # The list shows Auto for a genre that the chosen style is not of.
        return {"style": AUTO if name in style_files("shipped") and style.genre != target else name}


def _tell_list(triggers: list[Any], source: Any, name: str) -> None:
    """In the browser. The list's own value is only what the user chose, so no late answer can undo a choice."""
    event = f"new CustomEvent('style-facts', {{ detail: {{ {name} }} }})"
    script = f"async ({name}) => {{ await customElements.whenDefined('style-list'); document.dispatchEvent({event}); }}"
    gr.on(triggers, None, source, js=script, api_visibility="private")


def _uploaded(file: str | None, what: str) -> Path:
    if not file:
        raise CycleganError(f"Drop in {what} first, or choose a style.")
    return Path(file)


def _style_path(file: str | None) -> Path:
    if (path := _uploaded(file, "a style file")).suffix.casefold() != ".toml":
        raise CycleganError(f"{path.name} is no style; a style's file ends in .toml.")
    read_style(path)
    return path


def _about_donor(file: str | None) -> str:
    """The link holds the style itself, so it works for as long as it is shown."""
    if not file:
        return ""
    try:
        style = style_like(Path(file))
    except CycleganError as error:
        return paragraph(str(error), "problem")
    name = html.escape(f"{safe_stem(style.name)}.toml")
    link = f'<a download="{name}" href="data:application/toml,{quote(style_text(style))}">Download this style</a>'
    return paragraph(f"Players: {', '.join(style.players)}.", "hint") + link


def _about_file(file: str | None) -> str:
    try:
        return paragraph(read_style(_style_path(file)).about, "hint") if file else ""
    except CycleganError as error:
        return paragraph(str(error), "problem")
