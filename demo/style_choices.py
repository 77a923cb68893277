"""The styles that a visitor may name. A style's path never comes from a browser or a client."""

from typing import Any

from cyclegan.arranger.styles import open_style
from cyclegan.errors import CycleganError
from cyclegan.models.style_names import AUTO, style_files

from .access import Access


def offered_names(access: Access) -> list[str]:
    own = style_files("own") if access.is_trusted else {}
    # `open_style` would take a name with that ending for a path.
    return [name for name in style_files("shipped") | own if name != AUTO and not name.endswith(".toml")]


def offered_name(name: object, access: Access) -> str:
    names = offered_names(access)
    if not (isinstance(name, str) and name.casefold() in names):
        raise CycleganError(f"There is no style {str(name)[:60]}; the styles are {', '.join(names)}.")
    return name


def style_listing(access: Access) -> list[dict[str, Any]]:
    """The user's own have no genre, as they go with any target. One that cannot be read says why."""
    listing: list[dict[str, Any]] = []
    shipped = style_files("shipped")
    for name in offered_names(access):
        try:
            style = open_style(name)
            listing.append({"name": name, "about": style.about, "genre": style.genre if name in shipped else None})
        except CycleganError as error:
            listing.append({"name": name, "about": str(error), "genre": None, "isBroken": True})
    return listing
