"""What the player fetches: its own code, a take's notes, blocks of audio and downloads."""

import json
import shutil
import struct
from collections.abc import Callable
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from cyclegan.errors import CycleganError
from cyclegan.files import FileSet, bundled
from cyclegan.render import audio, picture
from cyclegan.saving import Side, save_take

from .open_pages import OpenPage, OpenPages, Take
from .scratch import output_folder
from .view import take_view

# Compressing would cost more than it saves, and a take is one user's alone.
RAW = {"Content-Encoding": "identity", "Cache-Control": "no-store"}


def player_routes(open_pages: OpenPages) -> list[BaseRoute]:
    def route(path: str, respond: Callable[..., Response]) -> Route:
        def endpoint(request: Request) -> Response:
            arguments = dict(request.path_params)
            if (found := open_pages.find(arguments.pop("token"))) is None:
                return PlainTextResponse("This take is no longer kept; press Transfer again.", 404)
            try:
                return respond(*found, **arguments)
            except CycleganError as error:
                return PlainTextResponse(str(error), 422)

        return Route(f"/takes/{{token}}/{path}", endpoint)

    return [
        Mount("/page", StaticFiles(directory=bundled("assets") / "page")),
        route("view", _view),
        route("audio/{index:int}", _audio),
        route("{side}.{kind}", _download),
    ]


def _view(open_page: OpenPage, take: Take) -> Response:
    return Response(json.dumps(take_view(take), separators=(",", ":")), media_type="application/json", headers=RAW)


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
