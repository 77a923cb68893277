"""What is handed to players: the score, a part for each, and the lead sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from cyclegan.errors import CycleganError
from cyclegan.formats.score_file import zipped
from cyclegan.notation.elements import plain, tag
from cyclegan.notation.engraving import as_pdf, pages, screen_pages
from cyclegan.notation.instruments import KEY_NAMES, LOW_TREBLE, READS_CHORDS, TREBLE, WRITTEN_ABOVE
from cyclegan.notation.part_writer import PartWriter, Role
from cyclegan.notation.players import Player
from cyclegan.notation.sheet import Sheet

FORMATS = ("musicxml", "mxl", "xml", "pdf")
LEAD_SHEET_KEYS = {"C": 0, "Bb": 2, "Eb": 9}  # with the semitones that each is written above its sound
MOST_WRITTEN_NOTES = 100_000
HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 3.1 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">
"""


@dataclass(frozen=True)
class Document:
    head: str
    writers: Sequence[PartWriter]

    @property
    def staves(self) -> int:
        return sum(len(writer.writers) for writer in self.writers)

    @property
    def bars(self) -> range:
        return range(len(self.writers[0].bars))

    @property
    def musicxml(self) -> str:
        return self.excerpt(self.bars)

    def excerpt(self, bars: range) -> str:
        """MusicXML that stands by itself."""
        text = self.head + "".join(f"\n{writer.music(bars)}" for writer in self.writers)
        return f"{HEAD}{tag('score-partwise', text, version='3.1')}\n"

    def screen_pages(self) -> Iterator[str]:
        return screen_pages(self.excerpt, self.bars, self.staves)

    def as_file(self, kind: str) -> bytes:
        """`kind` is one of FORMATS."""
        if kind == "pdf":
            return as_pdf(list(pages(self.musicxml, self.staves)))
        return zipped(self.musicxml.encode()) if kind == "mxl" else self.musicxml.encode()


def score(sheet: Sheet) -> Document:
    """At concert pitch."""
    players = _checked(sheet).players
    roles = [
        Role(player, sheet.staves[player], is_on_top=index == 0, shows_chords=index == 0, sings=player.tune_notes > 0)
        for index, player in enumerate(players)
    ]
    transposes = any(player.program in WRITTEN_ABOVE for player in players)
    return _document(sheet, roles, "Score in C" * transposes)


def part_names(sheet: Sheet) -> list[str]:
    return [player.name for player in _checked(sheet).players]


def part(sheet: Sheet, index: int) -> Document:
    """At written pitch, with chord symbols for the lead and the rhythm section."""
    player = _checked(sheet).players[index]
    staves = sheet.staves[player]
    shift = WRITTEN_ABOVE.get(player.program or 0, 0) if len(staves) == 1 else 0
    role = Role(
        player,
        staves,
        shift,
        (TREBLE,) if shift else (),
        shows_chords=player.program in READS_CHORDS or (index == 0 and player.program is not None),
        sings=player.tune_notes > 0,
        gathers_rests=True,
    )
    return _document(sheet, [role], player.name + (f" in {KEY_NAMES[shift % 12]}" if shift else ""))


def lead_sheet(sheet: Sheet, key: str = "C") -> Document:
    """The tune, words and chords, for an instrument in that key. With no tune it has slashes."""
    named = {name.casefold(): shift for name, shift in LEAD_SHEET_KEYS.items()}
    if (shift := named.get(str(key).replace("♭", "b").casefold())) is None:
        raise CycleganError(f"A lead sheet is in one of {', '.join(LEAD_SHEET_KEYS)}.")
    middle = median([stack.pitches[-1] for stack in _checked(sheet).tune.upper] or [TREBLE.middle])
    if shift:  # In the octave that lies best on the staff, as for a trumpet or for a tenor saxophone.
        shift = min((shift - 12, shift, shift + 12), key=lambda above: abs(middle + above - TREBLE.middle - 1))
    role = Role(Player("Melody", 0, ()), [sheet.tune], shift, (TREBLE,) if shift else (TREBLE, LOW_TREBLE), sings=True)
    return _document(sheet, [role], f"Lead sheet in {KEY_NAMES[shift % 12]}")


def _checked(sheet: Sheet) -> Sheet:
    if len(sheet.song.notes) > MOST_WRITTEN_NOTES:
        raise CycleganError(f"{sheet.song.name}: a score may have up to {MOST_WRITTEN_NOTES:,} notes.")
    if not sheet.players:
        raise CycleganError(f"{sheet.song.name}: there are no notes to write as a score.")
    return sheet


def _document(sheet: Sheet, roles: Sequence[Role], label: str) -> Document:
    writers = [PartWriter(sheet, role, number) for number, role in enumerate(roles, 1)]
    composer = tag("creator", plain(sheet.composer), type="composer") if sheet.composer else ""
    text = tag("work", tag("work-title", plain(sheet.title)))
    text += tag("identification", composer + tag("encoding", tag("software", "Music CycleGAN")))
    page = tag("page-height", 1697) + tag("page-width", 1200)  # A4
    text += tag("defaults", tag("scaling", tag("millimeters", 7) + tag("tenths", 40)) + tag("page-layout", page))
    credits = (
        ("title", sheet.title, "center", 600, 1620, 22),
        ("subtitle", sheet.subtitle, "center", 600, 1560, 11),
        ("part name", label, "left", 70, 1520, 12),
        ("composer", sheet.composer, "right", 1130, 1520, 11),
    )
    for kind, words, side, x, y, size in credits:
        if words:
            row = "top" if kind == "title" else "middle"
            shown = tag(
                "credit-words", plain(words), default_x=x, default_y=y, font_size=size, justify=side, valign=row
            )
            text += tag("credit", tag("credit-type", kind) + shown, page=1)
    listing = "".join(writer.listing(len(writers) > 1) for writer in writers)
    if len(roles) > 1 and all(len(role.staves) == 1 and role.player.program is not None for role in roles):
        bracket = tag("part-group", tag("group-symbol", "bracket"), type="start", number=1)
        listing = bracket + listing + tag("part-group", type="stop", number=1)
    text += tag("part-list", listing)
    return Document(text, writers)
