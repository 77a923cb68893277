import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
import torch

from cyclegan.gan.trainable import in_pieces
from cyclegan.training import threads
from cyclegan.training.gan.trainer import Trainer
from tests.songs import ROOT


@pytest.fixture
def four_cores(monkeypatch):
    before = torch.get_num_threads()
    monkeypatch.delenv("OMP_NUM_THREADS")
    torch.set_num_threads(4)
    yield
    assert torch.get_num_threads() == 4
    torch.set_num_threads(before)


@pytest.mark.skipif(sys.platform != "linux", reason="reads GNU OpenMP's own report")
def test_openmp_hardly_spins():
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    report = subprocess.run(
        [sys.executable, "-c", "import cyclegan, torch"],
        cwd=ROOT,
        env=environment | {"OMP_DISPLAY_ENV": "VERBOSE"},
        capture_output=True,
        text=True,
    ).stderr
    assert "GOMP_SPINCOUNT = '1000'" in report


def test_a_run_by_the_clock_follows_the_load(four_cores, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(threads, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    idle, half_busy, busy = {1: 1, 2: 0.6, 4: 0.4}, {1: 1, 2: 0.6, 4: 2}, {1: 1, 2: 2, 4: 4}
    with threads.run_threads(torch.device("cpu"), follows_clock=True) as tuner:
        for seconds in (idle, busy, half_busy):
            start = now[0]
            for _ in range(threads.ROUND_STEPS):
                with tuner.step():
                    now[0] += seconds[torch.get_num_threads()]
            assert now[0] - start < 1.1 * threads.ROUND_STEPS * min(seconds.values())


@pytest.mark.parametrize(
    ("length", "asked", "counts"),
    [(("--steps", 10), None, {1}), (("--steps", 10), "4", {4}), (("--minutes", 0.03), None, {1, 2, 4})],
)
def test_only_a_run_by_the_clock_changes_its_threads(length, asked, counts, four_cores, train, monkeypatch):
    step, used = Trainer.step, []
    monkeypatch.setattr(Trainer, "step", lambda *given: used.append(torch.get_num_threads()) or step(*given))
    # However slow the machine is, the run lasts until every count has had its trial.
    monkeypatch.setattr("cyclegan.training.loop._Loop._fraction", lambda loop: max(loop.progress.step, 0) / 10)
    if asked:
        monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert train("run", *length)[0] == 0
    assert set(used) == counts


def test_a_torch_generator_gives_each_piece_one_thread(four_cores):
    seen = []

    def work(rows):
        seen.append((torch.get_num_threads(), threading.current_thread() is threading.main_thread()))
        return rows * 2

    assert in_pieces(work, [torch.arange(7)], 2).tolist() == [0, 2, 4, 6, 8, 10, 12]
    assert seen == [(1, False)] * 4
