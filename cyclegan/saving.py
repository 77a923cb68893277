"""A take as files. Each file's suffix chooses its format."""

from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Literal, Protocol

from cyclegan.errors import CycleganError
from cyclegan.files import FileSet, file_kind, safe_stem
from cyclegan.formats.midi import SUFFIXES, write_midi
from cyclegan.notation import documents
from cyclegan.notation.sheet import Sheet
from cyclegan.render import audio, picture
from cyclegan.song.song import Song

Side = Literal["before", "after"]

MIDI_FORMATS = tuple(suffix.removeprefix(".") for suffix in SUFFIXES)
FORMATS = (*MIDI_FORMATS, *audio.FORMATS, *picture.FORMATS, *documents.FORMATS)


class Take(Protocol):
    @property
    def original(self) -> Song: ...

    @property
    def song(self) -> Song: ...

    @property
    def sheet(self) -> Sheet: ...

    def picture(self, kind: str) -> bytes: ...


def format_of(path: PurePath, formats: tuple[str, ...] = FORMATS) -> str:
    """A name without a suffix gets MIDI."""
    if (kind := file_kind(path) or "mid") not in formats:
        raise CycleganError(f"{path.name}: the name must end in one of {', '.join(f'.{name}' for name in formats)}.")
    return kind


def part_files(sheet: Sheet, start: str, kind: str) -> dict[Path, documents.Document]:
    """A part for each player, whose name follows `start`."""
    names = [safe_stem(name).replace(" ", "-") for name in documents.part_names(sheet)]
    if len({name.casefold() for name in names}) < len(names):
        names = [f"{number}-{name}" for number, name in enumerate(names, 1)]
    return {Path(f"{start}{name}.{kind}"): documents.part(sheet, index) for index, name in enumerate(names)}


def write_documents(written: Mapping[Path, documents.Document], files: FileSet) -> None:
    for path, document in written.items():
        files.write_bytes(path, document.as_file(format_of(path, documents.FORMATS)))


def save_take(
    take: Take,
    sides: Mapping[Path, Side],
    files: FileSet,
    soundfont: Path | None = None,
    written: Mapping[Path, documents.Document] | None = None,
) -> None:
    """Writes a side of the take to each path: all of them or none. A picture shows both sides; audio shares a gain.

    written: parts and lead sheets that go with them.
    """
    kinds = {path: format_of(path) for path in sides}
    songs = {path: take.original if side == "before" else take.song for path, side in sides.items()}
    with files:
        # Audio is slow, so it comes last: a refusal of any other file spares it.
        for path, kind in kinds.items():
            if kind in MIDI_FORMATS:
                files.write_bytes(path, write_midi(songs[path]))
            elif kind in picture.FORMATS:
                files.write_bytes(path, take.picture(kind))
        scores = {path: documents.score(take.sheet) for path, kind in kinds.items() if kind in documents.FORMATS}
        write_documents({**scores, **(written or {})}, files)
        if heard := {path: songs[path] for path, kind in kinds.items() if kind in audio.FORMATS}:
            audio.save_together(heard, files, soundfont)
