import io
import json
import re
import shutil

import mido
import pytest
from playwright.sync_api import expect

from cyclegan import analyse, transfer
from cyclegan.files import bundled
from cyclegan.models.catalogue import shipped_model
from cyclegan.models.exchange import export_model
from tests.page.app import (
    HOSTILE,
    arranging,
    button,
    choose,
    chords,
    download,
    drag,
    drop,
    enter,
    midi,
    panel,
    player,
    press,
    problem,
    project_url,
    restyled,
    shoot,
    show_take,
    takes,
    transferred,
    type_chord,
)
from tests.page.test_serving import AS_IF_PUBLIC
from tests.songs import CASES, CLASSIC, JAZZ, POP

SWING = bundled("assets") / "styles" / "swing.toml"


def asked(page, name):
    """The take that a button of the band's gives."""
    panel(page, "Band")
    press(page, name)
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
    expect(page.locator("#styles label")).to_have_text(["Auto", *names])


def test_each_engine_shows_and_sends_only_its_own(page):
    drop(page, POP)
    expect(page.locator("#styles")).to_be_hidden()
    choose(page, "#variant", "Base")
    choose(page, "#band", "Ensemble")
    page.get_by_label("Protect nothing").check()
    first = transferred(page)

    choose(page, "#engine", "Re-arrange")
    for own in ("#variant", "#strength", "#source", "#band", "text=Round trip", "text=Compare variants"):
        expect(page.locator(own)).to_be_hidden()
    expect_styles(page, "Bossa", "Jazz ballad", "Stride", "Swing")
    assert transferred(page) == transfer(POP, "jazz", style="auto").midi
    expect(takes(page).last).to_have_text("Take 2: Swing pop → jazz")
    panel(page, "Tracks")

    options = {"to": "jazz", "style": "auto"}
    steps = [
        (lambda: choose(page, "#styles", "Bossa"), {"style": "bossa"}),
        (lambda: enter(page, "Reharmonise", "0.8"), {"reharmonise": 0.8}),
        (lambda: enter(page, "Tempo", "132"), {"tempo": 132}),
        (lambda: enter(page, "Transpose", "-2"), {"transpose": -2}),
        (lambda: enter(page, "Tempo", ""), {"tempo": None}),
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
    assert transferred(page) == first


def test_the_band_is_asked_for_changes_to_the_take_that_is_shown(page):
    arranging(page, POP)
    options = {"to": "jazz", "style": "auto"}
    first = transferred(page)
    expect(page.locator(".chip bdi")).to_have_text(["Melody", "Piano", "Bass", "Drums"])
    assert (second := asked(page, "Another take")) == transfer(POP, **options, take=2).midi != first
    show_take(page, 1)
    assert asked(page, "Another take") == transfer(POP, **options, take=3).midi
    show_take(page, 2)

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
        expect(problem(page)).to_contain_text(refusal)
    page.get_by_label("Bars to redo").fill("10-11")
    options |= {"take": 2, "redo": ["Piano:5-8", "10-11"]}
    assert asked(page, "Play anew") == transfer(POP, **options).midi

    page.get_by_label("Section", exact=True).select_option(index=1)
    page.get_by_label("Style of the section").select_option("bossa")
    assert track(with_bossa := asked(page, "Set"), "Guitar")
    assert with_bossa == transfer(POP, **options, sections={2: "bossa"}).midi
    expect(page.locator("#player .lane").nth(1)).to_contain_text("· bossa")
    for name in ("Guitar", "Drums"):  # Without waiting in between.
        page.get_by_label(f"Mute {name}", exact=True).click()
    expect(page.locator(".chip[aria-pressed=true] bdi")).to_have_text(["Drums", "Guitar"])
    assert track(midi(page), "Drums") == track(midi(page), "Guitar") == []
    shoot(page, "arranged-touched")

    page.get_by_label("Style of the section").select_option("")  # The muted guitarist leaves with it.
    options |= {"tracks": {"Drums": "mute"}}
    assert asked(page, "Set") == transfer(POP, **options).midi
    enter(page, "Transpose", "2")
    assert transferred(page) == transfer(POP, **options, transpose=2).midi
    assert asked(page, "Start afresh") == transfer(POP, "jazz", style="auto", transpose=2).midi


def test_a_corrected_chord_and_tune_reach_the_next_take(page):
    arranging(page, POP)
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

    panel(page, "Chords")
    press(page, "Select notes")
    drag(page, (0.3, 0.08), (0.6, 0.45))
    song = analyse(POP).song
    gone = song.notes["start"][player(page, "[...player.stage.selection]")] / song.ticks_per_beat
    button(page, "Not tune").click()

    def tune_there(data):
        return [beat for beat, _ in track(data, "Melody") if gone.min() - 0.1 < beat < gone.max()]

    assert len(tune_there(asked(page, "Another take"))) == len(tune_there(transferred(page))) < len(tune_there(plain))


def test_like_a_song_and_its_style_as_a_file(page, tmp_path):
    arranging(page, POP)
    page.locator("#like input").set_input_files(CASES / "not_midi.mid")
    expect(problem(page)).to_have_text("not_midi.mid: this is not a MIDI file.")
    drop(page, JAZZ, onto="#like")
    expect(page.locator("#song-name")).to_have_text(POP.name)
    (style := download(page, "Download this style")).save_as(saved := tmp_path / style.suggested_filename)
    assert transferred(page) == transfer(POP, "jazz", like=JAZZ).midi
    assert asked(page, "Another take") == transfer(POP, "jazz", like=JAZZ, take=2).midi
    shoot(page, "arranged-like")

    (bad := tmp_path / "bad.toml").write_text("format = ")
    page.locator("#style-file input").set_input_files(bad)
    expect(problem(page)).to_contain_text("bad.toml: this is not TOML")
    drop(page, mine := shutil.copy(saved, tmp_path / "mine.toml"))
    assert transferred(page) == transfer(POP, "jazz", style=mine).midi


@pytest.mark.parametrize("is_trusted", [True, False])
def test_own_styles_are_for_trusted_visitors(own_app, visit, is_trusted):
    (folder := own_app.home / "styles").mkdir(parents=True)
    text = re.sub(r"about = .*", lambda _: f"about = {json.dumps(HOSTILE)}", SWING.read_text())
    (folder / "mine.toml").write_text(text)
    (folder / "broken.toml").write_text("format = ")
    own_app.command = own_app.command if is_trusted else AS_IF_PUBLIC
    page = visit(own_app.start().url)
    arranging(page, CLASSIC)
    expect_styles(page, "Bossa", "Jazz ballad", "Stride", "Swing", *["broken", "mine"] * is_trusted)
    if is_trusted:
        expect(page.locator("#styles :disabled")).to_have_accessible_description(re.compile("this is not TOML"))
        choose(page, "#styles", "mine")
        expect(page.locator("#style-note")).to_contain_text(HOSTILE)
        shoot(page, "own-styles")
        assert transferred(page) == transfer(CLASSIC, "jazz", style=folder / "mine.toml").midi
        return
    press(page)
    url = project_url(page)
    for style in ("mine", str(folder / "mine.toml")):
        answer = page.request.post(
            url, data={"do": "touch", "touch": {"do": "section", "sections": [0], "style": style}}
        )
        assert (answer.status, "broken" in answer.text()) == (422, False)
        page.request.post(url, data={"do": "set", "settings": {"style": style}})
        assert page.request.post(url, data={"do": "transfer"}).text().startswith("There is no style")
    for touch in ({}, {"do": "section", "sections": [99], "style": "bossa"}, {"do": "mute", "player": "Tuba"}):
        assert page.request.post(url, data={"do": "touch", "touch": touch}).status == 422


def test_a_chosen_model_and_its_genres_stay_with_restyle(own_app, visit):
    (folder := own_app.home / "models").mkdir(parents=True)
    export_model(shipped_model("pop", "jazz", "base"), folder / "mine.zip")
    page = visit(own_app.start().url)
    drop(page, POP)
    page.get_by_role("tab", name="Models").click()
    page.locator("models-tab").get_by_text("mine", exact=True).first.click()
    expect(page.locator("#card h2")).to_contain_text("mine")
    page.get_by_role("button", name="Use in Transfer").click()
    expect(page.locator("#model option:checked")).to_contain_text("mine (")
    expect(page.locator("#model")).to_be_visible()
    expect(page.locator("#target input")).to_have_count(2)
    choose(page, "#engine", "Re-arrange")
    expect(page.locator("#model")).to_be_hidden()
    choose(page, "#target", "Classic")
    assert transferred(page) == transfer(POP, "classic", style="auto").midi
    choose(page, "#engine", "Restyle")
    expect(page.locator("#target input")).to_have_count(2)
    choose(page, "#target", "Jazz")
    assert (made := transferred(page)) == restyled(POP, "jazz", model=folder / "mine.zip").midi

    (folder / "mine.zip").unlink()
    next(own_app.home.rglob("*.cyclegan")).touch()  # It is read anew, as after a restart.
    page.reload()
    expect(page.locator("#player .notice")).to_contain_text("Take 2 is as it was saved")
    assert midi(page) == made
    shoot(page, "model-gone")


def test_without_a_band_there_is_nobody_to_ask(page):
    arranging(page, CASES / "drums_only.mid")
    press(page)
    expect(page.locator("#player .notice")).to_contain_text("no pitched notes to arrange")
    panel(page, "Band")
    expect(page.locator(".band")).to_be_hidden()
