"""The byte level of Standard MIDI Files: chunks and events, with no musical meaning."""

import struct
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from cyclegan.errors import CycleganError

END_OF_TRACK = b"\xff\x2f"
ZIP_MAGIC = b"PK\x03\x04"
MACBINARY_HEADER = 128
SEVERAL_FILES = "the file holds several MIDI files, one after the other"
LONGEST_DELTA = 0x0FFFFFFF
MOST_NOTES = 1_000_000
MOST_OTHER_EVENTS = 2_000_000
# Live-performance messages have no place in a file, but recorders leave them there.
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}

NoteMessage = tuple[int, int, int, int, int]  # tick, order, status, pitch, velocity


@dataclass
class Track:
    note_numbers: "array[int]" = field(default_factory=partial(array, "q"))  # Tuples take several times the room.
    others: list[tuple[int, int, bytes]] = field(default_factory=list)  # tick, order, data
    end_tick: int = 0

    @property
    def note_messages(self) -> NDArray[np.int64]:
        """A row for each `NoteMessage`."""
        return np.array(self.note_numbers, np.int64).reshape(-1, 5)


@dataclass
class File:
    file_type: int
    division: int
    tracks: list[Track]
    warnings: list[str]


def parse(data: bytes) -> File:
    if not data:
        raise CycleganError("the file is empty")
    if data.startswith(ZIP_MAGIC):
        raise CycleganError("this is a zip, not a MIDI file")
    data = _unwrapped(data)
    if not data.startswith(b"MThd"):
        raise CycleganError("this is not a MIDI file")
    if len(data) < 14:
        raise CycleganError("the file is truncated")
    header_size, file_type, promised, division = struct.unpack_from(">IHHH", data, 4)
    position = 8 + max(header_size, 6)
    tracks: list[Track] = []
    notes_left, others_left = MOST_NOTES, MOST_OTHER_EVENTS
    while position + 8 <= len(data) and len(tracks) < 0xFFF0:
        kind, size = struct.unpack_from(">4sI", data, position)
        position += 8
        if kind == b"MTrk":
            body = data[position : position + size]
            if len(body) < size and END_OF_TRACK + b"\0" not in body[-16:]:
                raise CycleganError("the file is truncated")
            track = _parse_track(body, notes_left, others_left)
            _, _, status, _, velocity = track.note_messages.T
            notes_left -= int(((status >= 0x90) & (velocity > 0)).sum())
            others_left -= len(track.others)
            tracks.append(track)
        elif kind == b"MThd" and data.startswith(b"MTrk", position + size):
            raise CycleganError(SEVERAL_FILES)
        elif position + size > len(data) and (found := data.find(b"MTrk", position - 8)) >= 0:
            if b"MThd" in data[position - 8 : found]:
                raise CycleganError(SEVERAL_FILES)
            position, size = found, 0  # Padding between tracks, not a chunk.
        position += size
    missing = [f"The header promises {promised} tracks, but the file holds {len(tracks)}."]
    return File(file_type, division, tracks, missing if len(tracks) < promised else [])


def _unwrapped(data: bytes) -> bytes:
    """The contents of a MacBinary or RIFF RMID wrapper; any other data as it is."""
    if len(data) > MACBINARY_HEADER and data[0] == data[74] == data[82] == 0:
        data = data[MACBINARY_HEADER:][: int.from_bytes(data[83:87]) or None]
    if data[:4] == b"RIFF" and data[8:12] == b"RMID":
        position = 12
        while position + 8 <= len(data):
            kind, size = struct.unpack_from("<4sI", data, position)
            position += 8
            if kind == b"data":
                return data[position:]
            position += size + size % 2
    return data


def _parse_track(body: bytes, notes_left: int, others_left: int) -> Track:
    track = Track()
    notes, others = track.note_numbers, track.others
    position = tick = order = running = 0
    most_messages = 2 * notes_left + others_left
    try:
        while position < len(body):
            delta = body[position]
            if delta < 0x80:
                position += 1
            else:
                delta, position = _read_number(body, position)
            tick += delta
            order += 1
            status = body[position]
            if status < 0x80:
                if not running:
                    raise CycleganError("the file is damaged: an event has no status byte")
                status = running
            else:
                position += 1
            if status < 0xA0:
                running = status
                velocity = body[position + 1]
                notes.fromlist([tick, order, status, body[position] & 0x7F, velocity if velocity < 128 else 127])
                position += 2
                if velocity and status >= 0x90:
                    notes_left -= 1
            elif status < 0xF0:
                running = status
                size = 1 if 0xC0 <= status < 0xE0 else 2
                values = (min(body[position], 127), min(body[position + size - 1], 127))
                others.append((tick, order, bytes((status, *values[:size]))))
                position += size
            elif status in (0xFF, 0xF0, 0xF7):
                head = body[position - 1 : position + (status == 0xFF)]
                if head == END_OF_TRACK:
                    break
                size, position = _read_number(body, position + len(head) - 1)
                if position + size > len(body):
                    raise IndexError
                others.append((tick, order, head + body[position : position + size]))
                position += size
            else:
                position += SYSTEM_DATA_BYTES.get(status, 0)
            if notes_left < 0:
                raise CycleganError(f"the song has more than {MOST_NOTES:,} notes")
            if order > most_messages or len(others) > others_left:
                raise CycleganError(f"the song has more than {MOST_OTHER_EVENTS:,} events that are not notes")
    except IndexError:
        raise CycleganError("the file is truncated or damaged: a track ends inside an event") from None
    track.end_tick = tick
    return track


def _read_number(body: bytes, position: int) -> tuple[int, int]:
    value = 0
    for index in range(position, position + 4):
        value = value << 7 | body[index] & 0x7F
        if body[index] < 0x80:
            return value, index + 1
    raise CycleganError("the file is damaged: a time or length runs over four bytes")


@lru_cache(4096)
def _number(value: int) -> bytes:
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))


def header_chunk(file_type: int, tracks: int, ticks_per_beat: int) -> bytes:
    return struct.pack(">4sIHHH", b"MThd", 6, file_type, tracks, ticks_per_beat)


def track_chunk(events: Iterable[tuple[int, bytes]], end_tick: int) -> bytes:
    """`events` are (tick, data) in playing order."""
    body, now = bytearray(), 0
    for tick, data in events:
        if tick - now < 0x80:
            body.append(tick - now)
        else:
            while tick - now > LONGEST_DELTA:  # An empty text event bridges a gap that four bytes cannot count.
                body += _number(LONGEST_DELTA) + b"\xff\x01\0"
                now += LONGEST_DELTA
            body += _number(tick - now)
        now = tick
        if data[0] < 0xF0:
            body += data
        else:
            head = 2 if data[0] == 0xFF else 1
            body += data[:head] + _number(len(data) - head) + data[head:]
    body += _number(min(max(end_tick - now, 0), LONGEST_DELTA)) + END_OF_TRACK + b"\0"
    return struct.pack(">4sI", b"MTrk", len(body)) + body
