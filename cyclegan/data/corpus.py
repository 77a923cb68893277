"""Gets the standard corpus from its pinned public sources, or from a local archive."""

import csv
import hashlib
import http.client
import os
import tarfile
import urllib.parse
import zipfile
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cyclegan.data.download import Host
from cyclegan.errors import CycleganError
from cyclegan.files import bundled, write_bytes
from cyclegan.formats.midi import MOST_BYTES
from cyclegan.song.grid import Grid, steady_grid
from cyclegan.song.song import Song

PUBLIC_HOST = "https://raw.githubusercontent.com"
TERMS = {
    "LithiumH/CS230-Music-Style-Transfer": "The Piano Dataset, Malik and Ek 2017; CC BY 4.0",
    "bsubedi26/midi-archives": "third-party MIDI; no licence stated",
    "zmcgrath96/lstm-music": 'Kaggle\'s "jazz ML ready MIDI"; no licence stated',
    "music-x-lab/POP909-Dataset": "POP909, Wang et al. 2020; MIT",
    "rp-bot/Ultimate-MIDI-Scraper": "collected from web archives; no licence stated",
    "mevers303/composer-classifier": "collected from web archives; no licence stated",
    "cheriell/ClassicalPianoMIDI-dataset": "piano-midi.de; for study and research only",
    "fosfrancesco/asap-dataset": "ASAP, Foscarin et al. 2020; CC BY-NC-SA 4.0",
}
NOTICE = "\n".join(
    ["Much of this music is in copyright. Its sources and their terms:", *(f"  {k}: {v}" for k, v in TERMS.items())]
)
PARALLEL_DOWNLOADS, GIVE_UP_AFTER, SHOW_PAUSE_EVERY_S = 8, 24, 0.5


@dataclass(frozen=True)
class CorpusSong:
    genre: str
    split: str
    file: str
    first_downbeat_tick: str
    repo: str
    commit: str
    path: str
    sha256: str

    def location(self, folder: Path) -> Path:
        return folder / self.genre / self.split / Path(self.file).name

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def true_grid(self, song: Song) -> Grid:
        tick = int(self.first_downbeat_tick)
        return steady_grid(song, tick, origin="shifted" if tick else "file")


def corpus_host() -> str:
    return os.environ.get("CYCLEGAN_MIRROR", PUBLIC_HOST)


@cache
def corpus_songs() -> tuple[CorpusSong, ...]:
    with (bundled("assets") / "corpus.csv").open(encoding="utf-8", newline="") as file:
        return tuple(CorpusSong(**row) for row in csv.DictReader(file))


def missing_songs(folder: Path) -> list[CorpusSong]:
    return [
        song
        for song in corpus_songs()
        if not (song.location(folder).is_file() and song.matches(song.location(folder).read_bytes()))
    ]


def fetch_corpus(folder: Path, host: str, archive: Path | None, on_progress: Callable[[int, int, str], None]) -> None:
    """Songs that are already there and whole are not fetched again. Progress is songs done, in all, and a remark."""
    songs = corpus_songs()
    missing = missing_songs(folder)
    done = len(songs) - len(missing)
    failures: list[str] = []

    def on_pause(left_s: float) -> None:
        on_progress(done, len(songs), f"waiting {left_s:.0f} s for the host")

    found = (
        _from_archive(archive, missing, failures) if archive else _from_host(Host(host), missing, failures, on_pause)
    )
    with closing(found):
        for song, data in found:
            write_bytes(song.location(folder), data)
            done += 1
            on_progress(done, len(songs), "")
    if done < len(songs):
        raise CycleganError(
            f"{len(songs) - done:,} of {len(songs):,} songs are still missing ({failures[0]}); run again to resume."
        )


def _from_host(
    host: Host, songs: list[CorpusSong], failures: list[str], on_pause: Callable[[float], None]
) -> Generator[tuple[CorpusSong, bytes]]:
    in_a_row = 0

    def download(song: CorpusSong) -> bytes | None:
        nonlocal in_a_row
        try:
            data = host.get(f"{song.repo}/{song.commit}/{urllib.parse.quote(song.path)}", MOST_BYTES)
            if data is not None and not song.matches(data):
                raise ValueError("wrong SHA-256")
        except (OSError, ValueError, http.client.HTTPException) as error:
            failures.append(f"{song.path}: {error}")
            if (in_a_row := in_a_row + 1) >= GIVE_UP_AFTER:
                host.close()
            return None
        in_a_row = 0
        return data

    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool, closing(host):
        for song, coming in [(song, pool.submit(download, song)) for song in songs]:
            while not wait([coming], SHOW_PAUSE_EVERY_S).done:
                if left_s := host.pause_left_s():
                    on_pause(left_s)
            if (data := coming.result()) is not None:
                yield song, data


def _from_archive(archive: Path, songs: list[CorpusSong], failures: list[str]) -> Generator[tuple[CorpusSong, bytes]]:
    """Members are matched by their SHA-256, so their names never become paths."""
    wanted = {song.sha256: song for song in songs}
    failures.append(f"they are not in {archive.name}")
    try:
        for data in _members(archive):
            if song := wanted.pop(hashlib.sha256(data).hexdigest(), None):
                yield song, data
    except Exception as error:  # Each decompressor has its own error type.
        raise CycleganError(f"{archive}: this is not a readable zip or tar archive.") from error


def _members(archive: Path) -> Iterator[bytes]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                with zipped.open(name) as entry:
                    yield entry.read(MOST_BYTES)
        return
    with tarfile.open(archive) as tarred:
        for member in tarred:
            if member.isfile() and (file := tarred.extractfile(member)):
                yield file.read(MOST_BYTES)
