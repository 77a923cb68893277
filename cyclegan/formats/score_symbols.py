"""Chords as MusicXML's <harmony> has them."""

from xml.etree.ElementTree import Element

from cyclegan.errors import CycleganError
from cyclegan.formats.symbols import NO_CHORD, read_symbol
from cyclegan.song.harmony import Chord
from cyclegan.song.spelling import pitch_class

# The standard's kinds, as they are typed.
KINDS = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "aug7",
    "half-diminished": "m7b5",
    "major-minor": "m(maj7)",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "power": "5",
}
OTHER_KINDS = {"dominant-seventh": "7", "augmented-ninth": "aug9", "minor-major": "m(maj7)", "maj69": "6/9"}


def read_harmony(harmony: Element) -> Chord | None:
    """At written pitch. Raises CycleganError for what is no chord symbol, such as a Roman numeral."""
    kind = harmony.find("kind")
    name, shown = ("", "") if kind is None else ((kind.text or "").strip(), kind.get("text", ""))
    if name == "none" and (not shown or read_symbol(shown) is None):
        return None
    if name == "none" or harmony.find("root") is None:
        raise CycleganError(f"this is no chord, nor {NO_CHORD}")
    typed = (KINDS | OTHER_KINDS).get(name)
    degrees = "".join(map(_degree, harmony.iterfind("degree")))
    if typed is None:
        typed = shown or name.removeprefix("other")
    elif "sus" in shown and "sus" not in typed and "(no3)" in degrees:
        typed, degrees = typed + "sus4", degrees.replace("(no3)", "").replace("(add4)", "").replace("(add11)", "")
    try:
        chord = read_symbol(f"C{typed}{degrees}")
    except CycleganError:
        chord = read_symbol(f"C{typed}")
    assert chord
    root = _note(harmony, "root")
    return Chord(root, chord.quality, root if harmony.find("bass") is None else _note(harmony, "bass"), chord.added)


def _note(harmony: Element, role: str) -> int:
    step, alter = harmony.findtext(f"{role}/{role}-step", ""), harmony.findtext(f"{role}/{role}-alter") or 0
    return pitch_class(step.strip() or "?", round(float(alter)))


def _degree(degree: Element) -> str:
    value, alter = degree.findtext("degree-value", "").strip(), float(degree.findtext("degree-alter") or 0)
    if degree.findtext("degree-type", "").strip() == "subtract":
        return f"(no{value})" if value in ("3", "5") else ""
    if value == "7":  # It is counted from a dominant chord's.
        return "(maj7)" if alter > 0 else "(b7)"
    return "" if value in ("1", "3") else f"({'b' if alter < 0 else '#' if alter > 0 else 'add'}{value})"
