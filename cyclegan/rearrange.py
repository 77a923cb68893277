"""The arranger as an engine: the song's tune, chords and form, played by a new band."""

from dataclasses import replace

import numpy as np

from cyclegan.analysis.genre import pair_model
from cyclegan.arranger.arrange import Redo, arrange
from cyclegan.arranger.melody import seated_melody, tune_notes
from cyclegan.arranger.polish import playable
from cyclegan.arranger.source import lead_sheet
from cyclegan.arranger.style import Style
from cyclegan.arranger.styles import open_style, suited_style
from cyclegan.errors import CycleganError
from cyclegan.models.style_names import AUTO, style_files
from cyclegan.new_band import hand_over
from cyclegan.perform.phrasing import Knots, warped
from cyclegan.perform.retune import faster, transposed
from cyclegan.scope import Draft, Scope
from cyclegan.song.grid import Grid
from cyclegan.song.played import MELODY
from cyclegan.song.song import Song

WORDS = (b"\xff\x01", b"\xff\x05")


def chosen_style(scope: Scope) -> Style:
    name, genre = str(scope.options.style), scope.options.to.casefold()
    style = open_style(suited_style(scope.analysis, genre, _speed(scope)) if name.casefold() == AUTO else name)
    if name.casefold() in style_files("shipped") and style.genre != genre:
        raise CycleganError(f"{style.name} is a {style.genre} style, and the target is {genre}.")
    return style


def rearrange(scope: Scope, style: Style, styles: list[Style], source: str) -> Draft:
    """`styles` has one for each section. The lead is the main style's throughout."""
    analysis, options, target = scope.analysis, scope.options, scope.options.to.casefold()
    song, speed, transpose = analysis.song, _speed(scope), options.transpose
    draft = Draft(song, source, target, style.name, pair_model(source, target), transpose=transpose)
    if not len(analysis.heard):
        return replace(draft, remarks=("There are no pitched notes to arrange.",))

    tune = tune_notes(analysis)
    program, shift = seated_melody(tune, style.players[MELODY], transpose)
    keeps_its_own = bool(scope.kept_parts & set(song.notes["part"][analysis.tune].tolist()))
    shift = transpose if keeps_its_own else shift
    sheet = lead_sheet(analysis, [note._replace(pitch=note.pitch + shift) for note in tune], transpose, speed)
    written = arrange(sheet, styles, options.take, options.reharmonise, _redos(scope))
    band = playable(written.band, replace(style.players[MELODY], programs=(program,)), written.sheet.tune)

    rest = transposed(song, transpose, analysis.sounding.is_heard)
    rest = rest if keeps_its_own else _with_lyrics_moved(rest, analysis.grid, written.knots, scope.beats)
    song = faster(hand_over(rest, band, scope, style.looseness, sheet.beat_s), speed)
    return replace(draft, song=song, chords=written.sheet.chords)


def _speed(scope: Scope) -> float:
    if scope.options.tempo is None:
        return 1.0
    return scope.options.tempo * float(np.median(scope.analysis.grid.beat_lengths_s(scope.analysis.song))) / 60


def section_styles(scope: Scope, style: Style) -> list[Style]:
    sections = scope.analysis.sections
    styles = [style] * len(sections)
    for wanted, name in scope.options.sections:
        found = [
            index for index, one in enumerate(sections) if wanted.casefold() in (one.label.casefold(), str(index + 1))
        ]
        if not found:
            form = " ".join(section.label for section in sections)
            raise CycleganError(f"{scope.analysis.song.name}: there is no section {wanted}; the form is {form}.")
        other = open_style(name)
        styles = [other if index in found else one for index, one in enumerate(styles)]
    return styles


def _redos(scope: Scope) -> list[Redo]:
    redos, names = [], {name.casefold(): name for name in scope.players if name != MELODY}
    for player, bars in scope.options.redo:
        if player is not None and player.casefold() not in names:
            raise CycleganError(f"There is no player {player} to redo; the players are {', '.join(names.values())}.")
        beats = scope.beats_of(bars)
        redos.append(Redo(player and player.casefold(), beats.start, beats.stop))
    return redos


def _with_lyrics_moved(song: Song, grid: Grid, knots: Knots, beats: range) -> Song:
    rows = [index for index, event in enumerate(song.events) if event.data[:2] in WORDS]
    if not rows or not knots:
        return song
    events = list(song.events)
    written = grid.in_beats([events[row].tick for row in rows]).tolist()
    for row, before, after in zip(rows, written, warped(written, knots), strict=True):
        if before != after and beats.start <= before < beats.stop:
            events[row] = events[row]._replace(tick=round(float(grid.in_ticks(after))))
    return replace(song, events=tuple(events))
