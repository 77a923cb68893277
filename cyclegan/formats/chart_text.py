"""The bars of a text chart in playing order: its labels and comments dropped, and its repeats written out."""

import io
import re
import unicodedata
from dataclasses import dataclass, field

from cyclegan.errors import CycleganError
from cyclegan.formats.symbols import read_symbol
from cyclegan.song.grid import Meter
from cyclegan.text import as_title

HOLD, SAME_BAR = "/", "%"
DASHES = ("-", "–", "—", "−")
LONGEST_CHART, LONGEST_BAR = 500_000, 500  # in characters
MOST_CHART_BYTES = 4 * LONGEST_CHART + 3
CHART_TOO_LONG = f"a chart may have up to {LONGEST_CHART:,} characters"
SIGNS = str.maketrans({"│": "|", "¦": "|", "‖": "||", "𝄆": "|:", "𝄇": ":|", "𝄎": "%", "×": "x", "\ufeff": ""})
HEADER = re.compile(r"(?i)(title|key|tempo|composer|artist|style|meter|time(?: signature)?) *[:=](.*)")
COMMENT = re.compile(r"^(?:#|//).*|\s#(?!\d).*|\s;.*")
METER = re.compile(r"\(?([1-9]\d?)/([1-9]\d?)\)?")
LABEL = re.compile(r"\[(?!\d\.?[\s\]])[^\]|]*\]:?|([^|:]+):")
BAR_NUMBER = re.compile(r"(?i)\(?bar (\d{1,6})\b\)?:?|(\d{1,6})[.:]? *(?=\|)")
REHEARSAL_MARK = re.compile(r"[A-G][123']?")
BAR_LINE = re.compile(r"(:?\|+\]?:?(?: *\(?(?:[xX] ?\d{1,2}|\d{1,2}[xX])\b\)?)?)")
ENDING = re.compile(r"\[([12])\.?\]?|([12])[.)]")
# Brackets may hold spaces, and `C7 (b9)` is one chord.
WORD = re.compile(r"[^\s(]+(?: ?\((?=[-+#]|b\d|\d+[,)]|add|maj|no|omit|sus|alt)[^()]*\)\S*)?\S*|\S+")
HELD = re.compile(r"((?i:n\.c\.)|.*?)([/.]*),?")


@dataclass(frozen=True)
class Bar:
    words: tuple[str, ...]
    meter: Meter | None = None  # where the chart states one


@dataclass
class ChartBars:
    """None is a bar that the chart skips."""

    most: int
    is_alone: bool = False  # with no song to fit
    bars: list[Bar | None] = field(default_factory=list)
    headers: list[tuple[str, int, str]] = field(default_factory=list)  # each one's word, next bar and value
    is_numbered: bool = False
    _meter: Meter | None = None
    _repeat_from: int = 0
    _first_ending: int | None = None

    def read(self, text: str) -> None:
        lines = [line.strip() for line in _in_plain_signs(text).splitlines()]
        last = max((number for number, line in enumerate(lines) if "|" in line), default=-1)
        for number, line in enumerate(lines):
            if header := HEADER.match(line):
                self.headers.append((header[1].lower(), len(self.bars), as_title(header[2])))
                if header[1].lower().startswith(("meter", "time")):
                    self._meter = _meter(header[2].strip())
                continue
            line = self._without_label(" ".join(COMMENT.sub("", line).split()))
            if "|" in line:
                self._read_bars(line)
            elif line and not (number < last and REHEARSAL_MARK.fullmatch(line)):
                self._read_loose(line, number + 1)

    def _without_label(self, line: str) -> str:
        label = None if BAR_NUMBER.match(line) else LABEL.match(line)
        ends_a_repeat = label and label[1] and line[label.end() :].startswith("|") and _is_chord(label[1].split()[0])
        if label and not ends_a_repeat:
            line = line[label.end() :].strip()
        if not (stated := BAR_NUMBER.match(line)):
            return line
        number = int(stated[1] or stated[2])
        if number <= len(self.bars) or number < 1:
            raise CycleganError(f"the chart reaches its mark for bar {number} after {len(self.bars)} bars.")
        if number > self.most:
            self._check_limit()
            raise CycleganError(f"the chart names bar {number}, and the song has {self.most}.")
        self.bars += [None] * (number - 1 - len(self.bars))
        self._repeat_from = self._repeat_from if self.is_numbered else len(self.bars)
        self.is_numbered = True
        return line[stated.end() :].strip()

    def _read_loose(self, line: str, number: int) -> None:
        """A line without bar lines is one chord, or else a title or a section's name."""
        words = line.split()
        chords = sum(map(_is_chord, words))
        if chords == len(words) == 1:
            self._add(line)
        elif chords > len(words) / 2:
            raise CycleganError(f"line {number} of the chart has no bar lines; write it like | C | Am7 | Dm7 G7 |.")

    def _read_bars(self, line: str) -> None:
        pieces = BAR_LINE.split(line)
        for index, piece in enumerate(pieces):
            if index % 2:
                self._read_bar_line(piece)
            elif piece.strip() or (0 < index < len(pieces) - 1 and ":" not in pieces[index - 1] + pieces[index + 1]):
                self._add(piece.strip())

    def _read_bar_line(self, sign: str) -> None:
        count = re.search(r"\d+", sign)
        if sign.startswith(":"):
            passage, times = self.bars[self._repeat_from :], int(count[0]) if count else 2
            if times > 1:
                self.bars += passage * (times - 2) + self.bars[self._repeat_from : self._first_ending]
            self._check_length()
        elif count:
            raise CycleganError(f"bar {len(self.bars)} of the chart has a count but no repeat; write |: C :| x3.")
        if ":" in sign:
            self._repeat_from, self._first_ending = len(self.bars), None

    def _add(self, text: str) -> None:
        if len(text) > LONGEST_BAR:
            raise CycleganError(f"bar {len(self.bars) + 1} of the chart is longer than {LONGEST_BAR} characters.")
        if ending := ENDING.match(text):
            self._first_ending = len(self.bars) if "1" in ending[0] else None
            text = text[ending.end() :]
        words: list[str] = []
        for word in WORD.findall(text):
            if meter := _meter(word):
                self._meter = meter
            elif held := HELD.fullmatch(HOLD if word in DASHES else word):
                words += [held[1]] * bool(held[1]) + [HOLD] * len(held[2])
        if words or not text:
            self.bars.append(Bar(tuple(words) or (HOLD,), self._meter))
            self._meter = None
            self._check_length()

    def _check_limit(self) -> None:
        if self.is_alone:
            raise CycleganError(f"a chart may have up to {self.most:,} bars.")

    def _check_length(self) -> None:
        if len(self.bars) > self.most:
            self._check_limit()
            raise CycleganError(f"the chart is longer than the song, which has {self.most} bars.")


def chart_in(data: bytes) -> str:
    """The text of a chart's file."""
    if len(data) > MOST_CHART_BYTES:
        raise CycleganError(CHART_TOO_LONG)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()  # which makes all line ends alike
    except UnicodeDecodeError:
        text = ""
    if "\0" in text or not text.strip():
        raise CycleganError("this holds no chart in UTF-8; save one as plain text in that encoding")
    if len(text) > LONGEST_CHART:
        raise CycleganError(CHART_TOO_LONG)
    return text


def _in_plain_signs(text: str) -> str:
    """Full-width letters, … and the like become ASCII. Sign by sign, since a long run of accents normalises slowly."""
    forms = {ord(sign): unicodedata.normalize("NFKC", sign) for sign in set(text)}
    return text.translate({code: form for code, form in forms.items() if form.isascii()} | SIGNS)


def _meter(word: str) -> Meter | None:
    return Meter(int(match[1]), int(match[2])) if (match := METER.fullmatch(word)) else None


def _is_chord(word: str) -> bool:
    try:
        read_symbol(word.rstrip(",;"))
    except CycleganError:
        return False
    return True
