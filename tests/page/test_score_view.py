import zipfile
from html import escape

from playwright.sync_api import expect

from cyclegan import analyse
from tests.page.app import (
    DESK,
    HOSTILE,
    PHONE,
    arranging,
    button,
    chords,
    download,
    drop,
    midi,
    player,
    press,
    problem,
    shoot,
)
from tests.scores import CHART, WALTZ
from tests.songs import notes


def marked_bar(page):
    """The engraved bar that lies under the mark, from 0."""
    return player(
        page,
        """{ const mark = player.score.mark.getBoundingClientRect();
        const [x, y] = [mark.left + mark.width / 2, mark.top + mark.height / 2];
        const boxes = player.score.bars.map((bar) => bar.querySelector('.staff').parentNode.getBoundingClientRect());
        return boxes.findLastIndex((box) => box.left < x && x < box.right && box.top < y && y < box.bottom); }""",
    )


def test_a_score_is_opened_followed_clicked_and_downloaded(app, visit, tmp_path):
    (path := tmp_path / "waltz.musicxml").write_bytes(WALTZ.replace(b"Morning", escape(HOSTILE).encode()))
    arranging(page := visit(app.url, **DESK), path)
    assert len(notes(midi(page))) == len(analyse(path).song.notes)
    press(page)
    press(page, "Score")
    score, time = page.locator("#score"), page.locator("#player .time")
    expect(score).to_contain_text(HOSTILE)
    expect(score).to_contain_text("Swing")
    expect(score.locator(".measure")).to_have_count(8)
    shoot(page, "score")

    (staff := score.locator(".measure").nth(5).locator(".staff").first).scroll_into_view_if_needed()
    box = staff.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(time).to_contain_text("bar 6")
    assert marked_bar(page) == 5
    score.evaluate("(node) => node.scrollTo(0, 0)")
    page.locator("#play").click()
    expect(time).to_contain_text("bar 7")
    page.locator("#play").click()
    assert marked_bar(page) == int(time.inner_text().split()[-1]) - 1
    expect(score.locator(".bar-mark")).to_be_in_viewport()

    page.get_by_label("More downloads").click()
    shoot(page, "score-downloads")
    assert download(page, "Score PDF").path().read_bytes().startswith(b"%PDF")
    assert analyse(download(page, "MusicXML").path().read_bytes()).report()["key"] == "F major"
    assert download(page, "In B♭").suggested_filename.endswith(".lead-sheet-Bb.pdf")
    assert {"Alto-Sax.pdf", "Drums.musicxml"} <= {*zipfile.ZipFile(download(page, "Parts").path()).namelist()}


def test_a_score_that_is_opened_from_a_batch_still_has_its_chords(page, tmp_path):
    for name in ("a.xml", "b.xml"):
        (tmp_path / name).write_bytes(WALTZ)
    drop(page, *tmp_path.glob("*.xml"))
    press(page)
    press(page, "Open a.xml")
    expect(chords(page)).to_contain_text(["E♭9", "C7/E"])
    press(page, "Score")
    expect(page.locator("#score")).to_contain_text("morn")


def test_a_chart_starts_on_the_band_and_a_pdf_is_told_what_to_export(app, visit, tmp_path):
    (chart := tmp_path / "blues.txt").write_text(CHART)
    (pdf := tmp_path / "song.pdf").write_bytes(b"%PDF-1.4")
    drop(page := visit(app.url, **PHONE), chart)
    expect(page.locator("#engine").get_by_label("Re-arrange", exact=True)).to_be_checked()
    press(page)
    button(page, "Score").click()
    expect(page.locator("#score .measure")).to_have_count(24)
    expect(page.locator("#score")).to_contain_text("Drums")
    shoot(page, "score-phone")
    drop(page, pdf)
    expect(problem(page)).to_contain_text("export MusicXML or MIDI")
