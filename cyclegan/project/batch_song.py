"""One song of the page's batch. It is played in another process, so all that comes back is plain data."""

from typing import Any, NamedTuple

from cyclegan.errors import CycleganError, within_memory
from cyclegan.formats.batch import SongFile
from cyclegan.project.library import Library
from cyclegan.project.request import Request


class Done(NamedTuple):
    stem: str
    midi: bytes
    report: dict[str, Any]
    summary: str
    warnings: tuple[str, ...]


def transferred(request: Request, library: Library, song: SongFile) -> Done | CycleganError:
    try:
        with within_memory(song.place.as_posix()):
            take = request.played(song.read(), library)
            return Done(take.stem, take.midi, take.report(), take.summary, tuple(take.warnings))
    except CycleganError as error:
        return error
