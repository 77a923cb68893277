"""The one function that the page, the command line and Python users call."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cyclegan.analysis.melody import melody_notes
from cyclegan.errors import CycleganError
from cyclegan.formats.convert import SongLike, load_song
from cyclegan.gan.edits import Permissions, apply_edits
from cyclegan.gan.places import step_places
from cyclegan.gan.roll import Roll, in_model_range, song_roll
from cyclegan.listening import SONGS_REMEMBERED, corrected_grid, genre_probabilities
from cyclegan.models.catalogue import DEFAULT_VARIANT, GENRES, Model, open_model, shipped_model
from cyclegan.models.store import load_generator
from cyclegan.options import Steering, Track
from cyclegan.perform.band import ENSEMBLES, SOLO_PIANO, Ensemble, apply_band
from cyclegan.perform.feel import apply_feel
from cyclegan.song.grid import Grid
from cyclegan.song.song import Mask, Song
from cyclegan.take import Transfer

SWUNG_GENRE = "jazz"


def transfer(
    song: SongLike,
    to: str,
    *,
    source: str | None = None,
    variant: str = DEFAULT_VARIANT,
    strength: float = 1.0,
    model: str | os.PathLike[str] | Model | None = None,
    plain: bool = False,
    feel: float = 1.0,
    band: str = "original",
    tracks: Mapping[Track, str] | None = None,
    melody: Track = "auto",
    bars: tuple[int, int | None] | None = None,
    downbeat_shift: float = 0.0,
    tempo_factor: float = 1.0,
) -> Transfer:
    """Returns the song, edited towards the genre `to`. Raises CycleganError with a sentence for the user.

    song: a path, MIDI bytes, a `pretty_midi.PrettyMIDI` or a `pypianoroll.Multitrack`.
    source: the song's genre; detected when None.
    variant: "base", "partial" or "full" of the shipped models. `model`, a run folder or model file, replaces them.
    strength: 0 (untouched) to 2 (bold).
    plain: only the model's note edits, without feel and band.
    feel: 0 to 1, how far to swing into jazz or straighten out of it.
    band: "original", "piano" or "ensemble".
    tracks: "transfer", "keep" or "mute" by track number (from 1) or name.
    melody: the track to protect, "auto", "top" for the top line, or "none".
    bars: first and last bar to transfer, from 1; a last bar of None is the song's.
    downbeat_shift, tempo_factor: correct the grid, by beats and by 0.5 or 2.
    """
    steering = Steering(
        variant, strength, plain, feel, band, dict(tracks or {}), melody, bars, downbeat_shift, tempo_factor
    )
    original = load_song(song)
    own_model = model if model is None or isinstance(model, Model) else open_model(model)
    check_genres(source, to, own_model)
    grid = corrected_grid(original, downbeat_shift, tempo_factor)
    chosen, remarks = (own_model, []) if own_model else _shipped_for(original, grid, source, to, variant)
    target = chosen.genre_index(to)
    if not in_model_range(original).any():
        remarks = ["There are no pitched notes to transfer."]

    audible = _without_parts(original, grid, steering)
    melody_part = steering.melody_choice(original, grid)
    edited = _edit(audible, grid, chosen, target, steering, melody_part)
    finished = edited if plain else _finish(edited, original, grid, chosen.card.genres, target, steering, melody_part)
    return Transfer(
        original, edited, finished, grid, chosen, target, steering, melody_part, (*original.warnings, *remarks)
    )


def round_trip(there: Transfer) -> Transfer:
    """The paper's A → B → A: the model's edits, transferred back on the same grid, beside the original."""
    edited = _edit(there.edited, there.grid, there.model, 1 - there.target_index, there.steering, there.melody)
    return replace(there, edited=edited, song=edited, is_round_trip=True)


def check_genres(source: str | None, target: str, model: Model | None) -> None:
    if source is not None and source.casefold() == target.casefold():
        raise CycleganError(f"The source and the target are both {target}; choose two different genres.")
    for genre in (target, source or target):
        if model:
            model.genre_index(genre)
        elif genre.casefold() not in GENRES:
            raise CycleganError(f"The shipped models know {', '.join(GENRES)}, not {genre}.")


def _shipped_for(song: Song, grid: Grid, source: str | None, target: str, variant: str) -> tuple[Model, list[str]]:
    remarks = []
    if source is None:
        heard = genre_probabilities(song, grid)
        source = max((genre for genre in GENRES if genre != target.casefold()), key=lambda genre: heard.get(genre, 0))
        if heard.get(target.casefold(), 0) > heard.get(source, 0):
            remarks.append(f"The song already sounds most like {target}; it was taken as {source}, the next likeliest.")
    return shipped_model(source, target, variant), remarks


def _in_range(song: Song, grid: Grid, beats: range) -> Mask:
    """A note played a little ahead of a bar line belongs to the bar after it."""
    step = grid.nearest_step(song.notes["start"]).clip(max=grid.steps - 1)
    return np.asarray((step >= grid.first_steps[beats.start]) & (step < grid.first_steps[beats.stop]))


def _free_notes(song: Song, grid: Grid, steering: Steering) -> Mask:
    """Inside the chosen bars, and not on a track that is kept as it is."""
    beats = steering.beats(song, grid)
    inside = _in_range(song, grid, beats) & ((song.notes["start"] >= grid.beat_ticks[beats.start]) | (beats.start == 0))
    return np.asarray(inside & ~np.isin(song.notes["part"], list(steering.parts(song, "keep"))))


def _without_parts(song: Song, grid: Grid, steering: Steering) -> Song:
    muted = steering.parts(song, "mute")
    return _muted(song, grid, muted, steering.beats(song, grid)) if muted else song


@lru_cache(SONGS_REMEMBERED)
def _muted(song: Song, grid: Grid, parts: frozenset[int], beats: range) -> Song:
    notes = song.notes[~(np.isin(song.notes["part"], list(parts)) & _in_range(song, grid, beats))]
    if not len(notes):
        raise CycleganError(f"{song.name}: every track is muted.")
    return replace(song, notes=notes)


@lru_cache(2 * SONGS_REMEMBERED)
def _generated(song: Song, grid: Grid, model: Model, target: int, strength: float, protect: bool) -> tuple[Roll, Roll]:
    before = song_roll(song, grid)
    return before, load_generator(model, 1 - target).transfer(before[None], step_places(grid)[None], strength, protect)[
        0
    ]


def _edit(song: Song, grid: Grid, model: Model, target: int, steering: Steering, melody: int | str) -> Song:
    beats = steering.beats(song, grid)
    editable = _free_notes(song, grid, steering)
    if steering.strength == 0:
        return song
    before, after = _generated(song, grid, model, target, steering.strength, melody != "none")
    part = melody if isinstance(melody, int) else None
    protected = (melody_notes(song, grid, part) | melody_notes(song, grid, None)) & (melody != "none")
    steps = grid.first_steps[[beats.start, beats.stop]].tolist()
    return apply_edits(song, grid, before, after, Permissions(editable, protected, part, *steps))


def _finish(
    song: Song, original: Song, grid: Grid, genres: tuple[str, str], target: int, steering: Steering, melody: int | str
) -> Song:
    """The rules that follow the model: the band, then one feel for all who play."""
    beats, kept = steering.beats(original, grid), steering.parts(original, "keep")
    if steering.band != "original":
        tune = melody_notes(song, grid, melody if isinstance(melody, int) else None)
        replaced = _in_range(song, grid, beats) & ~np.isin(song.notes["part"], list(kept))
        song = apply_band(song, grid, _ensemble(steering.band, genres[target]), tune, replaced, beats)
    amount = steering.feel * min(steering.strength, 1)
    if amount and SWUNG_GENRE in map(str.casefold, genres) and in_model_range(original).any():
        song = apply_feel(song, original, grid, genres[target].casefold() == SWUNG_GENRE, amount, beats, kept)
    return song


def _ensemble(band: str, genre: str) -> Ensemble:
    if band == "piano":
        return SOLO_PIANO
    if genre.casefold() not in ENSEMBLES:
        raise CycleganError(f"There is no ensemble for {genre}; choose the song's own instruments or solo piano.")
    return ENSEMBLES[genre.casefold()]
