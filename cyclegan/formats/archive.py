"""The files inside a zip. They are read in place, one at a time, and never unpacked."""

import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from cyclegan.errors import CycleganError, explaining
from cyclegan.formats.midi import MOST_BYTES


@dataclass(frozen=True)
class Member:
    archive: zipfile.ZipFile  # closes with its last member
    info: zipfile.ZipInfo

    def __reduce__(self) -> tuple[object, ...]:
        return _in_another_process, (self.archive.filename, self.info)

    @property
    def name(self) -> str:
        return self.info.filename.replace("\\", "/")  # as some Windows programs write it

    def read(self, most_bytes: int = MOST_BYTES) -> bytes:
        """No more than it takes to tell that it is too large."""
        try:
            with self.archive.open(self.info) as file:
                return file.read(most_bytes + 1)
        except Exception:  # Each decompressor has its own error type.
            raise CycleganError("damaged or encrypted inside the zip") from None


_reopened = lru_cache(1)(zipfile.ZipFile)  # Its list of files is read once, and not for every song.


def _in_another_process(path: str, info: zipfile.ZipInfo) -> Member:
    return Member(_reopened(path), info)


def is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_hidden(name: str) -> bool:
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in PurePosixPath(name).parts)


def visible_members(path: Path) -> list[Member]:
    with explaining(f"read {path}"):
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise CycleganError(f"{path.name}: this is not a readable zip.") from None
    members = (Member(archive, info) for info in archive.infolist())
    return [member for member in members if not member.name.endswith("/") and not is_hidden(member.name)]
