"""A song's keys: those that last long enough to deserve a signature."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cyclegan.analysis.chord_network import ChordLogits
from cyclegan.analysis.search import as_spans, log_shares, steadiest
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Key, Keys, Section

CHANGE_COST, MID_SECTION_COST, MOST_DOUBT_PER_BEAT = 42.0, 15.0, 3.0


def found_keys(logits: ChordLogits, grid: Grid, sections: Sequence[Section]) -> Keys:
    """They change on bar lines, and rather with a section. No beat counts for much: odd chords are no modulation."""
    by_bar = np.add.reduceat(log_shares(logits.key).clip(min=-MOST_DOUBT_PER_BEAT), grid.bar_beats[:-1])
    costs = np.full(len(by_bar), CHANGE_COST + MID_SECTION_COST)
    costs[[section.first_bar for section in sections]] = CHANGE_COST
    numbers = steadiest(by_bar, costs)[grid.bar_of_beat].tolist()
    return as_spans([Key(number // 2, bool(number % 2)) for number in numbers])


def main_key(keys: Keys) -> Key:
    """The one that it starts and ends in, or else the one that it is in for longest."""
    if keys[0].value == keys[-1].value:
        return keys[0].value
    beats: Counter[Key] = Counter()
    for start, end, key in keys:
        beats[key] += round(end - start)
    return beats.most_common(1)[0][0]
