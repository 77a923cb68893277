"""A song's keys: those that last long enough to deserve a signature."""

from collections import Counter

import numpy as np

from cyclegan.analysis.chord_network import ChordLogits
from cyclegan.analysis.search import as_spans, log_shares, steadiest
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Key, Keys

CHANGE_COST, MOST_DOUBT_PER_BEAT = 45.0, 3.0


def found_keys(logits: ChordLogits, grid: Grid) -> Keys:
    """They change on bar lines. No beat counts for much, so that a few strange chords are not a modulation."""
    by_bar = np.add.reduceat(log_shares(logits.key).clip(min=-MOST_DOUBT_PER_BEAT), grid.bar_beats[:-1])
    return as_spans(
        [Key(number // 2, bool(number % 2)) for number in steadiest(by_bar, CHANGE_COST)[grid.bar_of_beat].tolist()]
    )


def main_key(keys: Keys) -> Key:
    """The one that it starts and ends in, or else the one that it is in for longest."""
    if keys[0].value == keys[-1].value:
        return keys[0].value
    beats: Counter[Key] = Counter()
    for start, end, key in keys:
        beats[key] += round(end - start)
    return beats.most_common(1)[0][0]
