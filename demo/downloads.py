"""Audio, pictures and scores take a while, so the page asks for one, watches its progress, and then fetches it."""

import secrets
import shutil
import threading
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cyclegan.errors import CycleganError
from cyclegan.files import FileSet, file_kind, write_bytes
from cyclegan.project.version import Pair, Version
from cyclegan.render import audio, picture
from cyclegan.render.audio import Rendering

from . import score_view
from .scratch import scratch_root
from .tasks import Task

KINDS = (*audio.FORMATS, *picture.FORMATS, *score_view.KINDS)
KEPT_S = 600  # once it is made; the page fetches it at once and shows no link


@dataclass(frozen=True)
class Download:
    path: Path
    task: Task


class Downloads:
    """By token, which is what grants access."""

    def __init__(self) -> None:
        self._downloads: dict[str, Download] = {}
        self._lock = threading.Lock()

    def start(self, pair: Pair, side: str, kind: str, sound: AbstractContextManager[list[Rendering]]) -> str:
        if side not in ("before", "after") or kind not in KINDS:
            raise CycleganError("There is no such download.")
        token, version = secrets.token_urlsafe(16), pair.after if side == "after" else pair.before
        path = scratch_root() / "downloads" / token / f"{version.stem}.{kind}"
        if kind in audio.FORMATS:
            work = partial(_audio, sound, side == "after")
        else:
            work = partial(_picture, pair) if kind in picture.FORMATS else partial(_score, version, kind)
        with self._lock:
            for old, download in list(self._downloads.items()):
                if download.task.ended_at and time.monotonic() - download.task.ended_at > KEPT_S:
                    shutil.rmtree(self._downloads.pop(old).path.parent, ignore_errors=True)
            self._downloads[token] = Download(path, Task(partial(work, path)))
        return token

    def find(self, token: str) -> Download:
        if (download := self._downloads.get(token)) is None:
            raise CycleganError("The app was restarted meanwhile; ask for the download again.")
        return download


def _picture(pair: Pair, path: Path, task: Task) -> None:
    write_bytes(path, pair.picture(file_kind(path)))


def _score(version: Version, kind: str, path: Path, task: Task) -> None:
    write_bytes(path, score_view.score_file(version.sheet, kind, task))


def _audio(sound: AbstractContextManager[list[Rendering]], side: int, path: Path, task: Task) -> None:
    """Both sides are rendered to their ends first, as they share a gain."""
    with sound as renderings, FileSet() as files:
        step = 1 / (sum(rendering.blocks for rendering in renderings) / 2 + renderings[side].blocks)
        for index in range(max(rendering.blocks for rendering in renderings)):
            for rendering in renderings:
                if index < rendering.blocks:
                    rendering.block(index)
                    task.advance(step / 2)
        renderings[side].save(path, audio.final_gain(renderings), files, partial(task.advance, step))
