import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyclegan import CycleganError
from cyclegan.formats.symbols import NAMES, SHARP_FIVE, read_symbol, write_symbol
from cyclegan.song.harmony import QUALITIES, Chord, Key
from cyclegan.song.spelling import engraved, key_name, note_name

C, F, E, A_MINOR, G_FLAT = Key(0), Key(5), Key(4), Key(9, True), Key(6)
PITCH_CLASSES = st.integers(0, 11)
KEYS = st.builds(Key, PITCH_CLASSES, st.booleans())
ADDED = st.sets(st.sampled_from(sorted(NAMES.keys() - {SHARP_FIVE})), max_size=3).map(sorted).map(tuple)
PIECES = "m - M maj Δ ø ° dim + aug sus sus2 5 6 7 9 11 13 b5 #5 b9 #9 #11 b13 add9 alt (b9) /9 /E no3"

# As it is written, its notes above the root, and other ways to type it.
SYMBOLS = [
    ("C", (0, 4, 7), "c Cmaj CM Cmajor (C)"),
    ("Bb", (0, 4, 7), "B♭ bb A# A♯"),
    ("Am", (0, 3, 7), "am A- Amin Ami AMIN A−"),
    ("Cm7", (0, 3, 7, 10), "C-7 Cmin7 Cmi7 C–7 Cm⁷"),
    ("Cmaj7", (0, 4, 7, 11), "CΔ CΔ7 C∆ C△7 CM7 Cma7 CMaj7 CMAJ7 C^7 C7M C(maj7)"),
    ("Cmaj7/E", (0, 4, 7, 11), "CΔ/e"),
    ("F#m7b5", (0, 3, 6, 10), "F#ø F♯ø7 F#Ø F#-7(b5) F#m7-5 Gbm7♭5"),
    ("Cdim", (0, 3, 6), "C° C˚ Co Cº Cm(b5)"),
    ("Cdim7", (0, 3, 6, 9), "C°7 Co7"),
    ("Caug", (0, 4, 8), "C+ C(#5) C+5"),
    ("Caug7", (0, 4, 8, 10), "C+7 C7+ C7#5 C7+5 C7aug"),
    ("Cmaj7#5", (0, 4, 8, 11), "C+maj7 CΔ#5"),
    ("C6", (0, 4, 7, 9), "Cadd6 CM6"),
    ("Cm6", (0, 3, 7, 9), "C-6"),
    ("C6/9", (0, 4, 7, 9, 14), "C69 C6add9 C6(9)"),
    ("C9", (0, 4, 7, 10, 14), "C7(9) C7/9"),
    ("Cmaj9", (0, 4, 7, 11, 14), "CΔ9 CM9"),
    ("Cm11", (0, 3, 7, 10, 14, 17), "C-11"),
    ("C13", (0, 4, 7, 10, 14, 21), "C9(13)"),
    ("C13b9", (0, 4, 7, 10, 13, 21), "C7(b9,13)"),
    ("C7#9", (0, 4, 7, 10, 15), "C7(#9) C7+9"),
    ("C7b9", (0, 4, 7, 10, 13), "C7(b9) C7-9 C7(♭9)"),
    ("C7b5", (0, 4, 6, 10), "C7-5"),
    ("C7alt", (0, 4, 6, 10, 13, 15, 20), "Calt"),
    ("Csus4", (0, 5, 7), "Csus C4"),
    ("Csus2", (0, 2, 7), "CSUS2"),
    ("C7sus4", (0, 5, 7, 10), "C7sus Csus7"),
    ("Cadd9", (0, 4, 7, 14), "C2 Cadd2 C(add9) C(9)"),
    ("Cm(add9)", (0, 3, 7, 14), "Cmadd9"),
    ("C5", (0, 12, 7), "C(no3)"),
    ("Cm(maj7)", (0, 3, 7, 11), "CmM7 C-Δ Cminmaj7 Cm/maj7 Cmmaj7"),
]


@pytest.mark.parametrize(("written", "intervals", "others"), SYMBOLS)
def test_chords_are_read_as_people_type_them(written, intervals, others):
    assert read_symbol(written).intervals == intervals
    for typed in (written, *others.split()):
        assert write_symbol(read_symbol(typed), C) == written, typed


def test_roots_basses_and_no_chord():
    assert read_symbol("Bb6/9/F") == Chord(10, "maj", 5, (9, 14))
    assert [read_symbol(typed) for typed in ("N.C.", "NC", "n.c", "N/C")] == [None] * 4


@pytest.mark.parametrize("typed", ["", "H7", "Cx", "C8", "C/", "C/H", "Coda", "Cmsus", "C77x", "7", "C" + "9" * 999])
def test_what_is_no_chord_is_refused(typed):
    with pytest.raises(CycleganError, match="is not a chord"):
        read_symbol(typed)


@pytest.mark.parametrize(
    ("key", "symbols"),
    [
        (C, "F#dim D/F# Ab Bb Eb Db7 C#dim7 G#dim E/G# C/Bb Fm/Ab A7/C# Cm/Eb Caug/G#"),
        (F, "Bb Eb Db Gm/Bb F#dim A/C# Bbm"),
        (E, "G#m C#m D#dim F#7 G#7 C D B/D# F#/A# Bb7"),
        (A_MINOR, "E/G# G#dim7 Bb Am/G# D#dim"),
        (G_FLAT, "Gb B Db7 Ebm Abm/B Fdim E"),
    ],
)
def test_chords_are_spelled_for_the_key(key, symbols):
    assert [write_symbol(read_symbol(symbol), key) for symbol in symbols.split()] == symbols.split()


def test_notes_and_keys_are_named():
    assert [note_name(70, F), note_name(68, A_MINOR), note_name(68, C), note_name(63, E)] == ["Bb", "G#", "Ab", "D#"]
    majors, minors = (" ".join(key_name(Key(tonic, minor))[:-6] for tonic in range(12)) for minor in (False, True))
    assert (majors, minors) == ("C Db D Eb E F Gb G Ab A Bb B", "C C# D Eb E F F# G G# A Bb B")
    assert engraved("Bbm7b5/F#") == "B♭m7♭5/F♯"


@settings(max_examples=1500)
@given(st.builds(Chord, PITCH_CLASSES, st.sampled_from(list(QUALITIES)), PITCH_CLASSES, ADDED), KEYS)
def test_any_chord_is_read_back_with_its_notes(chord, key):
    symbol = write_symbol(chord, key)
    back = read_symbol(symbol)
    assert symbol.isascii()
    assert (back.root, back.bass, set(back.tones)) == (chord.root, chord.bass, set(chord.tones))
    assert chord.added or back == chord


@settings(max_examples=1500)
@given(st.sampled_from(["C", "bb", "F♯"]), st.lists(st.sampled_from(PIECES.split()), max_size=4), KEYS)
def test_whatever_is_read_is_written_as_the_same_chord(root, pieces, key):
    try:
        chord = read_symbol(root + "".join(pieces))
    except CycleganError:
        return
    assert read_symbol(write_symbol(chord, key)) == read_symbol(engraved(write_symbol(chord, key))) == chord
