"""The app's temporary files: a private folder per process, gone when it ends or, after a kill, at the next start."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from cyclegan.errors import explaining

PREFIX = "music-cyclegan-"
OUTPUTS_KEPT_S = 600


@contextmanager
def scratch_space() -> Iterator[None]:
    for lock in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/lock"):
        with suppress(OSError):  # Still in use, or another user's.
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    with explaining("make a temporary folder"):
        folder = Path(tempfile.mkdtemp(prefix=PREFIX))
    os.environ["GRADIO_TEMP_DIR"] = str(folder / "files")
    try:
        with FileLock(folder / "lock"):
            yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def scratch_root() -> Path:
    """Private to this process, and not served."""
    return Path(os.environ["GRADIO_TEMP_DIR"]).parent


def output_folder() -> Path:
    """A new folder that Gradio may serve, under a name that nobody can guess. Old ones are cleared on the way."""
    outputs = Path(os.environ["GRADIO_TEMP_DIR"]) / "outputs"
    with explaining("write a temporary file"):
        outputs.mkdir(parents=True, exist_ok=True)
        for old in outputs.iterdir():
            with suppress(OSError):
                if time.time() - old.stat().st_mtime > OUTPUTS_KEPT_S:
                    shutil.rmtree(old)
        (folder := outputs / os.urandom(16).hex()).mkdir()
    return folder
