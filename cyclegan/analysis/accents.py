"""What a listener finds the beat from, frame by frame in real time. The file's tempo and bars play no part."""

import numpy as np
from numpy.typing import NDArray

from cyclegan.song.song import Floats, Mask, Notes

FRAMES_PER_S = 40
ACCENTS = 18
DRUM_GROUPS = (
    (35, 36),
    (37, 38, 39, 40),
    (42, 44, 46, 51, 53, 59),
    (49, 52, 55, 57),
)  # kick, snare, hats and rides, crash
HARMONY_WINDOWS = (16, 40, 80)


def accents(notes: Notes, start_s: Floats, end_s: Floats, is_drum: Mask, frames: int) -> NDArray[np.float32]:
    """(ACCENTS, frames) for notes that start within the frames."""
    start = (start_s * FRAMES_PER_S + 0.5).astype(int).clip(0, frames - 1)
    end = (end_s * FRAMES_PER_S + 0.5).astype(int).clip(start + 1, frames)
    pitch = notes["pitch"].astype(int)
    loudness = notes["velocity"] / max(float(notes["velocity"].mean()), 1) if len(notes) else np.zeros(0)

    def per_frame(frame: NDArray[np.int64], weight: Floats | Mask) -> Floats:
        return np.log1p(np.bincount(frame, weight, frames + 1)[:frames])

    rows = [per_frame(start, loudness * is_drum * np.isin(pitch, group)) for group in DRUM_GROUPS]
    rows.append(per_frame(start, loudness * is_drum))
    start, end, pitch, loudness = start[~is_drum], end[~is_drum], pitch[~is_drum], loudness[~is_drum]
    low, high = ((60 - pitch) / 12).clip(0, 2), ((pitch - 60) / 12).clip(0, 2)
    length_s = (end_s - start_s)[~is_drum].clip(0, 4)
    rows += [
        per_frame(start, weight)
        for weight in (loudness * 0 + 1, loudness**3, length_s, low, high, low * length_s, high * length_s)
    ]
    rows.append(per_frame(end, loudness * 0 + 1))
    for weight, windows in ((low * 0 + 1, HARMONY_WINDOWS), (low, HARMONY_WINDOWS[:2])):
        changes = np.bincount(start * 12 + pitch % 12, weight, 12 * (frames + 1)) - np.bincount(
            end * 12 + pitch % 12, weight, 12 * (frames + 1)
        )
        elapsed = np.pad(changes.reshape(-1, 12).cumsum(0).cumsum(0), ((1, 0), (0, 0)))
        rows += [_harmonic_change(elapsed, np.unique(start), window, frames) for window in windows]
    return np.array(rows, np.float32)


def _harmonic_change(elapsed: Floats, onsets: NDArray[np.int64], window: int, frames: int) -> Floats:
    """At each onset, how unlike the pitch classes after it are to those before."""
    before = elapsed[onsets] - elapsed[(onsets - window).clip(0)]
    after = elapsed[(onsets + window).clip(max=frames)] - elapsed[onsets]
    change = np.zeros(frames)
    change[onsets] = 2 - 2 * (before * after).sum(1) / (
        np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1) + 1e-3
    )
    return change
