import re
from functools import partial
from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from cyclegan import analyse, transfer
from tests.page.app import (
    HOSTILE,
    PHONE,
    button,
    choose,
    chords,
    download,
    drag,
    drop,
    example,
    panel,
    player,
    press,
    restyled,
    settle,
    shoot,
    takes,
    transferred,
    type_chord,
)
from tests.songs import JAZZ, POP, ROOT


def chart(page):
    return page.get_by_label("Chart as text")


def open_chart(page):
    panel(page, "Chords")
    press(page, "Chart")


def tune(page, side=0):
    settle(page)
    return player(page, f"player.view.sides[{side}].sheet.tune")


def test_chords_are_changed_split_and_removed_while_the_song_plays(page):
    drop(page, POP)
    found = chords(page).all_inner_texts()
    assert "B♭" in found
    expect(page.locator("#player .part").first).to_be_visible()
    press(page, "Play")
    run = player(page, "player.sound.run")
    expect(chords(page).nth(1)).to_have_attribute("aria-current", "true")
    expect(page.locator("#player [aria-current]")).to_have_count(1)

    chords(page).nth(1).click()
    type_chord(page, HOSTILE[:28])
    expect(page.locator(".editor .problem")).to_contain_text("<img src=x")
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
    open_chart(page)
    expect(chart(page)).to_have_value(analyse(POP).chart)
    chart(page).fill("bar 2\n| F | Hm |")
    button(page, "Use this chart").click()
    expect(page.locator(".chart .problem")).to_contain_text("in bar 3 of the chart, 'Hm'")
    chart(page).fill(typed := "bar 3\n| D♭Δ |")
    button(page, "Use this chart").click()
    expect(page.locator(".chart .message")).to_contain_text("leaves out bars 1-2, 4-17")
    expect(chart(page)).to_have_value(expected := analyse(POP, chords=typed).chart)
    button(page, "Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == expected
    assert download(page, "Download chart").path().read_text() == expected
    shoot(page, "chart")
    page.keyboard.press("Escape")

    assert transferred(page) == restyled(POP, "jazz", chords=typed).midi != restyled(POP, "jazz").midi
    expect(chords(page, 1).nth(1)).to_have_accessible_name("D♭maj7")
    times = (
        "player.view.sides[0].sheet.chords.filter((one) => one.symbol == 'D♭maj7').map((one) => [one.start, one.end])"
    )
    before = player(page, times)
    panel(page, "Bars")
    choose(page, "#grid-tempo", "Double")
    settle(page)
    assert player(page, times) == before != []
    open_chart(page)
    expect(chart(page)).to_have_value(re.compile(r"Dbmaj7 \|\s+(\| )?Dbmaj7"))

    drop(page, JAZZ, onto="#chart")
    expect(button(page, "Undo")).to_be_disabled()
    assert player(page, times) == []


def test_selected_notes_become_the_tune_of_later_takes(page):
    drop(page, POP)
    choose(page, "#band", "Ensemble")
    plain, found = transferred(page), tune(page)
    panel(page, "Chords")
    press(page, "Select notes")
    drag(page, (0.2, 0.5), (0.7, 0.75))
    chosen = player(page, "[...player.stage.selection]")
    assert set(chosen) - set(found)
    assert player(page, "player.sound.loop") is None
    shoot(page, "notes-selected")
    button(page, "Make tune").click()
    assert set(tune(page)) == {*found, *chosen}
    song = analyse(POP).song
    names = [[song.seconds(note["start"]), note["pitch"], note["part"] + 1] for note in song.notes[chosen]]
    assert transferred(page) == restyled(POP, "jazz", band="ensemble", melody_add=names).midi != plain
    assert len(tune(page, 1)) > len(found)
    button(page, "Undo").click()
    assert tune(page) == found

    note = song.notes[found[2]]
    x, y = player(
        page,
        f"""(({{ start, span, pitches: {{ low, high }}, panels: [{{ canvas }}] }}) => [
            34 + ({1000 * song.seconds(note["start"])} - start) / span * (canvas.clientWidth - 34) + 2,
            20 + (high - {note["pitch"]} + 0.5) / (high - low + 1) * (canvas.clientHeight - 80)])(player.stage)""",
    )
    page.locator("#player canvas").first.click(position={"x": x, "y": y})
    button(page, "Not tune").click()
    assert set(found) - set(tune(page)) == {found[2]}
    for key in ("Escape", "Home", "s", "ArrowRight", "Enter", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert [song.notes["start"][row] for row in player(page, "[...player.stage.selection]")] == [0, 0]
    page.keyboard.press("Escape")
    drag(page, (0.2, 0.5), (0.5, 0.5))
    assert player(page, "player.sound.loop")

    panel(page, "Tracks")
    page.get_by_label("Track 3 is the melody").check()
    assert tune(page) == analyse(POP, melody=3).tune.nonzero()[0].tolist()


def test_a_bare_melody_gets_simple_or_rich_chords(page):
    drop(page, bare := ROOT / "assets" / "examples" / "londonderry-air.mid")
    panel(page, "Chords")
    press(page, "Rich chords")
    press(page)
    expect(takes(page)).to_contain_text("rich chords")
    open_chart(page)
    assert chart(page).input_value() == analyse(bare, harmony="rich").chart != analyse(bare).chart
    page.keyboard.press("Escape")
    example(page, "Auld Lang Syne")
    expect(button(page, "Rich chords")).to_be_hidden()


@pytest.mark.parametrize(("name", "looks"), [("dark", {"color_scheme": "dark"}), ("phone", PHONE)])
def test_chords_are_readable_at_first(app, visit, name, looks):
    page = visit(app.url, **looks)
    drop(page, POP)
    open_chart(page)
    chart(page).fill("| N.C. |: Fmaj7 | Dm7 G7b9 | Gm7/C C7sus4 | Bb F/A :| x4")
    press(page, "Use this chart")
    page.keyboard.press("Escape")
    press(page)
    chords(page).nth(2).click()
    shoot(page, f"chord-{name}")
    whole = chords(page).evaluate_all("cells => cells.map((cell) => !cell.matches('.cut'))")
    assert sum(whole) >= 0.7 * len(whole) > 2
    press(page, "Close")
    press(page, "Fit")
    assert chords(page).evaluate_all("cells => cells.every((cell) => cell.scrollWidth <= cell.clientWidth + 1)")


def test_the_endpoint_takes_a_charts_text_and_never_a_path(app, tmp_path):
    send = partial(Client(app.url, verbose=False).predict, handle_file(POP), to="jazz", api_name="/transfer")
    (file := tmp_path / "chart.txt").write_text("bar 3\n| Db |")
    corrections = {"chords": file.read_text(), "melody_remove": analyse(POP).report()["melody_notes"][:4]}
    assert Path(send(**corrections)[0]).read_bytes() == transfer(POP, "jazz", **corrections).midi
    with pytest.raises(AppError, match="has no bars"):
        send(chords=str(file))
