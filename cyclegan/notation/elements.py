"""Single things in MusicXML: a pitch, a chord symbol, a clef, a direction."""

from html import escape

from cyclegan.formats.score_symbols import KINDS
from cyclegan.formats.symbols import DEGREES, NO_CHORD, read_symbol, write_kind
from cyclegan.notation.instruments import Clef
from cyclegan.song.harmony import MAJOR_SEVENTH, NO_THIRD, Chord, Key
from cyclegan.song.spelling import bass_name, engraved, root_name
from cyclegan.text import UNSHOWN

ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_KINDS = {name: chord for name, typed in KINDS.items() if (chord := read_symbol(f"C{typed}"))}
_DEGREES = {step: name for name, step in DEGREES.items()} | {MAJOR_SEVENTH: "#7", 10: "7", NO_THIRD: "3"}
_STEPS_UP = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)


def tag(name: str, content: object = "", /, **attributes: object) -> str:
    """`content` is XML already. An underscore in an attribute's name is a hyphen."""
    if not attributes:
        return f"<{name}>{content}</{name}>"
    listed = "".join(f' {key.replace("_", "-")}="{plain(str(value))}"' for key, value in attributes.items())
    return f"<{name}{listed}>{content}</{name}>"


def plain(text: str) -> str:
    return escape(UNSHOWN.sub("", text))


def clef(one: Clef, staff: int) -> str:
    octave = tag("clef-octave-change", one.octave) if one.octave else ""
    return tag("clef", tag("sign", one.sign) + tag("line", one.line) + octave, number=staff)


def key_signature(key: Key) -> str:
    return tag("key", tag("fifths", key.sharps) + tag("mode", "minor" if key.is_minor else "major"))


def transposition(written_above: int) -> str:
    octaves = int(written_above / 12)
    rest = written_above - 12 * octaves
    steps = _STEPS_UP[abs(rest)] * (1 if rest > 0 else -1)
    change = tag("octave-change", -octaves) if octaves else ""
    return tag("transpose", tag("diatonic", -steps) + tag("chromatic", -rest) + change)


def direction(*contents: str, placement: str = "above", sound: str = "") -> str:
    types = "".join(tag("direction-type", content) for content in contents)
    return tag("direction", types + tag("staff", 1) + sound, placement=placement)


def harmony(chord: Chord | None, key: Key, offset: int) -> str:
    """It shows as the chart has it. Its kind and degrees say the same to a program."""
    late = tag("offset", offset) if offset else ""
    if chord is None:
        return tag("harmony", tag("root", tag("root-step", "C", text="")) + tag("kind", "none", text=NO_CHORD) + late)
    fitting = (name for name, one in _KINDS.items() if one.quality == chord.quality and {*one.added} <= {*chord.added})
    kind = max(fitting, key=lambda name: len(_KINDS[name].added))
    bass = _named("bass", bass_name(chord, key)) if chord.bass != chord.root else ""
    degrees = "".join(_degree(step) for step in chord.added if step not in _KINDS[kind].added)
    shown = tag("kind", kind, text=engraved(write_kind(chord)))
    return tag("harmony", _named("root", root_name(chord, key)) + shown + bass + degrees + late)


def _named(role: str, name: str) -> str:
    alter = name.count("#") - name.count("b")
    return tag(role, tag(f"{role}-step", name[0]) + (tag(f"{role}-alter", alter) if alter else ""))


def _degree(step: int) -> str:
    name = _DEGREES[step]
    kind = "subtract" if step == NO_THIRD else "alter" if name.endswith("5") else "add"
    content = tag("degree-value", name.lstrip("b#")) + tag("degree-alter", name.count("#") - name.count("b"))
    return tag("degree", content + tag("degree-type", kind), print_object="no")
