"""A song from notes that were written rather than played. It goes through MIDI, so it is like any other."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from cyclegan.formats.midi import KEY_SIGNATURE, song_of_midi, write_midi
from cyclegan.formats.score_reader import TICKS
from cyclegan.song.channels import DRUM_CHANNEL
from cyclegan.song.grid import Meter
from cyclegan.song.harmony import Chord
from cyclegan.song.song import FIRST, METER, PORT, TEMPO, TRACK_NAME, Event, Part, Song, new_notes
from cyclegan.song.stated import Stated

LOWEST_BLOCK_BASS, LOWEST_BLOCK_NOTE, BLOCK_VELOCITY = 36, 48, 60
CHORDS = "Chords"
CHANNELS = [channel for channel in range(256) if channel % 16 != DRUM_CHANNEL]


@dataclass
class Track:
    name: str
    program: int = 0
    is_drums: bool = False
    notes: list[tuple[int, int, int, int]] = field(default_factory=list)  # start, end, pitch and velocity
    events: list[tuple[int, bytes]] = field(default_factory=list)  # A channel message is given for channel 1.


def block_chords(changes: Mapping[int, Chord | None], bar_ticks: Iterable[int]) -> Track:
    """Chord symbols as a notation program plays them: struck at each change and bar line, up to the last."""
    track, chord, bar_ticks = Track(CHORDS), None, list(bar_ticks)
    for start, end in pairwise(sorted({*bar_ticks, *(tick for tick in changes if tick < bar_ticks[-1])})):
        if chord := changes.get(start, chord):
            pitches = {LOWEST_BLOCK_BASS + chord.bass, *(LOWEST_BLOCK_NOTE + tone for tone in chord.tones[:4])}
            track.notes += [(start, end, pitch, BLOCK_VELOCITY) for pitch in sorted(pitches)]
    return track


def assembled(
    name: str, tracks: Sequence[Track], meters: Mapping[int, Meter], tempos: Mapping[int, float], stated: Stated | None
) -> Song:
    """The tracks are numbered from 1. `tempos` are in quarter notes a minute."""
    keys = stated.keys if stated else ()
    timed = [(tick, TEMPO + round(6e7 / bpm).to_bytes(3)) for tick, bpm in tempos.items()]
    timed += [(tick, METER + bytes((count, unit.bit_length() - 1, 24, 8))) for tick, (count, unit) in meters.items()]
    timed += [(tick, KEY_SIGNATURE + bytes((key.sharps % 256, key.is_minor))) for tick, key in keys]
    events = [Event(tick, FIRST, 0, data) for tick, data in timed]
    parts, rows = [], []
    free = iter(CHANNELS)
    for number, track in enumerate(tracks, 1):
        channel = DRUM_CHANNEL if track.is_drums else next(free)
        parts.append(Part(number, channel, track.program, "drums" if track.is_drums else "pitched"))
        rows += [(*note, number - 1) for note in track.notes]
        setup = [TRACK_NAME + track.name.encode(), *[PORT + bytes((channel // 16,))] * (channel > 15)]
        for tick, data in [*((0, data) for data in (*setup, bytes((0xC0, track.program)))), *track.events]:
            on_its_channel = data if data[0] >= 0xF0 else bytes((data[0] + channel % 16, *data[1:]))
            events.append(Event(tick, FIRST, number, on_its_channel))
    notes = new_notes(*np.array(sorted(rows), np.int64).reshape(-1, 5).T)
    song = Song(name, TICKS, notes, tuple(parts), tuple(events), (0,) * (len(parts) + 1))
    return song_of_midi(write_midi(song), name).marked_as_read(stated)
