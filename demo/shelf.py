"""One person's projects, batches and SoundFonts: a folder, and what of it is open."""

import hashlib
import re
import secrets
import shutil
import threading
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cyclegan.errors import CycleganError, explaining
from cyclegan.formats.batch import is_batch
from cyclegan.formats.midi import MOST_BYTES
from cyclegan.formats.reading import song_bytes
from cyclegan.options import REARRANGE
from cyclegan.project import SUFFIX, is_project_name
from cyclegan.project.file import read_heading, read_project
from cyclegan.project.library import Library
from cyclegan.project.open_project import OpenProject
from cyclegan.project.project import LONGEST_NAME, Project
from cyclegan.project.settings import Settings

from . import batch
from .batch import Batch
from .saved_project import SavedProject
from .sounds import Sounds

MOST_OPEN, MOST_OPEN_NOTES = 24, 250_000  # With its analysis and takes, a note holds about a kilobyte.

Work = SavedProject | Batch


class Gone(CycleganError):
    def __init__(self) -> None:
        super().__init__("This song is no longer kept.")


class OpenWork:
    """Of all visitors, by path. What was used longest ago is closed, and comes back from its file."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._open: OrderedDict[Path, Work] = OrderedDict()
        self._lock = threading.RLock()

    def at(self, path: Path) -> Work:
        with self._lock:
            if (work := self._open.get(path)) is None or not work.is_current:
                work = (Batch if path.suffix == batch.SUFFIX else SavedProject.read)(path, self.library)
            return self.add(work)

    def add(self, work: Work) -> Work:
        with self._lock:
            if (old := self._open.pop(work.path, work)) is not work:
                old.close()
            self._open[work.path] = work
            idle = [one for one in self._open.values() if not (isinstance(one, Batch) and one.is_running)]
            notes = sum(map(_note_count, idle))
            while len(idle) > MOST_OPEN or (notes > MOST_OPEN_NOTES and len(idle) > 1):
                notes -= _note_count(oldest := idle.pop(0))
                self._open.pop(oldest.path).close()
            return work


def _note_count(work: Work) -> int:
    return len(work.opened.song.notes) if isinstance(work, SavedProject) else 0


class Shelf:
    def __init__(self, folder: Path, open_work: OpenWork, days_kept: int | None = None) -> None:
        self.folder, self.days_kept, self.sounds = folder, days_kept, Sounds(folder / "soundfonts")
        self._open_work, self._library = open_work, open_work.library

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())

    def recent(self) -> list[dict[str, Any]]:
        """The last that was worked on comes first."""
        found = []
        for path in self.folder.glob("*"):
            with suppress(OSError):
                if path.suffix in (SUFFIX, batch.SUFFIX):
                    found.append({"id": path.stem, "time": path.stat().st_mtime, **self._heading(path)})
        return sorted(found, key=lambda one: -one["time"])

    def find(self, key: str) -> Work:
        return self._open_work.at(self._path(key))

    def delete(self, key: str) -> None:
        with suppress(Gone), explaining("delete it"):
            path = self._path(key)
            try:
                work = self._open_work.at(path)
            except CycleganError:  # A damaged one can be deleted too.
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
            else:
                work.delete()

    def open_files(self, files: Sequence[Path], names: Sequence[str], settings: Settings) -> Work:
        """A song, a project's file, or several songs. `names` are the files' as the user knows them."""
        if len(files) > 1 or is_batch(files[0]):
            path = self.folder / f"{secrets.token_hex(12)}{batch.SUFFIX}"
            return self._open_work.add(Batch.created(path, files, settings, self._library))
        if is_project_name(files[0].name):
            return self._created(secrets.token_hex(12), read_project(files[0]))
        with files[0].open("rb") as file:
            return self.open_song(names[0], file.read(MOST_BYTES + 1), settings)

    def open_from(self, several: Batch, index: int) -> Work:
        if not 0 <= index < len(several.songs):
            raise Gone
        song, was_played = several.songs[index].read(), several.rows[index]["state"] == "done"
        settings = several.used if was_played else several.settings
        return self.open_song(song.name, song_bytes(song), settings, salt=repr((several.path.stem, settings)))

    def open_song(self, name: str, midi: bytes, settings: Settings, salt: str = "") -> Work:
        """The same file again brings back the work on it."""
        name = "".join(filter(str.isprintable, name))[-LONGEST_NAME:]
        key = hashlib.sha256(f"{name}\0{salt}\0".encode() + midi).hexdigest()[:24]
        try:
            return self.find(key)
        except Gone:
            pass
        except CycleganError:  # The damaged file stays, in case anything can be got from it.
            key = secrets.token_hex(12)
        return self._created(key, Project(name, midi, settings))

    def _created(self, key: str, project: Project) -> Work:
        opened = OpenProject.of(project, self._library)
        if opened.song.stated and opened.song.stated.is_chart:  # It has no notes of its own to restyle.
            opened = opened.after({"do": "set", "settings": {"engine": REARRANGE}})
        return self._open_work.add(SavedProject.created(self.folder / f"{key}{SUFFIX}", opened))

    def _path(self, key: str) -> Path:
        if re.fullmatch("[0-9a-f]{24}", key):
            for suffix in (SUFFIX, batch.SUFFIX):
                if (path := self.folder / f"{key}{suffix}").exists():
                    return path
        raise Gone

    def _heading(self, path: Path) -> dict[str, Any]:
        try:
            if path.suffix == batch.SUFFIX:
                several = Batch(path, self._library)
                return {"name": f"{several.name}: {several.rows[0]['name']}, …", "takes": None}
            return dict(zip(("name", "takes"), read_heading(path), strict=True))
        except CycleganError:
            return {"name": "A project that cannot be read", "takes": None}
