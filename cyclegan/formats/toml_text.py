"""TOML as people type and paste it."""

import re
import tomllib
import unicodedata
from typing import Any

from cyclegan.errors import CycleganError

PLACE = re.compile(r"at line (\d+), column (\d+)")


def read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text := re.sub(r"\r\n?", "\n", text))
    except (ValueError, RecursionError) as error:
        place = PLACE.search(str(error))
        sign = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        cause = "" if sign.isascii() else f", which is {sign_name(sign)}"
        raise CycleganError(f"this is not TOML: {error}{cause}") from None


def sign_name(sign: str) -> str:
    """A word processor or a web page puts in dashes, quotes and spaces that look like the right ones."""
    return sign if sign.isascii() else f"{sign} ({unicodedata.name(sign, 'unknown').lower()})"
