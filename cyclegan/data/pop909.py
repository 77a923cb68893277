"""POP909's piano songs with their tunes, and POP909-CL's corrected chords and keys for them."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from cyclegan.data.labelled import Labelled
from cyclegan.formats.midi import KEY_SIGNATURE, read_file
from cyclegan.song.grid import Grid, written_grid
from cyclegan.song.harmony import QUALITIES, Chord, Key, Span
from cyclegan.song.song import Mask, Part, Song

PEDAL = b"\xb0\x40"


def read_chord_song(path: Path, original: Song | None = None) -> Labelled:
    """POP909-CL has neither tune nor pedal. The `original` has the same notes a little elsewhere, and lends both."""
    song = read_file(path)
    grid = written_grid(song)

    def beat(tick: int) -> float:
        return float(grid.in_beats(tick).round())

    with path.with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        chords = [
            Span[Chord | None](
                beat(int(row["start_tick"])),
                beat(int(row["end_tick"])),
                Chord(int(row["root"]), row["quality"], int(row["bass"])),
            )
            for row in csv.DictReader(file)
            if row["quality"] in QUALITIES
        ]
    signatures = song.meta_events(KEY_SIGNATURE)
    ends = [*(event.tick for event in signatures[1:]), song.end_tick]
    keys = [
        Span(beat(tick), beat(end), Key.of_signature(int.from_bytes(data[2:3], signed=True), bool(data[3])))
        for (tick, _, _, data), end in zip(signatures, ends, strict=False)
    ]
    if original is None or len(original.notes) != len(song.notes):
        return Labelled(song, grid, chords, keys)
    ours, theirs = (np.lexsort((one.notes["start"], one.notes["pitch"])) for one in (song, original))
    tune = np.zeros(len(ours), bool)
    tune[ours] = _melody_track(original)[theirs]
    pedal = _pedalling(original)
    ticks = np.interp([tick for tick, _ in pedal], original.notes["start"], song.notes["start"]).round().astype(int)
    lent = [
        song.events[0]._replace(tick=tick, order=order, data=data)
        for order, (tick, (_, data)) in enumerate(zip(ticks.tolist(), pedal, strict=True))
    ]
    return Labelled(replace(song, events=(*song.events, *lent)), grid, chords, keys, tune)


def has_pedal(labelled: Labelled) -> bool:
    return any(_is_pedal(event.data) for event in labelled.song.events)


def without_pedal(labelled: Labelled) -> Labelled:
    events = tuple(event for event in labelled.song.events if not _is_pedal(event.data))
    return replace(labelled, song=replace(labelled.song, events=events))


def melody_song(song: Song, grid: Grid) -> Labelled:
    return Labelled(song, grid, tune=_melody_track(song))


def on_one_track(song: Song) -> Song:
    """As a pianist would have recorded it: every pitched note on one unnamed piano track."""
    notes = song.notes.copy()
    notes["part"] = ~song.of_kind("pitched")
    events = tuple(
        event._replace(track=0, data=PEDAL + event.data[2:] if _is_pedal(event.data) else event.data)
        for event in song.events
        if _is_pedal(event.data) or (event.data[0] == 0xFF and event.data[1] >= 0x51)
    )
    parts = (Part(0, 0, 0, "pitched"), Part(0, 9, 0, "drums"))[: 1 + notes["part"].max()]
    return replace(song, notes=notes, parts=parts, events=events, track_ends=(0,))


def _melody_track(song: Song) -> Mask:
    return np.isin(song.notes["part"], [index for index, part in enumerate(song.parts) if part.name == "MELODY"])


def _is_pedal(data: bytes) -> bool:
    return data[0] >> 4 == 0xB and data[1] == PEDAL[1]


def _pedalling(song: Song) -> list[tuple[int, bytes]]:
    return [(event.tick, PEDAL + event.data[2:]) for event in sorted(song.events) if _is_pedal(event.data)]
