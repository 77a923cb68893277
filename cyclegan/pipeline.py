"""What the page, the command line and Python users call: file → Song → Analysis → engine → perform → take."""

import os
from dataclasses import replace
from typing import Any

from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.genre import likeliest_source
from cyclegan.arranger.like.distil import style_of
from cyclegan.arranger.style import Style
from cyclegan.errors import CycleganError
from cyclegan.formats.convert import SongLike, load_song
from cyclegan.gan.roll import in_model_range
from cyclegan.models.catalogue import PAPER_GENRES, PAPER_VARIANT, Model, check_genres, open_model, shipped_model
from cyclegan.models.style_names import AUTO
from cyclegan.options import Corrections, Options
from cyclegan.perform.feel import apply_feel, find_feel
from cyclegan.perform.refit import on_chords
from cyclegan.rearrange import chosen_style, rearrange, section_styles
from cyclegan.redrum import redrum
from cyclegan.reorchestrate import band_style, reorchestrate
from cyclegan.restyle import SWUNG_GENRE, double_time, has_swung_genre, mended, restyle, restyle_back
from cyclegan.scope import Draft, Scope
from cyclegan.song.song import Song
from cyclegan.take import Transfer


@Corrections.as_keywords_of
def analyse(song: "SongLike | Analysis", **corrections: Any) -> Analysis:
    """Returns what is known about the song. Raises CycleganError with a sentence for the user.

    song: a path, a file's bytes, a `pretty_midi.PrettyMIDI`, a `pypianoroll.Multitrack`, or an analysis to correct.
    """
    return (song if isinstance(song, Analysis) else Analysis(load_song(song))).corrected(**corrections)


@Options.as_keywords_of
def transfer(
    song: "SongLike | Analysis",
    to: str,
    *,
    model: str | os.PathLike[str] | Model | None = None,
    like: "SongLike | Analysis | None" = None,
    **options: Any,
) -> Transfer:
    """Returns the song, edited towards the genre `to` or, with a `style`, re-arranged in it.

    Raises CycleganError with a sentence for the user.

    song: a path, a file's bytes, a `pretty_midi.PrettyMIDI`, a `pypianoroll.Multitrack`, or what `analyse` returned.
    model: a run folder or model file, in place of the shipped models.
    like: another song, in any of those forms, whose accompaniment is the style.
    """
    analysis = analyse(song)
    if like is not None:
        options["style"] = style_with_like(options.get("style"))
    chosen = Options(**analysis.corrections.as_keywords()).changed(to=to, **options)
    if analysis.song.stated and analysis.song.stated.is_chart and not chosen.is_arranged and model is None:
        chosen = chosen.changed(style=AUTO)  # A chart has no notes of its own to restyle.
    scope = Scope(replace(analysis, corrections=chosen.corrections), chosen)
    if chosen.is_arranged:
        return _arranged(scope, model, like)
    band = None if chosen.plain or chosen.band == "original" else band_style(chosen.band, chosen.to)
    scope = replace(scope, players=tuple(band.players) if band else ())
    own_model = model if model is None or isinstance(model, Model) else open_model(model)
    check_genres([chosen.to, chosen.source], own_model)
    if own_model:
        draft = restyle(scope, own_model)
    else:
        source, remarks = _source_genre(scope)
        draft = restyle(scope, shipped_model(source, chosen.to, chosen.variant))
        draft = replace(draft, remarks=remarks + draft.remarks)
    return Transfer(scope, draft, draft.song if chosen.plain else _perform(draft, scope, band))


def style_like(song: "SongLike | Analysis") -> Style:
    """The song's accompaniment as a style. Raises CycleganError where it has none to learn from."""
    return style_of(analyse(song))


def style_with_like(style: object) -> str:
    """The `style` option of a take that is like another song, which the options themselves cannot hold."""
    if not (style is None or (isinstance(style, str) and style.casefold() == AUTO)):
        raise CycleganError("A song to be like takes the place of a style; choose one of them.")
    return AUTO


def round_trip(there: Transfer) -> Transfer:
    """The paper's A → B → A: the model's edits, transferred back on the same grid, beside the original."""
    if there.draft.model is None:
        raise CycleganError("Only a CycleGAN's take has a round trip.")
    back = restyle_back(there.draft, there.scope, there.draft.model)
    return Transfer(there.scope, back, back.song, is_round_trip=True)


def _arranged(scope: Scope, model: object, like: "SongLike | Analysis | None") -> Transfer:
    if model is not None:
        raise CycleganError("A model restyles and a style re-arranges; choose one of them.")
    check_genres([scope.options.to, scope.options.source], None)
    style = chosen_style(scope) if like is None else style_like(like)
    source, styles = _source_genre(scope)[0], section_styles(scope, style)
    scope = replace(scope, players=tuple(name for one in (style, *styles) for name in one.players))
    draft = rearrange(scope, style, styles, source)
    return Transfer(scope, draft, draft.song)


def _source_genre(scope: Scope) -> tuple[str, tuple[str, ...]]:
    """With a remark, if it is only second best."""
    given, target = scope.options.source, scope.options.to
    if given is not None and given.casefold() != target.casefold():
        return given, ()
    if scope.options.variant == PAPER_VARIANT:
        return next(genre for genre in PAPER_GENRES if genre != target.casefold()), ()
    heard = scope.analysis.genre_with_tune()
    source = likeliest_source(heard, target)
    if heard.get(target.casefold(), 0) > heard.get(source, 0):
        return source, (f"The song already sounds most like {target}; it was taken as {source}, the next likeliest.",)
    return source, ()


def _perform(draft: Draft, scope: Scope, band: Style | None) -> Song:
    """The rules that follow the CycleGAN: the user's chords, one feel for all who play, then band or drums."""
    song, analysis, options = draft.song, scope.analysis, scope.options
    if options.chords:
        accompaniment = scope.may_change(song) & ~analysis.tune_in(song)
        song = on_chords(song, analysis.grid, analysis.found_chords, analysis.chords, accompaniment)
    amount = options.feel * min(options.strength, 1)
    swings, swing = draft.target.casefold() == SWUNG_GENRE, None
    if amount and has_swung_genre(draft) and in_model_range(analysis.song).any():
        feel = find_feel(
            song, analysis.song, analysis.grid, double_time(scope) if swings else None, amount, scope.beats
        )
        song = apply_feel(song, analysis.song, feel, analysis.grid.beat_ticks[scope.beats.start], scope.kept_parts)
        song, swing = mended(song, scope, feel.warp), feel if swings else None
    return reorchestrate(song, scope, band, swing) if band else redrum(song, scope, swing)
