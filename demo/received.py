"""What a request brings: a JSON object, or files."""

import json
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from cyclegan.errors import CycleganError
from cyclegan.files import safe_stem

from .batch import MOST_SONGS, TOO_MANY
from .scratch import scratch_root

LARGEST_OBJECT_BYTES = 4_000_000
LONGEST_SUFFIX = 12


@dataclass(frozen=True)
class Upload:
    files: list[Path]  # never empty
    names: list[str]  # A form's own file names lose their quotes.
    facts: dict[str, Any]

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)


async def sent_object(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        if len(body := body + chunk) > LARGEST_OBJECT_BYTES:
            raise CycleganError("That is too much for one step.")
    return _object(body)


@asynccontextmanager
async def sent_files(request: Request, most_bytes: int) -> AsyncIterator[Upload]:
    """They last as long as the block."""
    if not 0 < int(request.headers.get("content-length", 0)) <= most_bytes:
        raise CycleganError(f"The page takes up to {most_bytes // 10**6:,} MB at once.")
    try:
        form = await request.form(max_files=MOST_SONGS)
    except HTTPException as error:
        raise CycleganError(TOO_MANY if "Too many files" in error.detail else "The upload is damaged.") from None
    try:
        sent = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
        facts = _object(str(form.get("facts", "{}")))
        names = facts.get("names") or [file.filename for file in sent]
        if not (sent and isinstance(names, list) and len(names) == len(sent)):
            raise CycleganError("No file came with that.")
        with TemporaryDirectory(dir=scratch_root(), ignore_cleanup_errors=True) as folder:
            paths = [Path(folder, str(index), _safe_name(str(name))) for index, name in enumerate(names)]
            for file, path in zip(sent, paths, strict=True):
                await run_in_threadpool(_copy, file, path)
            yield Upload(paths, list(map(str, names)), facts)
    finally:
        await form.close()


def _object(text: str | bytearray) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text, parse_constant=int), dict):
            return value
    raise CycleganError("The request must be a JSON object.")


def _safe_name(name: str) -> str:
    stem, suffix = PurePath(name).stem, PurePath(name).suffix
    return safe_stem(stem) + suffix if suffix[1:].isalnum() and len(suffix) <= LONGEST_SUFFIX else safe_stem(name)


def _copy(file: UploadFile, path: Path) -> None:
    path.parent.mkdir()
    with path.open("wb") as copy:
        shutil.copyfileobj(file.file, copy)
