"""Strikes with their lengths, written as a pattern."""

from collections.abc import Sequence
from math import gcd

from cyclegan.arranger.like.frame import TICKS, Frame
from cyclegan.arranger.like.transcript import Hit
from cyclegan.arranger.style import HOLD, REST, Bar, Pattern

LEGATO = 0.7


def written(bars: Sequence[dict[int, Hit]], is_drum: bool, frame: Frame) -> Pattern:
    """A note that nearly reaches the next is held to it. Any other lasts whole eighths."""
    hits = {index * frame.ticks + tick: hit for index, bar in enumerate(bars) for tick, hit in bar.items()}
    total, ticks = len(bars) * frame.ticks, sorted(hits)
    signs = [REST] * total
    for tick, following in zip(ticks, [*ticks[1:], *(first + total for first in ticks[:1])], strict=True):
        length, end = hits[tick].length, following
        if length < LEGATO * (following - tick):
            ends = [end for end in range(tick + 1, following) if end % TICKS in frame.eighths]
            end = min([*ends, following], key=lambda end: abs(end - tick - length))
        for held in range(tick + 1, tick + 1 if is_drum else end):
            signs[held % total] = HOLD
        signs[tick] = hits[tick].sign
    words = [_word(signs[beat : beat + TICKS], is_drum, frame.swing) for beat in range(0, total, TICKS)]
    beats = frame.ticks // TICKS
    pattern: list[Bar] = [tuple(words[first : first + beats]) for first in range(0, len(words), beats)]
    return tuple(dict.fromkeys(pattern))


def _word(signs: list[str], is_drum: bool, swing: bool) -> str:
    """In as few signs as will do. In swing, two signs are the long and the short eighth."""
    strikes = [tick for tick, sign in enumerate(signs) if sign not in (HOLD, REST)]
    stops = [tick for tick in range(1, TICKS) if signs[tick] == REST != signs[tick - 1] and not is_drum]
    step = gcd(TICKS, *strikes, *stops)
    if gcd(TICKS, *strikes) == 4:
        step = 4  # A triplet's notes last thirds.
    word = "".join(signs[::step])
    return word[0] + word[2] if swing and len(word) == 3 and 4 not in strikes else word
