import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from cyclegan.errors import CycleganError
from cyclegan.training.run import Run
from demo import jobs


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


@pytest.mark.parametrize(
    ("message", "is_worth_it"),
    [
        (
            "The loss is no longer a number; train again with a lower --learning-rate. The best model so far is kept.",
            False,
        ),
        (
            "A generator has collapsed to silence; train again with a higher --sigma-d or a lower --learning-rate.",
            False,
        ),
        ("checkpoint.safetensors: the checkpoint is damaged or belongs to other settings.", False),
        ("The device ran out of memory; train again with a smaller --batch, or close other programs.", True),
        ("Cannot write status.json: no space left on device.", True),
    ],
)
def test_a_run_that_must_fail_again_is_not_resumed(run, message, is_worth_it):
    run.update_status(state="failed", message=message)
    assert jobs.can_start(run) == is_worth_it
    if not is_worth_it:
        with pytest.raises(CycleganError, match="would fail again"):
            jobs.start(run)
