"""What a command may write: never over an input, and over another file only with --force."""

import argparse
import filecmp
import os
from collections.abc import Iterable
from pathlib import Path

from cyclegan.errors import CycleganError
from cyclegan.files import FileSet


def add_force_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace existing files, other than inputs")


class Outputs(FileSet):
    def __init__(self, force: bool, inputs: Iterable[Path | None] = ()) -> None:
        super().__init__()
        self._force = force
        self._inputs = {_identity(path) for path in inputs if path and os.access(path, os.F_OK)}

    def check_places(self, paths: Iterable[Path]) -> None:
        """Refuses what can be refused without knowing the contents, and so before any slow work."""
        for path in paths:
            nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
            if nearest != path:
                if not nearest.is_dir():
                    raise CycleganError(f"Cannot write {path}: {nearest} is not a folder.")
            elif _identity(path) in self._inputs:
                raise CycleganError(f"{path} is an input, and inputs are never overwritten; choose another name.")
            elif not path.is_file():
                raise CycleganError(f"Cannot write {path}: it is a folder or a device.")

    def check_changing(self, path: Path) -> None:
        """For a path that is about to get other contents than it has."""
        self.check_places([path])
        if os.path.lexists(path) and not self._force:
            raise CycleganError(f"{path} already exists with other contents; give --force to replace it.")

    def is_wanted(self, path: Path, scratch: Path) -> bool:
        self.check_places([path])
        if path.is_file() and filecmp.cmp(path, scratch, shallow=False):
            return False
        self.check_changing(path)
        return True


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
