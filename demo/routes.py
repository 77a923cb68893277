"""The addresses that the Transfer tab talks to. Each reaches only the shelf of whoever asks."""

import json
import struct
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from cyclegan.errors import CycleganError, explaining, within_memory
from cyclegan.files import bundled, safe_stem
from cyclegan.project import SUFFIX
from cyclegan.project.file import project_bytes
from cyclegan.project.settings import Settings, read_settings
from cyclegan.project.version import Pair
from cyclegan.render.loudness import peak_of
from cyclegan.render.soundfont_download import download_soundfont
from cyclegan.render.tone_cache import FULL_SCALE

from .access import Access
from .batch import Batch
from .downloads import Downloads
from .examples import example_file
from .offers import brought_style, offers
from .received import Upload, sent_files, sent_object
from .renderings import metering
from .saved_project import SavedProject
from .score_view import page_lines
from .shelf import Gone, Shelf, Work
from .view import pair_view
from .visitors import Visitors, check_room

# Compressing would cost more than it saves, and a project is one user's alone.
RAW = {"Content-Encoding": "identity", "Cache-Control": "no-store"}
FILES = "files"  # in place of a method: a POST that brings them
PAIR = "projects/{key}/pairs/{before:int}/{after:int}"  # takes' numbers, or 0 for the song
PATIENCE_S = 0.2  # of an answer about a download, which comes at once when that ends

Json = dict[str, Any]


def page_routes(visitors: Visitors, access: Access) -> list[BaseRoute]:
    def route(method: str, path: str, respond: Callable[..., Json | Response]) -> Route:
        async def answer(request: Request) -> Json | Response:
            arguments: dict[str, Any] = {**request.path_params}
            async with AsyncExitStack() as stack:
                if method == FILES:
                    arguments["upload"] = await stack.enter_async_context(sent_files(request, access.most_upload_bytes))
                elif method == "POST":
                    arguments["sent"] = await sent_object(request)
                stack.enter_context(metering.holding_back())
                return await run_in_threadpool(respond, visitors.shelf(request), **arguments)

        async def endpoint(request: Request) -> Response:
            if not await request.app.is_authenticated(request):
                return PlainTextResponse("Reload the page and log in again.", 401)
            try:
                with explaining("go on"), within_memory("The app"):
                    found = await answer(request)
            except ClientDisconnect:
                return Response(status_code=400)
            except CycleganError as error:
                return PlainTextResponse(str(error).encode(errors="replace"), 404 if isinstance(error, Gone) else 422)
            response = found if isinstance(found, Response) else _json(found)
            visitors.remember(request, response)
            return response

        return Route(f"/{path}", endpoint, methods=["POST" if method == FILES else method])

    downloads = _DownloadRoutes(access)
    return [
        Mount("/page", _Scripts(directory=bundled("assets") / "page")),
        route("GET", "offers", lambda shelf: offers(shelf, access)),
        route(FILES, "projects", _open_files),
        route("POST", "examples/{name}", _open_example),
        route(FILES, "styles", lambda shelf, upload: brought_style(upload.files[0])),
        route(FILES, "sounds", _add_sound),
        route("POST", "sounds/default", downloads.get_soundfont),
        route("DELETE", "sounds/{name}", lambda shelf, name: shelf.sounds.remove(name) or {}),
        route("GET", "projects/{key}", lambda shelf, key: shelf.find(key).view()),
        route("POST", "projects/{key}", _act),
        route("DELETE", "projects/{key}", lambda shelf, key: shelf.delete(key) or {}),
        route("GET", "projects/{key}/file", _export),
        route("POST", "projects/{key}/songs/{index:int}", _open_from_batch),
        route("GET", f"{PAIR}/view", lambda shelf, **pair: pair_view(_pair(shelf, **pair))),
        route("GET", f"{PAIR}/score", _score),
        route("GET", f"{PAIR}/after.mid", _midi),
        route("GET", f"{PAIR}/sounds/{{sound}}/{{index:int}}", _audio),
        route("POST", f"{PAIR}/sounds/{{sound}}/downloads", downloads.start),
        route("GET", "downloads/{token}", downloads.progress),
        route("DELETE", "downloads/{token}", downloads.cancel),
        route("GET", "downloads/{token}/file", downloads.file),
    ]


class _Scripts(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        """After an upgrade, a browser must not mix old modules with new ones."""
        (response := super().file_response(*arguments, **options)).headers["Cache-Control"] = "no-cache"
        return response


def _json(value: Json) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), media_type="application/json", headers=RAW)


def _attachment(data: bytes, name: str) -> Response:
    headers = RAW | {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}
    return Response(data, media_type="application/octet-stream", headers=headers)


def _settings(sent: Json) -> Settings:
    return read_settings(values if isinstance(values := sent.get("settings"), dict) else {})


def _open_files(shelf: Shelf, upload: Upload) -> Json:
    check_room(shelf, upload.size)
    return shelf.open_files(upload.files, upload.names, _settings(upload.facts)).view()


def _open_example(shelf: Shelf, name: str, sent: Json) -> Json:
    return shelf.open_song((path := example_file(name)).name, path.read_bytes(), _settings(sent)).view()


def _open_from_batch(shelf: Shelf, key: str, index: int, sent: Json) -> Json:
    if not isinstance(several := shelf.find(key), Batch):
        raise Gone
    check_room(shelf, 0)
    return shelf.open_from(several, index).view()


def _act(shelf: Shelf, key: str, sent: Json) -> Json:
    if sent.get("do") in ("transfer", "variants", "round trip", "touch"):
        check_room(shelf, 0)
    return shelf.find(key).act(sent)


def _add_sound(shelf: Shelf, upload: Upload) -> Json:
    check_room(shelf, upload.size)
    return {"name": shelf.sounds.add(upload.files[0])}


def _export(shelf: Shelf, key: str) -> Response:
    work: Work = shelf.find(key)
    if isinstance(work, SavedProject):
        project = work.opened.project
        return _attachment(project_bytes(project), safe_stem(PurePath(project.name).stem) + SUFFIX)
    with suppress(FileNotFoundError):
        return FileResponse(work.zip, filename=work.zip.name, headers=RAW, stat_result=work.zip.stat())
    raise Gone


def _project(shelf: Shelf, key: str) -> SavedProject:
    if not isinstance(work := shelf.find(key), SavedProject):
        raise Gone
    return work


def _pair(shelf: Shelf, key: str, before: int, after: int) -> Pair:
    return _project(shelf, key).opened.pair(before, after)


def _midi(shelf: Shelf, key: str, before: int, after: int) -> Response:
    version = _pair(shelf, key, before, after).after
    midi = version.take.midi if version.take else _project(shelf, key).opened.song_midi
    return _attachment(midi, f"{version.stem}.mid")


def _score(shelf: Shelf, key: str, before: int, after: int) -> Response:
    lines = page_lines(_pair(shelf, key, before, after).sheet)
    return StreamingResponse(lines, media_type="application/x-ndjson", headers=RAW)


def _audio(shelf: Shelf, key: str, before: int, after: int, sound: str, index: int) -> Response:
    """For each side a float32 gain, a float32 peak, a uint32 frame count and its int16 stereo samples."""
    saved, body = _project(shelf, key), b""
    pair, faders = saved.opened.pair(before, after), saved.opened.project.faders
    for gain, samples in saved.renderings.block(pair, shelf.sounds.path(sound), faders, index):
        peak = peak_of(samples)
        body += struct.pack("<ffI", gain, peak, len(samples)) + (samples * (FULL_SCALE / peak)).astype("<i2").tobytes()
    return Response(body, media_type="application/octet-stream", headers=RAW)


class _DownloadRoutes:
    def __init__(self, access: Access) -> None:
        self._access, self._downloads = access, Downloads()

    def start(self, shelf: Shelf, key: str, before: int, after: int, sound: str, sent: Json) -> Json:
        opened, side, kind = _project(shelf, key).opened, str(sent.get("side")), str(sent.get("kind"))
        pair, soundfont = opened.pair(before, after), shelf.sounds.path(sound)
        return {"token": self._downloads.start(pair, side, kind, soundfont, opened.project.faders)}

    def get_soundfont(self, shelf: Shelf, sent: Json) -> Json:
        """It is the machine's, and so not for a visitor to fetch."""
        if not self._access.is_trusted:
            raise CycleganError("Only whoever runs the app can download its SoundFont.")
        return {"token": self._downloads.begin("", lambda _, task: download_soundfont(task.advance))}

    def progress(self, shelf: Shelf, token: str) -> Json:
        (task := self._downloads.find(token).task).wait(PATIENCE_S)
        is_done = not task.is_running
        if task.error:
            raise CycleganError(task.error)
        return {"progress": task.progress, "isDone": is_done}

    def cancel(self, shelf: Shelf, token: str) -> Json:
        self._downloads.find(token).task.is_cancelled = True
        return {}

    def file(self, shelf: Shelf, token: str) -> Response:
        path = self._downloads.find(token).path
        return FileResponse(path, filename=path.name, headers=RAW, stat_result=path.stat())
