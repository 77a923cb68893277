"""One room for every song and player, so that no side wins by its reverb, and stems add up to their mix."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cyclegan.render.tone import SAMPLE_RATE, Samples

BLOCK_FRAMES, ROOM_FRAMES = 2 * SAMPLE_RATE, SAMPLE_RATE
WET_DB, DELAY_S = -14.0, 0.018
LOWEST_HZ = 220.0  # The bass and the kick stay dry.
BANDS_HZ, DECAYS_S = (250, 1000, 3000, 7000, 14000), (1.3, 1.2, 1.0, 0.6, 0.3)  # to fall by 60 dB


def in_the_room(dry: Samples) -> Samples:
    """Takes ROOM_FRAMES and then whole blocks, and returns those blocks, changed in place."""
    centre = dry[:, 0] + dry[:, 1]
    if centre.any():
        heard = sliding_window_view(centre, ROOM_FRAMES + BLOCK_FRAMES)[::BLOCK_FRAMES]
        spectra = np.fft.rfft(heard, norm="ortho")  # The default would widen to float64.
        for side, response in enumerate(_response()):
            wet = np.fft.irfft(spectra * response, norm="ortho")[:, ROOM_FRAMES:]
            dry[ROOM_FRAMES:].reshape(-1, BLOCK_FRAMES, 2)[..., side] += wet
    return dry[ROOM_FRAMES:]


@cache
def _response() -> NDArray[np.complex64]:
    """Noise that dies away, the highs first, and is not the same on the two sides."""
    hertz, time_s = np.fft.rfftfreq(ROOM_FRAMES, 1 / SAMPLE_RATE), np.arange(ROOM_FRAMES) / SAMPLE_RATE
    noise = np.fft.rfft(np.random.RandomState(0).randn(2, ROOM_FRAMES)) * hertz**2 / (hertz**2 + LOWEST_HZ**2)
    echo = np.zeros((2, ROOM_FRAMES))
    for shares, decay_s in zip(np.eye(len(BANDS_HZ)), DECAYS_S, strict=True):
        echo += np.fft.irfft(noise * np.interp(hertz, BANDS_HZ, shares)) * 10 ** (-3 * time_s / decay_s)
    echo *= (time_s / DELAY_S - 1).clip(0, 1)
    response = np.fft.rfft(echo, ROOM_FRAMES + BLOCK_FRAMES)
    middle = np.abs(response[:, np.abs(np.fft.rfftfreq(ROOM_FRAMES + BLOCK_FRAMES, 1 / SAMPLE_RATE) - 1000) < 500])
    return np.asarray(response * 10 ** (WET_DB / 20) / (2 * np.sqrt(np.mean(middle**2))), np.complex64)
