"""Follows beats and bars through a performance, given how likely each frame is to be one."""

import numpy as np

from cyclegan.analysis.accents import FRAMES_PER_S
from cyclegan.song.grid import STEPS_PER_BEAT, Grid
from cyclegan.song.song import Floats, Ints, Mask, Song
from cyclegan.song.sounding import audible_notes

INTERVALS = np.arange(8, 61)  # frames between beats: 300 down to 40 a minute
STEADINESS = 14.0  # cost of a change of tempo, per unit of its logarithm
BEAT_BONUS = 1.0
ODD_BAR_COST = 12.0
SNAP_S = 0.045


def tracked_grid(song: Song, heard: Floats) -> Grid:
    """`heard` is (2, frames): the probability of a beat, and of a downbeat."""
    frames = _beat_frames(heard[0])
    is_downbeat, per_bar = _bar_lines(heard[1, frames] / np.maximum(heard[0, frames], heard[1, frames]))
    beats_s = _snapped(frames / FRAMES_PER_S, np.sort(song.seconds(audible_notes(song)["start"])))
    first_s, last_s = np.diff(beats_s)[[0, -1]]
    before, after = int(np.ceil(beats_s[0] / first_s)), int((song.duration_s - beats_s[-1]) // last_s) + 2
    lead_in, run_out = np.arange(-before, 0), np.arange(1, max(after, 1) + 1)
    beats_s = np.concatenate([beats_s[0] + first_s * lead_in, beats_s, beats_s[-1] + last_s * run_out])
    is_downbeat = np.concatenate(
        [
            (lead_in - is_downbeat.argmax()) % per_bar == 0,
            is_downbeat,
            (run_out + is_downbeat[::-1].argmax()) % per_bar == 0,
        ]
    )
    return Grid(song.ticks(beats_s), np.full(len(beats_s) - 1, STEPS_PER_BEAT), is_downbeat[:-1], "tracked")


def _log_odds(probability: Floats) -> Floats:
    clipped = probability.clip(0.01, 0.99)
    return np.asarray(np.log(clipped / (1 - clipped)))


def _beat_frames(probability: Floats) -> Ints:
    """Viterbi over (frame of a beat, frames since the beat before)."""
    reward = _log_odds(probability) + BEAT_BONUS
    frames, longest, columns = len(reward), INTERVALS[-1], np.arange(len(INTERVALS))
    slope = (STEADINESS * np.log(INTERVALS)).astype(np.float32)
    score = np.zeros((longest + frames, len(INTERVALS)), np.float32)
    best_onward = score.copy()
    # No beat follows another within the shortest interval, so that many frames are settled at once.
    for first in range(longest, longest + frames, INTERVALS[0]):
        rows = np.arange(first, min(first + INTERVALS[0], longest + frames))
        score[rows] = here = best_onward[rows[:, None] - INTERVALS, columns] + reward[rows - longest, None]
        from_faster = np.maximum.accumulate(here + slope, 1) - slope
        best_onward[rows] = np.maximum(from_faster, np.maximum.accumulate((here - slope)[:, ::-1], 1)[:, ::-1] + slope)
    ending = np.where(np.arange(longest)[::-1, None] < INTERVALS, score[-longest:], -np.inf)
    row, column = np.unravel_index(ending.argmax(), ending.shape)
    beat, beats = frames + int(row), []
    while beat >= longest:
        beats.append(beat - longest)
        beat -= INTERVALS[column]
        column = (score[beat] - np.abs(slope - slope[column])).argmax()
    return np.array(beats[::-1])


def _bar_lines(probability: Floats) -> tuple[Mask, int]:
    """Bars of four beats or of three, with an odd one where the evidence is worth it."""
    reward = _log_odds(probability) + BEAT_BONUS
    best = (-np.inf, np.zeros(len(reward), bool), 4)
    for per_bar in (4, 3):
        lengths = np.arange(2, 7)
        cost = ODD_BAR_COST * (lengths != per_bar)
        score, previous = reward.copy(), np.full(len(reward), -1)
        for beat in range(per_bar, len(reward)):
            options = np.where(lengths <= beat, score[(beat - lengths).clip(0)] - cost, -np.inf)
            score[beat] += options.max()
            previous[beat] = beat - lengths[options.argmax()]
        beat = max(len(reward) - per_bar, 0) + int(score[-per_bar:].argmax())
        total, is_downbeat = score[beat], np.zeros(len(reward), bool)
        while beat >= 0:
            is_downbeat[beat], beat = True, previous[beat]
        total -= BEAT_BONUS * is_downbeat.sum()
        if total > best[0]:
            best = (total, is_downbeat, per_bar)
    return best[1:]


def _snapped(beats_s: Floats, onsets_s: Floats) -> Floats:
    """Each beat moved to the middle of the notes struck on it."""
    first, end = np.searchsorted(onsets_s, beats_s - SNAP_S), np.searchsorted(onsets_s, beats_s + SNAP_S)
    return np.where(end > first, onsets_s[((first + end) // 2).clip(max=len(onsets_s) - 1)], beats_s)
