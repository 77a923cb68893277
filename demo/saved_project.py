"""An open project and its file, which every action reaches before the page hears of it."""

import threading
from collections import deque
from pathlib import Path
from typing import Any

from cyclegan.errors import CycleganError
from cyclegan.files import write_bytes
from cyclegan.project.file import project_bytes, read_project
from cyclegan.project.library import Library
from cyclegan.project.open_project import Action, OpenProject

from .project_view import project_view
from .renderings import Renderings
from .view import pair_timing

ACTIONS_REMEMBERED = 200


class SavedProject:
    def __init__(self, path: Path, opened: OpenProject) -> None:
        self.path, self.opened, self.renderings = path, opened, Renderings()
        self._settled: deque[object] = deque(maxlen=ACTIONS_REMEMBERED)
        self._lock = threading.Lock()
        self._written: tuple[int, int] | None = None

    @classmethod
    def created(cls, path: Path, opened: OpenProject) -> "SavedProject":
        project_view(opened)  # One that cannot be shown is refused, and not saved.
        (saved := cls(path, opened))._write(opened)
        return saved

    @classmethod
    def read(cls, path: Path, library: Library) -> "SavedProject":
        stamp = _stamp(path)
        saved = cls(path, OpenProject.of(read_project(path), library))
        saved._written = stamp
        return saved

    @property
    def is_current(self) -> bool:
        """Another copy of the app may have written or deleted it."""
        with self._lock:
            return self._written == _stamp(self.path)

    def view(self) -> dict[str, Any]:
        return project_view(self.opened) | {"id": self.path.stem}

    def act(self, action: Action) -> dict[str, Any]:
        """An action's `id` makes it count once, however often a lost connection has it sent, and lets it be cancelled.

        The work is done outside the lock, so that nothing waits for an action that was cancelled.
        """
        if action.get("do") == "cancel":
            with self._lock:
                self._settled.append(action.get("action"))
            return self.view()
        name = action.get("id", object())
        while name not in self._settled:
            after = (before := self.opened).after(action)
            view, shown = project_view(after), (after.project.compared, after.project.shown)
            if shown != (before.project.compared, before.project.shown):
                view["timing"] = pair_timing(after.pair(*shown))
            with self._lock:
                if self.opened is before and name not in self._settled:
                    if after.project != before.project:
                        self._write(after)
                    self.opened = after
                    self._settled.append(name)
                    return view | {"id": self.path.stem, "remarks": after.remarks}
        return self.view()

    def delete(self) -> None:
        with self._lock:
            self.path.unlink(missing_ok=True)
        self.close()

    def close(self) -> None:
        self.renderings = Renderings()  # which ends the measuring of the old ones

    def _write(self, opened: OpenProject) -> None:
        if self._written and not self.path.exists():  # A late take must not bring it back.
            raise CycleganError("This song was deleted.")
        save(self.path, project_bytes(opened.project))
        self._written = _stamp(self.path)


def save(path: Path, data: bytes) -> None:
    """Whole or not at all. A refusal names no path of the server's."""
    try:
        write_bytes(path, data)
    except CycleganError as error:
        cause = str(error).rpartition(": ")[2]
        raise CycleganError(f"That could not be saved, and was not done: {cause}") from None


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        return (status := path.stat()).st_ino, status.st_mtime_ns
    except OSError:
        return None
