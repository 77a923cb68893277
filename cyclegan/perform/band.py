"""Hands the notes to another ensemble, by rule: shared out by register, within each instrument's range."""

from dataclasses import dataclass, replace

import numpy as np

from cyclegan.errors import CycleganError
from cyclegan.perform.drums import drum_notes
from cyclegan.song.channels import DRUM_CHANNEL
from cyclegan.song.collisions import without_collisions
from cyclegan.song.grid import Grid
from cyclegan.song.song import FIRST, TRACK_NAME, Event, Ints, Mask, Notes, Part, Song, retimed

VOLUME, PAN, SUSTAIN, REVERB, EXPRESSION = 7, 10, 64, 91, 11
BASS_BELOW = 55


@dataclass(frozen=True)
class Player:
    name: str
    program: int
    lowest: int
    highest: int
    pan: int = 64
    volume: int = 100
    most_notes: int = 128  # struck together


@dataclass(frozen=True)
class Ensemble:
    """`players` run from the tune down to the bass; `seats` names the player of tune, upper, lower and bass notes."""

    name: str
    players: tuple[Player, ...]
    seats: tuple[int, int, int, int]
    drums: str | None = None


PIANO = Player("Piano", 0, 21, 108)
SOLO_PIANO = Ensemble("solo piano", (PIANO,), (0, 0, 0, 0))
ENSEMBLES = {
    "jazz": Ensemble("jazz trio", (PIANO, Player("Double bass", 32, 28, 55, 56, 112, 1)), (0, 0, 0, 1), "jazz"),
    "classic": Ensemble(
        "string quartet",
        (
            Player("Violin I", 40, 55, 100, 36, 108, 2),
            Player("Violin II", 40, 55, 88, 52, 84, 2),
            Player("Viola", 41, 48, 79, 76, 84, 2),
            Player("Cello", 42, 36, 69, 92, 96, 1),
        ),
        (0, 1, 2, 3),
    ),
    "pop": Ensemble(
        "pop band",
        (
            Player("Lead", 1, 48, 100, 64, 112),
            Player("Electric piano", 4, 48, 96, 44, 84),
            Player("Guitar", 27, 40, 76, 84, 84, 6),
            Player("Bass", 33, 28, 55, 64, 108, 1),
        ),
        (0, 1, 2, 3),
        "pop",
    ),
}


def ensemble_for(band: str, genre: str) -> Ensemble:
    if band == "piano":
        return SOLO_PIANO
    if genre.casefold() not in ENSEMBLES:
        raise CycleganError(f"There is no ensemble for {genre}; choose the song's own instruments or solo piano.")
    return ENSEMBLES[genre.casefold()]


def apply_band(song: Song, grid: Grid, ensemble: Ensemble, melody: Mask, replaced: Mask, beats: range) -> Song:
    """Gives the `replaced` pitched notes to the ensemble, on new tracks, and swaps the `replaced` drums for its own."""
    pitched = replaced & song.of_kind("pitched")
    if not pitched.any():
        return song
    staying = song.notes[~pitched & ~(replaced & song.of_kind("drums"))]
    notes = song.notes[pitched]
    seat = np.array(ensemble.seats)[_roles(notes, melody[pitched], grid)]
    channels = _free_channels(song, staying, len(ensemble.players))
    events = [event for event in song.events if event.data[0] >= 0xF0 or event.data[0] % 16 not in channels]
    parts, groups = list(song.parts), [staying]
    first_tick = max(int(grid.beat_ticks[beats.start]), 0)

    def add_track(name: str, channel: int, program: int, played: Notes) -> int:
        track = len(song.track_ends) + len(parts) - len(song.parts)
        events.append(Event(0, FIRST, track, TRACK_NAME + name.encode()))
        played["part"] = len(parts)
        parts.append(Part(track, channel, program, "drums" if channel == DRUM_CHANNEL else "pitched", name.encode()))
        groups.append(played)
        return track

    for index, (player, channel) in enumerate(zip(ensemble.players, channels, strict=True)):
        track = add_track(
            player.name,
            channel,
            player.program,
            _playable(notes[seat == index], melody[pitched][seat == index], player, grid),
        )
        # Set again at the first note, in case the song resets the synthesiser after tick 0.
        for tick in {0, int(notes["start"].min())}:
            controls = {0: 0, VOLUME: player.volume, PAN: player.pan, EXPRESSION: 127, REVERB: 48}
            events += [Event(tick, FIRST, track, bytes((0xB0 + channel, *control))) for control in controls.items()]
            events.append(Event(tick, FIRST, track, bytes((0xC0 + channel, player.program))))
        if player is PIANO:
            events += _pedalling(song, notes, track, channel, first_tick, int(grid.beat_ticks[beats.stop]))
    if ensemble.drums and not any(song.parts[part].kind == "drums" for part in _parts_during(staying, notes)):
        add_track("Drums", DRUM_CHANNEL, 0, drum_notes(ensemble.drums, notes, grid))
    banded = replace(
        song,
        parts=tuple(parts),
        events=tuple(events),
        track_ends=song.track_ends + (0,) * (len(parts) - len(song.parts)),
    )
    return replace(banded, notes=without_collisions(np.concatenate(groups), banded, staying))


def _parts_during(notes: Notes, others: Notes) -> list[int]:
    during = (notes["start"] >= others["start"].min()) & (notes["start"] <= others["start"].max())
    return [int(part) for part in np.unique(notes["part"][during])]


def _roles(notes: Notes, melody: Mask, grid: Grid) -> Ints:
    """0 for the tune, 1 and 2 for the upper and lower inner voices, 3 for the bass."""
    start, pitch = grid.nearest_step(notes["start"]), notes["pitch"]
    end = np.maximum(grid.nearest_step(notes["end"]), start + 1)
    lowest = np.full(grid.steps + 2, 128)
    for held in range(8):  # A bass note holds its place for up to two beats.
        sounding = start + held < end
        np.minimum.at(lowest, start[sounding] + held, pitch[sounding])
    bass = (pitch == lowest[start]) & (pitch < BASS_BELOW) & ~melody
    inner = ~melody & ~bass
    upper = pitch >= (np.median(pitch[inner]) if inner.any() else 0)
    return np.select([melody, bass, upper], [0, 3, 1], 2)


def _playable(notes: Notes, melody: Mask, player: Player, grid: Grid) -> Notes:
    """Moved by octaves into the player's range, without doublings, and no more at once than the player can."""
    pitch = notes["pitch"]
    notes["pitch"] = pitch + 12 * (
        -((pitch - player.lowest).clip(max=0) // 12) + (player.highest - pitch).clip(max=0) // 12
    )
    step = grid.nearest_step(notes["start"])
    order = np.lexsort((-notes["end"], ~melody, -notes["pitch"], step))
    notes, step = notes[order], step[order]
    doubled = np.zeros(len(notes), bool)
    doubled[1:] = (np.diff(step) == 0) & (np.diff(notes["pitch"]) == 0)
    notes, step, melody = notes[~doubled], step[~doubled], melody[order][~doubled]
    keep = melody | (np.arange(len(notes)) - np.searchsorted(step, step) < player.most_notes)
    notes, step = notes[keep], step[keep]
    if player.most_notes > 2:
        return notes
    following = np.append(notes["start"], np.iinfo(np.int64).max)[np.searchsorted(step, step, "right")]
    return retimed(notes, notes["start"], np.minimum(notes["end"], following))


def _free_channels(song: Song, staying: Notes, needed: int) -> list[int]:
    taken = {song.parts[part].channel % 16 for part in np.unique(staying["part"])}
    taken |= {DRUM_CHANNEL} | {part.channel % 16 for part in song.parts if part.kind == "drums"}
    used = {part.channel % 16 for part in song.parts}
    free = sorted(set(range(16)) - taken, key=lambda channel: (channel in used, channel))
    if len(free) < needed:
        raise CycleganError(
            f"{song.name}: the band needs {needed} free MIDI channels; mute some tracks or transfer all bars."
        )
    return free[:needed]


def _pedalling(song: Song, notes: Notes, track: int, channel: int, first_tick: int, end_tick: int) -> list[Event]:
    """The sustain pedal of the part that gave the most notes."""
    source = song.parts[np.bincount(notes["part"]).argmax()]
    pedal = bytes((0xB0 + source.channel % 16, SUSTAIN))
    copied = [
        event._replace(track=track, data=bytes((0xB0 + channel,)) + event.data[1:])
        for event in song.events
        if event.data[:2] == pedal and first_tick <= event.tick < end_tick
    ]
    return [*copied, Event(end_tick, FIRST, track, bytes((0xB0 + channel, SUSTAIN, 0)))] if copied else []
