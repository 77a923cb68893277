"""Which notes go with a chord."""

from functools import cache

from cyclegan.song.harmony import QUALITIES, Chord, Key

DOMINANTS = ("7", "aug7")
GRATES_FROM = 48  # Lower down, a passing note is heard as bass movement and not as harmony.


@cache
def chord_scale(chord: Chord, key: Key) -> frozenset[int]:
    """The key's scale, bent to agree with the chord."""
    steps = {step % 12 for step in chord.intervals}
    in_key = {(tone - chord.root) % 12 for tone in key.scale}
    if chord.root not in key.scale and chord.quality not in ("dim", "dim7", "hdim7"):
        in_key = (in_key - {1, 8}) | {2, 9}  # A borrowed chord brings its own ninth and sixth.
    # For each degree, the plain choice and then the altered one.
    for plain, altered in ((2, 1), (4, 3), (5, 6), (9, 8), (10, 11)):
        if not steps & {plain, altered} or (altered in (6, 8) and altered == chord.intervals[2] and plain == 5):
            steps.add(altered if altered in in_key and plain not in in_key else plain)
    return frozenset((chord.root + step) % 12 for step in steps)


@cache
def grating_classes(chord: Chord) -> frozenset[int]:
    """The other third, the other seventh and the flat ninth. A dominant can bear a flat or a sharp ninth."""
    steps = set(QUALITIES[chord.quality])
    other = {7 - third for third in steps & {3, 4}} | {21 - seventh for seventh in steps & {10, 11}} | {1}
    if chord.quality in DOMINANTS:
        other -= {1, 3}
    return frozenset((chord.root + step) % 12 for step in other) - {*chord.tones, chord.bass}


def suits(chord: Chord, tune_classes: frozenset[int]) -> bool:
    """Whether the tune can dwell on these notes over the chord: none grates, or lies a semitone above it."""
    avoided = {(tone + 1) % 12 for tone in chord.tones} | grating_classes(chord)
    return not (tune_classes & avoided) - set(chord.tones)
