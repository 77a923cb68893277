"""Prepared genres, kept for as long as both their files and what reads them stay the same."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from cyclegan.data.dataset import stored_songs
from cyclegan.data.sources import SourceFile
from cyclegan.files import bundled, user_folder

ANALYSIS_NETWORKS = ("beats", "tune", "chords", "harmony")


def cache_entry(sources: Sequence[SourceFile], settings: object) -> Path:
    """Where these files belong once prepared. It may not exist yet."""
    key = hashlib.sha256(repr(settings).encode())
    for source in sources:
        key.update(repr((source.name, source.problem)).encode() + hashlib.sha256(source.data).digest())
    return user_folder("cache") / f"{_reader_key()}-{key.hexdigest()[:24]}.npz"


def forget_music(prepared: Iterable[Path]) -> None:
    """Removes every entry that may hold a song of these prepared files."""
    genres = [stored_songs(path) for path in prepared]
    # Songs cannot be matched where a file is damaged, or where another tracker put them on other grids.
    can_match, reader = bool(genres) and all(genres), _reader_key()
    for entry in user_folder("cache").glob("*.npz"):
        held = stored_songs(entry) if can_match and entry.name.startswith(reader) else set()
        if not held or any(held & songs for songs in genres):
            entry.unlink(missing_ok=True)


def _reader_files() -> list[Path]:
    """The analysis's weights, the corpus's known grids, and all our code, since so much of it shapes a phrase."""
    code = sorted(Path(__file__).parent.parent.rglob("*.py"))
    weights = [bundled("checkpoints") / f"{network}.safetensors" for network in ANALYSIS_NETWORKS]
    return [*weights, bundled("assets") / "corpus.csv", *code]


def _reader_key() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _reader_files())).hexdigest()[:12]
