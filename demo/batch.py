"""Several songs in, one zip out. Its folder keeps the songs, the settings and the zip for as long as it is listed."""

import json
import shutil
import threading
import zipfile
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

from cyclegan.errors import CycleganError, explaining, within_memory
from cyclegan.files import json_bytes, replacing
from cyclegan.formats.batch import SongFile, song_files
from cyclegan.project.batch_song import Done, transferred
from cyclegan.project.library import Library
from cyclegan.project.open_project import Action
from cyclegan.project.request import Request
from cyclegan.project.settings import Settings, read_settings
from cyclegan.workers import across_processes

from .saved_project import save
from .tasks import Cancelled, Task

MOST_SONGS = 200
TOO_MANY = f"The page takes up to {MOST_SONGS} songs at once; the command line takes more."
SUFFIX, FACTS = ".batch", "batch.json"

Row = dict[str, Any]  # a song's name, its state (ready, refused, done or failed), a text and warnings


class Batch:
    def __init__(self, path: Path, library: Library) -> None:
        self.path, self.zip, self._library = path, path / "transferred.zip", library
        self._task: Task | None = None
        self._lock = threading.RLock()
        try:
            facts = json.loads((path / FACTS).read_bytes())
            self.settings: Settings = read_settings(facts["settings"])
            self.used: Settings = read_settings(facts["used"])  # for the results
            self.rows: list[Row] = facts["rows"] if self.zip.exists() else _unplayed(facts["rows"])
        except (OSError, ValueError, KeyError):
            raise CycleganError("These songs are damaged on the disk; drop them in again.") from None

    @classmethod
    def created(cls, path: Path, files: Sequence[Path], settings: Settings, library: Library) -> "Batch":
        """Every song is read now, so that "ready" is true."""
        if len(songs := [song for file in files for song in song_files(file)]) > MOST_SONGS:
            raise CycleganError(TOO_MANY)
        rows = list(map(_checked, songs))
        del songs  # Windows moves no zip that is open.
        if all(row["state"] == "refused" for row in rows):
            raise CycleganError(
                rows[0]["text"] if len(rows) == 1 else f"None of the {len(rows)} files is a MIDI song or a score."
            )
        try:
            with explaining("keep the songs"):
                for index, file in enumerate(files):
                    (folder := path / "songs" / f"{index:03}").mkdir(parents=True)
                    shutil.move(file, folder)
            save(path / FACTS, json_bytes({"settings": settings, "used": settings, "rows": rows}))
        except CycleganError:
            shutil.rmtree(path, ignore_errors=True)
            raise
        return cls(path, library)

    @cached_property
    def songs(self) -> list[SongFile]:
        return [song for file in sorted(self.path.glob("songs/*/*")) for song in song_files(file)]

    @property
    def is_running(self) -> bool:
        return bool(self._task and self._task.is_running)

    @property
    def is_current(self) -> bool:
        return self.path.exists()

    @property
    def name(self) -> str:
        songs = sum(row["state"] != "refused" for row in self.rows)
        return f"{songs} song{'s' * (songs != 1)}"

    def view(self) -> dict[str, Any]:
        is_running = self.is_running
        return {
            "id": self.path.stem,
            "name": self.name,
            "settings": self.settings,
            "batch": {
                "rows": list(self.rows),
                "isRunning": is_running,
                "hasZip": not is_running and self.zip.exists(),
                "error": self._task and self._task.error,
            },
        }

    def act(self, action: Action) -> dict[str, Any]:
        match action:
            case {"do": "set", "settings": dict(values)}:
                with self._lock:
                    self._save(read_settings({**self.settings, **values}))
            case {"do": "transfer"}:
                self._start()
            case {"do": "cancel"}:
                self._stop()
            case _:
                raise CycleganError("That is for one song; open one from the list.")
        return self.view()

    def delete(self) -> None:
        self._stop()
        vars(self).pop("songs", None)
        shutil.rmtree(self.path)

    def close(self) -> None:
        """It holds nothing that would outlast it."""

    def _start(self) -> None:
        with self._lock:
            if not self.is_running:
                self.zip.unlink(missing_ok=True)
                self.rows, self.used = _unplayed(self.rows), self.settings
                self._task = Task(self._transfer_all)

    def _stop(self) -> None:
        if task := self._task:
            task.is_cancelled = True
            task.wait(None)

    def _save(self, settings: Settings) -> None:
        save(self.path / FACTS, json_bytes({"settings": settings, "used": self.used, "rows": self.rows}))
        self.settings = settings

    def _transfer_all(self, task: Task) -> None:
        """One bad file does not stop the rest. Cancelled, it gives a zip of those that are done."""
        report, work = [], partial(transferred, Request(self.used), self._library)
        try:
            with replacing(self.zip) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
                with suppress(Cancelled), closing(across_processes(work, self.songs)) as results:
                    for index, result in enumerate(results):
                        report.append(self._keep(index, result, archive))
                        task.advance(0)
                archive.writestr("report.json", json.dumps(report, indent=1, ensure_ascii=False))
                with self._lock:
                    self._save(self.settings)
        except CycleganError:
            self.rows = _unplayed(self.rows)
            raise

    def _keep(self, index: int, result: Done | CycleganError, archive: zipfile.ZipFile) -> dict[str, Any]:
        name = (row := self.rows[index])["name"]
        if isinstance(result, CycleganError):
            self.rows[index] = row if row["state"] == "refused" else row | {"state": "failed", "text": str(result)}
            return {"file": name, "error": str(result)}
        names = (f"{result.stem}{f'-{copy}' * (copy > 1)}.mid" for copy in count(1))
        taken = {used.casefold() for used in archive.namelist()}
        archive.writestr(out := next(one for one in names if one.casefold() not in taken), result.midi)
        self.rows[index] = row | {"state": "done", "text": result.summary, "warnings": list(result.warnings)}
        return result.report | {"file": name, "output": out}


def _checked(song: SongFile) -> Row:
    row = {"name": song.place.as_posix(), "state": "ready", "text": "", "warnings": []}
    try:
        with within_memory(song.place.name):
            return row | {"warnings": list(song.read().warnings)}
    except CycleganError as error:
        return row | {"state": "refused", "text": str(error)}


def _unplayed(rows: list[Row]) -> list[Row]:
    return [
        row if row["state"] in ("ready", "refused") else row | {"state": "ready", "text": "", "warnings": []}
        for row in rows
    ]
