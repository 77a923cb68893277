"""Audio, pictures and scores take a while, so the page asks for one, watches its progress, and then fetches it."""

import os
import secrets
import shutil
import threading
import time
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cyclegan.errors import CycleganError
from cyclegan.files import FileSet, file_kind, replacing, write_bytes
from cyclegan.project.mixer import Fader, mixed
from cyclegan.project.version import Pair, Version
from cyclegan.render import audio, picture
from cyclegan.saving import stem_files, write_midi_stems
from cyclegan.song.song import Song

from . import score_view
from .scratch import scratch_root
from .tasks import Task

STEMS = "stems.zip"
KINDS = (*audio.FORMATS, STEMS, *picture.FORMATS, *score_view.KINDS)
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

    def start(self, pair: Pair, side: str, kind: str, soundfont: Path | None, faders: Mapping[str, Fader]) -> str:
        if side not in ("before", "after") or kind not in KINDS:
            raise CycleganError("There is no such download.")
        version = pair.after if side == "after" else pair.before
        if kind in audio.FORMATS:
            mix = mixed(version.song, faders)
            return self.begin(
                f"{version.stem}{'-mixed' * bool(mix.levels)}.{kind}", partial(_audio, mix, pair, soundfont)
            )
        if kind == STEMS:
            work = partial(_stems, version.song, soundfont)
        else:
            work = partial(_picture, pair) if kind in picture.FORMATS else partial(_score, version, kind)
        return self.begin(f"{version.stem}.{kind}", work)

    def begin(self, name: str, work: Callable[[Path, Task], None]) -> str:
        token = secrets.token_urlsafe(16)
        path = scratch_root() / "downloads" / token / name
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


def _audio(mix: audio.Mix, pair: Pair, soundfont: Path | None, path: Path, task: Task) -> None:
    with FileSet() as files:
        audio.save_together({path: mix}, files, soundfont, [pair.original, pair.song], task.advance)


def _stems(song: Song, soundfont: Path | None, path: Path, task: Task) -> None:
    stems = stem_files(song, f"{path.parent}{os.sep}", "flac")
    with FileSet() as files:
        audio.save_together(write_midi_stems(stems, files), files, soundfont, on_progress=task.advance)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for stem in stems:
            archive.write(stem, stem.name)
            stem.unlink()
