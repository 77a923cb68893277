"""MusicXML as pages: Verovio engraves them as SVG, and Typst binds those as a PDF."""

import base64
import io
import json
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cyclegan.errors import CycleganError, explaining

# A4, in tenths of a millimetre
PAGE = {"Width": 2100, "Height": 2970, "MarginTop": 170, "MarginBottom": 110, "MarginLeft": 130, "MarginRight": 120}
SCREEN = {"pageWidth": 1800, "pageMarginTop": 70, "adjustPageHeight": True, "justifyVertically": False}
OPENING_STAFF_BARS, LATER_STAFF_BARS = 64, 200  # laid out at once, for the screen
BAR = re.compile(r'<g [^<>]*class="measure"')
PART_NAMES = re.compile(r"<part-name>[^<]*</part-name>(<part-abbreviation>([^<]*))")
TITLE = re.compile(r'(?s)(class="pgHead.*?font-size=")([1-9]\d*)px"([^>]*>)([^<]*)')
TEXT_FAMILY = re.compile(r'(<[^<>]* font-family=)"Times, serif"')
HIDDEN_DEGREE = re.compile(r'<degree print-object="no">.*?</degree>')  # Verovio would print it.
MUSIC_FONT, TEXT_FONT = "Leipzig", "Libertinus Serif"
OPTIONS = {
    "font": MUSIC_FONT,
    "svgViewBox": True,
    "header": "auto",
    "footer": "none",
    "systemDivider": "none",
    "justifyVertically": True,
    "justificationMaxVertical": 0.15,
    "spacingLinear": 0.28,
    "lyricWordSpace": 2.0,
    "spacingSystem": 10,
    "spacingStaff": 10,
    "lyricSize": 4.2,
    "minLastJustification": 0.5,
    "xmlIdSeed": 1,
}
BOOK = """#set document(date: none)
#set page(paper: "a4", margin: 0pt)
#for svg in json(bytes(sys.inputs.pages)) { page(image(bytes(svg), format: "svg", width: 100%)) }
"""
_ENGRAVER = threading.Lock()  # Verovio's toolkits share state.


def pages(musicxml: str, staves: int) -> Iterator[str]:
    """For paper. The more staves, the smaller they are."""
    shrink = max(1.05 if staves <= 2 else 1.35, staves / 9.5)
    paper = {
        f"page{name}": min(round(size * shrink), 500 if "Margin" in name else 60_000) for name, size in PAGE.items()
    }
    toolkit = _laid_out(musicxml, paper)
    return (_page(toolkit, number, number == 1) for number in range(1, toolkit.getPageCount() + 1))


def screen_pages(excerpt: Callable[[range], str], bars: range, staves: int) -> Iterator[str]:
    """A few at a time: Verovio lays out all that it is given before it draws any, and other threads wait meanwhile."""
    done, length = 0, OPENING_STAFF_BARS // staves + 2
    while done < len(bars):
        # The bar before is there for its ties, and is not shown. Only the opening has the players' full names.
        stretch, options = bars[max(done - 1, 0) : done + length], SCREEN | ({"header": "none"} if done else {})
        musicxml = PART_NAMES.sub(r"<part-name>\2</part-name>\1", excerpt(stretch)) if done else excerpt(stretch)
        toolkit = _laid_out(musicxml, options, hidden_bars=min(done, 1))
        full_pages = toolkit.getPageCount() - (stretch.stop < bars.stop)
        length = max(length, LATER_STAFF_BARS // staves) if full_pages else 2 * length
        for number in range(1, (full_pages if done else min(full_pages, 1)) + 1):
            yield (page := _page(toolkit, number, has_title=not done))
            done += len(BAR.findall(page))


def _laid_out(musicxml: str, options: Mapping[str, object], hidden_bars: int = 0) -> Any:
    import verovio

    with _ENGRAVER:
        verovio.enableLog(verovio.LOG_OFF)
        toolkit = verovio.toolkit(False)
        toolkit.setResourcePath(str(files("verovio") / "data"))  # Its default is only set for the importing thread.
        toolkit.setOptions({**OPTIONS, **options})
        if hidden_bars:
            toolkit.select({"measureRange": f"{hidden_bars + 1}-end"})
        if not toolkit.loadData(HIDDEN_DEGREE.sub("", musicxml)):
            raise CycleganError("The score could not be engraved; save it as MusicXML instead.")
    return toolkit


def _page(toolkit: Any, number: int, has_title: bool) -> str:
    with _ENGRAVER:
        page: str = toolkit.renderToSVG(number)
    return TITLE.sub(_enlarged, page, 1) if has_title else page


def _enlarged(title: re.Match[str]) -> str:
    """Verovio sets every credit in one size."""
    return f'{title[1]}{int(title[2]) * min(2, 80 / max(len(title[4]), 1)):.0f}px" dy="-220"{title[3]}{title[4]}'


def as_pdf(svgs: Sequence[str]) -> bytes:
    import typst

    inputs = {"pages": json.dumps([TEXT_FAMILY.sub(rf'\1"{TEXT_FONT}"', svg) for svg in svgs])}
    with explaining("write a temporary file"), TemporaryDirectory() as folder:
        Path(folder, "music.ttf").write_bytes(_music_font())
        # The system's fonts are slow to list, and are only needed for other scripts.
        is_latin = not any(re.search("[\u0530-\u1dff\u2e80-\ud7ff\uf900-\U0010ffff]", svg) for svg in svgs)
        (book := Path(folder, "book.typ")).write_text(BOOK)
        return typst.compile(book, font_paths=[Path(folder)], ignore_system_fonts=is_latin, sys_inputs=inputs)


def _music_font() -> bytes:
    """For the signs inside text, such as a metronome's note. Verovio only has it as a web font."""
    from fontTools.ttLib import woff2

    styles = (files("verovio") / "data" / f"{MUSIC_FONT}.css").read_text()
    woff2.decompress(io.BytesIO(base64.b64decode(styles.split("base64,")[1].split(")")[0])), font := io.BytesIO())
    return font.getvalue()
