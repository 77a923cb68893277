"""The user's own chords and tune notes, laid over those that were found."""

from collections.abc import Iterable

import numpy as np

from cyclegan.analysis.search import as_spans
from cyclegan.errors import CycleganError
from cyclegan.option_kinds import NamedNote
from cyclegan.song.harmony import Chord, Chords, Span, by_beat
from cyclegan.song.song import Mask, Song
from cyclegan.song.sounding import Sounding

NEAR_S = 0.006  # Times that were rounded to hundredths still find their notes.


def with_chords(found: Chords, own: Iterable[Span[Chord | None]]) -> Chords:
    beats = by_beat(found)
    for start, end, chord in own:
        beats[round(start) : round(end)] = [chord] * (round(end) - round(start))
    return as_spans(beats)


def named_notes(song: Song, sounding: Sounding, names: Iterable[NamedNote]) -> Mask:
    """A name without a track takes in the notes that double it at the same pitch."""
    chosen, rows = np.zeros(len(song.notes), bool), np.flatnonzero(song.of_kind("pitched"))
    rows = rows[np.argsort(song.notes["start"][rows], kind="stable")]
    starts_s = song.seconds(song.notes["start"][rows])
    for start_s, pitch, *track in names:
        near = rows[slice(*np.searchsorted(starts_s, [start_s - NEAR_S, start_s + NEAR_S]))]
        near = near[sounding.pitch[near] == pitch]
        if track:
            near = near[sounding.instrument[near] == track[0] - 1]
        if not len(near):
            where = f" of track {track[0]}" if track else ""
            raise CycleganError(f"{song.name}: no note{where} with pitch {pitch} starts at {start_s:g} s.")
        chosen[near] = True
    return chosen
