"""Chord shapes that a guitarist's hand knows, in standard tuning."""

from collections.abc import Iterator

from cyclegan.song.harmony import SEVENTH, SIXTH, Chord

STRINGS = (40, 45, 50, 55, 59, 64)
HIGHEST_FRET = 10
# Frets from the low string up, with x for a string that is not played. These move up the neck as they are.
MOVABLE = {
    "maj": ("022100", "x02220", "xx0232"),
    "min": ("022000", "x02210", "xx0231"),
    "dim": ("x0121x", "xx0131", "0120xx"),
    "aug": ("x3211x", "0x211x", "xx3221"),
    "sus2": ("x02200", "xx0230"),
    "sus4": ("022200", "x02230", "xx0233"),
    "7": ("020100", "0x010x", "x02020", "x3231x", "xx0212"),
    "maj7": ("0x110x", "x0212x", "x02120", "xx0222"),
    "min7": ("020000", "0x000x", "x0201x", "x02010", "xx0211"),
    "hdim7": ("1x110x", "x0101x", "xx0111"),
    "dim7": ("1x010x", "x1202x", "xx0101"),
    "minmaj7": ("0x100x", "x0211x", "xx0221"),
    "aug7": ("0x011x", "x0x021"),
    "6": ("1x021x", "x3221x", "x02222", "xx0202"),
    "min6": ("1x011x", "x1x021", "xx0201"),
    "7sus4": ("020200", "x02030", "xx0213"),
    "9": ("x1011x",),
    "maj9": ("x1021x",),
    "min9": ("x2022x",),
}
# These need their open strings.
OPEN = {
    "maj": ("x32010", "320003", "xx3211"),
    "7": ("320001", "x21202"),
    "maj7": ("x32000", "320002", "xx3210"),
    "sus2": ("x30013", "3x0233"),
    "sus4": ("x33011", "3x0013"),
}
WITH_NINTH = {"7": "9", "maj7": "maj9", "min7": "min9"}
ADDED_NAMES = {("maj", SIXTH): "6", ("min", SIXTH): "min6", ("sus4", SEVENTH): "7sus4"}


def guitar_shapes(chord: Chord, with_ninths: bool) -> Iterator[tuple[tuple[int, ...], int]]:
    """Each shape's pitches, root lowest, and its highest fret."""
    name = next(
        (ADDED_NAMES[chord.quality, step] for step in chord.added if (chord.quality, step) in ADDED_NAMES),
        chord.quality,
    )
    movable = (*MOVABLE[name], *(MOVABLE.get(WITH_NINTH.get(name, ""), ()) if with_ninths else ()))
    for shape in (*movable, *OPEN.get(name, ())):
        frets = [(string, int(fret)) for string, fret in zip(STRINGS, shape, strict=True) if fret != "x"]
        shift = (chord.root - sum(frets[0])) % 12
        highest = shift + max(fret for _, fret in frets)
        if (shape in movable or not shift) and highest <= HIGHEST_FRET:
            yield tuple(string + fret + shift for string, fret in frets), highest
