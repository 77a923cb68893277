import json
import re

import pytest
import soundfile
from playwright.sync_api import expect

from cyclegan import transfer
from cyclegan.files import bundled
from tests.page.app import (
    DESK,
    PHONE,
    button,
    choose,
    chords,
    download,
    drop,
    example,
    level,
    midi,
    panel,
    player,
    press,
    problem,
    restyled,
    settle,
    shoot,
    show_take,
    takes,
)
from tests.songs import CASES, CLASSIC, JAZZ, POP, on_channel, other_events

PANELS = ("Band", "Mix", "Chords", "Tracks", "Bars", "Sound")


def expect_in_view(page, *selectors):
    for selector in selectors:
        for one in page.locator(selector).all() or [page.locator(selector)]:
            expect(one).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_two_clicks_play_an_example_and_all_is_on_one_screen(app, visit, scheme):
    page = visit(app.url, color_scheme=scheme, **DESK)
    expect(page.locator("#examples button")).to_have_count(len(list((bundled("assets") / "examples").glob("*.mid"))))
    expect_in_view(page, "#examples button")
    shoot(page, f"empty-{scheme}")
    example(page, "Auld Lang Syne")
    press(page, "Play")
    assert level(page, 1) > 0.01
    press(page, "Pause")
    assert midi(page) == transfer(POP, "jazz", style="swing").midi
    always = ("#song-name", "#target", "#transfer", "#play", "#player canvas", "#takes")
    expect_in_view(page, *always, "#styles", "#transpose")
    shoot(page, f"arranged-{scheme}")
    choose(page, "#engine", "Restyle")
    expect_in_view(page, *always, "#source", "#variant", "#feel")
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")

    page.mouse.move(0, 0)
    for group, key in (("#engine", "label"), ("#target", "label"), ("#tracks", "li input")):
        panel(page, "Tracks")
        page.get_by_label("Track 1 is the melody").check()
        looks = page.locator(f"{group} {key}").evaluate_all(
            """keys => keys.map((key) => [
                key.matches(':checked, :has(:checked)'), getComputedStyle(key).backgroundColor])"""
        )
        (lit,), unlit = ({colour for chosen, colour in looks if chosen == wanted} for wanted in (True, False))
        assert lit not in unlit
        brightness = [sum(map(float, re.findall(r"[\d.]+", colour)[:3])) for colour in (lit, *unlit)]
        assert scheme == "light" or brightness[0] == max(brightness)


def test_on_a_phone_whatever_a_tap_causes_is_in_view(app, visit):
    page = visit(app.url, color_scheme="dark", **PHONE)
    settle(page)
    expect_in_view(page, "#examples button")
    shoot(page, "phone-empty")
    heard = ("#play", "#player canvas")
    example(page, "Daisy Bell")
    expect_in_view(page, *heard)
    choose(page, "#styles", "Stride")
    for tap in (lambda: press(page), lambda: press(page, "Mute Piano"), lambda: show_take(page, 1)):
        tap()
        expect_in_view(page, *heard)
    shoot(page, "phone")
    chords(page).nth(1).click()
    expect(page.get_by_label("Chord", exact=True)).to_be_in_viewport()
    expect(chords(page).nth(1)).to_be_in_viewport()
    press(page, "Close")
    for name in PANELS:
        panel(page, name)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.locator(".panel:visible").evaluate("panel => panel.scrollWidth <= panel.clientWidth"), name
    drop(page, CASES / "not_midi.mid", onto="#takes")
    expect(problem(page)).to_be_in_viewport(ratio=0.99)
    drop(page, POP, JAZZ, onto="#takes")
    press(page)
    expect(button(page, "Download the zip")).to_be_in_viewport(ratio=0.99)


def test_every_control_has_a_name_and_the_keyboard_reaches_it(page):
    def unreached():
        """Tabs once round the page. Of a group of radio buttons or tabs, one is a stop and arrows reach the rest."""
        page.evaluate("void (window.reached = new Set())")
        page.locator("#songs button").focus()
        while page.evaluate(
            """() => {
                const { activeElement } = document.querySelector('transfer-tab').shadowRoot;
                return activeElement && reached.add(activeElement).size;
            }"""
        ):
            page.keyboard.press("Tab")
        return page.locator("transfer-tab :is(button, input, select, summary):visible").evaluate_all(
            """controls => controls.filter((one) => !one.disabled && !reached.has(one) && one.role !== 'tab'
                && ![...reached].some(({ name }) => name && name === one.name)).map((one) => one.outerHTML)"""
        )

    def unnamed():
        tree = page.locator("transfer-tab").aria_snapshot()
        return re.findall(r"- (?:button|radio|radiogroup|slider|spinbutton|combobox|textbox|tab)\b(?! \").*", tree)

    settle(page)
    page.locator("#examples button").first.press("Enter")
    settle(page)
    expect(page.locator("#play")).to_be_focused()
    assert unreached() == []
    page.locator("#engine input:checked").press("ArrowRight")
    page.get_by_label("Strength").press("ArrowRight")
    page.locator("#transfer").press("Space")
    assert midi(page) == restyled(POP, "jazz", strength=1.05).midi
    assert unreached() == []
    show_take(page, 1)
    page.locator("#panels").get_by_role("tab", name=PANELS[0]).focus()
    for name in PANELS:
        expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
        assert unnamed() == []
        page.keyboard.press("ArrowRight")
    show_take(page, 2)
    assert unnamed() == []


def test_a_newcomer_drops_a_song_hears_it_and_takes_it_away(page):
    drop(page, POP, onto=".invitation")
    choose(page, "#source", "Pop")
    expect(page.locator("#variant-note")).to_contain_text("third genre")
    press(page)
    before, after = (
        int(re.search(r"jazz (\d+)%", text)[1]) for text in page.locator("#player .verdict").all_inner_texts()
    )
    assert after > before + 30

    page.keyboard.press("Space")
    assert level(page, 0) < 0.001 < 0.01 < level(page, 1) <= 1
    pieces = player(page, "player.sound.run")
    page.keyboard.press("f")
    page.wait_for_timeout(100)
    assert level(page, 1) < 0.001 < 0.01 < level(page, 0)
    assert player(page, "player.sound.run") == pieces  # Nothing was stopped or restarted, so there was no gap.
    page.keyboard.press("Space")
    expect(takes(page)).to_have_count(1)

    choose(page, "#drums", "Song's own")
    press(page)
    file = download(page)
    assert file.suggested_filename == "auld-lang-syne_pop-to-jazz_full.mid"
    assert other_events(file.path()) == other_events(POP)
    assert on_channel(file.path(), 9)
    for label in ("WAV", "FLAC", "Original as WAV"):
        assert soundfile.info(download(page, label).path()).duration == pytest.approx(40.7, abs=0.3)
    assert download(page, "PNG").path().read_bytes().startswith(b"\x89PNG")
    picture = download(page, "SVG").path().read_text()
    assert "<!-- auld-lang-syne.mid -->" in picture
    assert "<!-- Drums -->" in picture
    drop(page, CLASSIC)
    assert "<!-- Drums -->" not in download(page, "SVG").path().read_text()


def test_it_can_be_installed_as_an_app(page):
    expect(page.locator("#transfer")).to_be_visible()
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
    assert all(
        page.request.get(page.url + icon["src"].lstrip("/")).ok for icon in json.loads(manifest["data"])["icons"]
    )
