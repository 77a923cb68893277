"""Where the project's files live, and how they are written."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cyclegan.errors import explaining

LONGEST_STEM_BYTES = 120


def bundled(folder: str) -> Path:
    """`assets` or `checkpoints`: inside the package when installed, beside it in a checkout."""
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
    stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]+', "_", text)
    return stem.encode(errors="replace")[:LONGEST_STEM_BYTES].decode(errors="ignore").strip(" .-") or "untitled"


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    path, copy = folder / f"{stem}{suffix}", 1
    while path.exists():
        copy += 1
        path = folder / f"{stem}-{copy}{suffix}"
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that becomes `path` only once it is complete and on disk."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        with explaining(f"write {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def write_json(path: Path, value: object) -> None:
    write_bytes(path, (json.dumps(value, indent=1) + "\n").encode())
