"""Drum parts for the ensembles. They are written straight; the feel swings them with everything else."""

import numpy as np

from cyclegan.gan.places import beat_places
from cyclegan.song.grid import COMPOUND_BEAT_STEPS, Grid
from cyclegan.song.song import Notes, new_notes

KICK, SNARE, CLOSED_HAT, PEDAL_HAT, CRASH, RIDE = 36, 38, 42, 44, 49, 51
Hit = tuple[int, bool, float]  # drum, on the off-beat, loudness against the band's

# One list for each beat of a 4/4 bar; other meters take the beats that theirs are most like.
_JAZZ_STRONG: list[Hit] = [(RIDE, False, 0.8), (KICK, False, 0.35)]
_JAZZ_WEAK: list[Hit] = [(RIDE, False, 0.9), (PEDAL_HAT, False, 0.75), (RIDE, True, 0.62)]
_HATS: list[Hit] = [(CLOSED_HAT, False, 0.85), (CLOSED_HAT, True, 0.6)]
PATTERNS: dict[str, list[list[Hit]]] = {
    "jazz": [_JAZZ_STRONG, _JAZZ_WEAK, _JAZZ_STRONG, _JAZZ_WEAK],
    "pop": [
        [*_HATS, (KICK, False, 1.15)],
        [*_HATS, (SNARE, False, 1.05)],
        [*_HATS, (KICK, False, 1.1), (KICK, True, 0.85)],
        [*_HATS, (SNARE, False, 1.05)],
    ],
}
CRASH_EVERY_BARS = 8


def drum_notes(style: str, band: Notes, grid: Grid) -> Notes:
    """Plays in the bars where the band strikes a note, as loud as the band does there."""
    bar_of_beat = grid.bar_of_beat
    bar_of_note = (
        np.searchsorted(grid.first_steps[grid.bar_beats], grid.nearest_step(band["start"]), "right") - 1
    ).clip(0)
    bars = len(grid.bar_beats)
    struck = np.bincount(bar_of_note, minlength=bars)
    loudness = np.bincount(bar_of_note, band["velocity"], bars) / np.maximum(struck, 1)
    first_bar = bar_of_note.min() + (grid.first_full_bar_step > 0 and bar_of_note.min() == 0)
    hits, last_tick, places = [], band["end"].max(), beat_places(grid)
    for beat in np.flatnonzero((struck[bar_of_beat] > 0) & (bar_of_beat >= first_bar)):
        tick, length = grid.beat_ticks[beat], grid.beat_ticks[beat + 1] - grid.beat_ticks[beat]
        off_beat = length * (
            2 / 3 if grid.beat_steps[beat] == COMPOUND_BEAT_STEPS else grid.beat_steps[beat] ** -1.0 * 2
        )
        pattern = PATTERNS[style][places[beat]]
        if style == "pop" and grid.is_downbeat[beat] and (bar_of_beat[beat] - first_bar) % CRASH_EVERY_BARS == 0:
            pattern = [*pattern, (CRASH, False, 0.9)]
        for drum, is_off, level in pattern:
            if off_beat < length or not is_off:
                start = max(round(tick + is_off * off_beat), 0)
                hits.append(
                    (start, start + max(length // 8, 1), drum, np.clip(level * loudness[bar_of_beat[beat]], 1, 127))
                )
    rows = np.array([hit for hit in hits if hit[0] < last_tick]).reshape(-1, 4)
    return new_notes(rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3], 0)
