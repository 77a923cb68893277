"""Text that a user's file brings, as it may be shown on a page or a terminal."""

import re
import unicodedata

LONGEST_TITLE = 200
# Controls, which a terminal obeys; the marks that turn the text after them round; and what no encoding or XML holds.
UNSHOWN = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    return " ".join(UNSHOWN.sub(" ", text).split())


def as_title(text: str | None) -> str:
    """A title, a name or a syllable. Accents are the same however the system that saved them writes them."""
    return unicodedata.normalize("NFC", one_line(text or "")[:LONGEST_TITLE])
