"""The SoundFonts that a visitor can choose: those installed on this machine, and their own."""

import filecmp
import shutil
from pathlib import Path
from typing import Any

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import unused_path
from cyclegan.render.soundfonts import SUFFIXES, other_soundfonts
from cyclegan.render.synth import INSTALL_HINT, has_fluidsynth, open_synth


class Sounds:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str | None) -> Path | None:
        """None is the default one, which also plays for one that is not here."""
        return self._files().get(name or "")

    def listing(self) -> list[dict[str, Any]]:
        return [{"name": name, "isOwn": path.parent == self._folder} for name, path in self._files().items()]

    def add(self, file: Path) -> str:
        """Only one that really loads is kept. Returns its name."""
        if not has_fluidsynth():
            raise CycleganError(INSTALL_HINT)
        open_synth(file)
        for name, path in self._files().items():
            if filecmp.cmp(path, file, shallow=False):
                return name
        with explaining(f"keep {file.name}"):
            self._folder.mkdir(parents=True, exist_ok=True)
            path = unused_path(self._folder, file.stem, file.suffix.lower() if _is_font(file) else SUFFIXES[0])
            scratch = path.with_name(f".{path.name}.part")
            try:
                Path(shutil.move(file, scratch)).replace(path)
            finally:
                scratch.unlink(missing_ok=True)
        return path.name

    def remove(self, name: str) -> None:
        if (path := self.path(name)) and path.parent == self._folder:
            with explaining(f"delete {name}"):
                path.unlink()

    def _files(self) -> dict[str, Path]:
        own = sorted(filter(_is_font, self._folder.glob("*")))
        return {path.stem: path for path in other_soundfonts()} | {path.name: path for path in own}


def _is_font(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES
