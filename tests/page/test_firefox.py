"""The main journey in the system's own Firefox, which Playwright cannot drive and Mozilla's Marionette can."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest
import soundfile
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from cyclegan import transfer
from tests.page.app import restyled
from tests.songs import JAZZ, POP

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
TAB = "const tab = document.querySelector('transfer-tab'), root = tab?.shadowRoot;"
# Marionette cannot drag from outside the window, so these events are made in the page.
DROP = """const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(arguments[1])], arguments[0]));
    for (const type of ['dragenter', 'dragover', 'drop']) {
        const event = new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true });
        root.querySelector('canvas').dispatchEvent(event);
    }"""


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def run(self, script, *arguments):
        return self.driver.execute_script(TAB + script, script_args=arguments, sandbox=None)

    def until(self, condition):
        Wait(self.driver, timeout=30, interval=0.05).until(lambda _: self.run(f"return {condition}"), message=condition)

    def settle(self):
        self.until("tab?.getAttribute('aria-busy') === 'false'")

    def find(self, selector, text=""):
        script = "return [...root.querySelectorAll(arguments[0])].find((one) => one.textContent.includes(arguments[1]))"
        return self.run(script, selector, text)

    def click(self, selector, text=""):
        """With the pointer, on whatever is there."""
        self.driver.actions.sequence("pointer", "mouse").click(self.find(selector, text)).perform()
        self.settle()

    def download(self, text):
        self.click("#downloads button", text)
        deadline = time.monotonic() + 30
        while (
            len(files := list(self.downloads.iterdir())) != 1
            or files[0].suffix == ".part"
            or not files[0].stat().st_size
        ):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return files[0].rename(self.downloads.parent / files[0].name)


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX and not os.environ.get("NEEDS_FIREFOX"):
        pytest.skip("Firefox is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (downloads := tmp_path / "downloads").mkdir()
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "media.cubeb.force_mock_context": True,  # A machine without a sound card has no audio clock otherwise.
    }
    driver = Marionette(bin=FIREFOX, port=port, headless=True, prefs=preferences, gecko_log=str(tmp_path / "log"))
    try:
        driver.start_session()
        yield Firefox(driver, downloads)
    finally:
        driver.cleanup()


def test_the_main_journey(app, firefox):
    driver = firefox.driver
    driver.set_window_rect(width=1280, height=885)
    driver.navigate(app.url)
    firefox.settle()
    firefox.run("window.errors = []; addEventListener('error', ({ message }) => errors.push(message))")
    firefox.click("#examples button", "Auld Lang Syne")
    firefox.click("#play")
    firefox.until("tab.player.sound.position > 500")
    driver.find_element(By.TAG_NAME, "body").send_keys(" ")
    firefox.until("!tab.player.sound.playing")
    firefox.click("#styles label", "Bossa")
    firefox.click("#transfer")
    firefox.click(".chip", "Drums")
    firefox.click("[aria-label='Compare with take 1']")
    expected = transfer(POP, "jazz", style="bossa", tracks={"Drums": "mute"}).midi
    assert firefox.download("MIDI").read_bytes() == expected
    firefox.until(
        """[...root.querySelectorAll('canvas, #play, #transfer')].map((one) => one.getBoundingClientRect())
            .every(({ height, bottom }) => height > 30 && bottom <= innerHeight)"""
    )
    firefox.click(".view-tools button", "Score")
    firefox.until("root.querySelector('.bar-mark').getBoundingClientRect().height > 100")
    if folder := os.environ.get("SCREENSHOTS"):
        Path(folder, "firefox.png").write_bytes(driver.screenshot(format="binary"))

    firefox.run(DROP, JAZZ.name, list(JAZZ.read_bytes()))
    firefox.settle()
    firefox.click("#engine label", "Restyle")
    firefox.click("#target label", "Classic")
    firefox.click("#transfer")
    assert firefox.run("return errors") == []
    driver.refresh()
    firefox.settle()
    assert firefox.download("MIDI").read_bytes() == restyled(JAZZ, "classic").midi
    firefox.click("summary")
    assert soundfile.info(firefox.download("FLAC")).duration > 20
