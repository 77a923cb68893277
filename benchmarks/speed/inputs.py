"""The songs that are timed: a piano piece and a band, each small, usual and ten times as long."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.songs import repeated
from cyclegan.song.song import Song

USUAL_S, SMALL_S, TURNS = 200, 30, 10
NAMES = [f"{kind}-{size}" for kind in ("piano", "band") for size in ("small", "usual", "long")]


def chosen_songs(corpus: Sequence[Song]) -> dict[str, Song]:
    songs = sorted(corpus, key=lambda song: abs(song.duration_s - USUAL_S))
    piano = next(song for song in songs if all(part.program == 0 and part.kind == "pitched" for part in song.parts))
    band = next(song for song in songs if len(song.parts) >= 8 and song.of_kind("drums").any())
    sized = [one for song in (piano, band) for one in (shortened(song, SMALL_S), song, in_many_keys(song, TURNS))]
    return dict(zip(NAMES, sized, strict=True))


def shortened(song: Song, seconds: float) -> Song:
    end = float(song.ticks(seconds))
    events = tuple(event for event in song.events if event.tick < end)
    return replace(
        song, notes=song.notes[song.notes["end"] < end], events=events, track_ends=(0,) * len(song.track_ends)
    )


def in_many_keys(song: Song, turns: int) -> Song:
    """Plain repeats would flatter the arranger and the synthesiser, which reuse voicings and tones."""
    long = repeated(song, turns)
    notes, up = long.notes.copy(), np.repeat((np.arange(turns) + 5) % 10 - 5, len(song.notes))
    notes["pitch"] = (notes["pitch"] + up * long.of_kind("pitched")).clip(0, 127)
    return replace(long, notes=notes)
