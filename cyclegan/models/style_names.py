"""Where style files are."""

from pathlib import Path
from typing import Literal

from cyclegan.errors import CycleganError
from cyclegan.files import bundled, safe_stem, user_folder

AUTO, SUFFIX = "auto", ".toml"


def style_files(home: Literal["shipped", "own"]) -> dict[str, Path]:
    """By name, in lower case."""
    folder = bundled("assets") / "styles" if home == "shipped" else user_folder("styles")
    return {path.stem.casefold(): path for path in sorted(folder.glob(f"*{SUFFIX}"))}


def own_style_path(name: str) -> Path:
    """Where a style is saved so as to be found by this name."""
    if name.casefold() in (AUTO, *style_files("shipped")):
        raise CycleganError(f"{name} is the name of a style in the box; choose another.")
    if name != safe_stem(name) or not name.isprintable() or name.casefold().endswith(SUFFIX):
        raise CycleganError(f"{name!r} cannot name a style; choose a plain name, such as my-waltz.")
    return style_files("own").get(name.casefold(), user_folder("styles") / f"{name}{SUFFIX}")
