"""Which files `transfer` writes for which song. No two songs share one."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cyclegan.errors import CycleganError
from cyclegan.files import file_kind
from cyclegan.formats import chart_song, score_file
from cyclegan.formats.batch import SongFile, is_batch, song_files
from cyclegan.saving import FORMATS, MIDI_FORMATS, Side, format_of


@dataclass(frozen=True)
class Job:
    song: SongFile
    out: Path
    base: Path  # what the names of the files that go with it start with
    sides: dict[Path, Side]  # `out`, and the files that go with it


def plan(inputs: Sequence[Path], out: str, extras: Mapping[str, Side]) -> list[Job]:
    """extras: the endings of the files that go with each song, such as `.before.wav`."""
    target = Path(out)
    is_folder = target.is_dir() or out.endswith(("/", "\\"))
    if len(inputs) == 1 and not is_batch(inputs[0]) and not is_folder:
        format_of(target)
        return [_job(song_files(inputs[0])[0], target, _base(target), extras)]
    if not target.is_dir() and (target.exists() or (not is_folder and file_kind(target) in (*FORMATS, "zip"))):
        raise CycleganError(f"{target} names a file, and several songs need a folder; choose another -o.")
    songs = [song for given in dict.fromkeys(inputs) for song in song_files(given, leave_out=target)]
    taken: set[str] = set()
    outs = [_claim(_midi_path(target / song.place), taken) for song in songs]
    bases = Counter(_as_on_disk(_base(path)) for path in outs)
    # a.mid and a.kar get a.mid.png and a.kar.png.
    wanted = [path if bases[_as_on_disk(_base(path))] > 1 else _base(path) for path in outs]
    taken = set()
    return [_job(song, path, _claim(base, taken), extras) for song, path, base in zip(songs, outs, wanted, strict=True)]


def _job(song: SongFile, out: Path, base: Path, extras: Mapping[str, Side]) -> Job:
    return Job(song, out, base, {out: "after", **{Path(f"{base}{ending}"): side for ending, side in extras.items()}})


def _base(path: Path) -> Path:
    return path.with_suffix("") if file_kind(path) else path


def _midi_path(path: Path) -> Path:
    if path.suffix.lower() in (*score_file.SUFFIXES, *chart_song.SUFFIXES):
        return path.with_suffix(".mid")
    return path if file_kind(path) in ("", *MIDI_FORMATS) else Path(f"{path}.mid")


def _claim(wanted: Path, taken: set[str]) -> Path:
    names = (wanted.with_stem(f"{wanted.stem}-{copy}") if copy > 1 else wanted for copy in count(1))
    path = next(name for name in names if _as_on_disk(name) not in taken)
    taken.add(_as_on_disk(path))
    return path


def _as_on_disk(path: Path) -> str:
    """Windows and macOS take names that differ only in case, or in how accents are encoded, as one."""
    return unicodedata.normalize("NFC", str(path)).casefold()
