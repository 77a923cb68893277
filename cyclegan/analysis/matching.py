"""Whether a tune has come through."""

import numpy as np

from cyclegan.analysis.heard import Heard
from cyclegan.perform.whole_tune import FURTHEST_BEATS, least_length
from cyclegan.song.song import Mask

ROUNDING = 0.01
LEEWAY_BEATS = FURTHEST_BEATS + ROUNDING
OCTAVES = range(-24, 37, 12)


def matched_notes(tune: Heard, played: Heard) -> Mask:
    """Notes played within a third of a beat, for three quarters of their length or all but a third of a beat.

    The tune may have moved by octaves, as a whole.
    """
    if not len(tune) or not len(played):
        return np.zeros(len(tune), bool)
    lane = max(tune.end.max(), played.end.max()) + 2
    order = np.lexsort((played.start, played.pitch))
    places, lengths = (played.pitch * lane + played.start)[order], (played.end - played.start)[order]
    needed = least_length(tune.end - tune.start) - ROUNDING

    def matched(shift: int) -> Mask:
        wanted = (tune.pitch + shift) * lane + tune.start
        near = (np.searchsorted(places, wanted)[:, None] + (-1, 0)).clip(0, len(places) - 1)
        return np.asarray(
            ((np.abs(places[near] - wanted[:, None]) <= LEEWAY_BEATS) & (lengths[near] >= needed[:, None])).any(1)
        )

    return max(map(matched, OCTAVES), key=np.count_nonzero)
