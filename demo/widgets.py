"""Pieces that the tabs share. Anything that a user wrote is escaped here, or set as text by the elements."""

import functools
import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gradio as gr

from cyclegan.errors import CycleganError, explaining

from .open_pages import OpenPage

Values = dict[Any, Any]  # by component

ELEMENT_SCRIPT = """
const node = element.querySelector('TAG');
const plain = () => JSON.parse(JSON.stringify(props.value ?? null));
const show = () => customElements.whenDefined('TAG').then(() => node.show(plain()));
node.addEventListener('edit', (event) => { props.value = event.detail; });
watch('value', show);
show();
"""


def element(tag: str, elem_id: str) -> gr.HTML:
    """One of the custom elements in assets/page."""
    return gr.HTML(
        None, html_template=f"<{tag}></{tag}>", js_on_load=ELEMENT_SCRIPT.replace("TAG", tag), elem_id=elem_id
    )


def player_value(open_page: OpenPage, focus: bool = False) -> dict[str, Any]:
    return {"takes": [{"token": take.token, "label": take.label} for take in open_page.takes], "focus": focus}


def on(trigger: Any, handler: Callable[..., Any], inputs: Any = None, outputs: Any = None, **options: Any) -> Any:
    """Listens with a handler that stays off the API page, and whose refusals reach the user as their sentence."""

    @functools.wraps(handler)
    def guarded(*arguments: Any) -> Any:
        try:
            with explaining("go on"):
                return handler(*arguments)
        except CycleganError as error:
            raise gr.Error(html.escape(str(error)), print_exception=False) from None

    defaults: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
    return gr.on(trigger, guarded, inputs, outputs, **defaults | options)


def paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{html.escape(text)}</p>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f'<div class="facts"><table>{line(header, "th")}{"".join(line(row, "td") for row in rows)}</table></div>'
