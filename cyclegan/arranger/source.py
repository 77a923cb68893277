"""What the arranger takes from the song besides its tune: the lead sheet, a fade, and a count-in."""

from collections.abc import Sequence

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.song.harmony import Span
from cyclegan.song.played import Played
from cyclegan.song.song import Floats

LONGEST_COUNT_IN_BARS = 2
KIT_KEYS = range(27, 88)  # General MIDI 2 has a drum on these.


def lead_sheet(analysis: Analysis, tune: Sequence[Played], transpose: int = 0, speed: float = 1) -> LeadSheet:
    """`tune` is already in the new key."""
    grid, heard = analysis.grid, analysis.heard
    return LeadSheet(
        grid,
        grid.beat_lengths_s(analysis.song) / speed,
        tuple(tune),
        tuple(Span(start, end, chord and chord.transposed(transpose)) for start, end, chord in analysis.chords),
        tuple(Span(start, end, key.transposed(transpose)) for start, end, key in analysis.keys),
        analysis.sections,
        float(heard.start[-1]),
        min(float(heard.ring_end.max()), len(grid.beat_steps)),
    )


def fade(analysis: Analysis) -> Floats:
    """How far the whole band is turned down in each beat: the loudest instrument, against its usual level."""
    heard, beats = analysis.heard, len(analysis.grid.beat_steps)
    usual = np.ones(heard.instrument.max() + 1)
    for instrument in np.unique(heard.instrument):
        usual[instrument] = np.percentile(heard.level[heard.instrument == instrument], 75)
    levels = np.zeros(beats)
    np.maximum.at(levels, heard.start.astype(np.int64).clip(max=beats - 1), heard.level / usual[heard.instrument])
    struck = np.flatnonzero(levels)
    return np.asarray(np.interp(np.arange(beats), struck, levels[struck]))


def count_in(analysis: Analysis) -> list[Played]:
    """The drums' notes in the bar or two before anyone else plays."""
    song, grid = analysis.song, analysis.grid
    drums = song.notes[song.of_kind("drums") & np.isin(song.notes["pitch"], KIT_KEYS)]
    start, end = (grid.in_beats(drums[edge]) for edge in ("start", "end"))
    entry = next((span.start for span in analysis.chords if span.value), 0)
    rows = np.flatnonzero((start < entry - 0.1) & (start > entry - LONGEST_COUNT_IN_BARS * grid.beats_per_bar - 0.1))
    return [Played(start[row], end[row], *drums[["pitch", "velocity", "origin"]][row].tolist()) for row in rows]
