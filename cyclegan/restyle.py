"""The CycleGAN as an engine: a generator rewrites the song's roll, and the difference is applied to its notes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.gan.edits import Permissions, apply_edits
from cyclegan.gan.roll import in_model_range, song_roll
from cyclegan.gan.whole_song import rewritten
from cyclegan.models.catalogue import GENRES, Model
from cyclegan.models.store import load_generator
from cyclegan.perform.double_time import double_time_beats
from cyclegan.perform.tidy import tidied
from cyclegan.perform.whole_tune import with_whole_tune
from cyclegan.scope import Draft, Scope
from cyclegan.song.grid import STEPS_PER_BEAT
from cyclegan.song.song import NEW, Ints, Mask, Song
from cyclegan.song_sheet import song_sheet

SWUNG_GENRE = "jazz"


def restyle(scope: Scope, model: Model) -> Draft:
    target = model.genre_index(scope.options.to)
    return Draft(
        _edited(scope.audible, scope, model, target),
        source=model.card.genres[1 - target],
        target=model.card.genres[target],
        engine=model.variant if model.home == "shipped" else model.name,
        judge=model,
        model=model,
        remarks=() if in_model_range(scope.analysis.song).any() else ("There are no pitched notes to transfer.",),
    )


def restyle_back(there: Draft, scope: Scope, model: Model) -> Draft:
    return replace(there, song=_edited(there.song, scope, model, model.genre_index(there.source)))


def mended(song: Song, scope: Scope, warp: Callable[[Ints], Ints] = lambda ticks: ticks) -> Song:
    """Keeps the promises that a roll is too coarse for: a whole tune, and parts that can be played."""
    analysis = scope.analysis
    song = with_whole_tune(song, analysis.song, analysis.grid, _protected(song, scope), ~_editable(song, scope), warp)
    return tidied(song, analysis.song, ~_editable(song, scope) | _protected(song, scope))


def double_time(scope: Scope) -> Mask:
    """The beats in which sixteenths swing. Drums that are about to be replaced have no say."""
    with_drums = scope.options.drums == "keep" and scope.options.band == "original"
    return double_time_beats(scope.analysis.song, scope.analysis.grid, with_drums)


def _edited(song: Song, scope: Scope, model: Model, target: int) -> Song:
    analysis, grid, beats = scope.analysis, scope.analysis.grid, scope.beats
    strength, protect = scope.options.strength, scope.options.melody != "none"
    if strength == 0:
        return song
    before = song_roll(song, grid)
    generator, sheet = load_generator(model, 1 - target), song_sheet(song, analysis)
    after = song.memo.recall(
        ("rewritten", grid, model, target, strength, protect, sheet.tobytes()),
        lambda: rewritten(generator, before, sheet, grid, strength, protect, model.card.centre(1 - target)),
    )
    protected = _protected(song, scope)
    # A bare tune has no other line, so any new note would be a wrong note in the tune.
    may_add = not protected[in_model_range(song)].all()
    first, end = grid.first_steps[[beats.start, beats.stop]].tolist()
    part, straight = analysis.melody_part if protect else None, _straight_beats(scope, model.card.genres[target])
    allowed = Permissions(_editable(song, scope), protected, part, first, end, may_add, straight)
    return mended(apply_edits(song, grid, before, after, allowed), scope)


def has_swung_genre(draft: Draft) -> bool:
    return SWUNG_GENRE in (draft.source.casefold(), draft.target.casefold())


def can_swing(analysis: Analysis) -> bool:
    """Compound beats already roll."""
    return bool((analysis.grid.beat_steps == STEPS_PER_BEAT).any() and in_model_range(analysis.song).any())


def _straight_beats(scope: Scope, target: str) -> Mask:
    """Of a genre that is not ours, only its model knows whether it swings."""
    if target.casefold() == SWUNG_GENRE:
        return double_time(scope) & (scope.options.feel > 0 and not scope.options.plain)
    return np.full(len(scope.analysis.grid.beat_steps), target.casefold() in GENRES)


def _protected(song: Song, scope: Scope) -> Mask:
    analysis = scope.analysis
    is_tune = analysis.tune_in(song) | (analysis.is_bare & in_model_range(song) & (song.notes["origin"] != NEW))
    return np.asarray(is_tune & (scope.options.melody != "none"))


def _editable(song: Song, scope: Scope) -> Mask:
    """A note that leans in ahead of the first chosen bar line is left alone, as it sounds in the bar before."""
    first = scope.analysis.grid.beat_ticks[scope.beats.start]
    return np.asarray(scope.may_change(song) & ((song.notes["start"] >= first) | (scope.beats.start == 0)))
