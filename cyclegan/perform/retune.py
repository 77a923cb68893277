"""A whole song in another key or at another tempo."""

from dataclasses import replace

from cyclegan.formats.midi import KEY_SIGNATURE
from cyclegan.song.harmony import Key
from cyclegan.song.song import DEFAULT_TEMPO_US, FIRST, TEMPO, Event, Mask, Song


def transposed(song: Song, semitones: int, is_heard: Mask) -> Song:
    """`is_heard` leaves out drums and keyswitches."""
    if not semitones:
        return song
    notes = song.notes.copy()
    notes["pitch"] = (notes["pitch"] + semitones * is_heard).clip(0, 127)

    def moved(data: bytes) -> bytes:
        key = Key.of_signature(int.from_bytes(data[2:3], signed=True), bool(data[3])).transposed(semitones)
        return KEY_SIGNATURE + bytes((key.sharps % 256, key.is_minor))

    events = tuple(
        event._replace(data=moved(event.data)) if event.data[:2] == KEY_SIGNATURE else event for event in song.events
    )
    return replace(song, notes=notes, events=events)


def faster(song: Song, factor: float) -> Song:
    """Its changes of tempo stay in proportion."""
    if factor == 1:
        return song
    events = song.events
    if not any(event.tick == 0 for event in song.meta_events(TEMPO)):
        events = (Event(0, FIRST, 0, TEMPO + DEFAULT_TEMPO_US.to_bytes(3)), *events)

    def scaled(data: bytes) -> bytes:
        return TEMPO + min(max(round(int.from_bytes(data[2:5]) / factor), 1), 2**24 - 1).to_bytes(3)

    return replace(
        song,
        events=tuple(event._replace(data=scaled(event.data)) if event.data[:2] == TEMPO else event for event in events),
    )
