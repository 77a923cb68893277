"""The one public endpoint of the Gradio API."""

from pathlib import Path
from typing import Any

import gradio as gr

import cyclegan
from cyclegan.models.card import VARIANTS
from cyclegan.models.catalogue import DEFAULT_VARIANT, GENRES
from cyclegan.options import BANDS, MOST_STRENGTH

from .scratch import output_folder
from .widgets import on


def transfer(
    song: str | None, to: str, source: str, variant: str, strength: float, plain: bool, band: str, audio: bool
) -> tuple[str, dict[str, Any], str | None, str | None]:
    """Transfers a MIDI file. Returns the new MIDI file, a report and, with `audio`, WAV files of before and after."""
    if song is None:
        raise cyclegan.CycleganError("Send a MIDI file as song.")
    known_source = None if source == "detect" else source
    result = cyclegan.transfer(
        Path(song), to, source=known_source, variant=variant, strength=strength, plain=plain, band=band
    )
    folder = output_folder()
    midi, before, after = (str(folder / f"{result.stem}{ending}") for ending in (".mid", "_before.wav", ".wav"))
    result.save(midi)
    if audio:
        result.save_audio(before, after)
    return midi, result.report(), before if audio else None, after if audio else None


def add_api() -> None:
    with gr.Row(visible=False):
        inputs = [
            gr.File(label="song"),
            gr.Radio(GENRES, value="jazz", label="to"),
            gr.Radio(["detect", *GENRES], value="detect", label="source"),
            gr.Radio(VARIANTS, value=DEFAULT_VARIANT, label="variant"),
            gr.Slider(0, MOST_STRENGTH, 1, label="strength"),
            gr.Checkbox(False, label="plain"),
            gr.Radio(BANDS, value="original", label="band"),
            gr.Checkbox(False, label="audio"),
        ]
        outputs = [gr.File(label="midi"), gr.JSON(label="report"), gr.File(label="before"), gr.File(label="after")]
        on(gr.Button().click, transfer, inputs, outputs, api_name="transfer", api_visibility="public")
