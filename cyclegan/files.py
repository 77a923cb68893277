"""Where the project's files live, and how they are written."""

import json
import os
import re
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Self

from cyclegan.errors import explaining
from cyclegan.text import UNSHOWN

LONGEST_STEM_BYTES = 120
WINDOWS_DEVICE = re.compile(r"(?i)^(?:con|prn|aux|nul|com\d|lpt\d)(?= *(?:\.|$))")  # with any suffix
SHARING_PATIENCE_S = 5.0 if sys.platform == "win32" else 0.0


def bundled(folder: str) -> Path:
    """`assets`, `checkpoints` or `demo`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def user_folder(name: str) -> Path:
    """A folder for the user's runs, models, corpus or cache. It may not exist yet."""
    if home := os.environ.get("CYCLEGAN_HOME"):
        return Path(home).absolute() / name
    import platformdirs  # Training from prepared data must not need it.

    return platformdirs.user_data_path("music-cyclegan", appauthor=False) / name


def safe_stem(text: str) -> str:
    """A file name for any text: letters of every script stay; separators and leading dashes or dots go."""
    stem = re.sub(rf'(?:[<>:"/\\|?*]|{UNSHOWN.pattern})+', "_", text)
    stem = stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore").strip(" .-") or "untitled"
    return WINDOWS_DEVICE.sub(r"\g<0>_", stem)


def file_kind(path: PurePath) -> str:
    """The suffix, in lower case and without its dot. The end of `v1.2` is no suffix."""
    kind = path.suffix.lower().removeprefix(".")
    return "" if kind.isdigit() else kind


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    path, copy = folder / f"{stem}{suffix}", 1
    while path.exists():
        copy += 1
        path = folder / f"{stem}-{copy}{suffix}"
    return path


def patiently[Result](action: Callable[[], Result]) -> Result:
    """Windows refuses to replace a file while another program reads it, and to read one while it is replaced."""
    deadline = time.monotonic() + SHARING_PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


class FileSet:
    """Files written inside `with` appear together at its end, complete and on disk, or not at all."""

    def __init__(self) -> None:
        self._scratches: dict[Path, Path] = {}

    def is_wanted(self, path: Path, scratch: Path) -> bool:
        """Whether the finished `scratch` is to become `path`. Raising refuses the whole set."""
        return True

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Yields the scratch path to write in place of `path`."""
        scratch = self._scratches[path] = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
        with explaining(f"write {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            self.is_wanted(path, scratch)  # Refuses now, before the work on the next file.
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())

    def write_bytes(self, path: Path, data: bytes) -> None:
        with self.writing(path) as scratch:
            scratch.write_bytes(data)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        try:
            if error is None:
                self._put_in_place()
        finally:
            _remove(self._scratches.values())
            self._scratches = {}

    def _put_in_place(self) -> None:
        wanted = {path: scratch for path, scratch in self._scratches.items() if self.is_wanted(path, scratch)}
        new = [path for path in wanted if not os.path.lexists(path)]
        try:
            for path, scratch in wanted.items():
                with explaining(f"write {path}"):
                    patiently(partial(scratch.replace, path))
        except BaseException:
            _remove(new)
            raise


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that becomes `path` only once it is complete and on disk."""
    with FileSet() as files, files.writing(path) as scratch:
        yield scratch


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, indent=1) + "\n").encode()


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json_bytes(value))
