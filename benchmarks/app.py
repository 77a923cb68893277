"""The real app and a real browser, for the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parent.parent
OUR_APP = (str(ROOT / "run"), "--no-browser", "--port")
ONE_FUNCTION = "import sys, gradio as gr; gr.Interface(str, '{0}', '{0}').launch(server_port=int(sys.argv[1]))"
BARE_GRADIO, ECHO_GRADIO = ((sys.executable, "-c", ONE_FUNCTION.format(kind)) for kind in ("text", "file"))


@contextmanager
def serving(command: Sequence[str] = OUR_APP) -> Iterator[tuple[str, int]]:
    """The address and the process id, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home = tempfile.TemporaryDirectory()  # so that the songs stay out of the user's projects
    environment = os.environ | {"GRADIO_ANALYTICS_ENABLED": "False", "CYCLEGAN_HOME": home.name}
    with home, subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL, env=environment) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            httpx.get(url := f"http://127.0.0.1:{port}/").raise_for_status()
            yield url, process.pid
        finally:
            process.terminate()


@contextmanager
def browsing() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1500, "height": 950})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def load_song(page: Page, url: str, song: Path) -> None:
    """As a song that the app has never seen."""
    for recent in page.request.get(f"{url}offers").json()["recent"]:
        page.request.delete(f"{url}projects/{recent['id']}")
    page.goto(url)
    page.locator("#songs input[type=file]").set_input_files(song)
    page.locator("#player canvas").wait_for()


def set_slider(page: Page, name: str, value: float) -> None:
    page.get_by_label(name, exact=True).fill(f"{value:g}")
    page.wait_for_function("document.querySelector('transfer-tab').ariaBusy === 'false'")


def time_transfer(page: Page) -> tuple[float, float]:
    """Seconds from the click to both rolls drawn, and to the first sound if Play is pressed at once."""
    drawn_ms, heard_ms = page.evaluate(
        """async () => {
            const tab = document.querySelector("transfer-tab");
            const until = async (done) => { while (!done()) await new Promise((resolve) => setTimeout(resolve, 2)); };
            const [{ player }, start] = [tab, performance.now()];
            tab.controls.go.click();
            await until(() => tab.ariaBusy === "false");
            player.sound.seek(0);
            player.playButton.click();
            await until(() => !player.stage.drawPending);
            const drawn = performance.now() - start;
            await until(() => player.sound.position > 0);
            const heard = performance.now() - start;
            player.sound.pause();
            return [drawn, heard];
        }"""
    )
    return drawn_ms / 1000, heard_ms / 1000
