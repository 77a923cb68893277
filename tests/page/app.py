"""The real app in a process of its own, and the moves that a user makes in it."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.songs import ROOT

HOSTILE = "-<img src=x onerror=alert(1)> __b__ ${alert(2)} {{3}} 'ピ\""


class App:
    def __init__(self, folder, *flags, command=(sys.executable, "app.py"), cwd=ROOT):
        self.home, self.temporary, self.process = folder / "home", folder / "tmp", None
        self.flags, self.command, self.cwd, self.environment = flags, command, cwd, {}
        self.temporary.mkdir(exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"

    def start(self):
        environment = os.environ | {"CYCLEGAN_HOME": str(self.home), "TMPDIR": str(self.temporary)} | self.environment
        arguments = [*self.command, "--port", str(self.port), "--no-browser", *self.flags]
        self.process = subprocess.Popen(arguments, cwd=self.cwd, env=environment, stdout=subprocess.PIPE, text=True)
        assert any(f"The app is at {self.url} " in line for line in self.process.stdout)
        return self

    def stop(self, kill=False):
        if self.process:
            (self.process.kill if kill else self.process.terminate)()
            self.process.communicate(timeout=30)
            self.process = None

    __enter__ = start

    def __exit__(self, *error):
        self.stop()


def shoot(page, name):
    """Set SCREENSHOTS to a folder to keep a picture of each state."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(500)
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def changing_take(page, action):
    player = page.locator("#player roll-player")
    before = player.get_attribute("data-take") or "none"
    action()
    expect(player).to_have_attribute("data-take", re.compile(f"^(?!{before})."))


def drop(page, path):
    changing_take(page, lambda: page.locator("#songs input[type=file]").first.set_input_files(path))


def press(page, button="#transfer"):
    changing_take(page, page.locator(button).click)


def choose(page, group, label):
    page.locator(group).get_by_label(label, exact=True).check()


def pick(page, dropdown, option):
    page.locator(f"{dropdown} input").click()
    page.get_by_role("option", name=option).click()


def download(page, label="MIDI"):
    with page.expect_download() as started:
        page.locator("#player").get_by_role("link", name=label, exact=True).click()
    return started.value


def transferred(page):
    press(page)
    return download(page).path().read_bytes()


def player(page, expression, name="player"):
    return page.locator(f"#{name} roll-player").evaluate(f"player => {expression}")


def level(page, side, name="player"):
    """The loudest sample that one side sends to the speakers in a second."""
    return page.locator(f"#{name} roll-player").evaluate(
        """async ({ sound }, side) => {
            const [tap, samples] = [new AnalyserNode(sound.context), new Float32Array(2048)];
            let peak = 0;
            sound.sides[side].connect(tap);
            for (let turn = 0; turn < 20; turn += 1) {
                await new Promise((resolve) => setTimeout(resolve, 50));
                tap.getFloatTimeDomainData(samples);
                peak = Math.max(peak, ...samples);
            }
            return peak * sound.master.gain.value;
        }""",
        side,
    )
