"""Several songs in, one zip out."""

import json
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from cyclegan.errors import CycleganError, within_memory
from cyclegan.files import unused_path
from cyclegan.formats.batch import SongFile, is_batch, song_files
from cyclegan.song.song import Song
from cyclegan.take import Transfer

from .scratch import output_folder

MOST_SONGS = 200


def is_several(files: Sequence[Path]) -> bool:
    return len(files) > 1 or any(map(is_batch, files))


def songs_in(files: Sequence[Path]) -> list[SongFile]:
    songs = [song for file in files for song in song_files(file)]
    if len(songs) > MOST_SONGS:
        raise CycleganError(f"The page takes up to {MOST_SONGS} songs at once; the command line takes more.")
    return songs


def announcement(files: Sequence[Path]) -> dict[str, str]:
    """What the player says of a batch before it is transferred."""
    try:
        if len(songs := songs_in(files)) == 1:
            songs[0].read()  # A zip that cannot be used says why.
    except CycleganError as error:
        return {"error": str(error)}
    ready = "1 song is" if len(songs) == 1 else f"{len(songs)} songs are"
    return {"message": f"{ready} ready. Press Transfer to get a zip of the results."}


def transfer_all(
    files: Sequence[Path], transfer_one: Callable[[Song], Transfer]
) -> tuple[Path, list[list[str]], Transfer | None]:
    """The zip, a row per file for the page, and the first result. One bad file does not stop the rest."""
    songs = songs_in(files)
    folder, report, rows, first = output_folder(), [], [], None
    path = folder / "transferred.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for song in songs:
            name = song.place.as_posix()
            try:
                with within_memory(name):
                    result = transfer_one(song.read())
                    facts, summary = result.report(), result.summary
                    result.save(out := unused_path(folder, result.stem, ".mid"))
            except CycleganError as error:
                report.append({"file": name, "error": str(error)})
                rows.append([name, str(error)])
                continue
            first = first or result
            archive.write(out, out.name)
            report.append(facts | {"file": name, "output": out.name})
            rows.append([name, summary])
        archive.writestr("report.json", json.dumps(report, indent=1, ensure_ascii=False))
    return path, rows, first
