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
HELD_OUT_SHARE, PAPER_HELD_OUT_SHARE = 0.1, 0.05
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
    files: dict[int, str] = field(default_factory=dict)  # each song's file, by its fingerprint
    drawn: tuple[str, ...] = ()  # the splits that no folder gave

    @property
    def songs(self) -> Ints:
        return np.unique(np.concatenate([phrases.songs for phrases in self.splits.values()]))

    def held_out(self) -> "Genre":
        """With each split that is empty drawn from the training songs."""
        splits, train = dict(self.splits), self.splits["train"]
        if self.report.songs:
            train = train.select(np.argsort(train.songs, kind="stable"))
        # The paper's phrases name no song, but neighbours share one, so a block from the end is held out.
        songs = np.unique(train.songs) if self.report.songs else train.songs
        count = max(round(len(songs) * (HELD_OUT_SHARE if self.report.songs else PAPER_HELD_OUT_SHARE)), 1)
        drawn = tuple(split for split in ("test", "val") if not len(splits[split]))
        for split in drawn:
            songs, splits[split] = songs[:-count], train.select(np.isin(train.songs, songs[-count:]))
        splits["train"] = train.select(np.isin(train.songs, songs))
        report = replace(self.report, phrases={split: len(splits[split]) for split in SPLITS})
        return Genre(report, splits, self.files, drawn)

    def pooled(self, splits: Sequence[str]) -> "Genre":
        """With these held-out splits back among the training songs."""
        train = Phrases.joined([self.splits[split] for split in SPLITS if split == "train" or split in splits])
        return replace(self, splits=self.splits | dict.fromkeys(splits, Phrases.joined([])) | {"train": train})

    def save(self, path: Path) -> None:
        write_bytes(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        arrays = {
            f"{split}_{name}": array for split, phrases in self.splits.items() for name, array in vars(phrases).items()
        }
        report = json.dumps(asdict(self.report))
        origins = json.dumps({"files": [*self.files.items()], "drawn": self.drawn})
        np.savez_compressed(buffer := io.BytesIO(), format=FORMAT, report=report, origins=origins, **arrays)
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
            report = Report(**json.loads(str(file["report"])))
            origins = json.loads(str(file["origins"])) if "origins" in file else {"files": [], "drawn": []}
            return Genre(report, splits, dict(origins["files"]), tuple(origins["drawn"]))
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
    genres = without_shared_songs(genres, names)
    if lack := next(filter(None, map(shortage, genres)), None):
        raise CycleganError(lack)
    return genres


def without_shared_songs(genres: Sequence[Genre], names: Sequence[str]) -> list[Genre]:
    """Each is named, and split as if the songs that it shares had never been in it."""
    named = [replace(genre, report=replace(genre.report, name=name)) for genre, name in zip(genres, names, strict=True)]
    result = []
    for genre in named:
        others = {song: other for other in named if other is not genre for song in other.songs.tolist()}
        if shared := {song: others[song] for song in genre.songs.tolist() if song in others}:
            genre = _without(genre.pooled(genre.drawn), shared).held_out()
        if not len(genre.splits["train"]):  # A folder that is merely called test, say, marks no split.
            genre = genre.pooled(("val", "test")).held_out()
        result.append(genre)
    return result


def shortage(genre: Genre) -> str | None:
    """Why it is too little to train on, if it is."""
    songs, phrases = len(genre.songs), len(genre.splits["train"])
    if songs >= FEWEST_SONGS and phrases >= FEWEST_TRAINING_PHRASES and all(map(len, genre.splits.values())):
        return None
    return (
        f"Too little music for {genre.report.name}: it has {songs} usable song{'s' * (songs != 1)} of its own "
        f"with {phrases} four-bar phrases to train on. "
        f"A genre needs {FEWEST_SONGS} songs and {FEWEST_TRAINING_PHRASES} such phrases, "
        "with a song each left over to validate and test."
    )


def _without(genre: Genre, shared: dict[int, Genre]) -> Genre:
    """`shared` has the other genre of each song. Data that an earlier release prepared knows no files."""
    skipped = []
    for song, other in shared.items():
        name, there = genre.files.get(song, "a song"), other.files.get(song)
        skipped.append((name, f"also in {other.report.name}" + f", as {there}" * (there not in (None, name))))
    songs = max(genre.report.songs - len(shared), 0)
    return replace(
        genre,
        report=replace(genre.report, songs=songs, skipped=[*sorted(skipped), *genre.report.skipped]),
        splits={split: phrases.select(~np.isin(phrases.songs, [*shared])) for split, phrases in genre.splits.items()},
    )
