"""Ends voices that have faded under other notes. FluidSynth follows each down by 96 dB, a third of its work."""

from itertools import takewhile

from cyclegan.render.fluid_library import NUMBER, POINTER, REAL, fluid_method

FADED_DB, FULL_RELEASE_DB = 30, 96
RELEASE, ATTENUATION = 38, 48  # SoundFont generators: in cents of a second, and in tenths of a decibel
AT_ONCE, SILENT = -12000, 1440


class Tails:
    """A release falls evenly in decibels, so its age says how far."""

    def __init__(self, synth: int, most_voices: int) -> None:
        self._list = fluid_method("synth_get_voicelist", POINTER, NUMBER, NUMBER, result=None)
        self._count = fluid_method("synth_get_active_voice_count")
        self._note, self._is_on, self._is_sustained, self._is_sostenuto = (
            fluid_method(f"voice_{name}") for name in ("get_id", "is_on", "is_sustained", "is_sostenuto")
        )
        self._get = fluid_method("voice_gen_get", NUMBER, result=REAL)
        self._set = fluid_method("voice_gen_set", NUMBER, REAL, result=None)
        self._update = fluid_method("voice_update_param", NUMBER, result=None)
        self._synth, self._voices = synth, (POINTER * (most_voices + 1))()
        self._faded_at: dict[tuple[int, int], float] = {}
        self._muted: list[int] = []

    def mute_faded(self, now_s: float) -> bool:
        """A mute glides over the next block of frames, where an end alone would click."""
        self._list(self._synth, self._voices, len(self._voices), -1)
        earlier, self._faded_at = self._faded_at, {}
        is_masked = False  # In a rest, and after the last chord, every tail is heard out.
        for voice in takewhile(bool, self._voices):
            if self._is_on(voice):
                is_masked = True
                continue
            key = voice, self._note(voice)
            if (faded_at := earlier.get(key)) is None:
                if self._is_sustained(voice) or self._is_sostenuto(voice):
                    continue
                faded_at = now_s + 2 ** (self._get(voice, RELEASE) / 1200) * FADED_DB / FULL_RELEASE_DB
            self._faded_at[key] = faded_at
        self._muted = [voice for (voice, _), faded_at in self._faded_at.items() if is_masked and faded_at <= now_s]
        self._change_muted(ATTENUATION, SILENT)
        return bool(self._muted)

    def end_muted(self) -> None:
        """Call before the next note, which might be given one of these voices."""
        self._change_muted(RELEASE, AT_ONCE)
        self._muted = []

    def _change_muted(self, generator: int, value: float) -> None:
        for voice in self._muted:
            self._set(voice, generator, value)
            self._update(voice, generator)
        self._count(self._synth)  # Changes to voices reach the mixer only with the next call to the synthesiser.
