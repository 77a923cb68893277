"""A song as the tones that a General MIDI synthesiser would make of it, each with its place and its player."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from cyclegan.render.channel_state import PORTAMENTO, SOSTENUTO, SUSTAIN, ChannelState, channel_states
from cyclegan.render.tone import DRUM_BANK, EVENT_FRAMES, LONGEST_RELEASE, SAMPLE_RATE, Tone
from cyclegan.song.channels import Voice, default_voice, voice_changes
from cyclegan.song.song import Ints, Mask, Notes, Song
from cyclegan.song.sounding import audible_notes

LONGEST_NOTE = 120 * SAMPLE_RATE  # A tone is held in memory whole.
MOVED_AFTER_RELEASE = SAMPLE_RATE
# Notes this close share a tone. A gain makes up for the velocity, and a length is off by 15 ms at most.
VELOCITY_STEP = 4
LENGTH_STEP, FINEST_STEP, WIDEST_STEP = 1 / 16, 4 * EVENT_FRAMES, 15 * EVENT_FRAMES
# What chokes an open hi-hat, a long whistle, a long guiro, an open cuica and an open triangle.
CHOKES = {46: (42, 44, 46), 72: (71, 72), 74: (73, 74), 79: (78, 79), 81: (80, 81)}
CHOKE_FRAMES = 20 * EVENT_FRAMES
NEVER = 2**40

STRIKE = np.dtype(
    [
        *((name, np.int64) for name in ("start", "bank", "program", "pitch", "velocity", "held", "longest")),
        *((name, np.int64) for name in ("glides_from", "channel", "first_move", "last_move", "part")),
        ("gain", np.float64),
    ]
)


class Strikes:
    def __init__(self, song: Song) -> None:
        self._song, self._states = song, channel_states(song)
        self._moves: dict[int, Ints] = {}
        notes = audible_notes(song)
        notes = notes[np.argsort(notes["start"], kind="stable")]
        self._table = np.zeros(len(notes), STRIKE)
        channels, voices = song.channels_of(notes), voice_changes(list(song.events))
        for channel in np.unique(channels).tolist():
            changes = {-1: default_voice(channel)} | voices.get(channel, {})
            self._table[channels == channel] = self._of_channel(channel, notes[channels == channel], changes)
        self._starts = self._table["start"].copy()

    def between(self, first: int, last: int, is_heard: Mask) -> Iterator[tuple[int, int, float, Tone]]:
        """The frame, part, gain and tone of all that may sound in these frames. `is_heard` has each part."""
        near = self._table[slice(*np.searchsorted(self._starts, [first - LONGEST_NOTE - LONGEST_RELEASE, last]))]
        near = near[(near["start"] + near["longest"] > first) & is_heard[near["part"]]]
        for start, *sound, channel, first_move, last_move, part, gain in near.tolist():
            moves = b""
            if last_move > first_move:
                moves = (self._moves[channel][first_move:last_move] - (start, 0, 0)).tobytes()
            yield start, part, gain, Tone._make((*sound, self._states[channel].controls[first_move], moves))

    def _frames(self, ticks: ArrayLike) -> Ints:
        seconds = np.minimum(self._song.seconds(ticks), 1e6)
        return (seconds * (SAMPLE_RATE / EVENT_FRAMES)).astype(np.int64) * EVENT_FRAMES

    def _of_channel(self, channel: int, notes: Notes, voices: dict[int, Voice]) -> Notes:
        state, table = self._states[channel], np.zeros(len(notes), STRIKE)
        start, pitch = self._frames(notes["start"]), notes["pitch"].astype(np.int64)
        table["start"], table["pitch"], table["channel"], table["part"] = start, pitch, channel, notes["part"]

        sounds = np.array(state.sounds)  # Set-up on a note's tick goes before it, even from a later track.
        _, bank, program = sounds[np.searchsorted(sounds[:, 0], notes["start"], "right") - 1].T
        kits = np.array([kind == "drums" for _, kind in voices.values()])
        # Drums that only their name gives away may share a channel, and its program, with an instrument.
        is_named = np.array([part.kind == "drums" for part in self._song.parts])[notes["part"]] & ~kits.any()
        is_drum = is_named | kits[np.searchsorted(list(voices), notes["start"], "right") - 1]
        table["bank"], table["program"] = np.where(is_drum, DRUM_BANK, bank), program * ~is_named

        table["velocity"] = (notes["velocity"] // VELOCITY_STEP * VELOCITY_STEP + VELOCITY_STEP // 2).clip(max=127)
        table["gain"] = (notes["velocity"] / table["velocity"]) ** 2

        end = np.minimum(self._frames(_let_go(state, notes)), _next_of_the_same(start, pitch + 128 * is_drum))
        end = end.clip(max=self._frames(self._song.end_tick) + LONGEST_RELEASE)  # A pedal may never come up.
        table["held"] = _rounded((end - start).clip(max=LONGEST_NOTE))
        table["longest"] = table["held"] + LONGEST_RELEASE
        for choked, by in CHOKES.items():
            if (mine := is_drum & (pitch == choked)).any():
                later = np.append(start[is_drum & np.isin(pitch, by)], NEVER)
                gap = _rounded(later[np.searchsorted(later, start[mine], "right")] - start[mine])
                table["longest"][mine] = np.minimum(table["longest"][mine], gap + CHOKE_FRAMES)

        glides = state.pedalled(PORTAMENTO, notes["start"] + 1)[0] >= 0
        table["glides_from"] = np.where(glides & ~is_drum, np.append(-1, pitch[:-1]), -1)

        moves = self._moves[channel] = np.array(state.moves, np.int64).reshape(-1, 3)
        table["first_move"] = np.searchsorted(moves[:, 0], notes["start"], "right")
        moves[:, 0] = self._frames(moves[:, 0])
        table["last_move"] = np.searchsorted(moves[:, 0], start + table["held"] + MOVED_AFTER_RELEASE)
        return table


def _let_go(state: ChannelState, notes: Notes) -> Ints:
    """The tick at which neither the key nor a pedal holds each note."""
    stops = np.array([*state.stops, NEVER])
    end = np.minimum(notes["end"], stops[np.searchsorted(stops, notes["start"], "right")])
    caught, lifted = state.pedalled(SOSTENUTO, end)
    end = np.where(caught >= notes["start"], lifted, end)
    return np.maximum(end, state.pedalled(SUSTAIN, end)[1])


def _next_of_the_same(start: Ints, key: Ints) -> Ints:
    """A key that is struck again lets go of its last note."""
    order, following = np.argsort(key, kind="stable"), np.full(len(key), NEVER)
    is_same = np.diff(key[order]) == 0
    following[order[:-1][is_same]] = start[order[1:][is_same]]
    return following


def _rounded(frames: Ints) -> Ints:
    """A drum hit without length must still sound."""
    step = (2 ** np.log2(frames.clip(1) * LENGTH_STEP).astype(np.int64).clip(0, 30)).clip(FINEST_STEP, WIDEST_STEP)
    return np.asarray(np.maximum((frames + step // 2) // step, 1) * step)
