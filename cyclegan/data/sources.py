"""The files of a genre, from a folder or a zip. Zips are read in place and never unpacked."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cyclegan.errors import CycleganError
from cyclegan.formats.archive import is_hidden, is_zip_name, visible_members
from cyclegan.formats.midi import file_bytes
from cyclegan.formats.reading import NOT_A_SONG, SUFFIXES, is_song_name

MOST_FILES = 100_000
MOST_TOTAL_BYTES = 1_000_000_000
READ_SUFFIXES = (*SUFFIXES, ".npy", ".zip")  # Any other file is only named in the report.


@dataclass(frozen=True)
class SourceFile:
    name: str  # path inside the folder or zip
    data: bytes = b""
    problem: str = ""


def read_sources(path: Path) -> list[SourceFile]:
    """Every visible file, sorted by name. Zips inside a folder are opened too."""
    if not path.exists():
        raise CycleganError(f"{path}: there is no such folder or zip.")
    if path.is_file() and not is_zip_name(path.name):
        raise CycleganError(f"{path.name}: give a folder or a zip of MIDI files or scores.")
    found, total = [], 0
    for source in _walk(path):
        found.append(source)
        total += len(source.data)
        _check_size(path, len(found), total)
    return sorted(found, key=lambda source: source.name)


def _check_size(path: Path, files: int, size: int) -> None:
    if files > MOST_FILES or size > MOST_TOTAL_BYTES:
        raise CycleganError(
            f"{path.name}: a genre may hold up to {MOST_FILES:,} files and {MOST_TOTAL_BYTES // 10**9} GB unpacked."
        )


def _is_wanted(name: str) -> bool:
    return is_song_name(name) or name.lower().endswith(".npy")


def _walk(root: Path) -> Iterator[SourceFile]:
    for path in root.rglob("*") if root.is_dir() else [root]:
        name = path.relative_to(root).as_posix() if root.is_dir() else path.name
        if not path.is_file() or is_hidden(name):
            continue
        if is_zip_name(name):
            yield from _unzipped(path, name)
        elif _is_wanted(name):
            yield SourceFile(name, file_bytes(path))
        else:
            yield SourceFile(name, problem=NOT_A_SONG)


def _unzipped(path: Path, prefix: str) -> Iterator[SourceFile]:
    try:
        members = visible_members(path)
    except CycleganError:
        yield SourceFile(prefix, problem="not a readable zip")
        return
    _check_size(path, len(members), sum(member.info.file_size for member in members if _is_wanted(member.name)))
    for member in members:
        name = f"{prefix}/{member.name}"
        try:
            yield SourceFile(name, member.read()) if _is_wanted(name) else SourceFile(name, problem=NOT_A_SONG)
        except CycleganError as error:
            yield SourceFile(name, problem=str(error))
