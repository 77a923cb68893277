"""pyfluidsynth really loads the libraries here; only the system's search for one is answered by the test."""

import _ctypes
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import soundfile

from cyclegan.render.synth import has_fluidsynth
from tests.songs import POP, ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="takes Linux's libraries apart")


def python(found, script):
    prelude = f"import ctypes.util, sys; ctypes.util.find_library = lambda name: {found!r} if 'fluid' in name else None"
    environment = {name: value for name, value in os.environ.items() if name != "HOMEBREW_PREFIX"}
    done = subprocess.run(
        [sys.executable, "-c", f"{prelude}\n{script}"], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def library():
    assert has_fluidsynth()
    return next(Path(part.path) for part in psutil.Process().memory_maps() if "libfluidsynth" in part.path)


@pytest.mark.parametrize("fault", ["cut short", "another library"])
def test_a_library_that_does_not_load_leaves_the_plain_tone(fault, library, tmp_path):
    (broken := tmp_path / "libfluidsynth.so.3").write_bytes(library.read_bytes()[:100])
    found = str(broken) if fault == "cut short" else getattr(_ctypes, "__file__", "libm.so.6")
    assert "Piano" in python(found, f"from cyclegan.cli import main; sys.exit(main(['inspect', {str(POP)!r}]))")
    result = f"import cyclegan; result = cyclegan.transfer({str(POP)!r}, 'jazz')"
    python(found, f"{result}; result.to_pypianoroll(); result.save({str(tmp_path / 'out.wav')!r})")
    assert abs(soundfile.read(tmp_path / "out.wav")[0]).max() > 0.1


@pytest.mark.parametrize(("platform", "found"), [("darwin", "True"), ("linux", "False")])
def test_a_mac_looks_in_homebrews_folder(platform, found, library, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "libfluidsynth.dylib").symlink_to(library)
    script = f"""
from cyclegan.render.synth import has_fluidsynth
sys.modules["cyclegan.quiet_import"].APPLE_SILICON_HOMEBREW, sys.platform = {str(tmp_path)!r}, {platform!r}
print(has_fluidsynth())
"""
    assert python(None, script).strip() == found
