"""Band songs whose files say which track has the tune."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cyclegan.analysis.tune_hints import LYRICS, named_parts, sung_parts
from cyclegan.data.corpus import corpus_songs
from cyclegan.data.labelled import Labelled
from cyclegan.formats.midi import read_file
from cyclegan.song.grid import Grid
from cyclegan.song.song import TRACK_NAME, Song
from cyclegan.song.sounding import sounding_notes

FEWEST_PARTS, FEWEST_NOTES = 3, 40
HELD_OUT_EVERY = 6


def band_songs(corpus: Path, split: str) -> list[Labelled]:
    """Few validation songs name their tune, so a share of the training songs is kept for the split "held-out"."""
    stored = "train" if split == "held-out" else split
    found = []
    for listed in corpus_songs():
        if listed.split == stored and listed.genre != "classic" and "POP909" not in listed.repo:
            song = read_file(listed.location(corpus))
            found.append(band_song(song, listed.true_grid(song), by_lyrics=stored == "train"))
    return [
        song
        for index, song in enumerate(filter(None, found))
        if stored != "train" or (index % HELD_OUT_EVERY == 0) == (split == "held-out")
    ]


def band_song(song: Song, grid: Grid, by_lyrics: bool) -> Labelled | None:
    """By a track's name or else, if `by_lyrics`, by its keeping time with the words. A silenced tune is none."""
    parts = named_parts(song) or (sung_parts(song) if by_lyrics else [])
    pitched = song.of_kind("pitched")
    if not parts or len(np.unique(song.notes["part"][pitched])) < FEWEST_PARTS:
        return None
    is_heard = sounding_notes(song).is_heard
    tune = np.isin(song.notes["part"], parts) & is_heard
    return Labelled(song, grid, tune=tune) if FEWEST_NOTES <= tune.sum() < is_heard.sum() else None


def without_words(song: Song) -> Song:
    """With no track names and no lyrics, so that only the notes tell of the tune."""
    return replace(
        song,
        parts=tuple(replace(part, raw_name=b"") for part in song.parts),
        events=tuple(event for event in song.events if event.data[:2] not in (TRACK_NAME, *LYRICS)),
    )
