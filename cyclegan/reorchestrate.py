"""`--band`: the CycleGAN's notes on the arranger's players, who supply the bass, the drums and whatever is missing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cyclegan.analysis.heard import heard_notes
from cyclegan.arranger.accompaniment import accompaniment
from cyclegan.arranger.colour import coloured
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.melody import seated_melody
from cyclegan.arranger.plan import STRAIGHT, road_map
from cyclegan.arranger.polish import playable
from cyclegan.arranger.source import lead_sheet
from cyclegan.arranger.style import ANSWERS, Groove, Line, Style
from cyclegan.arranger.styles import open_style
from cyclegan.errors import CycleganError
from cyclegan.new_band import hand_over
from cyclegan.perform.feel import Feel
from cyclegan.perform.phrasing import phrased
from cyclegan.perform.playable import in_range, one_at_a_time
from cyclegan.scope import Scope
from cyclegan.song.general_midi import SINGLE_LINES
from cyclegan.song.played import MELODY, Band, Played, PlayersPart
from cyclegan.song.song import Ints, Song
from cyclegan.song.sounding import SUSTAIN, controller_changes, sounding_notes

# For each genre, a style, and those of its lines that take the model's accompanying notes, from the top down.
ENSEMBLES = {"jazz": ("swing", ("comp",)), "classic": ("quartet", ("second", "viola")), "pop": ("pop-band", ("piano",))}
SOLO_PIANO = {"jazz": "stride", "classic": "sonata"}
BASS_BELOW, ANY_TEMPO = 48, (1, 1000)


def band_style(band: str, genre: str, is_wanted: Callable[[Line], bool] = lambda line: line.plays != ANSWERS) -> Style:
    """The model's notes keep the song's pulse and fill the tune's rests themselves."""
    if band == "piano":
        style = open_style(SOLO_PIANO.get(genre.casefold(), "nocturne"))
    elif genre.casefold() in ENSEMBLES:
        style = open_style(ENSEMBLES[genre.casefold()][0])
    else:
        raise CycleganError(f"There is no ensemble for {genre}; choose the song's own instruments or solo piano.")

    def wanted(groove: Groove) -> Groove:
        return {name: patterns for name, patterns in groove.items() if is_wanted(style.lines[name])}

    grooves = {key: wanted(groove) for key, groove in style.grooves.items()}
    players = dict(style.players)
    if genre.casefold() == "jazz":  # A trio's pianist plays the tune.
        players[MELODY] = replace(players[MELODY], programs=(0,))
    return replace(style, tempo=ANY_TEMPO, grooves=grooves, ending=wanted(style.ending), players=players)


def backing(sheet: LeadSheet, style: Style, swing: Feel | None) -> Band:
    """The style's own parts, written straight and then swung as the song is, so that nobody flams."""
    stretches = [replace(stretch, off_beat=STRAIGHT) for stretch in road_map(sheet, [style] * len(sheet.sections))]
    band = accompaniment(sheet, stretches, take=1)
    if swing:
        written, played = (sheet.grid.in_beats(swing.knots + shift).tolist() for shift in (0, swing.shifts))
        for part in band.values():
            part.notes = phrased(part.notes, list(zip(written, played, strict=True)))
    return band


def reorchestrate(song: Song, scope: Scope, style: Style, swing: Feel | None) -> Song:
    """`song` has the model's edits and its feel."""
    analysis, grid = scope.analysis, scope.analysis.grid
    heard = heard_notes(song, sounding_notes(song), grid)
    if not len(heard):
        return song
    columns = (heard.start, heard.end, heard.pitch, heard.velocity, song.notes["origin"][heard.row])
    notes = list(map(Played, *(column.tolist() for column in columns)))
    is_tune, is_free = analysis.tune_in(song)[heard.row], scope.may_change(song)[heard.row]
    tune = one_at_a_time([note for note, wanted in zip(notes, is_tune, strict=True) if wanted])
    rest = [note for note, wanted in zip(notes, ~is_tune & is_free, strict=True) if wanted]
    is_solo = scope.options.band == "piano"
    program, shift = (0, 0) if is_solo and not analysis.is_bare else seated_melody(tune, style.players[MELODY], 0)
    sheet = lead_sheet(analysis, [note._replace(pitch=note.pitch + shift) for note in tune])
    sheet = replace(sheet, chords=tuple(coloured(list(sheet.chords), style.harmony, sheet)))
    if is_solo and not analysis.is_bare:
        band = {style.players["Piano"]: PlayersPart(_lowered(rest, sheet), _pedalling(song, heard.row, sheet))}
    else:
        band = backing(sheet, style, swing)
        if not is_solo and not analysis.is_bare:
            _give_out(rest, band, style, ENSEMBLES[style.genre][1], sheet)
    band = playable(band, replace(style.players[MELODY], programs=(program,)), sheet.tune)
    return hand_over(song, band, scope, 0, sheet.beat_s)


def _lowered(notes: list[Played], sheet: LeadSheet) -> list[Played]:
    """By octaves, until they are under the tune."""
    return [
        in_range(note, 21, max(sheet.ceiling(note.start, note.start + 0.25) - 1, 54))
        if sheet.tune_during(note.start, note.end)
        else note
        for note in notes
    ]


def _give_out(notes: list[Played], band: Band, style: Style, names: tuple[str, ...], sheet: LeadSheet) -> None:
    """In a bar where the model leaves a player nothing, the style's own part stands."""

    def bar(note: Played) -> int:
        return int(sheet.grid.bar_of_beat[min(int(note.start + 0.1), len(sheet.grid.beat_steps) - 1)])

    left = [
        note
        for note in _lowered([note for note in notes if note.pitch >= BASS_BELOW], sheet)
        if note.pitch >= BASS_BELOW
    ]
    for name in names:
        line = style.lines[name]
        player = style.players[line.player]
        own = (
            one_at_a_time([note for note in left if note.pitch >= line.lowest])
            if player.programs[0] in SINGLE_LINES
            else left
        )
        taken = {(note.start, note.pitch) for note in own}
        left = [note for note in left if (note.start, note.pitch) not in taken]
        bars = set(map(bar, own))
        part = band.setdefault(player, PlayersPart())
        part.notes = [
            *(note for note in part.notes if bar(note) not in bars),
            *(in_range(note, line.lowest, line.highest + 7) for note in own),
        ]


def _pedalling(song: Song, rows: Ints, sheet: LeadSheet) -> list[tuple[float, float]]:
    """That of the part that has the most notes."""
    channel = song.parts[int(np.bincount(song.notes["part"][rows]).argmax())].channel
    if (changes := controller_changes(song).get((channel, SUSTAIN))) is None:
        return []
    beats = sheet.grid.in_beats(changes[0])
    edges = np.append(beats, sheet.end)[np.flatnonzero(np.diff((changes[1] >= 64) * 1, prepend=0, append=0))]
    return [(down, up) for down, up in edges.reshape(-1, 2).tolist() if down < sheet.end]
