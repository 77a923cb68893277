"""The songs that a path stands for: a file's own, or all those of a folder or zip. Each is read in its turn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import NoReturn

from cyclegan.errors import CycleganError
from cyclegan.files import safe_stem
from cyclegan.formats.archive import Member, is_zip_name, visible_members
from cyclegan.formats.midi import file_bytes
from cyclegan.formats.reading import is_song_name, read_song, read_song_file
from cyclegan.formats.score_file import HEAD_BYTES, looks_like_score
from cyclegan.song.song import Song

MOST_ZIPPED_SONGS, MOST_ZIPPED_BYTES = 10_000, 1_000_000_000


@dataclass(frozen=True)
class SongFile:
    label: str  # for messages
    place: PurePath  # inside its folder or zip; safe to write to under another folder
    file: Path  # the song's own, or its zip
    read: Callable[[], Song]


def is_batch(path: Path) -> bool:
    return path.is_dir() or is_zip_name(path.name)


def single_song(path: Path) -> SongFile:
    return _on_disk(path, path.parent)


def song_files(path: Path, leave_out: Path | None = None) -> list[SongFile]:
    """Never empty: a batch that cannot be used is one entry, which says why when it is read.

    leave_out: a folder not to look into, should it lie inside `path`.
    """
    if not is_batch(path):
        return [single_song(path)]
    try:
        if songs := _in_folder(path, leave_out) if path.is_dir() else _in_zip(path):
            return songs
        raise CycleganError(
            f"{path.name or path}: the {'folder' if path.is_dir() else 'zip'} holds no MIDI files or scores."
        )
    except CycleganError as error:
        return [SongFile(str(path), PurePath(safe_stem(path.name)), path, partial(_refuse, error))]


def _is_song(name: str, head: Callable[[], bytes]) -> bool:
    """Much XML is no score, and is passed over like any other file."""
    try:
        return is_song_name(name) and (not name.lower().endswith(".xml") or looks_like_score(head()))
    except CycleganError:  # Reading it will say why.
        return True


def _refuse(error: CycleganError) -> NoReturn:
    raise error


def _on_disk(path: Path, root: Path) -> SongFile:
    return SongFile(str(path), path.relative_to(root), path, partial(read_song_file, path))


def _in_folder(folder: Path, leave_out: Path | None) -> list[SongFile]:
    paths = sorted(
        path for path in folder.rglob("*") if path.is_file() and _is_song(path.name, partial(file_bytes, path))
    )
    if leave_out is not None and folder.resolve() in leave_out.resolve().parents:
        left_out = folder / leave_out.resolve().relative_to(folder.resolve())
        paths = [path for path in paths if left_out not in path.parents]
    return [_on_disk(path, folder) for path in paths]


def _in_zip(path: Path) -> list[SongFile]:
    members = [member for member in visible_members(path) if _is_song(member.name, partial(member.read, HEAD_BYTES))]
    if len(members) > MOST_ZIPPED_SONGS or sum(member.info.file_size for member in members) > MOST_ZIPPED_BYTES:
        raise CycleganError(
            f"{path.name}: a zip may hold up to {MOST_ZIPPED_SONGS:,} songs "
            f"and {MOST_ZIPPED_BYTES // 10**9} GB of them unpacked."
        )
    return [
        SongFile(f"{path}/{member.name}", _safe_place(member.name), path, partial(_read_member, member))
        for member in sorted(members, key=lambda member: member.name)
    ]


def _safe_place(name: str) -> PurePath:
    """A zip may name anything, such as ../../x.mid or C:\\x.mid."""
    inside = PurePosixPath(name)
    folders = [safe_stem(part) for part in inside.parent.parts if part.strip("./")]
    return PurePath(*folders, safe_stem(inside.stem) + inside.suffix)


def _read_member(member: Member) -> Song:
    name = _safe_place(member.name).name
    try:
        data = member.read()
    except CycleganError as error:
        raise CycleganError(f"{name}: the file is {error}.") from None
    return read_song(data, name)
