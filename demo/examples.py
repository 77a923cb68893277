"""The songs in the box."""

from pathlib import Path
from typing import Any

from cyclegan.errors import CycleganError
from cyclegan.files import bundled
from cyclegan.options import REARRANGE, RESTYLE

# A title, what it is, and the genre and engine that show it off. A file that is not here is listed under its name.
KNOWN = {
    "auld-lang-syne": ("Auld Lang Syne", "Pop band", "jazz", REARRANGE),
    "when-the-saints": ("When the Saints", "Jazz combo", "classic", REARRANGE),
    "ode-to-joy": ("Ode to Joy", "Classical piano", "pop", REARRANGE),
    "daisy-bell": ("Daisy Bell", "Piano waltz", "jazz", REARRANGE),
    "londonderry-air": ("Londonderry Air", "Bare melody", "pop", REARRANGE),
    "greensleeves": ("Greensleeves", "Flute and harp", "jazz", REARRANGE),
    "swing-low": ("Swing Low", "Pop ballad", "jazz", RESTYLE),
}


def example_listing() -> list[dict[str, Any]]:
    files = _files()
    return [
        {"name": name, "title": title, "about": about, "to": to, "engine": engine}
        for name in dict.fromkeys([*(name for name in KNOWN if name in files), *files])
        for title, about, to, engine in [
            KNOWN.get(name, (name.replace("-", " ").title(), "Example", "jazz", REARRANGE))
        ]
    ]


def example_file(name: str) -> Path:
    if (path := _files().get(name)) is None:
        raise CycleganError("There is no such example.")
    return path


def _files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((bundled("assets") / "examples").glob("*.mid"))}
