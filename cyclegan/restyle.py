"""The CycleGAN as an engine: a generator rewrites the song's roll, and the difference is applied to its notes."""

from dataclasses import replace

from cyclegan.gan.edits import Permissions, apply_edits
from cyclegan.gan.places import step_places
from cyclegan.gan.roll import Roll, in_model_range, song_roll, top_line_notes
from cyclegan.models.catalogue import Model
from cyclegan.models.store import load_generator
from cyclegan.scope import Draft, Scope
from cyclegan.song.song import Song


def restyle(scope: Scope, model: Model, rewritten: Roll | None = None) -> Draft:
    """`rewritten` is the generator's roll, where it has been run already."""
    target = model.genre_index(scope.options.to)
    return Draft(
        _edited(scope.audible, scope, model, target, rewritten),
        source=model.card.genres[1 - target],
        target=model.card.genres[target],
        engine=model.card.variant if model.home == "shipped" else model.name,
        judge=model,
        model=model,
        remarks=() if in_model_range(scope.analysis.song).any() else ("There are no pitched notes to transfer.",),
    )


def restyle_back(there: Draft, scope: Scope, model: Model) -> Draft:
    return replace(there, song=_edited(there.song, scope, model, model.genre_index(there.source)))


def _edited(song: Song, scope: Scope, model: Model, target: int, rewritten: Roll | None = None) -> Song:
    analysis, grid, beats = scope.analysis, scope.analysis.grid, scope.beats
    strength, protect = scope.options.strength, scope.options.melody != "none"
    # A note that leans in ahead of the first chosen bar line is left alone, as it sounds in the bar before.
    editable = scope.may_change(song) & ((song.notes["start"] >= grid.beat_ticks[beats.start]) | (beats.start == 0))
    tune = analysis.tune_in(song)
    if strength == 0:
        return song
    before = song_roll(song, grid)

    def rewrite() -> Roll:
        after: Roll = load_generator(model, 1 - target).transfer(
            before[None], step_places(grid)[None], strength, protect
        )[0]
        return after

    if rewritten is None:
        rewritten = song.memo.recall(("rewritten", grid, model, target, strength, protect), rewrite)
    # The generators were trained to keep the top line, whatever else is the tune.
    is_bare = protect and (analysis.is_bare or (analysis.melody_part is not None and tune[in_model_range(song)].all()))
    protected = (tune | top_line_notes(song, grid) | is_bare) & protect
    part = analysis.melody_part if protect else None
    first, end = grid.first_steps[[beats.start, beats.stop]].tolist()
    # A bare tune has no other line, so any new note would be a wrong note in the tune.
    return apply_edits(song, grid, before, rewritten, Permissions(editable, protected, part, first, end, not is_bare))
