"""Writes down a song's tune and chords for the generators, in training and in use alike."""

from functools import cache

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.scales import chord_scale, suits
from cyclegan.gan.roll import in_model_range, model_notes, note_cells
from cyclegan.gan.sheet import BASS, CHANGE, CHORD_TONE, COLOUR, SCALE, THIRD, Sheet, tune_sheet
from cyclegan.song.harmony import Chord, Key, by_beat
from cyclegan.song.song import Song

UNSETTLING = (5, 6, 8)  # Held over a chord that lacks them, these steps make it another chord.


def song_sheet(song: Song, analysis: Analysis) -> Sheet:
    """`song` is the analysed song or one made from it."""
    grid, chords = analysis.grid, analysis.found_chords
    sheet = tune_sheet(grid.steps, *note_cells(model_notes(song)[analysis.tune_in(song)[in_model_range(song)]], grid))
    roles = [_roles(*harmony) for harmony in zip(by_beat(chords), by_beat(analysis.keys), strict=True)]
    sheet[:, :12] = np.repeat(roles, grid.beat_steps, 0)
    sheet[grid.first_steps[[round(span.start) for span in chords]], CHANGE] = 1
    return sheet


@cache
def _roles(chord: Chord | None, key: Key) -> list[int]:
    if chord is None:
        return [SCALE * (pitch_class in key.scale) for pitch_class in range(12)]
    tones = {*chord.tones, chord.bass}
    scale = chord_scale(chord, key) | tones
    passing = {(chord.root + step) % 12 for step in UNSETTLING}
    colours = tones | {tone for tone in scale - passing if suits(chord, frozenset([tone]))}
    classes = {CHORD_TONE: tones, BASS: {chord.bass}, THIRD: {chord.tones[1]}, COLOUR: colours, SCALE: scale}
    return [sum(role for role, members in classes.items() if pitch_class in members) for pitch_class in range(12)]
