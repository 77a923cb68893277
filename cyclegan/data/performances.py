"""There is no labelled jazz performance, so the arranger plays lead sheets to make some."""

from dataclasses import replace

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.arrange import arrange
from cyclegan.arranger.melody import tune_notes
from cyclegan.arranger.polish import playable
from cyclegan.arranger.source import lead_sheet
from cyclegan.arranger.style import Style
from cyclegan.data.labelled import Labelled
from cyclegan.options import Corrections
from cyclegan.perform.seating import with_band
from cyclegan.song.harmony import Chords, Span
from cyclegan.song.played import MELODY


def performed(sheet: Labelled, style: Style, take: int = 1, reharmonise: float = 0) -> Labelled:
    """Labelled with the chords that the band really plays."""
    song, grid = sheet.song, sheet.grid
    analysis, beats = Analysis(song, Corrections(melody="1"), grid), len(grid.beat_steps)
    chords: Chords = (Span(0, sheet.chords[0].start, None), *sheet.chords, Span(sheet.chords[-1].end, beats, None))
    given = lead_sheet(analysis, tune_notes(analysis))
    given = replace(
        given, chords=tuple(span for span in chords if span.end > span.start), keys=tuple(sheet.keys) or given.keys
    )
    written = arrange(given, [style] * len(given.sections), take, reharmonise)
    band = playable(written.band, style.players[MELODY], written.sheet.tune)
    played = with_band(song, np.zeros(len(song.notes), bool), band, grid, range(beats), np.ones(beats))
    return Labelled(played, grid, written.sheet.chords, sheet.keys, played.notes["part"] == 0)
