"""Where style files are."""

from pathlib import Path
from typing import Literal

from cyclegan.files import bundled, user_folder

AUTO = "auto"


def style_files(home: Literal["shipped", "own"]) -> dict[str, Path]:
    """By name, in lower case."""
    folder = bundled("assets") / "styles" if home == "shipped" else user_folder("styles")
    return {path.stem.casefold(): path for path in sorted(folder.glob("*.toml"))}
