"""The one public endpoint of the Gradio API."""

from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

import gradio as gr

import cyclegan
from cyclegan.errors import explaining
from cyclegan.models.style_names import AUTO
from cyclegan.options import Options
from cyclegan.render.soundfonts import other_soundfonts

from .access import Access
from .controls import control, option_value
from .scratch import output_folder

# Clients pass these by position, so options that came later follow them.
FIRST_PARAMETERS = ("song", "to", "source", "variant", "strength", "plain", "band", "audio")
PARAMETERS = tuple(dict.fromkeys([*FIRST_PARAMETERS, *Options.declared(), "like", "sound"]))

Results = tuple[str, dict[str, Any], str | None, str | None]


def _soundfonts() -> dict[str, Path]:
    return {path.stem: path for path in other_soundfonts()}


def _transfer(given: dict[str, Any], access: Access) -> Results:
    song, audio, like = given.pop("song"), given.pop("audio"), given.pop("like")
    soundfont = _soundfonts().get(given.pop("sound"))
    if song is None:
        raise cyclegan.CycleganError("Send a MIDI file or a score as song.")
    options = {name: option_value(name, value) for name, value in given.items()}
    if options["style"] not in (None, AUTO):
        access.style_name(options["style"])
    for _, style in Options.declared()["sections"].kind.read(options["sections"], "sections"):
        access.style_name(style)
    result = cyclegan.transfer(Path(song), like=like and Path(like), **options)
    folder = output_folder()
    midi, before, after = (str(folder / f"{result.stem}{ending}") for ending in (".mid", "_before.wav", ".wav"))
    result.save(midi)
    if audio:
        result.save_audio(before, after, soundfont)
    return midi, result.report(), before if audio else None, after if audio else None


def add_api(access: Access) -> None:
    def transfer(*values: Any) -> Results:
        """Transfers a song. Returns the new file, a report and, with `audio`, WAV files of before and after."""
        try:
            with explaining("go on"):
                return _transfer(dict(zip(PARAMETERS, values, strict=True)), access)
        except cyclegan.CycleganError as error:  # Only programs call this, and they read it as text.
            raise gr.Error(str(error), print_exception=False) from None

    # Gradio reads names off the signature. A default is the control's value, or None where the signature allows it.
    vars(transfer)["__signature__"] = Signature(
        [
            Parameter(
                name, Parameter.POSITIONAL_OR_KEYWORD, default=Parameter.empty if name in FIRST_PARAMETERS else None
            )
            for name in PARAMETERS
        ]
    )
    with gr.Row(visible=False):
        own = {"song": gr.File(label="song"), "like": gr.File(label="like"), "audio": gr.Checkbox(False, label="audio")}
        own["sound"] = gr.Dropdown(list(_soundfonts()), value=None, label="sound")
        inputs = [own.get(name) or control(name) for name in PARAMETERS]
        outputs = [gr.File(label="midi"), gr.JSON(label="report"), gr.File(label="before"), gr.File(label="after")]
        gr.Button().click(transfer, inputs, outputs, api_name="transfer")
