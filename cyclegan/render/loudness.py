"""Loudness after ITU-R BS.1770, and the gains that make songs equally loud without clipping."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cyclegan.render.tone import SAMPLE_RATE, Samples
from cyclegan.song.song import Floats

WINDOW_FRAMES = SAMPLE_RATE * 2 // 5
AIM_LUFS, HIGHEST_PEAK, MOST_GAIN = -21.0, 10 ** (-1 / 20), 300.0
SILENT, GATE = 1e-12, 0.1
# The standard's two filters, as it gives them for 48 kHz: numerators and denominators.
SHELF = (1.53512485958697, -2.69169618940638, 1.19839281085285), (1.0, -1.69065929318241, 0.73248077421585)
HIGH_PASS = (1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)


def window_powers(samples: Samples) -> Floats:
    """Of whole windows, weighted as the ear weighs them. The standard's windows overlap; these do not."""
    both = np.ascontiguousarray(samples).view(np.complex64)  # The sides' powers add up, so one transform serves both.
    spectra = np.fft.fft(both.reshape(-1, WINDOW_FRAMES), norm="ortho")  # The default would widen to float64.
    return np.asarray((np.square(spectra.view(np.float32)) * _weights()).sum(1), float)


def gated_power(powers: Floats) -> float:
    """Rests do not count."""
    heard = powers[powers > SILENT]
    return float(heard[heard > GATE * heard.mean()].mean()) if len(heard) else SILENT


def lufs(power: float) -> float:
    return float(10 * np.log10(power) - 0.691)


def equal_gains(powers: Sequence[float], peaks: Sequence[float]) -> list[float]:
    """If one of them would clip at our usual loudness, all are turned down alike."""
    gains = [min(10 ** ((AIM_LUFS - lufs(power)) / 20), MOST_GAIN) for power in powers]
    excess = max(1.0, *(gain * peak / HIGHEST_PEAK for gain, peak in zip(gains, peaks, strict=True)))
    return [gain / excess for gain in gains]


def peak_of(samples: Samples) -> float:
    return max(float(samples.max(initial=0)), -float(samples.min(initial=0)), 1e-9)


@cache
def _weights() -> NDArray[np.float32]:
    turn = np.exp(2j * np.pi * np.fft.fftfreq(WINDOW_FRAMES, 1 / SAMPLE_RATE) / 48_000)
    gain = np.prod([np.polyval(over, turn) / np.polyval(under, turn) for over, under in (SHELF, HIGH_PASS)], 0)
    return np.asarray(np.abs(gain) ** 2 / WINDOW_FRAMES, np.float32).repeat(2)
