"""The names that a musician gives to notes in a key. A spelling is a place on the line of fifths: F -1, C 0, G 1."""

from cyclegan.song.harmony import Chord, Key

LETTERS = "FCGDAEB"
G_FLAT, D_SHARP, A_SHARP = -6, 9, 10  # Beyond these come C♭ and E♯, where a plain letter reads better.
# The flattest root of a chord in C major: D♭ but C♯m, and E♭m but D♯dim.
FLATTEST_ROOTS = {"min": -3, "min7": -3, "minmaj7": -3, "dim": -2, "dim7": -2, "hdim7": -2}
FLATTEST_MAJOR_ROOT = -5
FLATTEST_NOTE_IN_MAJOR, FLATTEST_NOTE_IN_MINOR = -4, -3


def note_name(pitch: int, key: Key) -> str:
    """Without its octave, in ASCII."""
    return _name(_place(pitch, key.sharps + (FLATTEST_NOTE_IN_MINOR if key.is_minor else FLATTEST_NOTE_IN_MAJOR)))


def key_name(key: Key) -> str:
    return f"{note_name(key.tonic, key)} {'minor' if key.is_minor else 'major'}"


def root_name(chord: Chord, key: Key) -> str:
    return _name(_root_place(chord, key))


def bass_name(chord: Chord, key: Key) -> str:
    """A note of the chord is spelled from its root, as in D/F♯; any other from the key."""
    if chord.bass not in chord.tones:
        return note_name(chord.bass, key)
    flattest = -3 if chord.quality in ("aug", "aug7") else -9 if chord.quality == "dim7" else -6
    return _name(_place(chord.bass, _root_place(chord, key) + flattest))


def pitch_class(letter: str, sharps: int) -> int:
    return (7 * (LETTERS.index(letter.upper()) - 1) + sharps) % 12


def engraved(text: str) -> str:
    """A chord symbol or a note's or key's name, with ♭ and ♯."""
    return text.replace("b", "♭").replace("#", "♯")


def _root_place(chord: Chord, key: Key) -> int:
    if chord.quality in FLATTEST_ROOTS:
        return _place(chord.root, key.sharps + FLATTEST_ROOTS[chord.quality])
    return _place(chord.root, min(key.sharps + FLATTEST_MAJOR_ROOT, D_SHARP - 11))


def _place(pitch: int, flattest: int) -> int:
    """Among the twelve spellings from `flattest` up."""
    flattest = min(max(flattest, G_FLAT), A_SHARP - 11)
    return flattest + (7 * pitch - flattest) % 12


def _name(place: int) -> str:
    sharps, letter = divmod(place + 1, len(LETTERS))
    return LETTERS[letter] + "#" * sharps + "b" * -sharps
