"""Chord symbols: read as people type them, and written one way, in ASCII."""

import re
import reprlib
import unicodedata
from functools import lru_cache

from cyclegan.errors import CycleganError
from cyclegan.song.harmony import (
    ELEVEN,
    FLAT_FIVE,
    FLAT_NINE,
    FLAT_THIRTEEN,
    MAJOR_SEVENTH,
    NINE,
    NO_THIRD,
    QUALITIES,
    SEVENTH,
    SHARP_ELEVEN,
    SHARP_NINE,
    SIXTH,
    THIRTEEN,
    Chord,
    Key,
)
from cyclegan.song.spelling import bass_name, pitch_class, root_name

NO_CHORD = "N.C."
LONGEST_SYMBOL = 60
SHARP_FIVE = 8
ALTERED = (FLAT_FIVE, FLAT_NINE, SHARP_NINE, FLAT_THIRTEEN)
DEGREES = {
    "b5": FLAT_FIVE,
    "#5": SHARP_FIVE,
    "6": SIXTH,
    "b7": SEVENTH,
    "b9": FLAT_NINE,
    "9": NINE,
    "#9": SHARP_NINE,
    "11": ELEVEN,
    "#11": SHARP_ELEVEN,
    "b13": FLAT_THIRTEEN,
    "13": THIRTEEN,
}
OTHER_DEGREES = {"2": NINE, "b2": FLAT_NINE, "4": ELEVEN, "#4": SHARP_ELEVEN, "b6": FLAT_THIRTEEN}
STACKS = {"13": (NINE, THIRTEEN), "11": (NINE, ELEVEN), "9": (NINE,), "7": ()}  # what each holds above its seventh
NAMES = {step: name for name, step in DEGREES.items()} | {MAJOR_SEVENTH: "maj7", NO_THIRD: "no3"}
# What stands before the number, and after it.
AROUND = {
    "maj": ("", ""),
    "min": ("m", ""),
    "dim": ("dim", ""),
    "aug": ("aug", ""),
    "sus2": ("", "sus2"),
    "sus4": ("", "sus4"),
    "7": ("", ""),
    "maj7": ("maj", ""),
    "min7": ("m", ""),
    "hdim7": ("m", "b5"),
    "dim7": ("dim", ""),
    "minmaj7": ("m(maj", ")"),
    "aug7": ("aug", ""),
}

SIGNS = str.maketrans("♭♯∆△^°˚Øø−–—", "b#ΔΔΔoohh---")
SYMBOL = re.compile(r"([A-Ga-g])(bb|##|[b#]?)(.*?)(?:/([A-Ga-g])(bb|##|[b#]?))?")
KIND = re.compile(
    r"""(?P<triad> (?i:minor|min|mi) | m(?!(?i:aj|a\d)) | - | (?i:dim) | o(?!mit) | h | (?i:aug) | \+ )?
    (?: [(/]? (?P<major> (?i:major|maj|ma(?=\d)) | M | Δ ) )?
    (?P<number> 6/?9 | 13 | 11 | [245679] )? (?P<late_major> M$ )?""",
    re.VERBOSE,
)
EXTRA = re.compile(
    r"[(),/]|(?P<word>(?i:sus[24]?|alt|aug|maj7|(?:no|omit)[35])|\+(?!\d))|(?i:add)?\(?(?P<degree>[-+b#]?(?:1[13]|\d))"
)


def read_symbol(text: str) -> Chord | None:
    """None is "no chord"."""
    plain = "".join(text[: LONGEST_SYMBOL + 1].translate(SIGNS).split())
    plain = unicodedata.normalize("NFKC", plain).translate(SIGNS)  # Only now, as it would take ˚ apart.
    if plain.startswith("(") and plain.endswith(")"):
        plain = plain[1:-1]
    if plain.upper().replace(".", "") in ("NC", "N/C"):
        return None
    if len(text) <= LONGEST_SYMBOL and (match := SYMBOL.fullmatch(plain)) and (kind := _read_kind(match[3])):
        root = _pitch_class(match[1], match[2])
        return Chord(root, kind[0], _pitch_class(match[4], match[5]) if match[4] else root, kind[1])
    raise CycleganError(f"{reprlib.repr(text)} is not a chord; write chords like Bb, F#m7, Cmaj7/E or {NO_CHORD}")


@lru_cache(maxsize=4096)
def write_symbol(chord: Chord | None, key: Key) -> str:
    if chord is None:
        return NO_CHORD
    return root_name(chord, key) + write_kind(chord) + (f"/{bass_name(chord, key)}" * (chord.bass != chord.root))


def _pitch_class(letter: str, accidental: str) -> int:
    return pitch_class(letter, accidental.count("#") - accidental.count("b"))


def _read_kind(text: str) -> tuple[str, tuple[int, ...]] | None:
    """The quality and the added notes."""
    kind = KIND.match(text)
    assert kind  # Each of its parts is optional.
    sign, number, rest = (kind["triad"] or "").lower(), kind["number"] or "", text[kind.end() :]
    triad = {"": "maj", "o": "dim", "h": "dim", "dim": "dim", "+": "aug", "aug": "aug"}.get(sign, "min")
    added: set[int] = set()
    if number in STACKS or sign == "h" or (kind["major"] == "Δ" and not number):
        is_major = kind["major"] or kind["late_major"]
        added = {MAJOR_SEVENTH if is_major else SIXTH if sign in ("o", "dim") else SEVENTH}
    elif kind["late_major"] or (number in ("4", "5") and kind[0] not in ("4", "5", "+5", "aug5")):
        return None
    added |= {"6": {SIXTH}, "69": {SIXTH, NINE}, "2": {NINE}}.get(number.replace("/", ""), set())
    rest = {"4": "sus4", "5": "no3"}.get(kind[0], "") + rest
    extras = list(EXTRA.finditer(rest))
    if "".join(extra[0] for extra in extras) != rest or rest.endswith("/"):
        return None
    for extra in extras:
        word, degree = (extra["word"] or "").lower(), (extra["degree"] or "").replace("-", "b").replace("+", "#")
        if word.startswith("sus"):
            if triad != "maj":
                return None
            triad = "sus2" if word == "sus2" else "sus4"
        elif word == "alt":
            added |= {SEVENTH, *ALTERED}
        elif word[-1:] != "5" and word:
            added.add({"maj7": MAJOR_SEVENTH, "aug": SHARP_FIVE, "+": SHARP_FIVE}.get(word, NO_THIRD))
        elif degree:
            if (step := (DEGREES | OTHER_DEGREES | {"7": SEVENTH}).get(degree)) is None:
                return None
            added.add(step)
    stack = set(STACKS.get(number, ()))
    return _as_quality(triad, added | (stack - {NINE} if added & {FLAT_NINE, SHARP_NINE} else stack))


def _as_quality(triad: str, added: set[int]) -> tuple[str, tuple[int, ...]]:
    """Whatever a quality can say, it says: a minor triad with a flat fifth and a seventh is hdim7."""
    root, third, fifth = QUALITIES[triad]
    if SHARP_FIVE in added:
        added = added - {SHARP_FIVE}
        if triad in ("maj", "aug"):
            fifth = SHARP_FIVE
        else:
            added.add(FLAT_THIRTEEN)
    if FLAT_FIVE in added and triad in ("min", "dim"):
        fifth, added = FLAT_FIVE, added - {FLAT_FIVE}
    qualities = {steps: name for name, steps in QUALITIES.items()}
    for seventh in (SEVENTH, MAJOR_SEVENTH, SIXTH):
        if seventh in added and (quality := qualities.get((root, third, fifth, seventh))):
            return quality, tuple(sorted(added - {seventh}))
    return qualities[root, third, fifth], tuple(sorted(added))


def write_kind(chord: Chord) -> str:
    if (chord.quality, chord.added) == ("maj", (NO_THIRD,)):
        return "5"
    if (chord.quality, chord.added) == ("7", ALTERED):
        return "7alt"
    (before, after), added, number = AROUND[chord.quality], set(chord.added), ""
    has_seventh = len(QUALITIES[chord.quality]) > 3
    if not has_seventh and chord.quality != "dim":
        if SEVENTH in added:
            has_seventh, added = True, added - {SEVENTH}
        elif MAJOR_SEVENTH in added:
            has_seventh, added = True, added - {MAJOR_SEVENTH}
            before, after = ("maj", "#5") if chord.quality == "aug" else (f"{before}maj", after)
        elif SIXTH in added:
            number, added = "6/9" if NINE in added else "6", added - {SIXTH, NINE}
    if has_seventh:
        implied = {NINE} if added & {FLAT_NINE, SHARP_NINE} else set()  # An altered ninth stands for the ninth.
        number = next(
            name for name, stack in STACKS.items() if set(stack) - implied <= added and (name != "9" or not implied)
        )
        added -= set(STACKS[number]) - implied
    names = [NAMES[step] for step in sorted(added)]
    if not number and len(names) == 1 and names[0].isdigit():
        return f"{before}{after}(add{names[0]})" if before or after else f"add{names[0]}"
    if number and not after and all(name[0] in "b#" for name in names):
        return before + number + "".join(names)
    return before + number + after + (f"({','.join(names)})" if names else "")
