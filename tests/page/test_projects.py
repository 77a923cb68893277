import os
import time

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from cyclegan import transfer
from cyclegan.project.file import read_project
from tests.page.app import (
    HOSTILE,
    arranging,
    button,
    choose,
    chords,
    download,
    drop,
    enter,
    example,
    held,
    level,
    midi,
    player,
    press,
    problem,
    project_url,
    settle,
    shoot,
    show_take,
    takes,
    transferred,
    type_chord,
)
from tests.page.test_batch import results
from tests.page.test_serving import AS_IF_PUBLIC
from tests.songs import CLASSIC, JAZZ, POP


def name_take(page, number, name):
    press(page, f"Name take {number}")
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    settle(page)


def work_on(page):
    arranging(page, POP)
    chords(page).nth(1).click()
    type_chord(page, "F#7")
    press(page)
    choose(page, "#styles", "Bossa")
    press(page)
    name_take(page, 1, HOSTILE)
    expect(takes(page).first.locator("bdi")).to_have_text(HOSTILE)
    press(page, "Star take 1")
    enter(page, "Transpose", "-2")


def all_that_shows(page):
    settle(page)
    parts = ("#song-name", "#takes", "#engine", "#styles", "#transpose", "#player .rolls")
    return [page.locator(part).aria_snapshot() for part in parts], midi(page)


def test_a_project_outlasts_a_reload_the_theme_a_lost_connection_and_a_kill(own_app, visit):
    page = visit(own_app.start().url)
    drop(page, JAZZ, CLASSIC)
    press(page)
    batch = results(page)
    work_on(page)
    expected = all_that_shows(page)
    page.reload()
    assert all_that_shows(page) == expected
    page.get_by_role("button", name="Settings").click()
    with page.expect_navigation():
        page.get_by_text("Dark").click()
    page.goto(f"{own_app.url}?__theme=dark")
    assert all_that_shows(page) == expected

    own_app.stop(kill=True)
    choose(page, "#styles", "Stride")
    page.locator("#transfer").click()
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(problem(page)).to_contain_text("does not answer")
    shoot(page, "offline")
    own_app.start()
    expect(takes(page)).to_have_count(3)
    expect(page.locator("#saved")).to_have_text("Saved")
    show_take(page, 2)
    enter(page, "Transpose", "-2")
    assert midi(page) == expected[1]
    expected = all_that_shows(page)
    assert all_that_shows(elsewhere := visit(own_app.url)) == expected  # On one's own machine, in any browser.

    press(elsewhere, "Songs")
    expect(elsewhere.locator("#recent .entry")).to_contain_text(["3 takes", "2 songs"])
    shoot(elsewhere, "recent")
    elsewhere.locator("#recent .entry").last.click()
    assert results(elsewhere) == batch
    press(elsewhere, "Songs")
    press(elsewhere, f"Delete {POP.name}")
    press(elsewhere, "Delete for good")
    expect(elsewhere.locator("#recent .entry")).to_have_count(1)
    assert not list(own_app.home.rglob("*.cyclegan"))
    page.locator("#transfer").click()
    expect(problem(page)).to_have_text("This song is no longer kept.")


def test_an_action_counts_once_when_its_answer_is_lost_or_the_page_is_reloaded(page):
    example(page, "Auld Lang Syne")
    page.route("**/projects/*", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Another take")
    expect(takes(page)).to_have_count(2)
    page.route("**/projects/*", lambda route: route.abort())
    button(page, "Mute Bass").click()
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.goto("about:blank")
    page.unroute_all()
    page.go_back()
    expect(takes(page)).to_have_count(3)
    assert midi(page) == transfer(POP, "jazz", style="swing", take=2, tracks={"Bass": "mute"}).midi


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_last_good_state_and_visitors_expire(own_app, visit):
    own_app.command = AS_IF_PUBLIC
    page, other = visit(own_app.start().url), visit(own_app.url)
    example(page, "Auld Lang Syne")
    (file,) = own_app.home.rglob("*.cyclegan")
    saved, process = file.read_bytes(), psutil.Process(own_app.process.pid)
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (len(saved) + 100, limits[1]))
    press(page, "Another take")
    expect(problem(page)).to_have_text("That could not be saved, and was not done: file too large.")
    expect(takes(page)).to_have_count(1)
    assert [path.read_bytes() for path in file.parent.iterdir()] == [saved]
    process.rlimit(psutil.RLIMIT_FSIZE, limits)
    press(page, "Another take")
    assert len(read_project(file).takes) == 2
    press(page, "Songs")
    expect(page.locator("#recent")).to_contain_text("7 days after your last visit")

    other.reload()
    settle(other)
    expect(other.locator("#recent .entry")).to_have_count(0)
    for path in ("", "/file", "/pairs/0/1/view", "/pairs/0/1/after.mid", "/pairs/0/1/sounds/default/0"):
        url = project_url(page) + path
        assert (page.request.get(url).status, other.request.get(url).status, httpx.get(url).status_code) == (
            200,
            404,
            404,
        )
    other.request.delete(project_url(page))
    drop(other, POP)
    expect(takes(other)).to_have_count(0)
    assert file.exists()

    page.close()
    own_app.stop()
    os.utime(file.parent, (long_ago := time.time() - 8 * 24 * 3600, long_ago))
    (kept,) = set(file.parent.parent.iterdir()) - {file.parent}
    (half := kept / ".killed.part").touch()
    os.utime(half, (long_ago, long_ago))
    own_app.start()
    assert not file.parent.exists()
    assert not half.exists()
    other.reload()
    expect(other.locator("#song-name")).to_have_text(POP.name)


def test_a_project_exports_as_one_file_that_the_page_opens(app, page, visit, tmp_path):
    work_on(page)
    expected, exported = all_that_shows(page), download(page, "Project")
    exported.save_as(file := tmp_path / exported.suggested_filename)
    assert file.name == "auld-lang-syne.cyclegan"
    assert httpx.get(project_url(page), headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 404  # A visitor.
    drop(elsewhere := visit(app.url), file)
    assert project_url(elsewhere) != project_url(page)
    assert all_that_shows(elsewhere) == expected
    assert transferred(elsewhere) == transferred(page)
    file.write_bytes(file.read_bytes()[:-200])
    drop(elsewhere, file)
    expect(problem(elsewhere)).to_have_text(f"{file.name}: this is not a project, or it is damaged.")


def test_takes_keep_their_numbers_and_any_two_are_compared(page):
    arranging(page, POP)
    made = []
    for style in ("Swing", "Bossa", "Stride"):
        choose(page, "#styles", style)
        made.append(transferred(page))
    choose(page, "#styles", "Auto")
    expect(page.get_by_text("Changed since the take")).to_be_visible()
    assert transferred(page) == made[0]
    expect(page.locator(".toast:visible")).to_have_text("You have that already: it is take 1.")
    expect(page.get_by_text("Changed since the take")).to_be_hidden()

    press(page, "Compare with take 3")
    expect(page.locator("#player h2")).to_have_text(["Take 3", "Take 1"])
    expect(page.locator("#player .count")).to_contain_text(["in both", "only in take 1", "only in take 3"])
    lengths = player(page, "player.view.sides.map((side) => side.start.length)")
    assert lengths == [len(transfer(POP, "jazz", style=style).song.notes) for style in ("stride", "swing")]
    press(page, "Take 3")
    press(page, "Play")
    assert level(page, 1) < 0.001 < 0.01 < level(page, 0)
    press(page, "Pause")
    press(page, "Show changes")
    shoot(page, "compared")
    assert download(page, "Take 3 as WAV").suggested_filename == "auld-lang-syne_pop-to-jazz_stride.wav"

    name_take(page, 1, "For the wedding")
    assert download(page).suggested_filename == "auld-lang-syne_For-the-wedding.mid"
    press(page, "Delete take 2")
    press(page, "Undo")
    press(page, "Delete take 3")
    expect(page.locator("#player h2")).to_have_text(["Before", "After"])
    choose(page, "#styles", "Jazz ballad")
    press(page)
    expect(takes(page)).to_contain_text(["Take 1: For the wedding", "Take 2: Bossa", "Take 4: Jazz ballad"])


def test_transfer_pressed_during_a_mute_ends_on_its_own_take(page):
    example(page, "Auld Lang Syne")
    release = held(page, "touch")
    button(page, "Mute Drums").click()
    enter(page, "Transpose", "2")
    page.locator("#transfer").click()
    release()
    assert midi(page) == transfer(POP, "jazz", style="swing", transpose=2, tracks={"Drums": "mute"}).midi
    expect(takes(page).last).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#player .key").last).to_have_text("G major")
