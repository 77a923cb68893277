import re
from functools import partial
from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from cyclegan import analyse, transfer
from tests.page.app import HOSTILE, changing_take, choose, download, drop, player, press, shoot, transferred
from tests.songs import POP, midi_bytes, played

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


def chords(page, side=0):
    return page.locator("#player .lane").nth(side).locator(".chord")


def button(page, name):
    return page.locator("#player .editor").get_by_role("button", name=name, exact=True)


def type_chord(page, symbol):
    expect(page.get_by_label("Chord", exact=True)).to_be_focused()
    page.keyboard.type(symbol)
    page.keyboard.press("Enter")


def chart(page):
    return page.get_by_label("Chart as text")


def tune(page, side=0):
    return player(page, f"player.editor.queue.then(() => player.view.sides[{side}].sheet.tune)")


def drag(page, start, end):
    """Between two places on the original's roll, as shares of its size."""
    (canvas := page.locator("#player canvas").first).scroll_into_view_if_needed()
    box = canvas.bounding_box()
    start, end = ((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_chords_are_changed_split_and_removed_while_the_song_plays(page):
    drop(page, POP)
    found = chords(page).all_inner_texts()
    assert "B♭" in found
    expect(page.locator("#player .part").first).to_be_visible()
    page.get_by_role("button", name="Play").click()
    run = player(page, "player.sound.run")
    expect(chords(page).nth(1)).to_have_attribute("aria-current", "true")
    expect(page.locator("#player [aria-current]")).to_have_count(1)

    chords(page).nth(1).click()
    type_chord(page, HOSTILE[:28])
    expect(page.locator("#player .editor .problem")).to_contain_text("<img src=x")
    shoot(page, "chord-refused")
    page.get_by_label("Chord", exact=True).select_text()
    type_chord(page, "a#-7")
    expect(chords(page).nth(1)).to_have_text("B♭m7")
    chords(page).nth(1).click()
    button(page, "Split").click()
    expect(chords(page)).to_have_count(len(found) + 1)
    type_chord(page, "E7")
    expect(chords(page).nth(2)).to_have_text("E7")
    chords(page).nth(1).click()
    button(page, "Remove").click()
    expect(chords(page).nth(1)).to_have_text("E7")

    for _ in range(4):
        page.keyboard.press("Control+z")
    expect(chords(page)).to_have_text(found)
    expect(button(page, "Undo")).to_be_disabled()
    page.keyboard.press("Control+Shift+z")
    expect(chords(page).nth(1)).to_have_text("B♭m7")
    button(page, "Redo").click()
    expect(chords(page)).to_have_count(len(found) + 1)
    assert player(page, "player.sound.playing && player.sound.run") == run


def test_a_pasted_chart_reaches_takes_outlasts_the_grid_and_goes_with_the_song(app, visit):
    page = visit(app.url, permissions=["clipboard-read", "clipboard-write"])
    drop(page, POP)
    button(page, "Chart").click()
    expect(chart(page)).to_have_value(analyse(POP).chart)
    chart(page).fill("bar 2\n| F | Hm |")
    button(page, "Use this chart").click()
    expect(page.locator("#player .chart .problem")).to_contain_text("in bar 3 of the chart, 'Hm'")
    chart(page).fill(typed := "bar 3\n| D♭Δ |")
    button(page, "Use this chart").click()
    expect(page.locator("#player .chart .message")).to_contain_text("leaves out bars 1-2, 4-17")
    expect(chart(page)).to_have_value(expected := analyse(POP, chords=typed).chart)
    button(page, "Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == expected
    assert download(page, "Download chart").path().read_text() == expected

    press(page)
    assert download(page).path().read_bytes() == transfer(POP, "jazz", chords=typed).midi != transfer(POP, "jazz").midi
    expect(chords(page, 1).nth(1)).to_have_accessible_name("D♭maj7")
    shoot(page, "chart")
    times = (
        "player.view.sides[0].sheet.chords.filter((one) => one.symbol == 'D♭maj7').map((one) => [one.start, one.end])"
    )
    before = player(page, times)
    page.get_by_text("Bars and grid").click()
    changing_take(page, lambda: choose(page, "#tempo", "Double"))
    assert player(page, times) == before != []
    expect(chart(page)).to_have_value(re.compile(r"Dbmaj7 \|\s+(\| )?Dbmaj7"))

    page.locator("#songs").get_by_label("Clear").click()
    drop(page, POP)
    expect(button(page, "Undo")).to_be_disabled()
    assert player(page, times) == []


def test_selected_notes_become_the_tune_of_later_takes(page):
    drop(page, POP)
    choose(page, "#band", "Ensemble")
    plain, found = transferred(page), tune(page)
    button(page, "Select notes").click()
    drag(page, (0.2, 0.55), (0.7, 0.8))
    chosen = player(page, "[...player.stage.selection]")
    assert set(chosen) - set(found)
    assert player(page, "player.sound.loop") is None
    shoot(page, "notes-selected")
    button(page, "Make tune").click()
    assert set(tune(page)) == {*found, *chosen}
    song = analyse(POP).song
    names = [[song.seconds(note["start"]), note["pitch"], note["part"] + 1] for note in song.notes[chosen]]
    assert transferred(page) == transfer(POP, "jazz", band="ensemble", melody_add=names).midi != plain
    assert len(tune(page, 1)) > len(found)
    button(page, "Undo").click()
    assert tune(page) == found

    note = song.notes[found[2]]
    x, y = player(
        page,
        f"""(({{ start, span, pitches: {{ low, high }}, panels: [{{ canvas }}] }}) => [
            34 + ({1000 * song.seconds(note["start"])} - start) / span * (canvas.clientWidth - 34) + 2,
            20 + (high - {note["pitch"]} + 0.5) / (high - low + 1) * (canvas.clientHeight - 86)])(player.stage)""",
    )
    page.locator("#player canvas").first.click(position={"x": x, "y": y})
    button(page, "Not tune").click()
    assert set(found) - set(tune(page)) == {found[2]}
    page.keyboard.press("Escape")
    drag(page, (0.2, 0.5), (0.5, 0.5))
    assert player(page, "player.sound.loop")

    page.get_by_label("Track 3 is the melody").check()
    assert tune(page) == analyse(POP, melody=3).tune.nonzero()[0].tolist()


def test_a_bare_melody_gets_simple_or_rich_chords(page, tmp_path):
    whole = analyse(POP)
    line = [(int(n["start"]), int(n["end"] - n["start"]), int(n["pitch"])) for n in whole.song.notes[whole.tune]]
    (bare := tmp_path / "bare.mid").write_bytes(midi_bytes(played(line), ticks_per_beat=whole.song.ticks_per_beat))
    drop(page, bare)
    button(page, "Chart").click()
    button(page, "Rich chords").click()
    expect(chart(page)).to_have_value(analyse(bare, harmony="rich").chart)
    assert analyse(bare).chart != chart(page).input_value()
    shoot(page, "bare-melody")
    press(page)
    expect(page.locator("#player .takes")).to_contain_text("rich chords")
    changing_take(page, page.locator("#examples").get_by_role("button", name="Pop").click)
    expect(button(page, "Rich chords")).to_be_hidden()


@pytest.mark.parametrize(("name", "looks"), [("dark", {"color_scheme": "dark"}), ("phone", PHONE)])
def test_chords_are_readable_at_first(app, visit, name, looks):
    page = visit(app.url, **looks)
    drop(page, POP)
    button(page, "Chart").click()
    chart(page).fill("| N.C. |: Fmaj7 | Dm7 G7b9 | Gm7/C C7sus4 | Bb F/A :| x4")
    button(page, "Use this chart").click()
    expect(button(page, "Undo")).to_be_enabled()
    button(page, "Chart").click()
    press(page)
    chords(page).nth(2).click()
    expect(page.get_by_label("Chord", exact=True)).to_be_in_viewport()
    expect(chords(page).nth(2)).to_be_in_viewport()
    shoot(page, f"chord-{name}")
    whole = chords(page).evaluate_all("cells => cells.map((cell) => !cell.matches('.cut'))")
    assert sum(whole) >= 0.7 * len(whole) > 2
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    button(page, "Select notes").click()
    button(page, "Chart").click()
    page.get_by_role("button", name="Fit").click()
    drag(page, (0.2, 0.1), (0.5, 0.4))
    assert chords(page).evaluate_all("cells => cells.every((cell) => cell.scrollWidth <= cell.clientWidth + 1)")
    shoot(page, f"notes-{name}")


def test_a_correction_that_does_not_fit_is_refused_in_a_sentence(app, page):
    drop(page, POP)
    url = f"{app.url}takes/{page.locator('#player roll-player').get_attribute('data-take')}/edits"
    beyond = {"do": "change", "start": 0, "end": 10**6, "symbol": "C"}
    for body in ("{", "[]", beyond, {"do": "harmony", "choice": []}, {"do": "chart", "text": ""}, {"melody": 99}):
        answer = page.request.post(url, data=body)
        assert (answer.status, answer.text()[-1]) == (422, ".")
    assert page.request.post(url, data="{}", headers={"Origin": "http://127.0.0.1:1"}).status == 403
    assert not page.request.post(url, data="{}").json()["canUndo"]


def test_the_endpoint_takes_a_charts_text_and_never_a_path(app, tmp_path):
    send = partial(Client(app.url, verbose=False).predict, handle_file(POP), to="jazz", api_name="/transfer")
    (file := tmp_path / "chart.txt").write_text("bar 3\n| Db |")
    corrections = {"chords": file.read_text(), "melody_remove": analyse(POP).report()["melody_notes"][:4]}
    assert Path(send(**corrections)[0]).read_bytes() == transfer(POP, "jazz", **corrections).midi
    with pytest.raises(AppError, match="has no bars"):
        send(chords=str(file))
