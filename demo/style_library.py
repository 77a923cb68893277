"""Styles as the Models tab lists, describes, imports and deletes them."""

from itertools import count
from pathlib import Path

from cyclegan.arranger.style import METERS
from cyclegan.arranger.style_file import read_style
from cyclegan.arranger.styles import open_style
from cyclegan.errors import CycleganError, explaining
from cyclegan.files import safe_stem, write_bytes
from cyclegan.models.style_names import AUTO, SUFFIX, own_style_path, style_files
from cyclegan.song.general_midi import instrument_names

from .access import Access
from .tab_element import Json, without_folders

HARMONY_WORDS = {
    "triads": "Simplified to triads",
    "as written": "As the song has them",
    "sevenths": "With sevenths and their colours",
}


def style_entries(access: Access) -> list[Json]:
    shipped, own = style_files("shipped"), style_files("own")
    entries = []
    for name in access.style_names():
        entry: Json = {"key": f"style:{name}", "name": name, "home": "shipped" if name in shipped else "own"}
        try:
            entry["version"] = str((own | shipped)[name].stat().st_mtime_ns)
            style = open_style(name)
            entries.append(entry | {"genre": style.genre, "about": style.about})
        except (CycleganError, OSError) as error:
            entries.append(entry | {"problem": without_folders(str(error))})
    return entries


def style_facts(name: str) -> Json:
    style = open_style(name)
    meters = [meter for meter in METERS if any(meter == written for written, _ in style.grooves)]
    return {
        "players": [
            [player.name, "Drum kit" if player.is_drums else instrument_names()[player.programs[0]]]
            for player in style.players.values()
        ],
        "facts": [
            ["Tempo", "{:g} to {:g} bpm; in half or double time beyond".format(*style.tempo)],
            ["Meters", f"{', '.join(meters)}; others are derived"],
            ["Eighths", "Swung" if style.swing else "Straight"],
            ["Chords", HARMONY_WORDS[style.harmony]],
        ],
    }


def import_style(upload: Path) -> str:
    """Returns its name. No style is replaced, and one that was imported before is not doubled."""
    read_style(upload)
    data, own = upload.read_bytes(), style_files("own")
    stem = safe_stem(upload.stem).casefold().replace(SUFFIX, "") or "untitled"
    if stem in (AUTO, *style_files("shipped")):
        stem = f"my-{stem}"
    names = (stem if copy == 1 else f"{stem}-{copy}" for copy in count(1))
    name = next(name for name in names if name not in own or own[name].read_bytes() == data)
    write_bytes(own_style_path(name), data)
    return name


def delete_style(name: str) -> None:
    if (path := style_files("own").get(name)) is None or name in style_files("shipped"):
        raise CycleganError("Only a style of your own can be deleted.")
    with explaining(f"delete {name}"):
        path.unlink()
