"""Synthesisers: FluidSynth, and a plain tone for machines without it."""

import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cyclegan.errors import CycleganError
from cyclegan.render.fluid_library import NUMBER, POINTER, fluid_library, fluid_method
from cyclegan.render.tails import Tails
from cyclegan.song.channels import DRUM_CHANNEL

SAMPLE_RATE = 32_000
Samples = NDArray[np.float32]  # (frames, 2)

INSTALL_HINT = (
    "FluidSynth is not installed, so a plain tone plays. For real instruments, install it and restart: "
    "apt install libfluidsynth3 (Debian, Ubuntu), brew install fluid-synth (macOS) "
    "or choco install fluidsynth (Windows)."
)
SOUNDFONT_FOLDERS = ("/usr/share/sounds/sf2", "/usr/share/soundfonts", "/opt/homebrew/share/soundfonts")
DRUM_BANK = 128
VOICES = 256
SETTINGS = {"synth.chorus.active": 0, "synth.threadsafe-api": 0, "synth.lock-memory": 0, "synth.polyphony": VOICES}
EVENT_FRAMES = 64  # FluidSynth renders this many at a time, and takes events no finer.
SWEEP_FRAMES = 64 * EVENT_FRAMES  # between two looks for faded voices
MUTE_FRAMES = 4 * EVENT_FRAMES  # for a muted voice to glide down, and its filter to ring out
# A process's first synthesiser fills in FluidSynth's default modulators, and a second does not wait for them.
_one_start_at_a_time = threading.Lock()


class Synth(Protocol):
    def set_drums(self, channel: int, is_drums: bool) -> None: ...
    def send(self, channel: int, kind: int, first: int, second: int) -> None:
        """`kind` is a channel message's status byte less its channel."""

    def render(self, out: Samples, start: int, end: int) -> None:
        """Fills these frames of `out`."""

    def close(self) -> None: ...


def open_synth(soundfont: Path | None, channels: int) -> Synth:
    return FluidSynth(soundfont or default_soundfont(), channels) if has_fluidsynth() else PlainTone()


def has_fluidsynth() -> bool:
    return fluid_library() is not None


def default_soundfont() -> Path:
    """The General MIDI set that pretty_midi installs."""
    package = find_spec("pretty_midi")
    if package is None or package.origin is None:
        raise CycleganError("pretty_midi, which brings the SoundFont, is not installed.")
    return Path(package.origin).with_name("TimGM6mb.sf2")


def installed_soundfonts() -> list[Path]:
    found = {path.resolve() for folder in SOUNDFONT_FOLDERS for path in Path(folder).glob("*.sf2")}
    return sorted(path for path in found if path.name != default_soundfont().name)


class FluidSynth:
    def __init__(self, soundfont: Path, channels: int) -> None:
        if not soundfont.is_file():
            raise CycleganError(f"{soundfont.name}: there is no such SoundFont file.")
        with soundfont.open("rb") as file:
            is_soundfont = file.read(12)[8:] == b"sfbk"
        with _one_start_at_a_time:
            self._synth = fluid_library().Synth(samplerate=SAMPLE_RATE, channels=channels, **SETTINGS)
        if not is_soundfont or self._synth.sfload(str(soundfont), 1) < 0:
            self.close()
            raise CycleganError(f"{soundfont.name}: this is not a SoundFont that FluidSynth can load.")
        self._handle = self._synth.synth
        self._write = fluid_method(
            "synth_write_float", NUMBER, POINTER, NUMBER, NUMBER, POINTER, NUMBER, NUMBER, holds_lock=False
        )
        self._note_on, self._control = (
            fluid_method(f"synth_{name}", NUMBER, NUMBER, NUMBER) for name in ("noteon", "cc")
        )
        self._note_off, self._program, self._pressure, self._bend, self._set_type, self._bank = (
            fluid_method(f"synth_{name}", NUMBER, NUMBER)
            for name in (
                "noteoff",
                "program_change",
                "channel_pressure",
                "pitch_bend",
                "set_channel_type",
                "bank_select",
            )
        )
        self._programs: dict[int, int] = {}
        self._tails = Tails(self._handle, VOICES)
        self._frames = 0
        # Another SoundFont may lengthen releases with modulators, which FluidSynth does not show.
        self._next_sweep = 0 if soundfont == default_soundfont() else sys.maxsize

    def set_drums(self, channel: int, is_drums: bool) -> None:
        self._set_type(self._handle, channel, is_drums)
        self._bank(self._handle, channel, DRUM_BANK * is_drums)
        self._program(self._handle, channel, self._programs.get(channel, 0))

    def send(self, channel: int, kind: int, first: int, second: int) -> None:
        if kind == 0x90:
            self._note_on(self._handle, channel, first, second)
        elif kind == 0x80:
            self._note_off(self._handle, channel, first)
        elif kind == 0xB0:
            self._control(self._handle, channel, first, second)
        elif kind == 0xC0:
            self._programs[channel] = first
            self._program(self._handle, channel, first)
        elif kind == 0xD0:
            self._pressure(self._handle, channel, first)
        elif kind == 0xE0:
            self._bend(self._handle, channel, first + 128 * second)

    def render(self, out: Samples, start: int, end: int) -> None:
        address = out.ctypes.data
        while start < end:
            muting = False
            if self._frames == self._next_sweep:
                self._next_sweep += SWEEP_FRAMES
                muting = self._tails.mute_faded(self._frames / SAMPLE_RATE)
            frames = min(end - start, MUTE_FRAMES if muting else self._next_sweep - self._frames)
            self._write(self._handle, frames, address, 2 * start, 2, address, 2 * start + 1, 2)
            if muting:
                self._tails.end_muted()
            start, self._frames = start + frames, self._frames + frames

    def close(self) -> None:
        self._synth.delete()


class PlainTone:
    """A fading sine for each pitched note."""

    FADE_PER_S, RELEASE_PER_S, SILENT = 1.5, 40.0, 1e-4

    def __init__(self) -> None:
        self._drums = {DRUM_CHANNEL}
        self._voices: dict[tuple[int, int], list[float]] = {}  # level, fade rate, age in frames

    def set_drums(self, channel: int, is_drums: bool) -> None:
        (self._drums.add if is_drums else self._drums.discard)(channel)

    def send(self, channel: int, kind: int, first: int, second: int) -> None:
        if kind == 0x90 and second and channel not in self._drums:
            self._voices[channel, first] = [0.05 * (second / 127) ** 2, self.FADE_PER_S, 0]
        elif kind in (0x80, 0x90) and (channel, first) in self._voices:
            self._voices[channel, first][1] = self.RELEASE_PER_S

    def render(self, out: Samples, start: int, end: int) -> None:
        time_s = np.arange(end - start, dtype=np.float32) / SAMPLE_RATE
        mix = np.zeros_like(time_s)
        for key, (level, fade, age) in list(self._voices.items()):
            hertz = 440 * 2 ** ((key[1] - 69) / 12)
            mix += level * np.exp(-fade * time_s) * np.sin(2 * np.pi * (hertz * time_s + hertz * age / SAMPLE_RATE % 1))
            self._voices[key] = [level * float(np.exp(-fade * len(mix) / SAMPLE_RATE)), fade, age + len(mix)]
            if self._voices[key][0] < self.SILENT:
                del self._voices[key]
        out[start:end] = mix[:, None]

    def close(self) -> None:
        self._voices.clear()
