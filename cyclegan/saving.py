"""A take as files. Each file's suffix chooses its format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Literal, Protocol

import numpy as np

from cyclegan.errors import CycleganError
from cyclegan.files import FileSet, file_kind, safe_stem
from cyclegan.formats.midi import SUFFIXES, write_midi
from cyclegan.notation import documents
from cyclegan.notation.sheet import Sheet
from cyclegan.perform.seating import only
from cyclegan.render import audio, picture
from cyclegan.song.players import player_parts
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
    names = _file_names(documents.part_names(sheet))
    return {Path(f"{start}{name}.{kind}"): documents.part(sheet, index) for index, name in enumerate(names)}


def stem_files(song: Song, start: str, kind: str) -> dict[Path, audio.Mix]:
    """MIDI and audio for each player, and the mix that they add up to. Their names follow `start`."""
    players = player_parts(song)
    alone = [tuple(float(part in parts) for part in range(len(song.parts))) for parts in players.values()]
    return {Path(f"{start}mix.{kind}"): audio.Mix(song)} | {
        Path(f"{start}stem-{name}.{suffix}"): audio.Mix(song, levels)
        for name, levels in zip(_file_names(list(players)), alone, strict=True)
        for suffix in ("mid", kind)
    }


def _file_names(players: Sequence[str]) -> list[str]:
    names = [safe_stem(name).replace(" ", "-") for name in players]
    if len({name.casefold() for name in names}) < len(names):
        names = [f"{number}-{name}" for number, name in enumerate(names, 1)]
    return names


def write_midi_stems(stems: Mapping[Path, audio.Mix], files: FileSet) -> dict[Path, audio.Mix]:
    """Each lasts as long as the song. Returns the others, which are audio."""
    for path, (song, levels) in stems.items():
        if levels and file_kind(path) == "mid":
            alone = only(song, np.array(levels, bool)[song.notes["part"]])
            end = max(song.end_tick, *song.track_ends, *(event.tick for event in song.events))
            files.write_bytes(path, write_midi(replace(alone, track_ends=(end,) * len(alone.track_ends))))
    return {path: mix for path, mix in stems.items() if file_kind(path) != "mid"}


def write_documents(written: Mapping[Path, documents.Document], files: FileSet) -> None:
    for path, document in written.items():
        files.write_bytes(path, document.as_file(format_of(path, documents.FORMATS)))


def save_take(
    take: Take,
    sides: Mapping[Path, Side],
    files: FileSet,
    soundfont: Path | None = None,
    written: Mapping[Path, documents.Document] | None = None,
    stems: Mapping[Path, audio.Mix] | None = None,
) -> None:
    """Writes a side of the take to each path: all of them or none. A picture shows both sides; audio is equally loud.

    written, stems: parts, lead sheets and stems that go with them.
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
        heard = {path: audio.Mix(songs[path]) for path, kind in kinds.items() if kind in audio.FORMATS}
        if heard := heard | write_midi_stems(stems or {}, files):
            audio.save_together(heard, files, soundfont)
