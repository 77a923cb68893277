"""Songs from whatever a Python user holds, and back into those types."""

import io
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cyclegan.errors import CycleganError
from cyclegan.formats.midi import read_midi, write_midi
from cyclegan.formats.reading import read_song, read_song_file
from cyclegan.quiet_import import quiet_import
from cyclegan.song.channels import DRUM_CHANNEL
from cyclegan.song.song import FIRST, METER, PORT, TEMPO, TRACK_NAME, Event, Part, Song, new_notes

if TYPE_CHECKING:
    import pretty_midi
    import pypianoroll

type SongLike = Song | str | os.PathLike[str] | bytes | pretty_midi.PrettyMIDI | pypianoroll.Multitrack

BINARY_VELOCITY = 100
TICKS_PER_STEP = 20


def load_song(song: SongLike) -> Song:
    """An edited song goes through its file, so that a chain of transfers is the same with and without saving."""
    if isinstance(song, Song):
        return song if song.is_as_read else song.memo.recall("as read", partial(_through_its_file, song))
    if isinstance(song, str | os.PathLike):
        return read_song_file(Path(song))
    if isinstance(song, bytes | bytearray):
        return read_song(bytes(song))
    quiet_import("pretty_midi")
    import pretty_midi

    if isinstance(song, pretty_midi.PrettyMIDI):
        song.write(buffer := io.BytesIO())
        return read_midi(buffer.getvalue())
    import pypianoroll

    if isinstance(song, pypianoroll.Multitrack):
        return read_midi(write_midi(_from_multitrack(song)))
    raise CycleganError(f"The song must be a path, bytes, a PrettyMIDI or a Multitrack, not {type(song).__name__}.")


def _through_its_file(song: Song) -> Song:
    return read_midi(write_midi(song), song.name)


def to_pretty_midi(song: Song) -> "pretty_midi.PrettyMIDI":
    quiet_import("pretty_midi")
    import pretty_midi

    # pretty_midi reads tempo and meter from the first track alone.
    events = tuple(event._replace(track=0) if event.data[:2] in (TEMPO, METER) else event for event in song.events)
    return pretty_midi.PrettyMIDI(io.BytesIO(write_midi(replace(song, events=events))))


def _from_multitrack(multitrack: "pypianoroll.Multitrack") -> Song:
    """pypianoroll's own `to_pretty_midi` fails on rolls that it has read, and drops tempo changes."""
    events, parts, groups = [], [], [new_notes([], [], [], [], [])]
    if multitrack.tempo is not None:
        bpm = np.ravel(multitrack.tempo)
        for step in np.flatnonzero((np.diff(bpm, prepend=0) != 0) & (bpm > 0)):
            events.append(
                Event(int(step) * TICKS_PER_STEP, FIRST, 0, TEMPO + min(round(6e7 / bpm[step]), 2**24 - 1).to_bytes(3))
            )
    if multitrack.downbeat is not None:
        downbeats = np.flatnonzero(multitrack.downbeat)
        eighths = np.round(np.diff(downbeats) * 2 / multitrack.resolution).astype(int).clip(1, 255)
        for bar in np.flatnonzero(np.diff(eighths, prepend=0)):
            count = int(eighths[bar])
            meter = (count, 3) if count % 2 else (count // 2, 2)
            events.append(Event(int(downbeats[bar]) * TICKS_PER_STEP, FIRST, 0, METER + bytes((*meter, 24, 8))))
    melodic_channels = [channel for channel in range(256) if channel % 16 != DRUM_CHANNEL]
    for index, track in enumerate(multitrack.tracks):
        roll = np.asarray(track.pianoroll)
        velocity = (roll * (BINARY_VELOCITY if roll.dtype == bool else 1)).astype(np.int16).clip(0, 127)
        lanes = np.pad(velocity.T, ((0, 0), (1, 1)))
        pitch, start = np.nonzero((lanes[:, 1:-1] > 0) & (lanes[:, 1:-1] != lanes[:, :-2]))
        end = np.nonzero((lanes[:, 1:-1] > 0) & (lanes[:, 1:-1] != lanes[:, 2:]))[1] + 1
        groups.append(new_notes(start * TICKS_PER_STEP, end * TICKS_PER_STEP, pitch, velocity[start, pitch], index))
        channel = DRUM_CHANNEL if track.is_drum else melodic_channels[index % len(melodic_channels)]
        parts.append(Part(index + 1, channel, int(track.program), "drums" if track.is_drum else "pitched"))
        setup = (
            TRACK_NAME + (track.name or "").encode(),
            PORT + bytes((channel // 16,)),
            bytes((0xC0 + channel % 16, track.program)),
        )
        events += [Event(0, FIRST, index + 1, data) for data in setup]
    ends = (0,) * (len(parts) + 1)
    return Song(
        "song.mid", multitrack.resolution * TICKS_PER_STEP, np.concatenate(groups), tuple(parts), tuple(events), ends
    )
