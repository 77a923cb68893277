"""The real app in a process of its own, and the moves that a user makes in it."""

import os
import socket
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from cyclegan import analyse, transfer
from cyclegan.redrum import suited_drums
from tests.songs import ROOT

HOSTILE = "-<img src=x onerror=alert(1)> __b__ ${alert(2)} {{3}} 'ピ\""

DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
LEVEL = """async ({ player: { sound } }, side) => {
    const [tap, samples] = [new AnalyserNode(sound.context), new Float32Array(2048)];
    let peak = 0;
    sound.sides[side].connect(tap);
    for (let turn = 0; turn < 14; turn += 1) {
        await new Promise((resolve) => setTimeout(resolve, 50));
        tap.getFloatTimeDomainData(samples);
        peak = Math.max(peak, ...samples);
    }
    return peak;
}"""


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


def restyled(song, to, **options):
    """As the page would, whose drums start on what suits the target."""
    return transfer(song, to, **{"drums": suited_drums(analyse(song), to)} | options)


def settle(page):
    """Until all that was asked of the Transfer tab is saved and shown."""
    page.wait_for_function("document.querySelector('transfer-tab')?.ariaBusy === 'false'")


def drag_in(page, *paths, onto="#title"):
    """From outside the window, through the browser's own drag events."""
    (target := page.locator(onto)).scroll_into_view_if_needed()
    box, browser = target.bounding_box(), page.context.new_cdp_session(page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + min(box["height"] / 2, 100)}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})
    browser.detach()


def drop(page, *paths, onto="#title"):
    settle(page)
    page.evaluate("void (window.dropped = new Promise((done) => addEventListener('drop', done, { once: true })))")
    drag_in(page, *paths, onto=onto)
    page.evaluate("dropped.then(() => null)")
    settle(page)


def button(page, name):
    return page.locator("transfer-tab").get_by_role("button", name=name, exact=True)


def press(page, name="Transfer"):
    (page.locator("#transfer") if name == "Transfer" else button(page, name)).click()
    settle(page)


def example(page, title):
    page.locator("#examples button").first.wait_for(state="attached")
    if button(page, "Songs").is_visible():
        button(page, "Songs").click()
    page.locator("#examples").get_by_role("button", name=title).click()
    settle(page)


def panel(page, name):
    page.locator("#panels").get_by_role("tab", name=name).click()


def choose(page, group, label):
    page.locator(group).get_by_label(label, exact=True).check()


def arranging(page, *paths):
    drop(page, *paths)
    choose(page, "#engine", "Re-arrange")


def enter(page, label, text):
    (field := page.locator("transfer-tab").get_by_label(label, exact=True)).fill(text)
    field.blur()


def takes(page):
    return page.locator("#takes [data-take] .entry")


def show_take(page, number):
    page.locator(f"#takes [data-take='{number}'] .entry").click()
    settle(page)


def download(page, label="MIDI"):
    settle(page)
    if not button(page, label).is_visible():
        page.get_by_label("More downloads").click()
    with page.expect_download() as started:
        button(page, label).click()
    return started.value


def midi(page):
    return download(page).path().read_bytes()


def transferred(page):
    press(page)
    return midi(page)


def problem(page):
    return page.locator(".toast.problem:visible")


def player(page, expression):
    return page.locator("transfer-tab").evaluate(f"({{ player }}) => {expression}")


def project_url(page):
    return page.locator("transfer-tab").evaluate("({ store }) => new URL(store.link.url, document.baseURI).href")


def level(page, side):
    """The loudest sample that one side sends to the speakers for a while."""
    page.wait_for_function("document.querySelector('transfer-tab').player.sound.pieces.length")
    return page.locator("transfer-tab").evaluate(LEVEL, side)


def drag(page, start, end, side=0):
    """Between two places on a roll, as shares of its size."""
    (canvas := page.locator("#player canvas").nth(side)).scroll_into_view_if_needed()
    box = canvas.bounding_box()
    start, end = ((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def chords(page, side=0):
    return page.locator("#player .lane").nth(side).locator(".chord")


def type_chord(page, symbol):
    expect(page.get_by_label("Chord", exact=True)).to_be_focused()
    page.keyboard.type(symbol)
    page.keyboard.press("Enter")
    settle(page)


def held(page, action):
    """Keeps the app's answer to the next such action from the page, until the function that it returns is called."""
    waiting = []

    def hold(route):
        if not waiting and f'"do":"{action}"' in (route.request.post_data or ""):
            waiting.append((route, route.fetch()))
        else:
            route.continue_()

    def release():
        while not waiting:
            page.wait_for_timeout(20)
        waiting[0][0].fulfill(response=waiting[0][1])

    page.route("**/projects/*", hold)
    return release
