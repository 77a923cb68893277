"""The names that a musician gives to notes in a key. A spelling is a place on the line of fifths: F -1, C 0, G 1."""

from cyclegan.song.harmony import SHARP_ELEVEN, Chord, Key

LETTERS = "FCGDAEB"
G_FLAT, D_SHARP, A_SHARP = -6, 9, 10  # Beyond these come C♭ and E♯, where a plain letter reads better.
B_SHARP = 12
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
    return _name(_place(chord.bass, _root_place(chord, key) + _flattest_tone(chord)))


def written_place(pitch: int, key: Key, chord: Chord | None, step: int) -> int:
    """On a staff: from its chord, or else from the key, leaning the way of a `step` of a semitone."""

    def among(flattest: int) -> int:
        return flattest + (7 * pitch - flattest) % 12

    in_key = among(key.sharps + (FLATTEST_NOTE_IN_MINOR if key.is_minor else FLATTEST_NOTE_IN_MAJOR))
    is_diatonic = pitch % 12 in key.scale
    if chord and (interval := (pitch - chord.root) % 12) in (one % 12 for one in chord.intervals):
        place = _root_place(chord, key) + _fifths_above_root(interval, chord)
    else:
        place = in_key if is_diatonic or not step else among(key.sharps + (-1 if step > 0 else -6))
    is_leading_note = key.is_minor and (key.tonic - pitch) % 12 == 1 and in_key <= B_SHARP
    if is_leading_note or (is_diatonic and not G_FLAT <= place <= A_SHARP):
        return in_key
    return place + 12 * (place < G_FLAT) - 12 * (place > A_SHARP)


def letter_and_sharps(place: int) -> tuple[str, int]:
    sharps, letter = divmod(place + 1, len(LETTERS))
    return LETTERS[letter], sharps


def signature_sharps(letter: str, key: Key) -> int:
    """What the key signature does to a letter."""
    return (key.sharps + 6 - LETTERS.index(letter)) // len(LETTERS)


def pitch_class(letter: str, sharps: int) -> int:
    return (7 * (LETTERS.index(letter.upper()) - 1) + sharps) % 12


def engraved(text: str) -> str:
    """A chord symbol or a note's or key's name, with ♭ and ♯."""
    return text.replace("b", "♭").replace("#", "♯")


def _flattest_tone(chord: Chord) -> int:
    return -3 if chord.quality in ("aug", "aug7") else -9 if chord.quality == "dim7" else -6


def _fifths_above_root(interval: int, chord: Chord) -> int:
    flattest = -5 if SHARP_ELEVEN in chord.added else _flattest_tone(chord)
    return flattest + (7 * interval - flattest) % 12


def _root_place(chord: Chord, key: Key) -> int:
    if chord.quality in FLATTEST_ROOTS:
        return _place(chord.root, key.sharps + FLATTEST_ROOTS[chord.quality])
    return _place(chord.root, min(key.sharps + FLATTEST_MAJOR_ROOT, D_SHARP - 11))


def _place(pitch: int, flattest: int) -> int:
    """Among the twelve spellings from `flattest` up."""
    flattest = min(max(flattest, G_FLAT), A_SHARP - 11)
    return flattest + (7 * pitch - flattest) % 12


def _name(place: int) -> str:
    letter, sharps = letter_and_sharps(place)
    return letter + "#" * sharps + "b" * -sharps
