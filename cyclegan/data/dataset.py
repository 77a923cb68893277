"""A genre's prepared phrases, and the one file that stores them. Reading it needs only numpy."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cyclegan.errors import CycleganError
from cyclegan.files import write_bytes
from cyclegan.gan.roll import PHRASE_STEPS, PITCHES, Roll
from cyclegan.gan.sheet import COLUMNS, Sheet, guessed_sheets
from cyclegan.song.song import Ints, Mask

FORMAT = 2  # Format 1 has no sheets.
SPLITS = ("train", "val", "test")
FEWEST_SONGS, FEWEST_TRAINING_PHRASES = 5, 50
UNREADABLE = (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Report:
    name: str
    songs: int
    phrases: dict[str, int]
    skipped: list[tuple[str, str]] = field(default_factory=list)  # file, reason
    terms: list[str] = field(default_factory=list)

    def summary(self) -> str:
        split = ", ".join(f"{count:,} {name}" for name, count in self.phrases.items())
        songs = f"{self.songs:,} songs, " if self.songs else ""
        return (
            f"{self.name}: {songs}{sum(self.phrases.values()):,} phrases ({split}); {len(self.skipped):,} files skipped"
        )

    def lines(self) -> list[str]:
        return [self.summary(), *(f"  skipped {name}: {reason}" for name, reason in self.skipped)]


@dataclass(frozen=True)
class Phrases:
    rolls: Roll  # (phrases, 64, 84)
    places: NDArray[np.uint8]  # (phrases, 64), as in gan/places.py
    songs: Ints  # a fingerprint of each phrase's song
    sheets: Sheet  # (phrases, 64, 15)

    def __len__(self) -> int:
        return len(self.rolls)

    def select(self, rows: Ints | Mask) -> "Phrases":
        return Phrases(*(column[rows] for column in vars(self).values()))

    def spread(self, most: int) -> "Phrases":
        """At most so many, from all over."""
        return self.select(np.unique(np.linspace(0, len(self) - 1, most).astype(np.int64)))

    @staticmethod
    def joined(groups: Sequence["Phrases"]) -> "Phrases":
        rolls, places, sheets = (np.zeros((0, PHRASE_STEPS, *rest), np.uint8) for rest in ([PITCHES], [], [COLUMNS]))
        empty = Phrases(rolls, places, np.zeros(0, np.int64), sheets)
        return Phrases(*(np.concatenate([getattr(group, name) for group in (empty, *groups)]) for name in vars(empty)))


@dataclass(frozen=True)
class Genre:
    report: Report
    splits: dict[str, Phrases]

    def save(self, path: Path) -> None:
        write_bytes(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        arrays = {
            f"{split}_{name}": array for split, phrases in self.splits.items() for name, array in vars(phrases).items()
        }
        np.savez_compressed(buffer := io.BytesIO(), format=FORMAT, report=json.dumps(asdict(self.report)), **arrays)
        return buffer.getvalue()


def load_genre(path: Path) -> Genre:
    try:
        with np.load(path) as file:
            if (version := int(file["format"])) not in range(1, FORMAT + 1):
                raise CycleganError(f"{path}: the data has format {version}, and this version reads 1 to {FORMAT}.")
            splits = {}
            for split in SPLITS:
                rolls, places, songs = (file[f"{split}_{name}"] for name in ("rolls", "places", "songs"))
                sheets = guessed_sheets(rolls) if version == 1 else file[f"{split}_sheets"]
                splits[split] = Phrases(rolls, places, songs, sheets)
            return Genre(Report(**json.loads(str(file["report"]))), splits)
    except UNREADABLE as error:
        raise CycleganError(f"{path}: this is not data from the prepare command, or it is damaged.") from error


def stored_songs(path: Path) -> set[int]:
    """The fingerprints in a prepared file, without loading its music. A damaged file has none."""
    try:
        with np.load(path) as file:
            return {song for split in SPLITS for song in file[f"{split}_songs"].tolist()}
    except UNREADABLE:
        return set()


def fit_for_training(genres: Sequence[Genre], names: Sequence[str]) -> list[Genre]:
    """Names the genres, drops songs that are in more than one, and refuses too little data."""
    songs = [np.unique(np.concatenate([phrases.songs for phrases in genre.splits.values()])) for genre in genres]
    fingerprints, counts = np.unique(np.concatenate(songs), return_counts=True)
    shared = fingerprints[counts > 1]
    result = []
    for genre, name, own in zip(genres, names, songs, strict=True):
        report = replace(genre.report, name=name)
        splits = genre.splits
        if dropped := int(np.isin(own, shared).sum()):
            splits = {split: phrases.select(~np.isin(phrases.songs, shared)) for split, phrases in splits.items()}
            skipped = [*report.skipped, (f"{dropped} of its pieces", "also in another genre")]
            report = replace(
                report,
                songs=max(report.songs - dropped, 0),
                phrases={k: len(v) for k, v in splits.items()},
                skipped=skipped,
            )
        if (
            len(own) - dropped < FEWEST_SONGS
            or len(splits["train"]) < FEWEST_TRAINING_PHRASES
            or not all(map(len, splits.values()))
        ):
            raise CycleganError(
                f"Too little music for {name}: it has {len(own) - dropped} usable songs of its own "
                f"with {len(splits['train'])} four-bar phrases to train on. "
                f"A genre needs {FEWEST_SONGS} songs and {FEWEST_TRAINING_PHRASES} such phrases, "
                "with a song each left over to validate and test."
            )
        result.append(Genre(report, splits))
    return result
