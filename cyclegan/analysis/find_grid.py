"""Decides which grid a song is on: the file's, the file's shifted, or one tracked by ear."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cyclegan.analysis.accents import FRAMES_PER_S
from cyclegan.analysis.beat_tracking import tracked_grid
from cyclegan.song.grid import COMPOUND_BEAT_STEPS, Grid, steady_grid, written_grid
from cyclegan.song.regrid import adjusted
from cyclegan.song.song import DEFAULT_TEMPO_US, TEMPO, Floats, Song

FEWEST_ONSETS, SHORTEST_S = 24, 8.0
PHASES = np.arange(48) / 48
ON_THE_BEAT = 0.09  # beats
# The file is overruled only when it is heard this much less than the alternative.
BEAT_MARGIN, QUANTISED_BEAT_MARGIN, BAR_MARGIN, HALF_BAR_MARGIN, WALTZ_MARGIN = 0.6, 0.15, 0.25, 0.1, 0.6
PHASE_MARGIN = 0.33
FIRST_NOTE_BONUS = 1.3  # Where the ear cannot decide, songs tend to start on a bar line.
CLEARLY_HEARD, CLICK_CONTRAST = 0.55, 1.35
LEAST_AGREEMENT = 0.6
QUANTISED_SHARE = 0.8


def find_grid(song: Song, listen: Callable[[Song], Floats]) -> Grid:
    """`listen` gives (2, frames) probabilities of a beat and a downbeat."""
    written = written_grid(song)
    onsets = np.unique(song.notes["start"]).astype(float)
    if len(onsets) < FEWEST_ONSETS or song.duration_s < SHORTEST_S:
        return written
    quantised = _quantised_share(onsets, written) > QUANTISED_SHARE
    odd_bars = len(np.unique(np.diff(written.first_steps[written.bar_beats])[:-1])) > 1
    compound = bool((written.beat_steps == COMPOUND_BEAT_STEPS).any())
    if quantised and (odd_bars or compound):  # Someone wrote these bars out.
        return written
    heard = listen(song)

    def hearing(row: int, ticks: Floats) -> float:
        ticks = ticks[(ticks >= onsets[0] - song.ticks_per_beat / 8) & (ticks <= onsets[-1])]
        return (
            float(np.interp(song.seconds(ticks) * FRAMES_PER_S, np.arange(heard.shape[1]), heard[row]).mean())
            if len(ticks)
            else 0.0
        )

    beats, lengths = written.beat_ticks[:-1], np.diff(written.beat_ticks)
    by_phase = np.array([hearing(0, beats + phase * lengths) for phase in PHASES])
    phase = float(PHASES[by_phase.argmax()])
    tempo_was_set = {int.from_bytes(event.data[2:5]) for event in song.meta_events(TEMPO)} - {DEFAULT_TEMPO_US}
    # However loosely it is played, a song recorded to a click keeps returning to the file's beats.
    follows_click = quantised or by_phase.max() > CLICK_CONTRAST * by_phase.mean()
    if by_phase.max() < CLEARLY_HEARD and not (follows_click and tempo_was_set):
        tracked = tracked_grid(song, heard)
        fits = by_phase.max() > hearing(0, tracked.beat_ticks) * (QUANTISED_BEAT_MARGIN if quantised else BEAT_MARGIN)
        if not fits and _agreement(tracked, written, phase) < LEAST_AGREEMENT:
            return tracked

    phase = _exact_phase(onsets, written, phase)
    off_beat = abs(phase) > ON_THE_BEAT / 2 and by_phase[0] < PHASE_MARGIN * by_phase.max()

    def bars_heard(grid: Grid) -> float:
        downbeats = grid.beat_ticks[:-1][grid.is_downbeat]
        starts_on_one = (np.abs(downbeats - onsets[0]) < ON_THE_BEAT * song.ticks_per_beat).any()
        return hearing(1, downbeats) * (FIRST_NOTE_BONUS if starts_on_one else 1)

    per_bar = written.beats_per_bar
    if not compound and (per_bar == 1 or (off_beat and per_bar in (2, 4))):  # Probably just the sequencer's default.
        four, three = (
            max(
                (steady_grid(song, (phase + beat) * song.ticks_per_beat, count) for beat in range(count)),
                key=bars_heard,
            )
            for count in (4, 3)
        )
        return three if bars_heard(four) < WALTZ_MARGIN * bars_heard(three) else four
    if odd_bars and not off_beat:
        return written
    shifts = [adjusted(written, beat + phase * off_beat) for beat in range(min(per_bar, 12))]
    best = max(range(len(shifts)), key=lambda beat: bars_heard(shifts[beat]))
    margin = HALF_BAR_MARGIN if 2 * best == per_bar else BAR_MARGIN
    if off_beat or bars_heard(written) < margin * bars_heard(shifts[best]):
        return replace(shifts[best], origin="shifted")
    return written


def _in_beats(ticks: Floats, grid: Grid) -> Floats:
    return np.interp(ticks, grid.beat_ticks, np.arange(len(grid.beat_ticks)))


def _from_nearest(values: Floats, spacing: float) -> Floats:
    return (values + spacing / 2) % spacing - spacing / 2


def _quantised_share(onsets: Floats, grid: Grid) -> float:
    beats = _in_beats(onsets, grid)
    return float(((np.abs(_from_nearest(beats, 1 / 8)) < 0.006) | (np.abs(_from_nearest(beats, 1 / 6)) < 0.006)).mean())


def _agreement(tracked: Grid, written: Grid, phase: float) -> float:
    """The share of tracked beats that fall on the file's beats, or on its half beats when they come twice as fast."""
    beats = _in_beats(tracked.beat_ticks, written) - phase
    spacing = 0.5 if abs(np.median(np.diff(beats)) - 0.5) < 0.05 else 1.0
    return float((np.abs(_from_nearest(beats, spacing)) < ON_THE_BEAT).mean())


def _exact_phase(onsets: Floats, grid: Grid, phase: float) -> float:
    """From -0.5 to 0.5 beats: where the notes near `phase` really are."""
    near = _from_nearest(_in_beats(onsets, grid) - phase, 1)
    near = near[np.abs(near) < ON_THE_BEAT]
    return float((phase + (np.median(near) if len(near) else 0) + 0.5) % 1 - 0.5)
