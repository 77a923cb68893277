"""What the player fetches: its own code, a take's notes, corrections, blocks of audio and downloads."""

import json
import shutil
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from cyclegan.errors import CycleganError
from cyclegan.files import FileSet, bundled
from cyclegan.render import audio, picture
from cyclegan.saving import Side, save_take

from .access import Access
from .lead_sheet import editor_view
from .open_pages import OpenPage, OpenPages, Take
from .retakes import retake
from .scratch import output_folder
from .view import take_view
from .widgets import player_value

# Compressing would cost more than it saves, and a take is one user's alone.
RAW = {"Content-Encoding": "identity", "Cache-Control": "no-store"}
LARGEST_ACTION_BYTES = 4_000_000


def player_routes(open_pages: OpenPages, access: Access) -> list[BaseRoute]:
    def route(path: str, respond: Callable[..., Response], method: str = "GET") -> Route:
        async def endpoint(request: Request) -> Response:
            arguments = dict(request.path_params)
            if (found := open_pages.find(arguments.pop("token"))) is None:
                return PlainTextResponse("This take is no longer kept; press Transfer again.", 404)
            try:
                if method == "POST":
                    arguments["action"] = await _sent(request)
                return await run_in_threadpool(respond, *found, **arguments)
            except CycleganError as error:
                return PlainTextResponse(str(error), 422)

        return Route(f"/takes/{{token}}/{path}", endpoint, methods=[method])

    return [
        Mount("/page", StaticFiles(directory=bundled("assets") / "page")),
        route("view", _view),
        route("edits", _edit, "POST"),
        route("retake", partial(_retake, access), "POST"),
        route("audio/{index:int}", _audio),
        route("{side}.{kind}", _download),
    ]


async def _sent(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        if len(body := body + chunk) > LARGEST_ACTION_BYTES:
            raise CycleganError("That is too much for one correction.")
    with suppress(ValueError, RecursionError):
        if isinstance(action := json.loads(body), dict):
            return action
    raise CycleganError("A correction must be a JSON object.")


def _json(value: dict[str, Any]) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), media_type="application/json", headers=RAW)


def _view(open_page: OpenPage, take: Take) -> Response:
    open_page.shown = take
    return _json(take_view(take) | {"canBeCorrected": open_page.can_correct(take)})


def _edit(open_page: OpenPage, take: Take, action: dict[str, Any]) -> Response:
    """Without anything to `do`, it only tells how the corrections stand."""
    if not open_page.can_correct(take):
        raise CycleganError("Only a song that was dropped in on its own can be corrected.")
    analysis = take.analysis.corrected(melody=action.get("melody", "auto"))
    warnings = open_page.history.act(action, analysis) if "do" in action else ()
    return _json(editor_view(open_page.history, analysis) | {"warnings": warnings})


def _retake(access: Access, open_page: OpenPage, take: Take, action: dict[str, Any]) -> Response:
    retake(open_page, take, action, access)
    return _json(player_value(open_page))


def _audio(open_page: OpenPage, take: Take, index: int) -> Response:
    """A float32 gain; then for each side a float32 level, a uint32 frame count and its int16 stereo samples."""
    renderings, body = open_page.renderings(take), b""
    for rendering in renderings:
        if index < rendering.blocks:
            samples, level = rendering.block(index)
            body += struct.pack("<fI", level, len(samples)) + samples.astype("<i2").tobytes()
        else:
            body += struct.pack("<fI", 0, 0)
    return Response(
        struct.pack("<f", audio.shared_gain(renderings)) + body, media_type="application/octet-stream", headers=RAW
    )


def _download(open_page: OpenPage, take: Take, side: Side, kind: str) -> Response:
    kinds = {"before": ("mid", *audio.FORMATS), "after": ("mid", *audio.FORMATS, *picture.FORMATS)}
    if take.result is None or kind not in kinds.get(side, ()):
        return PlainTextResponse("There is no such download.", 404)
    path: Path = output_folder() / f"{take.result.stem}{'_before' * (side == 'before')}.{kind}"
    if kind in audio.FORMATS:  # The player has rendered it already.
        renderings = open_page.renderings(take)
        with FileSet() as files:
            renderings[side == "after"].save(path, audio.final_gain(renderings), files)
    else:
        save_take(take.result, {path: side}, FileSet())
    return FileResponse(
        path, filename=path.name, headers=RAW, background=BackgroundTask(shutil.rmtree, path.parent, True)
    )
