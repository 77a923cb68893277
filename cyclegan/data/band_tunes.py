"""Band songs whose files say which track has the tune."""

import numpy as np

from cyclegan.analysis.tune_hints import named_parts, sung_parts
from cyclegan.data.labelled import Labelled
from cyclegan.song.grid import Grid
from cyclegan.song.song import Song

FEWEST_PARTS, FEWEST_NOTES = 3, 40


def band_song(song: Song, grid: Grid, by_lyrics: bool) -> Labelled | None:
    """By a track's name or else, if `by_lyrics`, by its keeping time with the words."""
    parts = named_parts(song) or (sung_parts(song) if by_lyrics else [])
    tune = np.isin(song.notes["part"], parts)
    pitched = song.of_kind("pitched")
    if len(np.unique(song.notes["part"][pitched])) < FEWEST_PARTS or not FEWEST_NOTES <= tune.sum() < pitched.sum():
        return None
    return Labelled(song, grid, tune=tune)
