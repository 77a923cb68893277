"""MusicXML as pages: Verovio engraves them as SVG, and Typst binds those as a PDF."""

import base64
import io
import json
import re
import threading
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from cyclegan.errors import CycleganError, explaining

# A4, in tenths of a millimetre
PAGE = {"Width": 2100, "Height": 2970, "MarginTop": 170, "MarginBottom": 110, "MarginLeft": 130, "MarginRight": 120}
SCREEN = {"pageWidth": 1800, "pageMarginTop": 70, "adjustPageHeight": True, "justifyVertically": False}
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


def pages(musicxml: str, staves: int, is_for_screen: bool = False) -> Iterator[str]:
    """Each is engraved when it is asked for. On paper, the more staves, the smaller they are."""
    import verovio

    shrink = max(1.05 if staves <= 2 else 1.35, staves / 9.5)
    paper = {
        f"page{name}": min(round(size * shrink), 500 if "Margin" in name else 60_000) for name, size in PAGE.items()
    }
    with _ENGRAVER:
        verovio.enableLog(verovio.LOG_OFF)
        toolkit = verovio.toolkit(False)
        toolkit.setResourcePath(str(files("verovio") / "data"))  # Its default is only set for the importing thread.
        toolkit.setOptions(OPTIONS | (SCREEN if is_for_screen else paper))
        if not toolkit.loadData(HIDDEN_DEGREE.sub("", musicxml)):
            raise CycleganError("The score could not be engraved; save it as MusicXML instead.")
    for number in range(1, toolkit.getPageCount() + 1):
        with _ENGRAVER:
            page = toolkit.renderToSVG(number)
        yield TITLE.sub(_enlarged, page, 1) if number == 1 else page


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
