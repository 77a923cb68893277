"""A tab that is one custom element of assets/page/workshop, and the calls that it may make.

The calls go through Gradio's server functions, so `--login` covers them.
"""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import gradio as gr

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import user_folder

from .access import Access
from .scratch import scratch_root

Json = dict[str, Any]
Handler = Callable[..., object]

MODULE = "import(new URL('page/workshop/{}.js', document.baseURI))"
RESTORE_TAB = f"() => void {MODULE.format('tabs')}.then((tabs) => tabs.restoreTab())"


def add_element(tag: str, access: Access, trusted: Sequence[Handler], public: Sequence[Handler] = ()) -> None:
    """The element calls a handler by its name, and gets its value or the sentence of its refusal."""
    handlers = {handler.__name__: handler for handler in (*trusted, *public)}

    def call(request: Json) -> Json:
        try:
            if (handler := handlers[request["name"]]) not in public:
                access.require()
            with explaining("go on"):
                return {"value": handler(*request["arguments"])}
        except CycleganError as error:
            return {"error": without_folders(str(error))}

    gr.HTML(
        html_template=f"<{tag}></{tag}>",
        js_on_load=f"{MODULE.format(tag)}.then(() => element.querySelector('{tag}').start(server.call));",
        server_functions=[call],
        apply_default_css=False,
        elem_id=tag,
    )


def without_folders(message: str) -> str:
    """Where the app keeps its files means nothing in the page."""
    temporary = re.escape(str(scratch_root())) + r"[\w/\\]*[0-9a-f]{32}[/\\]?"
    message = re.sub(temporary, "", message)
    for folder in ("runs", "models", "styles"):
        message = message.replace(f"{user_folder(folder)}{os.sep}", "")
    return message


def uploaded(path: str) -> Path:
    """The browser names what it has uploaded by its path, which must be no other file's."""
    file = Path(path).resolve()
    if not (file.is_relative_to(Path(os.environ["GRADIO_TEMP_DIR"]).resolve()) and file.is_file()):
        raise CycleganError("That upload is no longer kept; drop the file in again.")
    return file


def served(path: Path) -> Json:
    """A file in an `output_folder`."""
    return {"url": f"gradio_api/file={quote(path.as_posix())}", "name": path.name}
