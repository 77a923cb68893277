"""The options as Gradio components, from which the endpoint takes its parameters."""

from typing import Any

import gradio as gr

from cyclegan.models.catalogue import GENRES
from cyclegan.models.style_names import AUTO, style_files
from cyclegan.option_kinds import (
    BarRange,
    Choice,
    Genre,
    NoteList,
    Number,
    OptionalNumber,
    Several,
    StyleName,
    Switch,
    TrackActions,
)
from cyclegan.options import Options

DETECT = "detect"


def control(name: str) -> Any:
    """With the option's default, range or choices."""
    declared = Options.declared()[name]
    looks: dict[str, Any] = {"label": name, "value": declared.default}

    def radio(choices: tuple[Any, ...]) -> gr.Radio:
        return gr.Radio([(str(one).capitalize(), one) for one in choices], **looks)

    match declared.kind:
        case OptionalNumber(step=step):
            return gr.Number(step=step, **looks)
        case Number(low, high, step):
            return gr.Slider(low, high, step=step, **looks)
        case Choice(choices):
            return radio(choices)
        case Genre(may_be_detected):
            looks["value"] = declared.default or DETECT
            return radio((DETECT, *GENRES) if may_be_detected else GENRES)
        case Switch():
            return gr.Checkbox(**looks)
        case StyleName():  # The endpoint holds a caller to these and, where it may, the user's own.
            return gr.Dropdown([AUTO, *style_files("shipped")], allow_custom_value=True, **looks)
        case BarRange() | TrackActions() | NoteList() | Several():
            return gr.JSON(label=looks["label"])
    return gr.Textbox(**looks)


def option_value(name: str, shown: Any) -> Any:
    """The option's value for what its control holds."""
    return None if isinstance(Options.declared()[name].kind, Genre) and shown == DETECT else shown
