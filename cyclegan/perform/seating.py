"""Puts a band into a song: a track and a channel for each player, beside the notes that stay."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cyclegan.perform import channel_sharing as midi
from cyclegan.song.channels import DRUM_CHANNEL, GM2_DRUM_BANK, track_ports, voice_changes
from cyclegan.song.collisions import without_collisions
from cyclegan.song.grid import Grid
from cyclegan.song.played import Band, Player, as_columns
from cyclegan.song.song import FIRST, TRACK_NAME, Event, Floats, Ints, Mask, Part, Song, new_notes

# Text, copyright, lyrics, markers, cues, tempo, SMPTE offset, meter and key belong to the song and not to a track.
SONGWIDE = {bytes((0xFF, kind)) for kind in (0x01, 0x02, 0x05, 0x06, 0x07, 0x51, 0x54, 0x58, 0x59)}
ROOM, FADED = 48, 0.8


def with_band(song: Song, stays: Mask, band: Band, grid: Grid, beats: range, fade: Floats) -> Song:
    """The band plays in `beats`. `fade` is the song's level in each beat, where 1 is its usual."""
    band = {player: part for player, part in band.items() if part.notes}
    if not band:
        return song

    def ticks(times: ArrayLike) -> Ints:
        exact = grid.in_ticks(times)
        return np.asarray(exact.round().clip(0), np.int64)

    rest = only(song, stays)
    first_note = int(ticks(min(min(part.notes).start for part in band.values())))
    span = range(int(ticks(beats.start)), min(int(ticks(beats.stop)), song.end_tick))
    channels = midi.choose_channels(rest, list(band), span)
    borrowed = set(channels) & {part.channel for part in rest.parts}
    events = midi.lent(rest.events, borrowed, span)
    drum_parts = {
        channel
        for channel, voices in voice_changes(events).items()
        if any(kind == "drums" for _, kind in voices.values())
    }
    parts, groups = list(rest.parts), [rest.notes]
    for index, ((player, part), channel) in enumerate(zip(band.items(), channels, strict=True)):
        track = len(rest.track_ends) + index
        start, end, pitch, velocity, origin = as_columns(part.notes)
        start_tick = ticks(start).clip(span.start, max(span.stop - 1, span.start))
        end_tick = np.maximum(np.minimum(ticks(end), span.stop), start_tick + 1)
        notes = new_notes(start_tick, end_tick, pitch.clip(0, 127), velocity.round().clip(1, 127), len(parts))
        notes["origin"] = origin
        groups.append(notes)
        parts.append(
            Part(track, channel, player.programs[0], "drums" if player.is_drums else "pitched", player.name.encode())
        )
        needs_kit = player.is_drums and channel != DRUM_CHANNEL and channel not in drum_parts
        # It is said again at the first note, in case the song resets the synthesiser after its start.
        times = {span.start * (channel in borrowed), max(first_note, span.start) * (len(rest.notes) > 0)}
        timed = [
            (tick, data) for tick in sorted(times) for data in _set_up(player, channel, needs_kit, channel in borrowed)
        ]
        control = midi.CONTROL + channel
        for edges in ticks(part.pedal).clip(span.start, span.stop).reshape(-1, 2).tolist():
            timed += [
                (tick, bytes((control, midi.SUSTAIN, value))) for tick, value in zip(edges, (127, 0), strict=True)
            ]
        timed += [
            (int(ticks(beat)), bytes((control, midi.EXPRESSION, value))) for beat, value in _expression(fade, beats)
        ]
        events += [Event(tick, FIRST, track, data) for tick, data in [(0, TRACK_NAME + player.name.encode()), *timed]]
    seated = replace(
        rest, parts=tuple(parts), events=tuple(events), track_ends=rest.track_ends + (0,) * len(band), file_type=1
    )
    return replace(seated, notes=without_collisions(np.concatenate(groups), seated, rest.notes))


def only(song: Song, stays: Mask) -> Song:
    """Without the parts, channels and tracks that have no notes left. With none left, no set-up is inherited."""
    used, part_of_note = np.unique(song.notes["part"][stays], return_inverse=True)
    parts = [song.parts[index] for index in used]
    channels, ports = {part.channel for part in parts}, track_ports(song.events)
    channels |= midi.zone_channels(song, channels)

    def is_needed(event: Event) -> bool:
        if event.data[0] < 0xF0:
            return ports[event.track] + event.data[0] % 16 in channels
        return event.data[0] != 0xFF and bool(parts)

    tracks = sorted({0, *(part.track for part in parts), *(event.track for event in song.events if is_needed(event))})
    number = {track: index for index, track in enumerate(tracks)}
    emptied = {part.track for part in song.parts} - {part.track for part in parts}
    events = [
        event._replace(track=number.get(event.track, 0))
        for event in song.events
        if is_needed(event)
        or event.data[:2] in SONGWIDE
        or (
            event.data[0] == 0xFF
            and event.track in number
            and not (event.track in emptied and event.data[:2] == TRACK_NAME)
        )
    ]
    notes = song.notes[stays]
    notes["part"] = part_of_note
    renumbered = tuple(replace(part, track=number[part.track]) for part in parts)
    return replace(
        song,
        notes=notes,
        parts=renumbered,
        events=tuple(events),
        track_ends=tuple(song.track_ends[track] for track in tracks),
    )


def _set_up(player: Player, channel: int, needs_kit: bool, is_borrowed: bool) -> Iterator[bytes]:
    own = {
        midi.BANK: GM2_DRUM_BANK * needs_kit,
        midi.VOLUME: player.level,
        midi.PAN: 64 + player.pan,
        midi.REVERB: ROOM,
    }
    controls = midi.UNTOUCHED | own
    if player.is_drums and not needs_kit:  # Another bank could make an instrument of the kit.
        controls = {number: value for number, value in controls.items() if number not in (midi.BANK, midi.FINE_BANK)}
    for control in (*controls.items(), *midi.IN_CONCERT_PITCH * is_borrowed):
        yield bytes((midi.CONTROL + channel, *control))
    yield bytes((midi.PROGRAM + channel, player.programs[0]))
    if is_borrowed:
        yield bytes((midi.BEND + channel, 0, 64))


def _expression(fade: Floats, beats: range) -> list[tuple[int, int]]:
    if fade[beats.start : beats.stop].min(initial=1) > FADED:
        return []
    values = np.rint(127 * fade[beats.start : beats.stop].clip(0, 1)).astype(int)
    return [(beats.start + int(beat), int(values[beat])) for beat in np.flatnonzero(np.diff(values, prepend=127))]
