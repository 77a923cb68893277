"""A copy of ./run, among stand-ins for Python that install nothing."""

import shutil
import subprocess
import sys

import pytest
from packaging.requirements import Requirement

from tests.machines import program
from tests.songs import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="runs bash")

TOOLS = ("bash", "cat", "cmp", "cp", "dirname", "grep", "mkdir", "rm", "sed", "sort", "touch")
# Files in $WORLD say what goes wrong.
PYTHON = """
case "$*" in
  --version) echo "Python $version" ;;
  *version_info*) [ "${version#3.}" -ge 14 ] ;;
  "-c import torch") [ -e .venv/torch ] ;;
  "-m venv --clear .venv") rm -rf .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python ;;
  "-m pip install"*)
    echo "$version" >>"$WORLD/installs"
    if [ -e "$WORLD/offline" ] || [ -e "$WORLD/no-scipy-$version" ]; then echo "ERROR: no scipy" >&2; exit 1; fi
    grep -q '^torch[^;]*$' .venv/wanted.txt || exit 0
    if [ -e "$WORLD/no-torch-$version" ]; then echo "ERROR: No matching distribution found for torch" >&2; exit 1; fi
    if [ -e "$WORLD/full-disk" ]; then echo "ERROR: No space left on device" >&2; exit 1; fi
    touch .venv/torch ;;
  app.py*) if [ -e .venv/torch ]; then echo "$version with torch"; else echo "$version without torch"; fi ;;
esac
"""


@pytest.fixture
def start(tmp_path):
    """Runs the script with these faults; returns what the app started with, and what the script complained of."""
    for name in ("run", ".python-version", "requirements.txt", "requirements-dev.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name, version in (("3", "3.15"), ("3.13", "3.13"), ("3.14", "3.14"), ("3.16", "3.16")):
        program(tmp_path / "bin", f"python{name}", f"version={version}{PYTHON}")
    for tool in TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))

    def run(*faults):
        shutil.rmtree(world := tmp_path / "world", ignore_errors=True)
        world.mkdir()
        for fault in faults:
            (world / fault).touch()
        environment = {"PATH": str(tmp_path / "bin"), "WORLD": str(world)}
        done = subprocess.run([tmp_path / "run"], env=environment, capture_output=True, text=True)
        return None if done.returncode else done.stdout.splitlines()[-1], done.stderr

    return run


NO_TORCH = ("no-torch-3.14", "no-torch-3.15", "no-torch-3.16")


@pytest.mark.parametrize(
    ("faults", "started"),
    [
        ((), "3.14 with torch"),
        (("no-torch-3.14",), "3.15 with torch"),
        (("no-torch-3.14", "no-scipy-3.15"), "3.16 with torch"),
        (NO_TORCH, "3.14 without torch"),
        ((*NO_TORCH, "no-scipy-3.15"), "3.14 without torch"),
    ],
)
def test_it_finds_a_python_that_works(faults, started, start):
    first, said = start(*faults)
    assert first == started
    assert ("no model trained" in said) == ("without" in started)
    assert start(*faults)[0] == started


@pytest.mark.parametrize("faults", [(), NO_TORCH])
def test_a_second_start_installs_nothing(faults, start, tmp_path):
    assert start(*faults)[0] == start("offline")[0]
    assert not (tmp_path / "world/installs").exists()


def test_a_failed_install_is_not_kept(start):
    started, said = start("offline")
    assert started is None
    assert "ERROR: no scipy" in said
    assert start("no-torch-3.14", "no-torch-3.16")[0] == "3.15 with torch"


def test_torch_is_tried_again_after_a_fault_that_may_pass(start):
    assert start("full-disk")[0] == "3.14 without torch"
    assert start()[0] == "3.14 with torch"


def test_a_venv_that_has_worked_outlives_a_failed_update(start, tmp_path):
    start()
    (tmp_path / "requirements-dev.txt").write_text("newer")
    assert start("offline")[0] is None
    assert (tmp_path / ".venv/torch").exists()


def test_a_venv_whose_python_has_gone_is_made_again(start, tmp_path):
    start()
    (tmp_path / ".venv/bin/python").unlink()
    assert start()[0] == "3.14 with torch"


def test_a_venv_of_too_old_a_python_is_made_again(start, tmp_path):
    start()
    shutil.copy(tmp_path / "bin/python3.13", tmp_path / ".venv/bin/python")
    assert start()[0] == "3.14 with torch"


def test_an_old_python_is_named(start, tmp_path):
    for name in ("python3", "python3.14", "python3.16"):
        (tmp_path / "bin" / name).unlink()
    assert start() == (None, "Python 3.14 or newer is needed; install it and run this again.\n")


@pytest.mark.parametrize(
    ("system", "with_wheel", "without"),
    [
        ("linux", "x86_64", "armv7l"),
        ("linux", "aarch64", "i686"),
        ("darwin", "arm64", "x86_64"),
        ("win32", "AMD64", "ARM64"),
    ],
)
def test_pip_asks_for_any_new_torch_but_only_where_it_has_a_wheel(system, with_wheel, without):
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    [torch] = [Requirement(line) for line in lines if line.startswith("torch")]
    assert "99" in torch.specifier
    assert torch.marker.evaluate({"sys_platform": system, "platform_machine": with_wheel})
    assert not torch.marker.evaluate({"sys_platform": system, "platform_machine": without})
