"""The styles that a visitor may choose from."""

from typing import Any

from cyclegan.arranger.styles import open_style
from cyclegan.errors import CycleganError
from cyclegan.models.style_names import style_files

from .access import Access


def style_listing(access: Access) -> list[dict[str, Any]]:
    """The user's own have no genre, as they go with any target. One that cannot be read says why."""
    listing: list[dict[str, Any]] = []
    shipped = style_files("shipped")
    for name in access.style_names():
        try:
            style = open_style(name)
            listing.append({"name": name, "about": style.about, "genre": style.genre if name in shipped else None})
        except CycleganError as error:
            listing.append({"name": name, "about": str(error), "genre": None, "isBroken": True})
    return listing
