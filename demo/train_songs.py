"""The songs that were dropped in for a genre. They stay on the server, so that a reload finds them again."""

import filecmp
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath

from cyclegan.data.sources import READ_SUFFIXES
from cyclegan.errors import CycleganError
from cyclegan.files import safe_stem, unused_path
from cyclegan.formats.archive import is_hidden

from .scratch import scratch_root
from .tab_element import Json

KEPT_S, ENTRIES_SHOWN = 12 * 3600, 200


class SongBox:
    """A folder with the shape of what was dropped, so that `train`, `val` and `test` subfolders count as in a zip."""

    def __init__(self, key: str) -> None:
        if not re.fullmatch("[0-9a-f]{32}", key):
            raise CycleganError("This page is out of date; reload it.")
        self.folder = scratch_root() / "genres" / key

    def add(self, name: str, upload: Path) -> None:
        """`name` is its path in what was dropped. A file that is there already is not doubled, nor another replaced."""
        if is_hidden(name):
            return
        given = PurePosixPath(name)
        parent = self.folder.joinpath(*map(safe_stem, given.parent.parts))
        stem, suffix = safe_stem(given.stem), f".{safe_stem(given.suffix)}" * bool(given.suffix)
        if not ((same := parent / f"{stem}{suffix}").is_file() and filecmp.cmp(same, upload, shallow=False)):
            parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(upload, unused_path(parent, stem, suffix))
        self.folder.touch()

    def remove(self, name: str | None) -> None:
        """One entry, or all."""
        for entry in self._entries():
            if name in (None, entry.name):
                (shutil.rmtree if entry.is_dir() else Path.unlink)(entry)

    def is_empty(self) -> bool:
        return not self._entries()

    def view(self) -> Json:
        entries = [
            {
                "name": entry.name,
                "files": sum(path.is_file() for path in entry.rglob("*")) if entry.is_dir() else None,
                "isRead": entry.is_dir() or entry.name.lower().endswith(READ_SUFFIXES),
            }
            for entry in self._entries()
        ]
        return {"entries": entries[:ENTRIES_SHOWN], "more": len(entries[ENTRIES_SHOWN:])}

    def _entries(self) -> list[Path]:
        return sorted(self.folder.glob("*"), key=lambda path: (path.is_file(), path.name.casefold()))


def clear_old_boxes() -> None:
    for folder in (scratch_root() / "genres").glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEPT_S:
                shutil.rmtree(folder)
