"""Drums that a sequencer left on an ordinary channel, known by their track's name and their notes together."""

import re

import numpy as np
from numpy.typing import NDArray

KIT_PROGRAMS = frozenset((0, 1, 8, 16, 24, 25, 32, 40, 48))
KICKS, SNARES, HATS, TOMS = (35, 36), (37, 38, 39, 40), (42, 44, 46), (41, 43, 45, 47, 48, 50)
CYMBALS, HAND_DRUMS, SHAKEN = (49, 51, 52, 53, 55, 57, 59), (60, 61, 62, 63, 64), (54, 56, 69, 70, 82)
KIT = rb"drum(s|z|kit|set|mer|track)?|kit|batt?eri[ae]|schlagzeug|trummor"
KIT_IN_JAPANESE = b"|".join(re.escape("ドラム".encode(coding)) for coding in ("utf_8", "cp932"))
# A name, General MIDI's keys for it, and the share of the notes that must be on those.
NAMES = tuple(
    (re.compile(rb"(?i)(?<![a-z])(%b)(?![a-z])" % words), keys, share)
    for words, keys, share in (
        (KIT + b"|" + KIT_IN_JAPANESE, KICKS + SNARES + HATS + (51,), 0.6),
        (rb"perc(ussions?)?", KICKS + SNARES + HATS + HAND_DRUMS + SHAKEN, 0.9),
        (rb"kick|bass ?drum", KICKS, 0.9),
        (rb"snare|claps?|rim ?shot", SNARES, 0.9),
        (rb"(hi(gh)?.?)?hats?", HATS, 0.9),
        (rb"toms", TOMS, 0.9),
        (rb"cymbals?|crash|ride", CYMBALS, 0.9),
        (rb"congas?|bongos?", HAND_DRUMS, 0.9),
        (rb"tambourine|cowbell|cabasa|maracas|shaker", SHAKEN, 0.9),
    )
)
PITCHED_NAME = re.compile(
    rb"(?i)steel|taiko|melod|timp|kettle|tongue|hang|tuned|chrom|organ|piano|guitar|vibe|marimba|bass(?! ?drum)"
)


def are_named_drums(name: bytes, programs: set[int], pitches: NDArray[np.int16]) -> bool:
    """`programs` are those that the track itself asks for."""
    if PITCHED_NAME.search(name) or not programs <= KIT_PROGRAMS:
        return False
    return any(words.search(name) and np.isin(pitches, keys).mean() >= share for words, keys, share in NAMES)
