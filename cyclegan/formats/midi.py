"""MIDI bytes to a Song and back, with nothing lost on the way."""

from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from cyclegan.errors import CycleganError, explaining
from cyclegan.formats import smf
from cyclegan.song.channels import DRUM_CHANNEL, default_voice, track_ports, voice_changes
from cyclegan.song.instruments import joined
from cyclegan.song.named_drums import are_named_drums
from cyclegan.song.parameters import Zones, mpe_zones
from cyclegan.song.song import (
    DEFAULT_TEMPO_US,
    FIRST,
    METER,
    NOTE,
    TEMPO,
    TRACK_NAME,
    ZERO_VELOCITY_OFF,
    Event,
    Notes,
    Part,
    Song,
)

SUFFIXES = (".mid", ".midi", ".kar", ".rmi")
MOST_BYTES = 20_000_000
MOST_HOURS = 3
MOST_BEATS = 60_000
TOO_LONG = f"the song is too long: the limit is {MOST_HOURS} hours or {MOST_BEATS:,} beats"
KEY_SIGNATURE = b"\xff\x59"


def file_bytes(path: Path) -> bytes:
    """No more than it takes to tell that it is too large."""
    with explaining(f"read {path}"), path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def read_file(path: Path) -> Song:
    return read_midi(file_bytes(path), path.name)


def read_midi(data: bytes, name: str = "song.mid") -> Song:
    with naming(name):
        return song_of_midi(data, name)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Makes a reader's complaint a sentence about this file."""
    try:
        yield
    except CycleganError as error:
        raise CycleganError(f"{name}: {str(error).removesuffix('.')}.") from None


def check_size(data: bytes) -> None:
    if len(data) > MOST_BYTES:
        raise CycleganError(f"the file is larger than {MOST_BYTES // 10**6} MB")


def song_of_midi(data: bytes, name: str) -> Song:
    check_size(data)
    song = _song(smf.parse(data), name)
    if not len(song.notes):
        raise CycleganError("the file contains no notes")
    if song.duration_s > MOST_HOURS * 3600 or song.end_tick > MOST_BEATS * song.ticks_per_beat:
        raise CycleganError(TOO_LONG)
    return song


def write_midi(song: Song) -> bytes:
    notes = song.notes
    track = np.array([part.track for part in song.parts])[notes["part"]]
    channel = np.array([part.channel % 16 for part in song.parts])[notes["part"]]
    off_status = np.where(notes["release"] == ZERO_VELOCITY_OFF, 0x90, 0x80)
    ons = np.column_stack([0x90 + channel, notes["pitch"], notes["velocity"]]).astype(np.uint8)
    offs = np.column_stack([off_status + channel, notes["pitch"], notes["release"].clip(0)]).astype(np.uint8)
    # A note without length must still start before it ends.
    off_order = np.where(
        notes["end"] > notes["start"], notes["off_order"], np.maximum(notes["on_order"], notes["off_order"])
    )
    # Equal messages share one object, as a million notes' own would take 100 MB.
    kinds, kind = np.unique(np.concatenate([ons, offs]) @ np.array([1 << 16, 1 << 8, 1]), return_inverse=True)
    distinct = np.array([number.to_bytes(3) for number in kinds.tolist()], object)
    messages = np.concatenate([distinct[kind], np.array([event.data for event in song.events], object)])
    others = np.array([event[:3] for event in song.events], np.int64).reshape(-1, 3)
    ticks = np.concatenate([notes["start"], notes["end"], others[:, 0]])
    tracks = np.concatenate([track, track, others[:, 2]])
    order = np.lexsort((np.concatenate([notes["on_order"], off_order, others[:, 1]]), ticks, tracks))
    by_track = np.split(order, np.searchsorted(tracks[order], np.arange(1, len(song.track_ends))))
    chunks = [
        smf.track_chunk(zip(ticks[rows].tolist(), messages[rows], strict=True), end)
        for rows, end in zip(by_track, song.track_ends, strict=True)
    ]
    file_type = 0 if song.file_type == 0 and len(chunks) == 1 else 1
    return smf.header_chunk(file_type, len(chunks), song.ticks_per_beat) + b"".join(chunks)


def _song(file: smf.File, name: str) -> Song:
    events: list[Event] = []
    lanes = [np.zeros(0, NOTE)]
    ends: list[int] = []
    for index, track in enumerate(file.tracks):
        offset = ends[-1] if ends and file.file_type == 2 else 0  # Type 2 tracks play one after the other.
        events += [Event(tick + offset, order, index, data) for tick, order, data in track.others]
        paired, orphans = _pair_notes(track, index, offset)
        lanes += paired
        events += orphans
        ends.append(track.end_tick + offset)
    warnings = list(file.warnings)
    sound = [event for event in events if not _is_malformed(event.data)]
    if len(sound) < len(events):
        warnings.append("Tempo, time or key signatures with impossible values were left out.")
    ticks_per_beat, sound = _musical_time(file.division, sound)
    notes = np.concatenate(lanes, dtype=NOTE)
    notes = notes[np.lexsort((notes["on_order"], notes["start"]))]
    notes["origin"] = np.arange(len(notes))
    parts = _assign_parts(notes, sound)
    song = Song(name, ticks_per_beat, notes, parts, tuple(sound), tuple(ends), file.file_type, tuple(warnings))
    return song.marked_as_read()


def _is_malformed(data: bytes) -> bool:
    """Other programs refuse a whole file over one of these."""
    if data[0] != 0xFF:
        return False
    kind, payload = data[:2], data[2:]
    if kind == TEMPO:
        return len(payload) < 3 or not any(payload[:3])
    if kind == METER:
        return len(payload) < 4 or payload[0] == 0 or payload[1] > 7
    return kind == KEY_SIGNATURE and (len(payload) < 2 or 7 < payload[0] < 249 or payload[1] > 1)


def _musical_time(division: int, events: list[Event]) -> tuple[int, list[Event]]:
    """Ticks per beat. SMPTE time, which few programs read, becomes one tempo that keeps every tick's length."""
    frames, per_frame = 256 - (division >> 8), division % 256
    if 0 < division < 0x8000:
        return division, events
    if frames not in (24, 25, 29, 30) or not per_frame:
        raise CycleganError("the header has an invalid time division")
    per_second = (30 / 1.001 if frames == 29 else frames) * per_frame
    ticks_per_beat = round(per_second * DEFAULT_TEMPO_US / 1e6)
    tempo = Event(0, FIRST, 0, TEMPO + round(1e6 * ticks_per_beat / per_second).to_bytes(3))
    return ticks_per_beat, [tempo, *(event for event in events if not event.data.startswith(TEMPO))]


def _pair_notes(track: smf.Track, index: int, offset: int) -> tuple[list[Notes], list[Event]]:
    """Each key's notes, whose `part` is for now 16 * track + channel, and the note-offs that end no note."""
    messages, lanes, orphans = track.note_messages, [], []
    keys = messages[:, 2] % 16 * 128 + messages[:, 3]
    by_key = np.argsort(keys, kind="stable")
    track_end = (track.end_tick, len(messages) + len(track.others) + 1, 0x80, 0, 0)
    for own in np.split(by_key, np.flatnonzero(np.diff(keys[by_key], prepend=-1)))[1:]:
        (channel, pitch), lane, rows = divmod(int(keys[own[0]]), 128), messages[own].tolist(), []
        pairs = list(_first_in_first_out(lane, off_ends_all=False))
        if pairs[-1][1] is None:
            # An off is missing, so counting would stretch every later note. A synthesiser ends all at the next off.
            pairs = list(_first_in_first_out(lane, off_ends_all=True))
        for on, off in pairs:
            tick, order, status, _, velocity = off or track_end
            if on is None:
                orphans.append(Event(tick + offset, order, index, bytes((status, pitch, velocity))))
            else:
                release = velocity if status < 0x90 else ZERO_VELOCITY_OFF
                rows.append(
                    (on[0] + offset, tick + offset, pitch, on[4], release, 16 * index + channel, on[1], order, 0)
                )
        lanes.append(np.array(rows, NOTE))
    return lanes, orphans


def _first_in_first_out(
    lane: list[smf.NoteMessage], off_ends_all: bool
) -> Iterator[tuple[smf.NoteMessage | None, smf.NoteMessage | None]]:
    held: deque[smf.NoteMessage] = deque()
    for message in lane:
        if message[2] >= 0x90 and message[4]:
            held.append(message)
            continue
        yield held.popleft() if held else None, message
        while off_ends_all and held and held[0][0] < message[0]:
            yield held.popleft(), message
    for message in held:
        yield message, None


def _assign_parts(notes: Notes, events: list[Event]) -> tuple[Part, ...]:
    """Sets each note's `part`. A channel that turns from instrument to drums or effect is two parts."""
    ports, changes = track_ports(events), voice_changes(events)
    change_ticks = {channel: list(voices) for channel, voices in changes.items()}
    names = {event.track: event.data[2:] for event in reversed(events) if event.data.startswith(TRACK_NAME)}
    parts: list[Part] = []
    order = np.argsort(notes["part"], kind="stable")
    keys, firsts = np.unique(notes["part"][order], return_index=True)
    for key, rows in zip(keys.tolist(), np.split(order, firsts[1:]), strict=False):
        track = key // 16
        channel = ports[track] + key % 16
        ticks, starts = change_ticks.get(channel, []), notes["start"][rows]
        found: dict[str, int] = {}
        done = 0
        while done < len(rows):
            latest = bisect_right(ticks, starts[done])
            program, kind = changes[channel][ticks[latest - 1]] if latest else default_voice(channel)
            if kind not in found:
                found[kind] = len(parts)
                parts.append(Part(track, channel, program, kind, names.get(track, b"")))
            until = int(np.searchsorted(starts, ticks[latest])) if latest < len(ticks) else len(rows)
            notes["part"][rows[done:until]] = found[kind]
            done = until
    zones = mpe_zones(events, ports)
    parts = joined(_with_hidden_drums(parts, notes, events, zones), notes, zones)
    players = {part if part.first_channel is None else part.first_channel for part in parts}
    if len({part.track for part in parts}) == 1 and len(players) > 1:  # The name of a lone track is the song's title.
        parts = [replace(part, raw_name=b"") for part in parts]
    return tuple(parts)


def _with_hidden_drums(parts: list[Part], notes: Notes, events: list[Event], zones: Zones) -> list[Part]:
    """Drums that their channel does not show: named ones, and a track for channel 10 alone beside an MPE keyboard."""
    programs = defaultdict(set)
    for event in events:
        if event.data[0] >> 4 == 0xC:
            programs[event.track].add(event.data[1])
    in_track = Counter(part.track for part in parts)
    zoned = {channel for members in zones.values() for channel in members if channel % 16 == DRUM_CHANNEL}

    def is_drums(index: int, part: Part) -> bool:
        if part.kind != "pitched" or in_track[part.track] > 1:
            return False
        pitches = notes["pitch"][notes["part"] == index]
        return part.channel in zoned or are_named_drums(part.raw_name, programs[part.track], pitches)

    return [replace(part, kind="drums") if is_drums(index, part) else part for index, part in enumerate(parts)]
