import json
import re
import shutil
import zipfile

import mido
import pytest
import soundfile
from playwright.sync_api import expect

from cyclegan import round_trip, transfer
from cyclegan.render.synth import default_soundfont
from tests.page.app import HOSTILE, changing_take, choose, download, drop, level, player, press, shoot, transferred
from tests.songs import CASES, JAZZ, POP, midi_bytes, notes, on_channel, other_events, played


def test_a_newcomer_drops_a_song_hears_it_and_takes_it_away(page):
    shoot(page, "empty")
    drop(page, POP)
    choose(page, "#source", "Pop")
    choose(page, "#target", "Jazz")
    press(page)
    left, right = (canvas.bounding_box() for canvas in page.locator("#player canvas").all())
    assert (left["y"], left["width"]) == (right["y"], right["width"])
    expect(page.locator("#player .verdict b")).to_have_text([re.compile(r"pop \d+%"), re.compile(r"\w+ \d+%")])
    before, after = (
        int(re.search(r"jazz (\d+)%", text)[1]) for text in page.locator("#player .verdict").all_inner_texts()
    )
    assert after > before + 30

    page.keyboard.press("Space")
    expect(page.locator("#player .time")).to_contain_text("0:01")
    assert level(page, 0) < 0.001 < 0.05 < level(page, 1) <= 1
    pieces = player(page, "player.sound.run")
    page.keyboard.press("f")
    page.wait_for_timeout(100)
    assert level(page, 1) < 0.001 < 0.05 < level(page, 0)
    assert player(page, "player.sound.run") == pieces  # Nothing was stopped or restarted, so there was no gap.
    shoot(page, "playing")

    midi = download(page)
    assert midi.suggested_filename == "auld-lang-syne_pop-to-jazz_full.mid"
    assert other_events(midi.path()) == other_events(POP)
    assert [note[2:] for note in on_channel(midi.path(), 9)] == [note[2:] for note in on_channel(POP, 9)]
    for label in ("WAV", "FLAC", "MP3", "Original as WAV"):
        assert soundfile.info(download(page, label).path()).duration == pytest.approx(40.7, abs=0.3)
    assert download(page, "PNG").path().read_bytes().startswith(b"\x89PNG")
    assert "<svg" in download(page, "SVG").path().read_text()


def test_a_choice_looks_chosen_under_the_pointer(page):
    (chosen := page.locator("#target input:checked")).wait_for()
    colour = chosen.evaluate("dot => getComputedStyle(dot).backgroundColor")
    chosen.hover()
    page.wait_for_timeout(400)  # Colours fade.
    assert chosen.evaluate("dot => getComputedStyle(dot).backgroundColor") == colour


def test_every_control_reaches_the_downloaded_midi(page):
    drop(page, POP)
    expect(page.locator("#tracks").get_by_label("As found")).to_be_checked()
    page.get_by_text("Bars and grid").click()
    options = {"to": "jazz"}
    steps = [
        (lambda: choose(page, "#source", "Classic"), {"source": "classic"}),
        (lambda: choose(page, "#variant", "Partial"), {"variant": "partial"}),
        (lambda: page.locator("#strength input[type=number]").fill("1.5"), {"strength": 1.5}),
        (lambda: page.locator("#feel input[type=number]").fill("0.5"), {"feel": 0.5}),
        (lambda: page.get_by_label("Track 3 is the melody").check(), {"melody": 3}),
        (lambda: page.get_by_label("Protect nothing").check(), {"melody": "none"}),
        (lambda: page.get_by_label("Track 2 action").select_option("keep"), {"tracks": {2: "keep"}}),
        (lambda: page.get_by_label("Track 5 action").select_option("mute"), {"tracks": {2: "keep", 5: "mute"}}),
        (lambda: page.get_by_label("First bar").fill("3"), {"bars": (3, None)}),
        (lambda: page.get_by_label("Last bar").fill("9"), {"bars": (3, 9)}),
        (lambda: changing_take(page, lambda: page.get_by_label("Shift downbeat").fill("1")), {"downbeat_shift": 1}),
        (lambda: changing_take(page, lambda: choose(page, "#tempo", "Double")), {"tempo_factor": 2}),
        (lambda: choose(page, "#target", "Pop"), {"to": "pop"}),
        (lambda: choose(page, "#band", "Ensemble"), {"band": "ensemble"}),
    ]
    previous = transferred(page)
    for act, change in steps:
        act()
        options |= change
        midi = transferred(page)
        assert midi == transfer(POP, **options).midi != previous, change
        previous = midi
    expect(page.locator("#player .heading")).to_contain_text("as you corrected it")


def test_takes_variants_and_the_round_trip(page):
    changing_take(page, page.locator("#examples").get_by_role("button", name="Jazz").click)
    press(page)
    press(page, "text=Compare base, partial and full")
    press(page, "text=Round trip")
    expect(page.locator("#player .takes button")).to_have_count(5)
    assert download(page).path().read_bytes() == round_trip(transfer(JAZZ, "classic")).midi
    changing_take(page, page.get_by_role("button", name="jazz → classic, base").click)
    assert download(page).path().read_bytes() == transfer(JAZZ, "classic", variant="base").midi


def test_seeking_looping_zooming_and_the_difference_view(page):
    drop(page, POP)
    press(page)
    page.keyboard.press("0")
    canvases, time = page.locator("#player canvas"), page.locator("#player .time")
    box = canvases.first.bounding_box()

    def at_bar(bar):
        return box["x"] + 34 + (box["width"] - 34) * (bar - 0.5) / 17.65, box["y"] + 100

    def pictures():
        page.wait_for_timeout(150)
        return canvases.evaluate_all("canvases => canvases.map(canvas => canvas.toDataURL())")

    page.mouse.click(*at_bar(9))
    expect(time).to_contain_text("bar 9")
    page.keyboard.press("ArrowRight")
    expect(time).to_contain_text("bar 10")
    page.mouse.move(*at_bar(3))
    page.mouse.down()
    page.mouse.move(*at_bar(4), steps=3)
    page.mouse.up()
    expect(page.get_by_role("button", name="Loop 3–4")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("l")
    page.keyboard.press("Space")
    expect(time).to_contain_text("0:06")
    expect(time).to_contain_text("0:04")
    page.get_by_role("button", name="Pause").click()

    seen = [pictures()]
    for act in (
        page.get_by_role("button", name="Show changes").click,
        page.get_by_label("Zoom in").click,
        lambda: page.get_by_label("Scroll").fill("9000"),
    ):
        act()
        seen.append(pictures())
        assert all(new != old for new, old in zip(seen[-1], seen[-2], strict=True))
    shoot(page, "changes")
    page.get_by_label("Fit").click()
    assert pictures() == seen[1]
    counts = transfer(POP, "jazz").counts
    expect(page.locator("#player .count")).to_have_text([f"{count} {name}" for name, count in counts.items()])


def test_several_files_come_back_as_a_zip_with_a_report(page):
    page.locator("#songs input[type=file]").first.set_input_files([POP, CASES / "truncated.mid", JAZZ])
    expect(page.get_by_text("3 songs are ready")).to_be_visible()
    press(page)
    expect(page.locator("#batch-report")).to_contain_text("the file is truncated")
    shoot(page, "batch")
    with page.expect_download() as started:
        page.locator("#zip a").click()
    with zipfile.ZipFile(started.value.path()) as archive:
        report = json.loads(archive.read("report.json"))
        assert ["error" in row for row in report] == [False, True, False]
        assert archive.read(report[0]["output"]) == transfer(POP, "jazz").midi


def test_a_zip_of_songs_is_a_batch(page, tmp_path):
    with zipfile.ZipFile(many := tmp_path / "many.zip", "w") as archive:
        for index in range(201):
            archive.writestr(f"{index}.mid", b"")
    for bad, cause in ((many, "up to 200 songs"), (shutil.copy(POP, tmp_path / "bad.zip"), "not a readable zip")):
        page.locator("#songs input[type=file]").first.set_input_files(bad)
        expect(page.locator("#player .empty")).to_contain_text(cause)
        page.locator("#songs").get_by_label("Clear").click()
    page.locator("#songs input[type=file]").first.set_input_files(songs := CASES / "sounding" / "songs_stored.zip")
    expect(page.get_by_text("2 songs are ready")).to_be_visible()
    press(page)
    with page.expect_download() as started:
        page.locator("#zip a").click()
    shoot(page, "zip")
    with zipfile.ZipFile(started.value.path()) as results, zipfile.ZipFile(songs) as given:
        report = json.loads(results.read("report.json"))
        assert [results.read(row["output"]) for row in report] == [
            transfer(given.read(name), "jazz").midi for name in sorted(given.namelist())
        ]


def test_the_address_of_before_serves_the_original(page):
    drop(page, POP)
    press(page)
    after = download(page).url
    assert notes(page.request.get(after.replace("after.mid", "before.mid")).body()) == notes(POP)
    assert notes(page.request.get(after).body()) != notes(POP)
    assert page.request.get(after.replace("after.mid", "before.png")).status == 404


def test_names_stay_text_and_bad_input_gets_a_sentence(page, tmp_path):
    page.locator("#transfer").click()
    expect(page.get_by_text("Drop in a MIDI file first")).to_be_visible()
    bad = shutil.copy(CASES / "not_midi.mid", tmp_path / "__bad__.mid")
    page.locator("#songs input[type=file]").first.set_input_files(bad)
    expect(page.locator("#player .empty")).to_have_text("__bad__.mid: this is not a MIDI file.")
    page.locator("#songs").get_by_label("Clear").click()
    (song := tmp_path / f"{HOSTILE}.KAR").write_bytes(
        midi_bytes([(0, mido.MetaMessage("track_name", name=HOSTILE)), *played([(0, 480, 60)])])
    )
    drop(page, song)
    expect(page.locator("#tracks bdi")).to_have_text(HOSTILE)
    assert notes(transferred(page))
    assert download(page, "SVG").suggested_filename.endswith("-to-jazz_full.svg")


def test_a_soundfont_of_ones_own(page, tmp_path):
    drop(page, CASES / "type1_plain.mid")
    page.get_by_text("Sound", exact=True).click()
    (tmp_path / "<b>bad.sf2").write_text("junk")
    page.locator("#soundfont input[type=file]").set_input_files(tmp_path / "<b>bad.sf2")
    expect(page.locator("#soundfont a")).to_be_visible()
    page.locator("#transfer").click()
    expect(page.get_by_text("bad.sf2: this is not a SoundFont")).to_be_visible()
    page.locator("#soundfont").get_by_label("Clear").click()
    page.locator("#soundfont input[type=file]").set_input_files(default_soundfont())
    expect(page.locator("#soundfont a")).to_be_visible()
    press(page, "#transfer-again")
    assert soundfile.read(download(page, "WAV").path())[0].max() > 0.1


def test_a_guessed_grid_says_so(page):
    drop(page, CASES / "no_click_performance.mid")
    expect(page.locator("#player .guess")).to_contain_text("the beat was tracked")


def test_phone_width_in_the_dark(app, visit):
    page = visit(app.url, viewport={"width": 390, "height": 800}, color_scheme="dark")
    drop(page, POP)
    press(page)
    shoot(page, "phone")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert all(
        box["width"] > 300 and box["x"] + box["width"] <= 390
        for box in (canvas.bounding_box() for canvas in page.locator("#player canvas").all())
    )
    assert min(map(int, re.findall(r"\d+", player(page, "getComputedStyle(player).color"))[:3])) > 200


def test_it_can_be_installed_as_an_app(page):
    expect(page.locator("#transfer")).to_be_visible()
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
    assert all(
        page.request.get(page.url + icon["src"].lstrip("/")).ok for icon in json.loads(manifest["data"])["icons"]
    )


def test_without_fluidsynth_a_tone_plays_and_the_page_says_why(own_app, visit, tmp_path):
    (tmp_path / "fluidsynth.py").write_text("raise ImportError('no library')")
    own_app.environment = {"PYTHONPATH": str(tmp_path)}
    page = visit(own_app.start().url)
    drop(page, POP)
    expect(page.locator("#player .notice")).to_contain_text("apt install libfluidsynth3")
    page.get_by_role("button", name="Play").click()
    assert level(page, 0) > 0.05
