import shutil

import mido
import soundfile
from playwright.sync_api import expect

from benchmarks.songs import repeated
from cyclegan import round_trip, transfer
from cyclegan.formats.midi import read_file, write_midi
from cyclegan.render.soundfonts import small_soundfont
from tests.page.app import (
    HOSTILE,
    arranging,
    button,
    choose,
    download,
    drag_in,
    drop,
    enter,
    example,
    held,
    level,
    midi,
    panel,
    player,
    press,
    problem,
    project_url,
    restyled,
    settle,
    shoot,
    show_take,
    takes,
    transferred,
)
from tests.songs import CASES, CLASSIC, JAZZ, POP, midi_bytes, notes, played


def long_song(folder, times):
    (path := folder / "long.mid").write_bytes(write_midi(repeated(read_file(POP), times)))
    return path


def test_a_drop_anywhere_replaces_the_song_and_nothing_of_the_last_one_stays(page):
    drop(page, POP)
    choose(page, "#source", "Pop")
    enter(page, "Strength", "2")
    page.get_by_label("Track 2 action").select_option("mute")
    panel(page, "Bars")
    enter(page, "Shift downbeat", "1")
    enter(page, "Last bar", "4")
    choose(page, "#engine", "Re-arrange")
    enter(page, "Tempo", "180")
    enter(page, "Transpose", "3")
    press(page)
    press(page, "Play")
    drop(page, CLASSIC, onto="#player .rolls")
    expect(page.locator("#song-name")).to_have_text(CLASSIC.name)
    expect(takes(page)).to_have_count(0)
    assert not player(page, "player.sound.playing")
    for label, value in (("Tempo", ""), ("Transpose", "0"), ("Shift downbeat", "0"), ("Last bar", "")):
        expect(page.get_by_label(label, exact=True)).to_have_value(value)
    assert transferred(page) == transfer(CLASSIC, "jazz", style="auto").midi
    choose(page, "#engine", "Restyle")
    expect(page.locator("#source").get_by_label("Detect")).to_be_checked()
    assert transferred(page) == restyled(CLASSIC, "jazz").midi
    for song, place in ((JAZZ, "#songs"), (POP, "#transfer"), (CLASSIC, "#takes")):
        drop(page, song, onto=place)
        expect(page.locator("#song-name")).to_have_text(song.name)
    expect(takes(page)).to_have_count(2)  # The same file brings its takes back.
    page.get_by_role("tab", name="Models").click()
    drag_in(page, JAZZ)
    page.get_by_role("tab", name="Transfer").click()
    settle(page)
    expect(page.locator("#song-name")).to_have_text(CLASSIC.name)


def test_a_late_result_stays_with_its_own_song(page):
    drop(page, POP)
    settle(page)
    release = held(page, "variants")
    button(page, "Compare variants").click()
    example(page, "When the Saints")
    release()
    expect(page.locator(".toast.working")).to_have_count(0)
    expect(takes(page)).to_have_count(1)
    file = download(page)
    assert file.suggested_filename.startswith("when-the-saints")
    assert file.path().read_bytes() == transfer(JAZZ, "classic", style="auto").midi
    drop(page, POP)
    expect(takes(page)).to_have_count(3)
    example(page, "Ode to Joy")
    drop(page, CASES / "type1_plain.mid")  # An example's engine and target stay with it.
    assert transferred(page) == restyled(CASES / "type1_plain.mid", "jazz").midi


def test_what_is_chosen_while_a_song_is_on_its_way_is_for_that_song(page):
    arranging(page, POP)
    uploads = []
    page.route("**/projects", lambda route: uploads.append(route))
    drag_in(page, CLASSIC)
    expect(page.get_by_label("Opening")).to_be_visible()
    choose(page, "#styles", "Stride")
    page.locator("#transfer").click()
    uploads[0].continue_()
    assert midi(page) == transfer(CLASSIC, "jazz", style="stride").midi


def test_every_control_reaches_the_downloaded_midi(page):
    drop(page, POP)
    options = {"to": "jazz"}
    steps = [
        (lambda: choose(page, "#source", "Classic"), {"source": "classic"}),
        (lambda: choose(page, "#variant", "Partial"), {"variant": "partial"}),
        (lambda: enter(page, "Strength", "1.5"), {"strength": 1.5}),
        (lambda: enter(page, "Feel", "0.5"), {"feel": 0.5}),
        (lambda: choose(page, "#drums", "None"), {"drums": "none"}),
        (lambda: choose(page, "#drums", "Song's own"), {"drums": "keep"}),
        (lambda: page.get_by_label("Track 3 is the melody").check(), {"melody": 3}),
        (lambda: page.get_by_label("Protect nothing").check(), {"melody": "none"}),
        (lambda: page.get_by_label("Track 2 action").select_option("keep"), {"tracks": {2: "keep"}}),
        (lambda: page.get_by_label("Track 5 action").select_option("mute"), {"tracks": {2: "keep", 5: "mute"}}),
        (lambda: (panel(page, "Bars"), enter(page, "First bar", "3")), {"bars": (3, None)}),
        (lambda: enter(page, "Last bar", "9"), {"bars": (3, 9)}),
        (lambda: enter(page, "Shift downbeat", "1"), {"downbeat_shift": 1}),
        (lambda: choose(page, "#grid-tempo", "Double"), {"tempo_factor": 2}),
        (lambda: choose(page, "#target", "Pop"), {"to": "pop", "drums": "restyle"}),
        (lambda: choose(page, "#band", "Ensemble"), {"band": "ensemble"}),
    ]
    previous = first = transferred(page)
    for act, change in steps:
        act()
        options |= change
        assert (now := transferred(page)) == restyled(POP, **options).midi != previous, change
        previous = now
    expect(page.locator("#song-facts")).to_contain_text("as you corrected it")
    expect(takes(page)).to_have_count(len(steps) + 1)  # None was pushed out.
    show_take(page, 1)
    assert midi(page) == first == transferred(page)  # The controls went back with it.
    expect(takes(page)).to_have_count(len(steps) + 1)


def test_labels_and_controls_tell_only_of_what_has_an_effect(page):
    drop(page, POP)
    expect(page.locator("#drums").get_by_label("New")).to_be_checked()
    choose(page, "#target", "Classic")
    expect(page.locator("#drums label")).to_have_text(["Song's own", "None"])
    expect(page.locator("#drums").get_by_label("None")).to_be_checked()
    choose(page, "#target", "Jazz")
    choose(page, "#band", "Ensemble")
    enter(page, "Feel", "0.5")
    press(page, "Round trip")
    assert midi(page) == round_trip(transfer(POP, "jazz")).midi
    choose(page, "#target", "Classic")
    expect(page.locator("#feel")).to_be_hidden()
    expect(page.locator("#drums")).to_be_hidden()  # A string quartet has no drummer.
    page.get_by_label("Track 3 action").select_option("mute")
    press(page)
    expect(takes(page).locator("small")).to_have_text(["pop → jazz → pop", "pop → classic, ensemble, mute Guitar"])
    expect(page.locator("#tracks .ordinal")).to_have_text(list("12345"))
    choose(page, "#source", "Jazz")
    expect(page.locator("#feel")).to_be_visible()
    drop(page, CASES / "meter_6_8.mid")
    choose(page, "#target", "Jazz")
    expect(page.locator("#feel")).to_be_hidden()


def test_the_paper_model_is_offered_for_the_pair_that_it_knows(page):
    drop(page, song := CASES / "type1_plain.mid")
    choose(page, "#target", "Pop")
    choose(page, "#variant", "Paper")
    expect(page.locator("#target").get_by_label("Jazz")).to_be_checked()
    assert transferred(page) == restyled(song, "jazz", source="classic", variant="paper").midi
    expect(takes(page)).to_contain_text("Restyle, paper")
    choose(page, "#source", "Pop")
    expect(page.locator("#variant").get_by_label("Full")).to_be_checked()


def test_a_slow_download_shows_progress_outlasts_other_takes_and_can_be_cancelled(page, tmp_path):
    arranging(page, long_song(tmp_path, 3))
    for style in ("Swing", "Bossa", "Stride", "Jazz ballad"):
        choose(page, "#styles", style)
        press(page)
    with page.expect_download(timeout=120_000) as started:
        page.get_by_label("More downloads").click()
        button(page, "MP3").click()
        for number in (1, 2, 3):
            show_take(page, number)
        page.wait_for_function("bar => bar.value > 0", arg=page.get_by_label("MP3 of take 4").element_handle())
        shoot(page, "download")
    assert started.value.suggested_filename == "long_pop-to-jazz_jazz-ballad.mp3"
    assert soundfile.info(started.value.path()).duration > 115

    page.get_by_label("More downloads").click()
    button(page, "MP3").click()
    with page.expect_request(lambda request: request.method == "DELETE") as cancelled:
        button(page, "Cancel").click()
    expect(page.locator(".toast:visible")).to_have_count(0)
    while not (ended := page.request.get(cancelled.value.url).json())["isDone"]:
        pass
    assert ended["progress"] < 0.95


def test_a_slow_take_can_be_cancelled(page, tmp_path):
    drop(page, long_song(tmp_path, 30))
    button(page, "Compare variants").click()
    expect(page.get_by_label("Making the three variants")).to_be_visible()
    press(page, "Cancel")
    choose(page, "#variant", "Base")
    press(page)
    page.reload()
    expect(takes(page)).to_have_text(["Take 1: Restyle, base pop → jazz, new drums"])


def test_the_soundfont_that_is_shown_is_the_one_that_plays(page, tmp_path):
    def heard():
        return download(page, "WAV").path().read_bytes()

    arranging(page, CASES / "type1_plain.mid")
    press(page)
    built_in, font = heard(), small_soundfont().read_bytes()
    for data in (b"junk", font[: len(font) // 2]):
        (bad := tmp_path / "bad.sf2").write_bytes(data)
        drop(page, bad)
        expect(problem(page)).to_have_text("bad.sf2: this is not a SoundFont that FluidSynth can load.")
        expect(page.locator("#sounds").get_by_label("MuseScore General")).to_be_checked()
    start, end = font.index(b"smpl") + 8, font.index(b"pdta") - 8
    (own := tmp_path / "mine.sf2").write_bytes(font[:start] + font[start + 2000 : end] + bytes(2000) + font[end:])
    drop(page, own)
    expect(page.locator("#sounds").get_by_label("mine.sf2")).to_be_checked()
    assert heard() != built_in
    assert player(page, "player.sound.url").endswith("/mine.sf2")
    choose(page, "#styles", "Stride")
    press(page)
    choose(page, "#sounds", "MuseScore General")
    expect(takes(page)).to_contain_text(["♪ mine.sf2", "♪ MuseScore General"])
    shoot(page, "sounds")
    show_take(page, 1)
    press(page, "Delete this SoundFont")
    expect(page.locator("#sounds").get_by_label("mine.sf2")).to_have_count(0)
    assert heard() == built_in


def test_names_stay_text_and_bad_input_gets_a_sentence(page, tmp_path):
    press(page)
    expect(page.get_by_text("Open a song first")).to_be_visible()
    (song := tmp_path / f"{HOSTILE}.KAR").write_bytes(
        midi_bytes([(0, mido.MetaMessage("track_name", name=HOSTILE)), *played([(0, 480, 60)])])
    )
    page.locator("#songs input").set_input_files(song)
    expect(page.locator("#tracks .words bdi")).to_have_text(HOSTILE)
    drop(page, shutil.copy(CASES / "not_midi.mid", tmp_path / "<b>__bad__.mid"))
    expect(problem(page)).to_have_text("<b>__bad__.mid: this is not a MIDI file.")
    expect(page.locator("#song-name")).to_have_text(song.name)
    assert notes(transferred(page))
    assert download(page, "SVG").suggested_filename.endswith(".svg")
    drop(page, CASES / "no_click_performance.mid")
    expect(page.locator(".guess")).to_contain_text("the beat was tracked")

    def edit(**edit):
        return {"do": "edit", "edit": edit}

    def setting(**settings):
        return {"do": "set", "settings": settings}

    url = project_url(page)
    for body in (
        *("{", "[]", {}, {"do": "show", "take": 7}, {"do": "touch", "touch": {"do": "another"}}),
        *(edit(do="change", start=0, end=10**6, symbol="C"), edit(do="harmony", choice=[]), edit(do="chart", text="")),
        *(setting(melody=99), setting(tempo="fast"), setting(colour=1), setting(brought={"name": "x", "text": "="})),
    ):
        answer = page.request.post(url, data=body)
        assert (answer.status, answer.text()[-1]) == (422, "."), body
    assert page.request.post(url, data="{}", headers={"Origin": "http://127.0.0.1:1"}).status == 403
    assert page.request.get(url).json()["settings"]["melody"] == "auto"


def test_without_fluidsynth_a_tone_plays_and_the_page_says_why(own_app, visit, tmp_path):
    (tmp_path / "fluidsynth.py").write_text("raise ImportError('no library')")
    own_app.environment = {"PYTHONPATH": str(tmp_path)}
    page = visit(own_app.start().url)
    drop(page, POP)
    expect(page.locator("#player .notice")).to_contain_text("apt install libfluidsynth3")
    press(page, "Play")
    assert level(page, 0) > 0.01
