import io
import json
import re
import shutil
import zipfile

import mido
import pytest
from playwright.sync_api import expect

from cyclegan import analyse, transfer
from cyclegan.files import bundled
from cyclegan.models.catalogue import shipped_model
from cyclegan.models.exchange import export_model
from tests.page.app import (
    HOSTILE,
    changing_take,
    choose,
    download,
    drop,
    level,
    pick,
    player,
    press,
    shoot,
    transferred,
)
from tests.page.test_correcting import PHONE, button, chords, drag, type_chord
from tests.page.test_serving import AS_IF_PUBLIC
from tests.songs import CASES, CLASSIC, JAZZ, POP

SWING = bundled("assets") / "styles" / "swing.toml"


@pytest.fixture
def arranging(page):
    drop(page, POP)
    choose(page, "#engine", "Re-arrange")
    return page


def midi(page):
    return download(page).path().read_bytes()


def asked(page, name):
    """The take that a button of the band's gives."""
    changing_take(page, page.locator("#player .band").get_by_role("button", name=name, exact=True).click)
    return midi(page)


def track(data, name):
    """Its notes as (beat, pitch)."""
    file, found = mido.MidiFile(file=io.BytesIO(data)), []
    for messages in (one for one in file.tracks if one.name == name):
        tick = 0
        for message in messages:
            tick += message.time
            if message.type == "note_on" and message.velocity:
                found.append((tick / file.ticks_per_beat, message.note))
    return found


def expect_styles(page, *names):
    expect(page.locator("#styles b")).to_have_text(["Auto", *names, "Like this song…", "A style file…"])


def upload(page, box, path):
    page.locator(f"{box} input[type=file]").set_input_files(path)


def test_each_engine_shows_and_sends_only_its_own(page):
    expect(page.locator("#engine").get_by_label("Restyle")).to_be_checked()
    expect(page.locator("#styles")).to_be_hidden()
    drop(page, POP)
    choose(page, "#variant", "Base")
    choose(page, "#band", "Ensemble")
    page.get_by_label("Protect nothing").check()
    restyled = transferred(page)
    expect(page.locator("#player .band")).to_be_hidden()

    choose(page, "#engine", "Re-arrange")
    for own in ("#variant", "#strength", "#source", "#band", "text=Round trip", "text=Compare base"):
        expect(page.locator(own)).to_be_hidden()
    expect_styles(page, "Bossa", "Jazz ballad", "Stride", "Swing")
    expect(page.locator("#styles")).to_contain_text("walking bass")
    assert transferred(page) == transfer(POP, "jazz", style="auto").midi
    expect(page.locator("#player .takes [aria-pressed=true]")).to_have_text("2. pop → jazz, swing (auto)")

    options = {"to": "jazz", "style": "auto"}
    steps = [
        (lambda: choose(page, "#styles", "Bossa"), {"style": "bossa"}),
        (lambda: page.locator("#reharmonise input[type=number]").fill("0.8"), {"reharmonise": 0.8}),
        (lambda: page.get_by_label("Tempo (bpm)").fill("132"), {"tempo": 132}),
        (lambda: page.get_by_label("Transpose").fill("-2"), {"transpose": -2}),
        (lambda: page.get_by_label("Tempo (bpm)").fill(""), {"tempo": None}),
        (lambda: page.get_by_label("Track 5 action").select_option("keep"), {"tracks": {5: "keep"}}),
        (lambda: page.get_by_label("Track 3 is the melody").check(), {"melody": 3}),
        (lambda: choose(page, "#target", "Classic"), {"to": "classic", "style": "auto"}),
        (lambda: choose(page, "#styles", "Nocturne"), {"style": "nocturne"}),
    ]
    previous = midi(page)
    for act, change in steps:
        act()
        options |= change
        assert (now := transferred(page)) == transfer(POP, **options).midi != previous, change
        previous = now
    expect_styles(page, "Chorale", "Nocturne", "Quartet", "Sonata")

    choose(page, "#engine", "Restyle")
    choose(page, "#target", "Jazz")
    page.get_by_label("Track 5 action").select_option("transfer")
    page.get_by_label("Protect nothing").check()
    assert transferred(page) == restyled


def test_the_band_is_asked_for_changes_to_the_take_that_is_shown(arranging):
    page, options = arranging, {"to": "jazz", "style": "auto"}
    first = transferred(page)
    expect(page.locator("#player .chip bdi")).to_have_text(["Melody", "Piano", "Bass", "Drums"])
    assert (second := asked(page, "Another take")) == transfer(POP, **options, take=2).midi != first
    changing_take(page, page.get_by_role("button", name="1. pop").click)
    assert asked(page, "Another take") == transfer(POP, **options, take=3).midi
    changing_take(page, page.get_by_role("button", name="take 2").click)

    page.get_by_label("Fit").click()
    drag(page, (0.3, 0.5), (0.45, 0.5))
    expect(page.get_by_label("Bars to redo")).to_have_value("5–8")
    page.get_by_label("Player to redo").select_option("Piano")
    redone = asked(page, "Play anew")
    changed = set(track(redone, "Piano")) ^ set(track(second, "Piano"))
    assert changed
    assert all(15.8 < beat < 32 for beat, _ in changed)
    assert track(redone, "Bass") == track(second, "Bass") != []

    page.get_by_label("Player to redo").select_option("everyone")
    for typed, refusal in (("the end", "Give the bars as 5 or 9-16"), ("40", "there is no bar 40")):
        page.get_by_label("Bars to redo").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#player .band .problem")).to_contain_text(refusal)
    page.get_by_label("Bars to redo").fill("10-11")
    options |= {"take": 2, "redo": ["Piano:5-8", "10-11"]}
    assert asked(page, "Play anew") == transfer(POP, **options).midi

    page.get_by_label("Section", exact=True).select_option(index=1)
    page.get_by_label("Style of the section").select_option("bossa")
    assert track(with_bossa := asked(page, "Set"), "Guitar")
    assert with_bossa == transfer(POP, **options, sections={2: "bossa"}).midi
    expect(page.locator("#player .lane").nth(1)).to_contain_text("· bossa")
    for name in ("Guitar", "Drums"):  # Without waiting in between.
        page.get_by_label(f"Mute {name}").click()
    expect(page.locator("#player .chip[aria-pressed=true] bdi")).to_have_text(["Drums", "Guitar"])
    assert track(midi(page), "Drums") == track(midi(page), "Guitar") == []
    shoot(page, "arranged-touched")

    page.get_by_label("Style of the section").select_option("")  # The muted guitarist leaves with it.
    options |= {"tracks": {"Drums": "mute"}}
    assert asked(page, "Set") == transfer(POP, **options).midi
    page.get_by_label("Transpose").fill("2")
    assert transferred(page) == transfer(POP, **options, transpose=2).midi
    assert asked(page, "Start afresh") == transfer(POP, "jazz", style="auto", transpose=2).midi


def test_after_has_its_own_key_chords_and_clock_and_both_stay_on_one_bar(arranging):
    page, time = arranging, arranging.locator("#player .time")
    page.get_by_label("Tempo (bpm)").fill("208")
    page.get_by_label("Transpose").fill("2")
    press(page)
    expect(page.locator("#player .key")).to_have_text(["F major", "104 bpm", "G major", "208 bpm"])
    expect(chords(page).nth(3)).to_have_accessible_name("B♭")
    expect(chords(page, 1).nth(3)).to_have_accessible_name("Cmaj7")
    assert player(page, "player.view.sides[1].sheet.tune.length") == len(track(midi(page), "Melody"))

    page.get_by_label("Fit").click()
    drag(page, (0.495, 0.5), (0.515, 0.5))
    expect(page.get_by_role("button", name="Loop 9 ")).to_be_visible()
    expect(time).to_have_text(re.compile(r"0:18 .* bar 9"))
    page.keyboard.press("f")
    expect(time).to_have_text(re.compile(r"0:09 .* bar 9"))
    page.keyboard.press("Space")
    bar_s = 4 * 60 / 104
    for side, speed in ((1, 2), (0, 1), (1, 2)):
        page.wait_for_function("document.querySelector('#player roll-player').sound.pieces.length")
        assert level(page, side) > 0.05
        heard_s = player(page, "player.sound.pieces.flatMap(({ frame, end }) => [frame, end])")
        assert all(7.99 < frame / player(page, "player.sound.rate") * speed / bar_s < 9.01 for frame in heard_s)
        assert time.inner_text().endswith("bar 9")
        page.keyboard.press("f")


def test_a_corrected_chord_and_tune_reach_the_next_take(arranging):
    page = arranging
    choose(page, "#styles", "Swing")
    plain = transferred(page)
    start, end = player(page, "player.view.sides[0].sheet.chords[2].beats")
    chords(page).nth(2).click()
    type_chord(page, "F#7")
    expect(chords(page).nth(2)).to_have_text(re.compile("(F♯|G♭)7"))

    def bass_at_the_change(data):
        return next(pitch % 12 for beat, pitch in track(data, "Bass") if start - 0.1 < beat < end)

    assert bass_at_the_change(asked(page, "Another take")) == bass_at_the_change(transferred(page)) == 6
    assert bass_at_the_change(plain) != 6

    button(page, "Select notes").click()
    drag(page, (0.3, 0.08), (0.6, 0.45))
    song = analyse(POP).song
    gone = song.notes["start"][player(page, "[...player.stage.selection]")] / song.ticks_per_beat
    button(page, "Not tune").click()

    def tune_there(data):
        return [beat for beat, _ in track(data, "Melody") if gone.min() - 0.1 < beat < gone.max()]

    assert len(tune_there(asked(page, "Another take"))) == len(tune_there(transferred(page))) < len(tune_there(plain))


def test_like_a_song_and_its_style_as_a_file(arranging, tmp_path):
    page = arranging
    choose(page, "#styles", "Like this song…")
    page.locator("#transfer").click()
    expect(page.get_by_text("Drop in the song to be like first")).to_be_visible()
    upload(page, "#like", CASES / "not_midi.mid")
    expect(page.locator("#like-note")).to_have_text("not_midi.mid: this is not a MIDI file.")
    page.locator("#like").get_by_label("Clear").click()
    upload(page, "#like", donor := shutil.copy(JAZZ, tmp_path / "<img src=x onerror=alert(1)>.mid"))
    with page.expect_download() as started:
        page.get_by_role("link", name="Download this style").click()
    started.value.save_as(saved := tmp_path / started.value.suggested_filename)
    assert transferred(page) == transfer(POP, "jazz", like=donor).midi
    assert asked(page, "Another take") == transfer(POP, "jazz", like=donor, take=2).midi
    shoot(page, "arranged-like")

    choose(page, "#styles", "A style file…")
    expect(page.locator("#like")).to_be_hidden()
    upload(page, "#style-file", POP)
    expect(page.locator("#style-file-note")).to_contain_text("a style's file ends in .toml")
    page.locator("#style-file").get_by_label("Clear").click()
    upload(page, "#style-file", saved)
    expect(page.locator("#style-file-note")).to_contain_text("The accompaniment of")
    assert transferred(page) == transfer(POP, "jazz", style=saved, take=2).midi  # It is the same style.


@pytest.mark.parametrize("is_trusted", [True, False])
def test_own_styles_are_for_trusted_visitors(own_app, visit, is_trusted):
    (folder := own_app.home / "styles").mkdir(parents=True)
    text = re.sub(r"about = .*", lambda _: f"about = {json.dumps(HOSTILE)}", SWING.read_text())
    (folder / "mine.toml").write_text(text)
    (folder / "broken.toml").write_text("format = ")
    own_app.command = own_app.command if is_trusted else AS_IF_PUBLIC
    page = visit(own_app.start().url)
    drop(page, CLASSIC)
    choose(page, "#engine", "Re-arrange")
    expect_styles(page, "Bossa", "Jazz ballad", "Stride", "Swing", *["broken", "mine"] * is_trusted)
    if is_trusted:
        expect(page.locator("#styles")).to_contain_text(HOSTILE)
        expect(page.locator("#styles .problem")).to_contain_text("this is not TOML")
        choose(page, "#styles", "mine")
        shoot(page, "own-styles")
        assert transferred(page) == transfer(CLASSIC, "jazz", style=folder / "mine.toml").midi
        return
    press(page)
    url = f"{own_app.url}takes/{page.locator('#player roll-player').get_attribute('data-take')}/retake"
    for style in ("mine", str(folder / "mine.toml")):
        answer = page.request.post(url, data={"do": "section", "sections": [0], "style": style})
        assert (answer.status, "broken" in answer.text()) == (422, False)
    for body in ({}, {"do": "section", "sections": [99], "style": "bossa"}, {"do": "mute", "player": "Tuba"}):
        assert page.request.post(url, data=body).status == 422


def test_a_chosen_model_and_its_genres_stay_with_restyle(own_app, visit):
    (folder := own_app.home / "models").mkdir(parents=True)
    export_model(shipped_model("pop", "jazz", "base"), folder / "mine.zip")
    page = visit(own_app.start().url)
    drop(page, POP)
    pick(page, "#model", "mine (")
    expect(page.locator("#target input")).to_have_count(2)
    choose(page, "#engine", "Re-arrange")
    expect(page.locator("#model")).to_be_hidden()
    choose(page, "#target", "Classic")
    assert transferred(page) == transfer(POP, "classic", style="auto").midi
    choose(page, "#engine", "Restyle")
    expect(page.locator("#target input")).to_have_count(2)
    choose(page, "#target", "Jazz")
    assert transferred(page) == transfer(POP, "jazz", model=folder / "mine.zip").midi


def test_without_a_band_there_is_nobody_to_ask(page):
    drop(page, CASES / "drums_only.mid")
    choose(page, "#engine", "Re-arrange")
    press(page)
    expect(page.locator("#player .notice")).to_contain_text("no pitched notes to arrange")
    expect(page.locator("#player .band")).to_be_hidden()


def test_a_batch_is_re_arranged(page):
    page.locator("#songs input[type=file]").first.set_input_files([POP, CASES / "truncated.mid", JAZZ])
    expect(page.get_by_text("3 songs are ready")).to_be_visible()
    choose(page, "#engine", "Re-arrange")
    choose(page, "#target", "Classic")
    choose(page, "#styles", "Quartet")
    press(page)
    with page.expect_download() as started:
        page.locator("#zip a").click()
    with zipfile.ZipFile(started.value.path()) as archive:
        results = [archive.read(row["output"]) for row in json.loads(archive.read("report.json")) if "output" in row]
    assert results == [transfer(song, "classic", style="quartet").midi for song in (POP, JAZZ)]


@pytest.mark.parametrize("looks", [{"viewport": {"width": 1280, "height": 800}}, PHONE])
def test_it_fits_a_small_screen(app, visit, looks):
    page = visit(app.url, **looks)
    drop(page, POP)
    choose(page, "#engine", "Re-arrange")
    expect(page.locator("#transfer")).to_be_in_viewport()
    press(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
