import io
import json
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from cyclegan.data.corpus import corpus_songs
from cyclegan.data.dataset import load_genre
from cyclegan.data.prepare import prepare
from cyclegan.training.faults import OUT_OF_MEMORY, SILENT
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.run import Run
from tests.machines import with_nvidia_smi, without_torch
from tests.page.app import DESK, HOSTILE, App, drag_in, drop, restyled, shoot, transferred
from tests.page.workshop import (
    DARK_PHONE,
    SLOW,
    WITH_TINY_NETWORKS,
    assert_fits_and_is_operable,
    button,
    clear_home,
    job_of,
    open_tab,
    sample_level,
    tab_call,
    trained,
)
from tests.songs import CASES, POP, made_up_song, write_genre

FIRST_CURVE = np.array([0x6A, 0x6D, 0xF0]) / 255


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with App(tmp_path_factory.mktemp("train"), command=WITH_TINY_NETWORKS) as running:
        yield running


@pytest.fixture
def app(started):
    yield started
    clear_home(started)


def fill(page, genres, **numbers):
    for index, folder in enumerate(genres[:2]):
        drag_in(page, folder, onto=f"#genre-{index}")
        expect(page.locator(f"#genre-{index} .entries li")).to_have_count(1)
    page.get_by_text("Advanced").click()
    for name, value in numbers.items():
        page.locator(f"#{name}").fill(str(value))


def expect_state(page, text, *buttons):
    expect(page.locator("#run-status")).to_contain_text(text, timeout=SLOW)
    expect(page.locator(".monitor .lines + .tools").get_by_role("button")).to_have_text(buttons)


def expect_drawn(page):
    """By the pixels, since a chart that is blank may still have its elements."""
    expect(page.locator(".chart svg")).to_have_count(3)
    for chart in page.locator(".chart svg").all():
        pixels = imread(io.BytesIO(chart.screenshot()))[..., :3]
        assert (abs(pixels - FIRST_CURVE).max(2) < 0.12).sum() > 5
        labels = chart.locator("text").all_text_contents()
        assert 4 <= len(labels) <= 14
        assert all(re.fullmatch(r"(step )?-?[\d.]{1,5}[%KMB]?", label) for label in labels), labels


def run_names(app):
    return sorted(path.name for path in (app.home / "runs").glob("*/"))


def test_a_first_run_draws_its_lines_and_plays_a_sample(app, visit, genres, tmp_path):
    page = open_tab(visit, app, "Train")
    shoot(page, "train-empty")
    drag_in(page, shutil.make_archive(tmp_path / "march", "zip", genres[0]), CASES / "not_midi.mid", onto="#genre-0")
    drag_in(page, genres[1], onto="#genre-1")
    expect(page.get_by_label("Name of genre B")).to_have_value("shuffle")
    page.get_by_label("Name of genre A").fill(HOSTILE)
    page.get_by_label("Minutes").fill("0.12")
    button(page, "Train").click()
    expect(page.locator("#run-status")).to_be_in_viewport(ratio=1, timeout=SLOW)
    expect(page.locator("#genre-0 .report")).to_contain_text("not_midi.mid: this is not a MIDI file")
    expect(page.locator("#genre-1 .report p")).to_be_in_viewport(ratio=1)
    expect(page.locator("#run-status")).to_have_text("Finished.", timeout=SLOW)
    expect(page.locator(".monitor h2")).to_contain_text(HOSTILE)
    expect_drawn(page)
    assert len(page.locator(".chart polyline").first.get_attribute("points").split()) > 1
    button(page, "Play the sample").click()
    assert sample_level(page, "train-tab", "monitor") > 0.01
    shoot(page, "train-finished")
    page.get_by_role("tab", name="Transfer").click()
    page.wait_for_function("!document.querySelector('train-tab').monitor.sample.isPlaying")


def test_a_trained_model_goes_to_its_card_and_to_the_transfer_tab(app, visit):
    shutil.unpack_archive(CASES / "run-format-2.zip", app.home / "runs")
    page = open_tab(visit, app, "Train")
    expect(page.locator("#run-outcome")).to_have_text("The best model, from step 100, is ready to use.")
    button(page, "Open its card").click()
    expect(page.locator("#card h2")).to_have_text(re.compile("^run.*Trained here"))
    page.get_by_role("tab", name="Train").click()
    button(page, "Use in Transfer").click()
    expect(page.locator("#model option:checked")).to_contain_text("run (")
    drop(page, POP)
    page.locator("#target").get_by_label("shuffle").check()
    assert transferred(page) == restyled(POP, "shuffle", model=app.home / "runs" / "run").midi


@pytest.mark.parametrize("screen", [DESK, DARK_PHONE], ids=["laptop", "phone"])
def test_one_validation_shows_and_a_model_that_changes_nothing_is_not_offered(app, visit, genres, screen):
    run = trained(app, "young", genres, "--steps", 2)
    assert sum("validation" in row for row in run.metrics()) == 1
    run.update_status(state="stopped")
    page = open_tab(visit, app, "Train", screen)
    expect_state(page, "Stopped.", "Resume")
    expect(page.locator("#run-outcome")).to_contain_text("from step 2 changes no note")
    expect_drawn(page)
    page.get_by_text("Advanced").click()
    assert_fits_and_is_operable(page, "train-tab")
    shoot(page, f"train-young-{screen['viewport']['width']}")


def test_a_run_stopped_before_its_generators_start_has_no_model(app, visit, genres, monkeypatch):
    step, stop = Trainer.classifier_step, app.home / "runs" / "early" / "stop"
    monkeypatch.setattr(Trainer, "classifier_step", lambda *arguments: stop.touch() or step(*arguments))
    trained(app, "early", genres, "--steps", 9)
    page = open_tab(visit, app, "Train")
    expect_state(page, "Stopped.", "Resume")
    expect(page.locator("#run-outcome")).to_have_text("There is no model yet. Resume to train on.")


@pytest.mark.parametrize(
    ("fault", "needs", "buttons"),
    [
        (SILENT, "a higher Noise σ_D or a lower Learning rate", [r"Noise σ_D 0\.\d+ and Learning rate 0\.\d+$"]),
        (OUT_OF_MEMORY, "a smaller Batch", ["Resume", "Train again with Batch 2"]),
    ],
    ids=["silent", "out-of-memory"],
)
def test_other_faults_are_in_the_forms_words_too(app, visit, genres, fault, needs, buttons):
    trained(app, "failed", genres, "--steps", 1, "--batch", 8).update_status(state="failed", message=str(fault.error()))
    expect_state(open_tab(visit, app, "Train"), f"it needs {needs}.", *map(re.compile, buttons))


def test_more_files_join_a_filled_box_and_outlast_a_reload(app, visit, genres, tmp_path):
    page = open_tab(visit, app, "Train")
    entries = page.locator("#genre-0 .entries bdi")
    drag_in(page, genres[0], onto="#genre-0")
    expect(entries).to_have_text(["march"])
    (namesake := tmp_path / POP.name).write_bytes(made_up_song(0, 77))
    for file in (POP, POP, namesake):
        drag_in(page, file, onto="#genre-0 .entries")
    expect(entries).to_have_text(["march", "auld-lang-syne-2.mid", "auld-lang-syne.mid"])
    drag_in(page, POP, onto="train-tab .welcome")
    expect(page.locator("#remark")).to_have_text("Drop songs on the box of their genre.")
    page.get_by_label("Minutes").fill("3")
    button(page, "Remove auld-lang-syne.mid").click()
    expect(entries).to_have_count(2)
    page.reload()
    expect(entries).to_have_text(["march", "auld-lang-syne-2.mid"])
    expect(page.get_by_label("Minutes")).to_have_value("3")
    drag_in(page, genres[1], onto="#genre-1")
    button(page, "Check the songs").click()
    expect(page.locator("#genre-0 .report")).to_contain_text("11 songs", timeout=SLOW)
    button(page, "Clear genre A").click()
    expect(entries).to_have_count(0)
    expect(page.locator("#genre-0 .report")).to_be_hidden()


def test_a_folders_splits_are_honoured_whether_it_is_chosen_or_dropped(app, visit, tmp_path):
    for style, name in enumerate(("chosen", "dropped")):
        songs = iter(sorted(write_genre(tmp_path / name, style, songs=12).iterdir()))
        for split, count in (("train", 7), ("val", 2), ("test", 3)):
            (tmp_path / name / split).mkdir()
            for index in range(count):
                next(songs).rename(tmp_path / name / split / f"{index}.mid")
    page = open_tab(visit, app, "Train")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a folder for genre A").press("Enter")
    chooser.value.set_files(tmp_path / "chosen")
    drag_in(page, tmp_path / "dropped", onto="#genre-1")
    expect(page.locator(".genre .entries li")).to_have_count(2)
    button(page, "Check the songs").click()
    expected = "12 songs: 56 phrases to train, 16 to validate, 24 to test"
    expect(page.locator(".report p")).to_have_text([expected, expected], timeout=SLOW)


def test_twelve_songs_each_with_one_in_both_will_do_and_it_is_named(app, visit, tmp_path):
    first, second = write_genre(tmp_path / "one", 0, songs=12), write_genre(tmp_path / "two", 1, songs=11)
    prepared = load_genre(prepare(first))
    shared = prepared.files[prepared.splits["test"].songs[0]]  # The only song that it would be tested on.
    shutil.copy(first / shared, second / "borrowed.mid")
    page = open_tab(visit, app, "Train")
    fill(page, [first, second])
    button(page, "Check the songs").click()
    expect(page.locator("#remark")).to_have_text("The songs will do.", timeout=SLOW)
    expect(page.locator(".report p")).to_have_text(["11 songs: 72 phrases to train, 8 to validate, 8 to test"] * 2)
    reasons = [f"one/{shared}: also in two, as two/borrowed.mid", f"two/borrowed.mid: also in one, as one/{shared}"]
    expect(page.locator(".report li")).to_have_text(reasons)
    for reason in page.locator(".report li").all():
        expect(reason).to_be_in_viewport(ratio=1)
    shoot(page, "train-shared")


def test_only_an_upload_gets_into_a_box(app):
    box = "0" * 32
    assert "no longer kept" in tab_call(app, "train-tab", "add_songs", box, ["a.mid"], [str(POP)]).json()["error"]
    assert "out of date" in tab_call(app, "train-tab", "songs", "..").json()["error"]
    assert tab_call(app, "train-tab", "songs", box).json()["value"]["entries"] == []


def test_a_run_has_no_twin_comes_first_after_a_reload_and_stops_honestly(own_app, visit, genres):
    own_app.command = WITH_TINY_NETWORKS
    page = open_tab(visit, own_app.start(), "Train", DARK_PHONE)
    fill(page, genres, minutes=60)
    button(page, "Train").dblclick()
    expect_state(page, "Training on CPU", "Stop")
    expect(page.locator("#run-status")).to_be_in_viewport(ratio=1)
    run = Run(own_app.home / "runs" / "march-shuffle-base")
    (job := job_of(run)).suspend()  # It has shown enough, and from here on would only use up the machine.
    button(page, "Train next").click()
    expect(page.locator("#run-problem")).to_contain_text("is already this very run", timeout=SLOW)
    expect(page.locator("#run-problem")).to_be_in_viewport(ratio=1)
    assert run_names(own_app) == ["march-shuffle-base"]

    button(page, "New run").click()
    expect(page.get_by_label("Name of genre A")).to_be_in_viewport()
    page.get_by_label("Seed").fill("1")
    button(page, "Train next").click()
    expect_state(page, "Queued", "Stop")
    shoot(page, "train-queued")
    button(page, "Stop").click()
    expect_state(page, "Stopped.", "Resume")
    expect(page.locator("#run-outcome")).to_have_text("There is no model yet. Resume to train on.")

    own_app.stop(kill=True)
    expect(page.get_by_role("alert").filter(has_text="The app does not answer")).to_be_in_viewport()
    own_app.start()
    expect(page.locator("train-tab").get_by_text("The app does not answer")).to_have_count(0)
    expect(page.locator(".genre :is(.entries li, .report p)")).to_have_count(0)  # Uploads go with the app.
    page.get_by_label("Seed").scroll_into_view_if_needed()
    page.reload()
    expect_state(page, "Training on CPU", "Stop")
    expect(page.locator("#run-status")).to_be_in_viewport(ratio=1)
    shoot(page, "train-reloaded")
    assert job_of(run) == job

    button(page, "Stop").click()
    expect_state(page, "Stopping", "Stopping…")
    assert tab_call(own_app, "train-tab", "runs", None).json()["value"]["run"]["state"] == "stopping"
    job.resume()
    expect(page.locator("#run-status")).to_have_text("Stopped.", timeout=SLOW)
    button(page, "Resume").click()
    expect_state(page, "Training on CPU", "Stop")
    job_of(run).kill()
    expect(page.locator("#run-status")).to_contain_text("Failed. The training process was killed")
    expect(button(page, "Resume")).to_be_enabled()


def test_each_problem_is_said_beside_its_field_in_its_words(app, visit, genres, tmp_path):
    page = open_tab(visit, app, "Train")
    page.get_by_label("Minutes").fill("0")
    expect(page.get_by_label("Minutes")).to_have_accessible_description("Minutes must be a number above 0.")
    button(page, "Train").click()
    expect(page.get_by_label("Name of genre A")).to_have_accessible_description("Give this genre a name.")
    expect(page.get_by_label("Name of genre A")).to_be_focused()
    expect(page.locator("#genre-1")).to_contain_text("Drop in some songs for this genre.")
    shoot(page, "train-problems")

    fill(page, [genres[0], write_genre(tmp_path / "few", 1, songs=2)], minutes=1, batch=2.5, learning_rate="", seed=-1)
    page.get_by_label("Name of genre B").fill("March")
    expect(page.locator(".form .problem:visible")).to_have_text(
        [
            "The genres need different names.",
            "Learning rate must be a number above 0.",
            "Batch must be a whole number from 2 to 4096.",
            "Seed must be a whole number from 0 up.",
        ]
    )
    page.get_by_label("Name of genre B").fill("few")
    page.get_by_role("radio", name="Paper", exact=True).check()
    expect(page.locator("#command")).to_contain_text("./march ./few --preset=paper --variant=base --minutes=1 --out")
    button(page, "Train").click()
    expect(page.locator("#genre-1 .problem:visible")).to_contain_text("Too little music for few", timeout=SLOW)
    expect(page.locator(".form .problem:visible")).to_be_in_viewport(ratio=1)
    assert run_names(app) == []


def test_a_diverged_run_offers_a_lower_rate_and_no_resume(app, visit, genres):
    page = open_tab(visit, app, "Train")
    fill(page, genres, minutes=1, learning_rate=2e9)
    button(page, "Train").click()
    expect_state(page, "no longer a number: it needs a lower Learning rate.", "Train again with Learning rate 0.002")
    expect(page.get_by_label("Learning rate")).to_have_accessible_description(re.compile("try a lower one"))
    expect(page.locator("#problem-learning_rate")).to_be_in_viewport(ratio=1)
    expect(page.locator("#run-outcome")).to_have_text("There is no model yet.")
    assert not re.search("--|/tmp", page.locator(".monitor").inner_text())
    shoot(page, "train-diverged")
    page.get_by_role("button", name="Train again").click()
    expect(page.locator("#run")).to_have_value("march-shuffle-base-2")
    expect(page.locator(".chart .legend").first).to_contain_text("generators", timeout=SLOW)
    assert Run(app.home / "runs" / "march-shuffle-base-2").settings.recipe.learning_rate == 0.002


def test_a_damaged_run_is_named_without_its_path(app, visit):
    (folder := app.home / "runs" / "broken").mkdir(parents=True)
    (folder / "settings.json").write_text(json.dumps({}))
    page = open_tab(visit, app, "Train")
    expect(page.locator("#run-status")).to_have_text(
        "broken: this is not a run folder, or its settings.json is damaged."
    )
    expect(button(page, "Resume")).to_have_count(0)


def test_the_standard_corpus_downloads_with_progress_and_can_be_cancelled(own_app, visit, corpus, tmp_path):
    for song in corpus_songs():
        (path := tmp_path / "host" / song.repo / song.commit / song.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(corpus / song.file, path)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "host")
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        own_app.environment = {"CYCLEGAN_MIRROR": f"http://127.0.0.1:{server.server_port}"}
        page = open_tab(visit, own_app.start(), "Train")
        page.get_by_label("The standard corpus").check()
        page.get_by_text("its sources and terms").click()
        expect(page.get_by_text("for study and research only")).to_be_visible()
        button(page, "Check the songs").click()
        expect(page.locator("#remark")).to_contain_text("Downloading the corpus")
        page.reload()
        expect(page.locator("#remark")).to_have_text("Reading the songs of jazz", timeout=SLOW)
        shoot(page, "train-corpus")
        button(page, "Cancel").click()
        expect(page.locator("#remark")).to_have_text("Cancelled.")
        assert len(list(own_app.home.glob("corpus/*/*/*"))) == len(corpus_songs())
        server.shutdown()


def test_without_torch_the_tab_says_why_and_starts_nothing(own_app, visit, tmp_path):
    own_app.environment = without_torch(tmp_path)
    page = open_tab(visit, own_app.start(), "Train")
    expect(page.locator("#device .problem")).to_contain_text("Training needs PyTorch, which is not installed")
    button(page, "Train").click()
    expect(button(page, "Train")).to_have_accessible_description(re.compile("Training needs PyTorch"))
    shoot(page, "train-without-torch")
    assert not (own_app.home / "runs").exists()


@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="needs a machine with no NVIDIA card")
def test_an_unusable_card_is_named_with_the_install_line(own_app, visit, tmp_path):
    own_app.environment = with_nvidia_smi(tmp_path / "bin", "echo 'NVIDIA GeForce GTX 1080, 6.1, 580.95'")
    page = open_tab(visit, own_app.start(), "Train")
    expect(page.locator("#device .problem")).to_contain_text("cannot use the NVIDIA GeForce GTX 1080")
    expect(page.locator("#device pre")).to_contain_text("--torch-backend=cu126")
    expect(page.get_by_text("Device found: CPU.")).to_be_visible()
    shoot(page, "train-unusable-card")
