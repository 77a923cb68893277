"""What the tests of the Train and Models tabs share."""

import json
import shutil
import sys
import tomllib
from contextlib import suppress

import httpx
import psutil
from playwright.sync_api import expect

from cyclegan.cli import main
from cyclegan.training.run import Run
from tests.page.app import DESK, PHONE
from tests.training.conftest import TINY

SLOW = 180_000
DARK_PHONE = PHONE | {"color_scheme": "dark"}
WITH_TINY_NETWORKS = (
    sys.executable,
    "-c",
    "import sys, cyclegan.gan.recipe as r, cyclegan.cli as c; "
    f"r.PRESETS['studio'] = r.make_recipe({tomllib.loads(TINY)}); c.main(['app', *sys.argv[1:]])",
)


def open_tab(visit, app, name, screen=DESK):
    page = visit(app.url, **screen)
    page.get_by_role("tab", name=name).click()
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def trained(app, name, genres, *flags):
    """A tiny run in the app's data folder, made from a terminal."""
    (recipe := app.temporary / "tiny.toml").write_text(TINY)
    arguments = ("train", *genres[:2], "--recipe", recipe, "--device", "cpu", "--out", app.home / "runs" / name, *flags)
    assert main(list(map(str, arguments))) == 0
    return Run(app.home / "runs" / name)


def job_of(run):
    return psutil.Process(json.loads((run.folder / "job.json").read_text())["pid"])


def clear_home(app):
    for job in app.home.glob("runs/*/job.json"):
        with suppress(psutil.Error):
            if f"--resume={job.parent}" in (process := job_of(Run(job.parent))).cmdline():
                process.kill()
    for folder in ("runs", "models", "styles"):
        shutil.rmtree(app.home / folder, ignore_errors=True)


def tab_call(app, tag, name, *arguments):
    """As a script could call it without the page."""
    components = httpx.get(app.url + "config").json()["components"]
    component = next(one["id"] for one in components if one["props"].get("elem_id") == tag)
    body = {"data": {"name": name, "arguments": arguments}, "component_id": component, "fn_name": "call"}
    return httpx.post(app.url + "gradio_api/component_server/", json=body | {"session_hash": "script"}, timeout=60)


def sample_level(page, tag, part):
    """The loudest sample that the playing side of a tab's sample gives out in two seconds."""
    expect(page.get_by_role("button", name="Pause the sample")).to_be_visible()
    return page.locator(tag).evaluate(
        """async (tab, part) => {
            const playing = tab[part].sample.sounds.filter((sound) => !sound.paused);
            if (playing.length !== 1) return 0;
            const context = new AudioContext();
            const [tap, samples] = [new AnalyserNode(context), new Float32Array(2048)];
            context.createMediaStreamSource(playing[0].captureStream()).connect(tap);
            let peak = 0;
            for (let turn = 0; turn < 40; turn += 1) {
                await new Promise((resolve) => setTimeout(resolve, 50));
                tap.getFloatTimeDomainData(samples);
                peak = Math.max(peak, ...samples);
            }
            return peak;
        }""",
        part,
    )


def assert_fits_and_is_operable(page, tag):
    """Nothing sticks out sideways, and the Tab key reaches every control, each of which has a name."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    shown = (
        "[...tab.shadowRoot.querySelectorAll('button, select, summary, input:not([type=radio]), :checked:is(input)')]"
    )
    controls = page.locator(tag).evaluate_handle(f"tab => new Set({shown}.filter((one) => one.checkVisibility()))")
    count = controls.evaluate("controls => controls.size")
    assert count > 5
    page.get_by_role("tab", selected=True).focus()
    for _ in range(2 * count):
        page.keyboard.press("Tab")
        page.locator(tag).evaluate("(tab, controls) => controls.delete(tab.shadowRoot.activeElement)", controls)
    assert controls.evaluate("controls => [...controls].map((one) => one.outerHTML)") == []
    roles = ("button", "combobox", "textbox", "spinbutton", "radio", "radiogroup", "slider", "progressbar", "img")
    lines = [line.strip(" -'") for line in page.locator(tag).aria_snapshot().splitlines()]
    assert [line for line in lines if line.split()[0].rstrip(":") in roles and '"' not in line.partition(":")[0]] == []
