"""Turns a genre's files into phrases: filtered, without duplicates, split by song, and cached."""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.data.cache import cache_entry
from cyclegan.data.corpus import TERMS, CorpusSong, corpus_songs
from cyclegan.data.dataset import FORMAT, SPLITS, Genre, Phrases, Report
from cyclegan.data.sources import SourceFile, read_sources
from cyclegan.errors import CycleganError
from cyclegan.files import user_folder
from cyclegan.formats.reading import read_song
from cyclegan.gan.places import step_places
from cyclegan.gan.roll import ONSET, PHRASE_STEPS, PITCHES, Roll, cut_phrases, is_full_phrase, song_roll, with_onsets
from cyclegan.gan.sheet import guessed_sheets
from cyclegan.models.catalogue import GENRES
from cyclegan.song.grid import STEPS_PER_BAR, Grid
from cyclegan.song.song import METER, Song
from cyclegan.song_sheet import song_sheet

COMMON_TIME_PLACES = (np.arange(PHRASE_STEPS) % STEPS_PER_BAR).astype(np.uint8)


def locate(given: Path) -> Path:
    """A bare jazz, classic or pop means the standard corpus, unless there is such a folder here."""
    if given.exists() or str(given) not in GENRES:
        return given
    if not (folder := user_folder("corpus") / given).exists():
        raise CycleganError(f"There is no folder {given}; for the standard corpus, run the corpus command first.")
    return folder


def genre_name(path: Path) -> str:
    return path.resolve().name if path.is_dir() else path.stem


def prepare(
    path: Path, paper_filters: bool = False, on_file: Callable[[int, int], None] = lambda done, total: None
) -> Path:
    """The prepared file for a folder or zip, from the cache if these very files were seen before."""
    if path.suffix == ".npz" and path.is_file():
        return path
    path = locate(path)
    sources = read_sources(path)
    cached = cache_entry(sources, (FORMAT, paper_filters, genre_name(path)))
    if not cached.exists():
        _build(genre_name(path), sources, paper_filters, on_file).save(cached)
    return cached


def _build(name: str, sources: list[SourceFile], paper_filters: bool, on_file: Callable[[int, int], None]) -> Genre:
    known = {song.sha256: song for song in corpus_songs()}
    pieces: dict[str, list[Phrases]] = defaultdict(list)
    first_seen: dict[int, str] = {}
    skipped, terms, songs = [], set(), 0
    for index, source in enumerate(sorted(sources, key=_natural_order)):
        on_file(index + 1, len(sources))
        is_phrase = source.name.lower().endswith(".npy")
        listed = known.get(hashlib.sha256(source.data).hexdigest())
        try:
            if source.problem:
                raise CycleganError(source.problem)
            phrases = _paper_phrase(source) if is_phrase else _song_phrases(source, listed, paper_filters)
            # The paper's data is used whole, so that its figures stay comparable.
            if not is_phrase and (first := first_seen.setdefault(int(phrases.songs[0]), source.name)) != source.name:
                raise CycleganError(f"a duplicate of {first}")
        except CycleganError as error:
            skipped.append((source.name, str(error).removeprefix(f"{source.name}: ").rstrip(".")))
            continue
        folders = [part.lower() for part in PurePosixPath(source.name).parts[:-1]]
        pieces[next((split for split in SPLITS if split in folders), "train")].append(phrases)
        songs += not is_phrase
        if listed:
            terms.add(f"{listed.repo}: {TERMS[listed.repo]}")
    splits = {split: Phrases.joined(pieces[split]) for split in SPLITS}
    return Genre(Report(name, songs, {}, skipped, sorted(terms)), splits, first_seen).held_out()


def _natural_order(source: SourceFile) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", source.name)]


def _fingerprint(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True)


def _paper_phrase(source: SourceFile) -> Phrases:
    try:
        file = io.BytesIO(source.data)
        np.lib.format.read_magic(file)
        # The header is checked first, because it may claim any size.
        if np.lib.format.read_array_header_1_0(file)[0] not in ((PHRASE_STEPS, PITCHES, 1), (PHRASE_STEPS, PITCHES)):
            raise ValueError
        sounding = np.load(io.BytesIO(source.data)).reshape(1, PHRASE_STEPS, PITCHES) > 0.5
    except (ValueError, TypeError, EOFError):
        raise CycleganError("not a 64 by 84 phrase") from None
    rolls, fingerprint = with_onsets(sounding), _fingerprint(source.name.encode() + source.data)
    return Phrases(rolls, COMMON_TIME_PLACES[None], np.array([fingerprint]), guessed_sheets(rolls))


def _song_phrases(source: SourceFile, listed: CorpusSong | None, paper_filters: bool) -> Phrases:
    song = read_song(source.data, source.name)
    analysis = Analysis(song, known_grid=listed.true_grid(song) if listed else None)
    grid = analysis.grid
    if paper_filters:
        _apply_paper_filters(song, grid)
    roll, first = song_roll(song, grid), grid.first_full_bar_step
    rolls = cut_phrases(roll, first)
    full = is_full_phrase(rolls)
    if not full.any():
        raise CycleganError("no four bars in a row with enough pitched notes")
    places = cut_phrases(step_places(grid).astype(np.uint8)[:, None], first)[..., 0]
    sheets = cut_phrases(song_sheet(song, analysis), first)
    return Phrases(rolls, places, np.full(len(rolls), _music_fingerprint(roll)), sheets).select(full)


def _music_fingerprint(roll: Roll) -> int:
    """The same for a song saved by another program, at another tempo or in another key."""
    step, column = np.nonzero(roll == ONSET)
    return _fingerprint(np.stack([step - step[0], column - column[0]]).astype("<i4").tobytes())


def _apply_paper_filters(song: Song, grid: Grid) -> None:
    meters = {event.data[2:4] for event in song.meta_events(METER)}
    if grid.origin != "file":
        raise CycleganError("the first beat is not at time 0 (the paper's filter)")
    if len(meters) > 1:
        raise CycleganError("the time signature changes (the paper's filter)")
    if meters - {b"\x04\x02"}:
        raise CycleganError("the time signature is not 4/4 (the paper's filter)")
