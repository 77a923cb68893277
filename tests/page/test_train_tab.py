import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import psutil
import pytest
from playwright.sync_api import expect

from cyclegan import transfer
from cyclegan.data.corpus import corpus_songs
from cyclegan.training.run import Run
from demo import jobs
from tests.machines import with_nvidia_smi, without_torch
from tests.page.app import HOSTILE, choose, drop, level, pick, shoot, transferred
from tests.songs import CASES, POP

SLOW = 180_000
# The classifier's steps grow with a run's minutes, and a run that must outlast the test needs many of those.
WITH_A_SHORT_CLASSIFIER = (
    sys.executable,
    "-c",
    "import sys, dataclasses as d, cyclegan.gan.recipe as p, cyclegan.cli as c; "
    "p.PRESETS['studio'] = d.replace(p.PRESETS['studio'], classifier_steps=30); c.main(['app', *sys.argv[1:]])",
)


def open_tab(visit, app, name):
    page = visit(app.url)
    page.get_by_role("tab", name=name).click()
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_state(page, text, stop, resume):
    expect(page.locator("#run-status")).to_contain_text(text, timeout=SLOW)
    expect(button(page, "Stop")).to_be_enabled(enabled=stop)
    expect(button(page, "Resume")).to_be_enabled(enabled=resume)


def job_of(run):
    return psutil.Process(json.loads((run.folder / "job.json").read_text())["pid"])


def end_soon(run):
    """The run was given an hour, so that it cannot finish before the test has stopped and killed it."""
    settings = json.loads((path := run.folder / "settings.json").read_text())
    settings["recipe"] |= {"minutes": 0, "steps": run.recorded_status().step + 40}
    path.write_text(json.dumps(settings))


def test_from_two_folders_to_a_model_of_ones_own(own_app, visit, genres, tmp_path):
    own_app.command = WITH_A_SHORT_CLASSIFIER
    page = open_tab(visit, own_app.start(), "Train")
    page.get_by_label("Genre A").first.fill(HOSTILE)
    page.get_by_label("Genre B").first.fill("Shuffle")
    page.locator("#genre-0 input[type=file]").first.set_input_files(
        [shutil.make_archive(tmp_path / "march", "zip", genres[0]), CASES / "not_midi.mid"]
    )
    with page.expect_file_chooser() as chooser:
        page.locator("#folder-1").click()
    chooser.value.set_files(genres[1])
    expect(page.locator("#genre-1")).to_contain_text("song-9")
    page.get_by_label("Minutes").fill("60")
    page.get_by_text("Advanced").click()
    page.get_by_label("Batch").fill("2")
    expect(page.locator("#command")).to_contain_text("--minutes=60 --batch=2")
    button(page, "Check the songs").click()
    expect(page.locator("#data-report")).to_contain_text("this is not a MIDI file")
    expect(page.locator("#data-report")).to_contain_text(HOSTILE)
    shoot(page, "train-checked")

    page.locator("#train").click()
    expect_state(page, "Training on CPU", stop=True, resume=False)
    (run,) = map(Run, (own_app.home / "runs").glob("*/"))
    page.locator("#train").click()
    expect_state(page, "Queued", stop=True, resume=False)
    shoot(page, "train-queued")
    button(page, "Stop").click()
    expect_state(page, "Stopped", stop=False, resume=True)

    first_job = job_of(run)
    page.close()
    own_app.stop(kill=True)
    page = open_tab(visit, own_app.start(), "Train")
    expect_state(page, "steps/s", stop=True, resume=False)
    assert job_of(run) == first_job
    button(page, "Stop").click()
    expect_state(page, "Stopped", stop=False, resume=True)
    assert transfer(POP, "shuffle", model=run.folder).source == HOSTILE
    shoot(page, "train-stopped")

    button(page, "Resume").click()
    expect_state(page, "Training on CPU", stop=True, resume=False)
    job_of(run).kill()
    expect_state(page, "Failed. The training process was killed", stop=False, resume=True)
    shoot(page, "train-failed")
    end_soon(run)
    button(page, "Resume").click()
    expect(page.locator("#sample canvas")).to_have_count(2, timeout=SLOW)
    shoot(page, "train-running")
    page.locator("#sample").get_by_role("button", name="Play").click()
    assert level(page, 1, "sample") > 0.05
    expect_state(page, "Finished", stop=False, resume=False)
    expect(page.locator("#monitor svg.marks, #monitor canvas.marks")).to_have_count(3)
    assert "Finished" in page.locator("#log textarea").input_value() + run.log.read_text()
    shoot(page, "train-finished")

    page.get_by_role("tab", name="Transfer").click()
    pick(page, "#model", f"{run.folder.name} (")
    expect(page.locator("#target").get_by_label(HOSTILE)).to_be_visible()
    choose(page, "#target", "Shuffle")
    drop(page, POP)
    assert transferred(page) == transfer(POP, "shuffle", model=run.folder).midi

    page.get_by_role("tab", name="Models").click()
    pick(page, "#chosen-model", f"{run.folder.name} (")
    expect(page.locator("#card")).to_contain_text("Shuffle")
    button(page, "Export").click()
    with page.expect_download() as started:
        page.locator("#exported a").click()
    started.value.save_as(tmp_path / "mine.zip")
    button(page, "Delete").click()
    shoot(page, "models")
    button(page, "Keep it").click()
    expect(button(page, "Yes, delete it")).to_be_hidden()
    assert run.folder.exists()
    assert list((own_app.home / "cache").iterdir())
    button(page, "Delete").click()
    button(page, "Yes, delete it").click()
    expect(page.locator("#model-scores").get_by_text(run.folder.name, exact=True)).to_have_count(0)
    assert not run.folder.exists()
    assert not list((own_app.home / "cache").iterdir())
    for file, outcome in ((POP, "not an exported model"), (tmp_path / "mine.zip", "imported")):
        with page.expect_file_chooser() as chooser:
            page.locator("#import").click()
        chooser.value.set_files(file)
        expect(page.get_by_text(outcome).first).to_be_visible()
    assert transfer(POP, "shuffle", model=own_app.home / "models" / "mine.zip").source == HOSTILE


def test_a_folder_can_be_dropped(app, visit, genres):
    page = open_tab(visit, app, "Train")
    expect(page.locator("#genre-0")).to_be_visible()
    box, browser = page.locator("#genre-0").bounding_box(), page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(genres[0])], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send(
            "Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 200, "y": box["y"] + 80, "data": dragged}
        )
    expect(page.locator("#genre-0 a")).to_have_count(10)


def test_the_standard_corpus_downloads_with_progress(own_app, visit, corpus, tmp_path):

    for song in corpus_songs():
        (path := tmp_path / "host" / song.repo / song.commit / song.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(corpus / song.file, path)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "host")
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        own_app.environment = {"CYCLEGAN_MIRROR": f"http://127.0.0.1:{server.server_port}"}
        page = open_tab(visit, own_app.start(), "Train")
        choose(page, "#data", "The standard corpus")
        expect(page.get_by_text("for study and research only")).to_be_visible()
        button(page, "Check the songs").click()
        expect(page.locator("#data-report")).to_contain_text("Downloading")
        shoot(page, "train-downloading")
        expect(page.locator("#data-report td").nth(1)).to_have_text("671", timeout=SLOW)
        server.shutdown()


@pytest.fixture
def run(tmp_path):
    Run(tmp_path).update_status(state="training")
    return Run(tmp_path)


@pytest.mark.parametrize("is_ours", [False, True])
def test_stop_kills_a_stuck_job_but_never_a_stranger_with_its_id(is_ours, run, monkeypatch):
    monkeypatch.setattr(jobs, "STOP_PATIENCE_S", 0.2)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        started = psutil.Process(process.pid).create_time() - 60 * (not is_ours)
        (run.folder / "job.json").write_text(json.dumps({"pid": process.pid, "started": started}))
        jobs.stop(run)
        assert (psutil.pid_exists(process.pid), jobs.status(run).state) == (
            (False, "stopped") if is_ours else (True, "failed")
        )
        process.kill()


def test_a_crash_is_reported_with_its_last_words(run):
    run.log.write_text(f"Traceback (most recent call last):{os.linesep}RuntimeError: CUDA driver failed{os.linesep}")
    assert jobs.status(run).message == "The training process crashed: RuntimeError: CUDA driver failed"


def test_queued_runs_take_their_turns_in_order(tmp_path):

    runs, order = [Run(tmp_path / name) for name in "abc"], []
    for index, one in enumerate(runs):
        one.update_status(state="queued" if index else "training", queued_at=3 - index)

    def take_turn(one):
        with one.owned():
            one.wait_for_turn()
            order.append(one.folder.name)

    with ThreadPoolExecutor() as pool, runs[0].owned():
        for one in runs[1:]:
            pool.submit(take_turn, one)
        while not all(one.is_locked() for one in runs):
            pass
        assert order == []
    assert order == ["c", "b"]


def test_without_torch_the_tab_says_why_and_starts_nothing(own_app, visit, tmp_path):
    own_app.environment = without_torch(tmp_path)
    page = visit(own_app.start().url)
    page.get_by_role("tab", name="Train").click()
    expect(page.locator("#command .problem")).to_contain_text("Training needs PyTorch, which is not installed")
    page.locator("#train").click()
    expect(page.locator(".toast-body")).to_contain_text("Training needs PyTorch")
    shoot(page, "train-without-torch")
    assert not (own_app.home / "runs").exists()


@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="needs a machine with no NVIDIA card")
def test_an_unusable_card_is_named_with_the_install_line(own_app, visit, tmp_path):
    own_app.environment = with_nvidia_smi(tmp_path / "bin", "echo 'NVIDIA GeForce GTX 1080, 6.1, 580.95'")
    page = visit(own_app.start().url)
    page.get_by_role("tab", name="Train").click()
    expect(page.locator("#command .problem")).to_contain_text("cannot use the NVIDIA GeForce GTX 1080")
    expect(page.locator("#command pre").first).to_contain_text("--torch-backend=cu126")
    expect(page.locator("#command .hint")).to_contain_text("Device found: CPU.")
    shoot(page, "train-unusable-card")
