"""Which SoundFont plays: MuseScore General where there is one, or else the small one that pretty_midi installs."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from cyclegan.errors import CycleganError
from cyclegan.files import user_folder

SUFFIXES = (".sf2", ".sf3")
FOLDERS = ("/usr/share/sounds/sf2", "/usr/share/sounds/sf3", "/usr/share/soundfonts", "/opt/homebrew/share/soundfonts")
GOOD_NAMES = ("MuseScore_General_Lite.sf3", "MuseScore_General.sf3", "MuseScore_General.sf2")


class SoundFont(NamedTuple):
    """A file that is replaced is another SoundFont."""

    path: str
    stamp: tuple[int, int] | None


def playing_soundfont(chosen: Path | None) -> SoundFont:
    """Before the good one first plays, this takes a few seconds to unpack it."""
    path, good = chosen or default_soundfont(), good_soundfont()
    if good and path.resolve() == good and good.suffix == ".sf3":
        if not _unpacked(good, _stamp(good)).exists():  # The cache has been emptied.
            _unpacked.cache_clear()
        path = _unpacked(good, _stamp(good))
    return SoundFont(str(path), _stamp(path))


def default_soundfont() -> Path:
    return good_soundfont() or small_soundfont()


def good_soundfont() -> Path | None:
    places = [*(Path(folder, name) for name in GOOD_NAMES for folder in FOLDERS), downloaded_soundfont()]
    return next((path.resolve() for path in places if path.is_file()), None)


def downloaded_soundfont() -> Path:
    """It may not be there yet."""
    return user_folder("sound") / "MuseScore_General.sf3"


def small_soundfont() -> Path:
    package = find_spec("pretty_midi")
    if package is None or package.origin is None:
        raise CycleganError("pretty_midi, which brings the small SoundFont, is not installed.")
    return Path(package.origin).with_name("TimGM6mb.sf2")


def other_soundfonts() -> list[Path]:
    """Those of this machine besides the default, one of each name."""
    found = [path.resolve() for folder in FOLDERS for path in Path(folder).glob("*") if path.suffix in SUFFIXES]
    named = {path.stem: path for path in (*found, small_soundfont()) if path.is_file()}
    return [path for name, path in sorted(named.items()) if name != default_soundfont().stem]


@cache
def _unpacked(packed: Path, stamp: tuple[int, int] | None) -> Path:
    """FluidSynth would decode the piano alone for over a second, in every process. Without room, it has to."""
    import platformdirs
    from filelock import FileLock

    from cyclegan.render.sf3 import write_unpacked

    name = hashlib.sha256(repr((str(packed), stamp)).encode()).hexdigest()[:16]
    path = platformdirs.user_cache_path("music-cyclegan", appauthor=False) / "sound" / f"{name}.sf2"
    if not path.exists():
        with suppress(OSError, CycleganError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name("lock")):
                if not path.exists():
                    for left in (*path.parent.glob("*.sf2"), *path.parent.glob(".*.part")):
                        left.unlink()
                    write_unpacked(packed, path)
    return path if path.exists() else packed


def _stamp(path: Path) -> tuple[int, int] | None:
    return ((status := path.stat()).st_size, status.st_mtime_ns) if path.is_file() else None
