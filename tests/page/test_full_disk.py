"""What was saved outlasts a real disk that fills up."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from cyclegan.project.file import read_project
from tests.page.app import example, midi, press, problem, takes


@pytest.fixture
def disk(app):
    """As the folder of the app's projects."""
    (folder := app.home / "projects").mkdir(parents=True)
    if (
        sys.platform != "linux"
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", folder], capture_output=True).returncode
    ):
        pytest.skip("may not mount a small disk")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_refuses_the_step_and_keeps_the_last_good_state(app, disk, page):
    example(page, "Auld Lang Syne")
    (file,), expected = disk.iterdir(), midi(page)
    saved = file.read_bytes()
    with pytest.raises(OSError, match="No space left"):
        (ballast := disk / "ballast").write_bytes(bytes(300_000))
    with ballast.open("rb+") as opened:
        opened.truncate(ballast.stat().st_size - 8192)  # so that the write gets part of the way
    press(page, "Another take")
    expect(problem(page)).to_have_text("That could not be saved, and was not done: no space left on device.")
    assert (set(disk.iterdir()), file.read_bytes()) == ({file, ballast}, saved)
    page.reload()
    assert midi(page) == expected
    ballast.unlink()
    press(page, "Another take")
    expect(takes(page)).to_have_count(2)
    assert len(read_project(file).takes) == 2
