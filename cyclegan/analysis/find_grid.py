"""Decides which grid a song is on: the file's, the file's shifted, or one tracked by ear."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cyclegan.analysis.accents import FRAMES_PER_S
from cyclegan.analysis.beat_tracking import tracked_grid
from cyclegan.song.grid import COMPOUND_BEAT_STEPS, Grid, steady_grid, written_grid
from cyclegan.song.regrid import adjusted
from cyclegan.song.song import DEFAULT_TEMPO_US, TEMPO, Floats, Song
from cyclegan.song.sounding import audible_notes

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
    onsets = np.unique(audible_notes(song)["start"]).astype(float)
    too_short = len(onsets) < FEWEST_ONSETS or song.duration_s < SHORTEST_S
    quantised = not too_short and _quantised_share(onsets, written) > QUANTISED_SHARE
    written_out = quantised and (_has_odd_bars(written) or _is_compound(written))
    if too_short or written_out:
        return written
    ear = _Ear(song, onsets, listen(song))
    beats, lengths = written.beat_ticks[:-1], np.diff(written.beat_ticks)
    by_phase = np.array([ear.beats(beats + phase * lengths) for phase in PHASES])
    return _tracked_if_better(ear, written, by_phase, quantised) or _with_best_bar_lines(ear, written, by_phase)


@dataclass(frozen=True)
class _Ear:
    """How clearly the network hears beats or bar lines in given places."""

    song: Song
    onsets: Floats
    heard: Floats

    def beats(self, ticks: Floats) -> float:
        return self._mean(self.heard[0], ticks)

    def bars(self, grid: Grid) -> float:
        downbeats = grid.beat_ticks[:-1][grid.is_downbeat]
        starts_on_one = (np.abs(downbeats - self.onsets[0]) < ON_THE_BEAT * self.song.ticks_per_beat).any()
        return self._mean(self.heard[1], downbeats) * (FIRST_NOTE_BONUS if starts_on_one else 1)

    def _mean(self, chances: Floats, ticks: Floats) -> float:
        ticks = ticks[(ticks >= self.onsets[0] - self.song.ticks_per_beat / 8) & (ticks <= self.onsets[-1])]
        frames = self.song.seconds(ticks) * FRAMES_PER_S
        return float(np.interp(frames, np.arange(len(chances)), chances).mean()) if len(ticks) else 0.0


def _tracked_if_better(ear: _Ear, written: Grid, by_phase: Floats, quantised: bool) -> Grid | None:
    """`by_phase` is how clearly the file's beats are heard, when delayed by each of PHASES."""
    clearest, phase = by_phase.max(), float(PHASES[by_phase.argmax()])
    tempo_was_set = {int.from_bytes(event.data[2:5]) for event in ear.song.meta_events(TEMPO)} - {DEFAULT_TEMPO_US}
    # However loosely it is played, a song recorded to a click keeps returning to the file's beats.
    follows_click = quantised or clearest > CLICK_CONTRAST * by_phase.mean()
    if clearest >= CLEARLY_HEARD or (follows_click and tempo_was_set):
        return None
    tracked = tracked_grid(ear.song, ear.heard)
    fits = clearest > ear.beats(tracked.beat_ticks) * (QUANTISED_BEAT_MARGIN if quantised else BEAT_MARGIN)
    return None if fits or _agreement(tracked, written, phase) >= LEAST_AGREEMENT else tracked


def _with_best_bar_lines(ear: _Ear, written: Grid, by_phase: Floats) -> Grid:
    """The file's tempo is right; its bar lines may not be."""
    phase = _exact_phase(ear.onsets, written, float(PHASES[by_phase.argmax()]))
    off_beat = abs(phase) > ON_THE_BEAT / 2 and by_phase[0] < PHASE_MARGIN * by_phase.max()
    per_bar = written.beats_per_bar
    if not _is_compound(written) and (per_bar == 1 or (off_beat and per_bar in (2, 4))):
        return _in_four_or_three(ear, phase)  # The file's meter is probably just the sequencer's default.
    beats_to_try = 1 if _has_odd_bars(written) and not off_beat else min(per_bar, 12)
    shifts = [adjusted(written, beat + phase * off_beat) for beat in range(beats_to_try)]
    best = max(range(len(shifts)), key=lambda beat: ear.bars(shifts[beat]))
    margin = HALF_BAR_MARGIN if 2 * best == per_bar else BAR_MARGIN
    is_wrong = off_beat or ear.bars(written) < margin * ear.bars(shifts[best])
    return replace(shifts[best], origin="shifted") if is_wrong else written


def _in_four_or_three(ear: _Ear, phase: float) -> Grid:
    beat_ticks = ear.song.ticks_per_beat
    four, three = (
        max((steady_grid(ear.song, (phase + beat) * beat_ticks, count) for beat in range(count)), key=ear.bars)
        for count in (4, 3)
    )
    return three if ear.bars(four) < WALTZ_MARGIN * ear.bars(three) else four


def _has_odd_bars(grid: Grid) -> bool:
    return len(np.unique(np.diff(grid.first_steps[grid.bar_beats])[:-1])) > 1


def _is_compound(grid: Grid) -> bool:
    return bool((grid.beat_steps == COMPOUND_BEAT_STEPS).any())


def _from_nearest(values: Floats, spacing: float) -> Floats:
    return (values + spacing / 2) % spacing - spacing / 2


def _quantised_share(onsets: Floats, grid: Grid) -> float:
    beats = grid.in_beats(onsets)
    return float(((np.abs(_from_nearest(beats, 1 / 8)) < 0.006) | (np.abs(_from_nearest(beats, 1 / 6)) < 0.006)).mean())


def _agreement(tracked: Grid, written: Grid, phase: float) -> float:
    """The share of tracked beats that fall on the file's beats, or on its half beats when they come twice as fast."""
    beats = written.in_beats(tracked.beat_ticks) - phase
    spacing = 0.5 if abs(np.median(np.diff(beats)) - 0.5) < 0.05 else 1.0
    return float((np.abs(_from_nearest(beats, spacing)) < ON_THE_BEAT).mean())


def _exact_phase(onsets: Floats, grid: Grid, phase: float) -> float:
    """From -0.5 to 0.5 beats: where the notes near `phase` really are."""
    near = _from_nearest(grid.in_beats(onsets) - phase, 1)
    near = near[np.abs(near) < ON_THE_BEAT]
    return float((phase + (np.median(near) if len(near) else 0) + 0.5) % 1 - 0.5)
