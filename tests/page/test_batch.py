import json
import shutil
import zipfile

from playwright.sync_api import expect

from cyclegan import transfer
from tests.page.app import DESK, button, choose, download, drop, midi, press, problem, restyled, settle, shoot
from tests.songs import CASES, JAZZ, POP


def results(page):
    """The report, and the songs of the zip in its order."""
    with zipfile.ZipFile(download(page, "Download the zip").path()) as archive:
        report = json.loads(archive.read("report.json"))
        return report, [archive.read(row["output"]) for row in report if "output" in row]


def test_several_files_come_back_as_a_zip_with_a_report(app, visit, tmp_path):
    page = visit(app.url, **DESK)
    (text := tmp_path / "notes.txt").write_text("Not a song.")
    drop(page, POP, CASES / "truncated.mid", JAZZ, text)
    status, rows = page.locator("#batch-status"), page.locator("#batch-report li")
    expect(status).to_contain_text("2 songs are ready. 2 files cannot be used.")
    expect(page.locator("#batch-report .problem")).to_contain_text(["is truncated", "is not a MIDI file"])
    press(page)
    expect(status).to_contain_text("2 of 2 transferred")
    expect(rows.nth(2).locator(".warning")).to_contain_text("already sounds most like jazz")
    expect(button(page, "Download the zip")).to_be_in_viewport(ratio=1)
    expect(rows.last).to_be_in_viewport()
    shoot(page, "batch")
    report, songs = results(page)
    assert ["error" in row for row in report] == [False, True, False, True]
    assert songs == [restyled(song, "jazz").midi for song in (POP, JAZZ)]
    press(page, f"Open {POP.name}")
    assert midi(page) == songs[0]


def test_a_running_batch_shows_how_far_it_is_and_can_be_cancelled(page, tmp_path):
    (folder := tmp_path / "songs" / "inner").mkdir(parents=True)
    for index in range(120):
        shutil.copy(POP, folder / f"{index}.mid")
    (folder / "cover.jpg").write_text("A folder's other files are passed over.")
    drop(page, folder.parent)
    status, zip_button = page.locator("#batch-status"), button(page, "Download the zip")
    expect(status).to_have_text("120 songs are ready. Press Transfer for a zip.")
    for _ in range(2):  # The second time, there is an earlier zip.
        page.locator("#transfer").click()
        expect(status).to_contain_text("Transferring")
        expect(zip_button).to_be_hidden()
        expect(page.locator("#batch-report .done").first).to_be_visible()
        expect(page.get_by_label("Songs transferred")).to_be_visible()
        press(page, "Cancel")
        expect(status).to_contain_text("Cancelled.")
        assert 0 < len(results(page)[1]) == page.locator("#batch-report .done").count() < 120


def test_a_zip_is_a_batch_and_too_many_songs_are_refused_at_once(page, tmp_path):
    with zipfile.ZipFile(many := tmp_path / "many.zip", "w") as archive:
        for index in range(201):
            archive.writestr(f"{index}.mid", b"")
        archive.extractall(loose := tmp_path / "loose")
    for files, cause in (
        ([many], "up to 200 songs"),
        ([shutil.copy(POP, tmp_path / "bad.zip")], "not a readable zip"),
        (loose.iterdir(), "up to 200 songs"),
    ):
        drop(page, *files)
        expect(problem(page)).to_contain_text(cause)
    drop(page, songs := CASES / "sounding" / "songs_stored.zip")
    choose(page, "#engine", "Re-arrange")
    choose(page, "#target", "Classic")
    choose(page, "#styles", "Quartet")
    press(page)
    page.reload()
    settle(page)
    with zipfile.ZipFile(songs) as given:
        expected = [transfer(given.read(name), "classic", style="quartet").midi for name in sorted(given.namelist())]
    assert results(page)[1] == expected
