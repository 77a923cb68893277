"""A version's score for the page: engraved for the Score view, and as files."""

import io
import json
import zipfile
from collections.abc import Iterator
from itertools import chain

from cyclegan.notation import documents
from cyclegan.notation.sheet import Sheet
from cyclegan.saving import part_files

from .tasks import Task

# By the kind of download that the page asks for, which is also how the file's name ends.
SCORES = ("pdf", "musicxml")
PARTS = "parts.zip"  # each in both formats
LEAD_SHEETS = {f"lead-sheet-{key}.pdf": key for key in documents.LEAD_SHEET_KEYS}
KINDS = (*SCORES, PARTS, *LEAD_SHEETS)


def page_lines(sheet: Sheet) -> Iterator[str]:
    """A line of JSON for each page's SVG. The first is made at once, so that a refusal comes before any of them."""
    engraved = documents.score(sheet).screen_pages()
    return (json.dumps(page) + "\n" for page in chain([next(engraved)], engraved))


def score_file(sheet: Sheet, kind: str, task: Task) -> bytes:
    if kind in LEAD_SHEETS:
        return documents.lead_sheet(sheet, LEAD_SHEETS[kind]).as_file("pdf")
    if kind != PARTS:
        return documents.score(sheet).as_file(kind)
    parts = part_files(sheet, "", "pdf")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, part in parts.items():
            for each in SCORES:
                archive.writestr(f"{path.stem}.{each}", part.as_file(each))
            task.advance(1 / len(parts))
    return buffer.getvalue()
