"""A song: its notes, and every other event of the file exactly as it came."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cyclegan.errors import CycleganError
from cyclegan.quiet_import import quiet_import
from cyclegan.song.memo import Memo
from cyclegan.song.stated import Stated

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Notes = NDArray[np.void]

NOTE = np.dtype(
    [
        ("start", np.int64),  # ticks
        ("end", np.int64),
        ("pitch", np.int16),
        ("velocity", np.int16),
        ("release", np.int16),  # note-off velocity, or ZERO_VELOCITY_OFF
        ("part", np.int32),  # index into Song.parts
        ("on_order", np.int32),  # places among the events of one tick
        ("off_order", np.int32),
        ("origin", np.int32),  # index of the note in the song as it was read, or NEW
    ]
)
ZERO_VELOCITY_OFF = -1
NEW = -1
# An edited note ends before, and starts after, whatever else happens on its tick.
FIRST, LAST = -1, 2**31 - 2

TEMPO, METER, TRACK_NAME, PORT = b"\xff\x51", b"\xff\x58", b"\xff\x03", b"\xff\x21"
TEXT, LYRIC = b"\xff\x01", b"\xff\x05"
DEFAULT_TEMPO_US = 500_000

Kind = Literal["pitched", "drums", "effect"]


def decoded(text: bytes) -> str:
    from charset_normalizer import from_bytes  # Training from prepared data must not need it.

    return str(from_bytes(text, threshold=1, cp_isolation=["utf_8", "cp932", "cp1252"]).best() or "")


class Event(NamedTuple):
    """`data` is the status byte (and a meta event's type) followed by the payload, without its length."""

    tick: int
    order: int
    track: int
    data: bytes


@dataclass(frozen=True)
class Part:
    """The notes of one channel in one track of the file: as a rule, what a musician calls a track."""

    track: int
    channel: int  # 0-15, plus 16 for each port
    program: int
    kind: Kind
    raw_name: bytes = b""
    first_channel: int | None = None  # of its instrument, where that plays on several channels of the track

    @cached_property
    def name(self) -> str:
        return "".join(filter(str.isprintable, decoded(self.raw_name[:200]))).strip()

    @property
    def instrument(self) -> str:
        if self.kind == "drums":
            return "Drums"
        return str(quiet_import("pretty_midi").program_to_instrument_name(self.program))

    @property
    def label(self) -> str:
        return self.name or self.instrument


@dataclass(frozen=True, eq=False)
class Song:
    name: str
    ticks_per_beat: int
    notes: Notes
    parts: tuple[Part, ...]
    events: tuple[Event, ...]
    track_ends: tuple[int, ...]
    file_type: int = 1
    warnings: tuple[str, ...] = ()
    is_as_read: bool = field(default=False, init=False)  # `replace` gives a song that is not.
    stated: Stated | None = field(default=None, init=False)  # Nor does that one keep this.

    def __post_init__(self) -> None:
        """Work on a song is remembered, so its notes must never change: it takes a read-only copy."""
        if self.notes.flags.writeable:
            object.__setattr__(self, "notes", self.notes.copy())
            self.notes.flags.writeable = False

    def marked_as_read(self, stated: Stated | None = None) -> "Song":
        """For the reader alone: the notes, their origins, the parts and the events are all as a file gives them."""
        object.__setattr__(self, "is_as_read", True)
        object.__setattr__(self, "stated", stated)
        return self

    @cached_property
    def memo(self) -> Memo:
        return Memo()

    @cached_property
    def end_tick(self) -> int:
        return int(self.notes["end"].max(initial=0))

    @property
    def last_beat_tick(self) -> int:
        """The end, rounded up to one of the file's beats. No edit goes past it, so that a loop keeps its length."""
        return -(-self.end_tick // self.ticks_per_beat) * self.ticks_per_beat

    @property
    def duration_s(self) -> float:
        return float(self.seconds(self.end_tick))

    def of_kind(self, kind: Kind) -> Mask:
        """Which notes belong to parts of this kind."""
        return np.take(np.array([part.kind == kind for part in self.parts], bool), self.notes["part"].astype(np.int64))

    def channels_of(self, notes: Notes) -> Ints:
        return np.asarray(np.array([part.channel for part in self.parts], np.int64)[notes["part"]])

    @cached_property
    def instruments(self) -> Ints:
        """For each part, the first part of its instrument: a guitar may have a channel a string, and MPE one a note."""
        firsts: dict[tuple[int, int], int] = {}
        return np.array(
            [
                index if part.first_channel is None else firsts.setdefault((part.track, part.first_channel), index)
                for index, part in enumerate(self.parts)
            ],
            np.int64,
        )

    def parts_called(self, track: str) -> list[int]:
        """All of an instrument's, by a number from 1, or by a name that several may share."""
        if track.isdecimal() and 1 <= int(track) <= len(self.parts):
            return list(np.flatnonzero(self.instruments == self.instruments[int(track) - 1]).tolist())
        if named := [index for index, part in enumerate(self.parts) if part.label.casefold() == track.casefold()]:
            return named
        raise CycleganError(
            f"{self.name}: there is no track {track}; give a name or a number from 1 to {len(self.parts)}."
        )

    def seconds(self, ticks: ArrayLike) -> Floats:
        change_ticks, change_s, tick_s = self._tempo_map
        index = np.maximum(np.searchsorted(change_ticks, np.asarray(ticks), "right") - 1, 0)
        return np.asarray(change_s[index] + (np.asarray(ticks) - change_ticks[index]) * tick_s[index])

    def ticks(self, seconds: ArrayLike) -> Floats:
        change_ticks, change_s, tick_s = self._tempo_map
        index = np.maximum(np.searchsorted(change_s, np.asarray(seconds), "right") - 1, 0)
        return np.asarray(change_ticks[index] + (np.asarray(seconds) - change_s[index]) / tick_s[index])

    def meta_events(self, kind: bytes) -> list[Event]:
        return sorted(event for event in self.events if event.data.startswith(kind))

    @cached_property
    def _tempo_map(self) -> tuple[Floats, Floats, Floats]:
        """For each tempo change: its tick, its time, and the seconds a tick lasts from there."""
        tempos = {0: DEFAULT_TEMPO_US}
        for event in self.meta_events(TEMPO):
            if len(event.data) >= 5 and (tempo := int.from_bytes(event.data[2:5])):
                tempos[event.tick] = tempo
        ticks = np.array(list(tempos), float)
        tick_s = np.array(list(tempos.values())) / 1e6 / self.ticks_per_beat
        return ticks, np.concatenate([[0], np.cumsum(np.diff(ticks) * tick_s[:-1])]), tick_s


def new_notes(start: ArrayLike, end: ArrayLike, pitch: ArrayLike, velocity: ArrayLike, part: ArrayLike) -> Notes:
    notes = np.zeros(np.size(start), NOTE)
    notes["start"], notes["end"], notes["pitch"], notes["velocity"], notes["part"] = start, end, pitch, velocity, part
    notes["on_order"], notes["off_order"], notes["origin"] = LAST, FIRST, NEW
    return notes


def retimed(notes: Notes, start: ArrayLike, end: ArrayLike) -> Notes:
    result = notes.copy()
    result["start"], result["end"] = start, end
    result["on_order"][result["start"] != notes["start"]] = LAST
    result["off_order"][result["end"] != notes["end"]] = FIRST
    return result
