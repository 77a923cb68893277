"""The real app and a real browser, for the benchmarks."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parent.parent
OUR_APP = (str(ROOT / "run"), "--no-browser", "--port")
ONE_FUNCTION = "import sys, gradio as gr; gr.Interface(str, '{0}', '{0}').launch(server_port=int(sys.argv[1]))"
BARE_GRADIO, ECHO_GRADIO = ((sys.executable, "-c", ONE_FUNCTION.format(kind)) for kind in ("text", "file"))
PATIENCE_MS = 300_000
SETTLED = "document.querySelector('transfer-tab')?.ariaBusy === 'false'"
TRANSFER = "tab.controls.go.click(); await until(() => tab.ariaBusy === 'false' && !player.loading)"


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
        page.set_default_timeout(PATIENCE_MS)
        yield page
        browser.close()


def open_page(page: Page, url: str) -> None:
    """Of an app that has seen no song."""
    page.goto("about:blank")
    for recent in page.request.get(f"{url}offers").json()["recent"]:
        page.request.delete(f"{url}projects/{recent['id']}")
    page.goto(url)
    page.wait_for_function(SETTLED)


def open_file(page: Page, path: Path) -> None:
    page.locator("#songs input[type=file]").set_input_files(path)
    _seconds(page, "await until(() => player.view && tab.ariaBusy === 'false' && !player.stage.drawPending)")


def load_song(page: Page, url: str, song: Path) -> None:
    open_page(page, url)
    open_file(page, song)


def set_slider(page: Page, name: str, value: float) -> None:
    page.get_by_label(name, exact=True).fill(f"{value:g}")
    page.wait_for_function(SETTLED)


def time_to_rolls(page: Page) -> float:
    return _seconds(page, f"{TRANSFER}; await until(() => !player.stage.drawPending)")


def time_transfer(page: Page) -> tuple[float, float]:
    """Seconds from the click to both rolls drawn, and to the first sound if Play is pressed then."""
    drawn = time_to_rolls(page)
    play = "sound.seek(0); player.playButton.click(); await until(() => sound.position > 0); sound.pause()"
    return drawn, drawn + _seconds(page, play)


def time_change(page: Page, actions: Sequence[Mapping[str, object]]) -> float:
    """From the actions until their sound takes over, a second into playing from the middle of the song."""
    play = """const from = sound.duration / 2;
        sound.seek(from);
        if (!sound.playing) player.playButton.click();
        await until(() => sound.position > from + 1000)"""
    _seconds(page, play)
    change = f"""const old = sound.blocks;
        for (const action of {json.dumps(actions)}) await tab.store.act(action);
        await until(() => sound.blocks !== old && sound.output?.blocks === sound.blocks)"""
    return _seconds(page, change)


def time_score(page: Page) -> float:
    return _seconds(page, "player.toggleScore(); await until(() => player.score.bars.length)")


def time_batch(page: Page, zipped: str) -> float:
    page.locator("#songs input[type=file]").set_input_files(zipped)
    page.locator("#batch-status").get_by_text("ready").wait_for()
    return _seconds(page, TRANSFER)


def _seconds(page: Page, script: str) -> float:
    """By the page's own clock."""
    timed = f"""async () => {{
        const tab = document.querySelector("transfer-tab"), {{ player }} = tab, {{ sound }} = player;
        const start = performance.now();
        const until = async (done) => {{
            while (!done()) {{
                const problem = document.querySelector(".toast.problem");
                if (problem) throw new Error(problem.innerText);
                if (performance.now() - start > {PATIENCE_MS}) throw new Error("The page is still not done.");
                await new Promise((resolve) => setTimeout(resolve, 2));
            }}
        }};
        {script};
        return (performance.now() - start) / 1000;
    }}"""
    return float(page.evaluate(timed))
