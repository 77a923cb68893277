"""Synthesisers, which play one tone at a time: FluidSynth, and a plain tone for machines without it."""

import threading
import weakref
from collections import OrderedDict
from pathlib import Path
from typing import Protocol

import numpy as np

from cyclegan.errors import CycleganError
from cyclegan.render import tone as tones
from cyclegan.render.fluid_library import NUMBER, POINTER, REAL, fluid_library, fluid_method
from cyclegan.render.tone import DRUM_BANK, SAMPLE_RATE, UNTOUCHED, Controls, Samples, Tone

INSTALL_HINT = (
    "FluidSynth is not installed, so a plain tone plays. For real instruments, install it and restart: "
    "apt install libfluidsynth3 (Debian, Ubuntu), brew install fluid-synth (macOS) "
    "or choco install fluidsynth (Windows)."
)
CHANNELS = 128
SETTINGS = {f"synth.{name}": 0 for name in ("chorus.active", "reverb.active", "threadsafe-api", "lock-memory")}
SETTINGS |= {"synth.polyphony": 32, "synth.dynamic-sample-loading": 1}
# A tone ends once it is this far under its peak. FluidSynth alone follows each down by 96 dB.
FADED_WHILE_HELD, FADED_IN_RELEASE = 10 ** (-54 / 20), 10 ** (-36 / 20)
HELD_STRIDE, RELEASE_STRIDE = 16384, 4096  # frames between two looks at its level
LEVEL_FRAMES = 1024  # a whole wave of the lowest note
GLIDE_FROM, FINE_TUNE_GENERATOR = 84, 52
# A process's first synthesiser fills in FluidSynth's default modulators, and a second does not wait for them.
_one_start_at_a_time = threading.Lock()


class Synth(Protocol):
    def play(self, tone: Tone) -> Samples:
        """They are the caller's until the next call."""


def open_synth(soundfont: Path) -> Synth:
    return FluidSynth(soundfont) if has_fluidsynth() else PlainTone()


def has_fluidsynth() -> bool:
    return fluid_library() is not None


class FluidSynth:
    """Each sound keeps a channel, because its samples are loaded when it is chosen and dropped when it is left."""

    def __init__(self, soundfont: Path) -> None:
        if not soundfont.is_file():
            raise CycleganError(f"{soundfont.name}: there is no such SoundFont file.")
        with soundfont.open("rb") as file:
            is_soundfont = file.read(12)[8:] == b"sfbk"
        with _one_start_at_a_time:
            synth = fluid_library().Synth(samplerate=SAMPLE_RATE, channels=CHANNELS, **SETTINGS)
        weakref.finalize(self, synth.delete).atexit = False  # A thread may still be playing then.
        if not is_soundfont or synth.sfload(str(soundfont), 0) < 0:
            raise CycleganError(f"{soundfont.name}: this is not a SoundFont that FluidSynth can load.")
        self._handle = synth.synth
        self._write = fluid_method(
            "synth_write_float", NUMBER, POINTER, NUMBER, NUMBER, POINTER, NUMBER, NUMBER, holds_lock=False
        )
        self._note_on, self._cc = (fluid_method(f"synth_{name}", NUMBER, NUMBER, NUMBER) for name in ("noteon", "cc"))
        self._note_off, self._set_type, self._bank = (
            fluid_method(f"synth_{name}", NUMBER, NUMBER) for name in ("noteoff", "set_channel_type", "bank_select")
        )
        self._program = fluid_method("synth_program_change", NUMBER, NUMBER, holds_lock=False)
        self._silence = fluid_method("synth_all_sounds_off", NUMBER)
        self._generator = fluid_method("synth_set_gen", NUMBER, NUMBER, REAL)
        names = {tones.PRESSURE: "channel_pressure", tones.BEND: "pitch_bend", tones.BEND_RANGE: "pitch_wheel_sens"}
        self._setters = {control: fluid_method(f"synth_{name}", NUMBER, NUMBER) for control, name in names.items()}
        self._channels: OrderedDict[tuple[int, int], int] = OrderedDict()
        self._controls: dict[int, Controls] = {}
        self._out = np.empty((0, 2), np.float32)

    def play(self, tone: Tone) -> Samples:
        handle, channel = self._handle, self._channel(tone.bank, tone.program)
        self._set_up(channel, tone.controls)
        if len(self._out) <= tone.longest:
            self._out = np.empty((tone.longest + tones.EVENT_FRAMES, 2), np.float32)
        address, done, peak, now = self._out.ctypes.data, 0, 0.0, dict(tone.controls)
        # A voice starts from the pan of its last note. After this rehearsal, the order of tones does not matter.
        self._note_on(handle, channel, tone.pitch, tone.velocity)
        self._write(handle, tones.EVENT_FRAMES, address, 0, 2, address, 1, 2)
        self._end_voices(channel, address)
        if tone.glides_from >= 0:
            self._cc(handle, channel, GLIDE_FROM, tone.glides_from)
        self._note_on(handle, channel, tone.pitch, tone.velocity)
        moves = np.frombuffer(tone.moves, np.int64).reshape(-1, 3)[::-1].tolist()
        while done < tone.longest:
            if done == tone.held:
                self._note_off(handle, channel, tone.pitch)
            first, is_held = done, done < tone.held
            last = min(min(done + HELD_STRIDE, tone.held) if is_held else done + RELEASE_STRIDE, tone.longest)
            while done < last:
                while moves and moves[-1][0] <= done:
                    _, control, now[control] = moves.pop()
                    self._set(channel, control, now[control])
                until = min(moves[-1][0], last) if moves else last
                self._write(handle, until - done, address, 2 * done, 2, address, 2 * done + 1, 2)
                done = until
            level = float(self._out[max(last - LEVEL_FRAMES, 0) : last].max())
            peak = max(peak, level) if first > HELD_STRIDE else max(peak, float(self._out[first:last].max()))
            # While it is held, a swell may still come, and a slow attack starts from nothing.
            if (level < peak * FADED_WHILE_HELD and not moves) if is_held else level <= peak * FADED_IN_RELEASE:
                break
        self._end_voices(channel, address + done * self._out.strides[0])
        self._controls[channel] = frozenset(now.items())
        return self._out[:done]

    def _end_voices(self, channel: int, spare: int) -> None:
        """They are free only once it has rendered again."""
        self._silence(self._handle, channel)
        self._write(self._handle, tones.EVENT_FRAMES, spare, 0, 2, spare, 1, 2)

    def _channel(self, bank: int, program: int) -> int:
        if (channel := self._channels.pop((bank, program), None)) is None:
            channel = len(self._channels) if len(self._channels) < CHANNELS else self._channels.popitem(last=False)[1]
            self._set_type(self._handle, channel, bank == DRUM_BANK)
            self._bank(self._handle, channel, bank)
            self._program(self._handle, channel, program)
        self._channels[bank, program] = channel
        return channel

    def _set_up(self, channel: int, controls: Controls) -> None:
        if (earlier := self._controls.get(channel)) != controls:
            wanted = dict(controls)
            for control in wanted.keys() | (UNTOUCHED if earlier is None else dict(earlier)).keys():
                self._set(channel, control, wanted.get(control, UNTOUCHED.get(control, 0)))

    def _set(self, channel: int, control: int, value: int) -> None:
        if control == tones.FINE_TUNING:
            self._generator(self._handle, channel, FINE_TUNE_GENERATOR, (value - 64) * 100 / 64)
        elif control in self._setters:
            self._setters[control](self._handle, channel, value)
        else:
            self._cc(self._handle, channel, control, value)


class PlainTone:
    """A fading sine for each pitched note."""

    FADE_PER_S, RELEASE_PER_S, LONGEST_S, RELEASE_S = 1.5, 40.0, 5.0, 0.2

    def play(self, tone: Tone) -> Samples:
        held_s = min(tone.held / SAMPLE_RATE, self.LONGEST_S)
        time_s = np.arange(int((held_s + self.RELEASE_S) * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
        level = np.exp(-self.FADE_PER_S * time_s - self.RELEASE_PER_S * (time_s - held_s).clip(0))
        level *= 0.05 * (tone.velocity / 127) ** 2 * (tone.bank != DRUM_BANK)
        return np.repeat(level * np.sin(2 * np.pi * 440 * 2 ** ((tone.pitch - 69) / 12) * time_s), 2).reshape(-1, 2)
