import errno
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from cyclegan import transfer
from cyclegan.cli import main
from cyclegan.data.prepare import prepare
from cyclegan.gan.studio.sheet_rules import SheetRules
from cyclegan.training import loop
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.run import Run
from tests.songs import POP, ROOT, notes
from tests.training.conftest import TINY

STEPS = 130
FLAGS = ("--steps", STEPS, "--variant", "partial")


def state(folder):
    return {name: tensor.numpy().tobytes() for name, tensor in load_file(folder / "checkpoint.safetensors").items()}


@pytest.fixture(scope="module")
def unbroken(genres, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert main(["train", *map(str, (*genres[:2], *tiny, *FLAGS, "--out", folder))]) == 0
    return folder


def assert_resumes_exactly(folder, unbroken):
    assert notes(transfer(POP, "shuffle", model=folder).midi)
    assert main(["train", "--resume", str(folder)]) == 0
    assert state(folder) == state(unbroken)
    assert (folder / "model.safetensors").read_bytes() == (unbroken / "model.safetensors").read_bytes()
    steps = [row["step"] for row in Run(folder).metrics()]
    assert steps == sorted(steps)
    assert steps[-1] == STEPS


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_resume_after_a_signal_is_bit_for_bit(name, genres, tiny, unbroken, tmp_path, capsys):
    arguments = map(str, ("train", *genres[:2], *tiny, *FLAGS, "--out", tmp_path))
    with subprocess.Popen(
        [sys.executable, "-m", "cyclegan", *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as process:
        while not any("validation" in row for row in Run(tmp_path).metrics()):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(getattr(signal, name))
        output = process.communicate()[0]
    assert ("Stopped" in output, Run(tmp_path).recorded_status().state) == (
        (True, "stopped") if name == "SIGINT" else (False, "training")
    )
    assert_resumes_exactly(tmp_path, unbroken)


def test_resume_after_a_full_disk_is_bit_for_bit(train, unbroken, monkeypatch, capsys):
    step = Trainer.step

    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fill_the_disk(self, number, progress):
        if number == 110:
            monkeypatch.setattr(os, "fsync", no_space)
        return step(self, number, progress)

    monkeypatch.setattr(Trainer, "step", fill_the_disk)
    status, folder = train("run", *FLAGS)
    assert status == 1
    assert "no space left on device" in capsys.readouterr().err
    monkeypatch.undo()
    with (folder / "metrics.jsonl").open("a") as log:
        log.write('\n{"step": 13')
    assert_resumes_exactly(folder, unbroken)


def test_an_existing_run_is_never_overwritten(genres, tiny, unbroken, capsys):
    before = state(unbroken)
    assert main(["train", *map(str, genres[:2]), *tiny, "--out", str(unbroken)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert main(["train", "--resume", str(unbroken), "--steps", "9"]) == 1
    with Run(unbroken).owned():
        assert main(["train", "--resume", str(unbroken)]) == 1
    assert "another process" in capsys.readouterr().err
    assert state(unbroken) == before


def test_a_damaged_checkpoint_is_named(train, capsys):
    _, folder = train("run", "--steps", 1)
    Run(folder).update_status(state="stopped")
    (folder / "checkpoint.safetensors").write_bytes(b"junk")
    assert main(["train", "--resume", str(folder)]) == 1
    assert "checkpoint is damaged" in capsys.readouterr().err


def test_a_loss_that_blows_up_says_what_to_change(train):
    status, folder = train("run", "--steps", 30, "--learning-rate", 2e9)
    assert (status, Run(folder).recorded_status().state) == (1, "failed")
    assert "lower --learning-rate" in Run(folder).recorded_status().message
    assert all(tensor.isfinite().all() for tensor in load_file(folder / "checkpoint.safetensors").values())


def test_collapse_to_silence_says_what_to_change(train, monkeypatch, capsys):
    monkeypatch.setattr(loop, "SILENT_STEPS", 5)
    monkeypatch.setattr(SheetRules, "decode", lambda rules, logits: (logits * 0, logits.sum() * 0))
    assert train("run", "--steps", 10)[0] == 1
    assert "collapsed to silence" in capsys.readouterr().err


def test_running_out_of_memory_says_what_to_change(train, monkeypatch, capsys):
    monkeypatch.setattr(Trainer, "step", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    assert train("run", "--steps", 10)[0] == 1
    assert "smaller --batch" in capsys.readouterr().err


def test_a_time_budget_ends_the_run(train):
    status, folder = train("run", "--minutes", 0.03)
    assert (status, Run(folder).recorded_status().state) == (0, "finished")


def test_a_slow_classifier_gets_a_fifth_of_the_time_and_its_whole_schedule(train, monkeypatch, tmp_path):
    clock, seen, step = [0.0], [], Trainer.classifier_step

    def slow(self, number, steps):
        seen.append(number / steps)
        clock[0] += 0.9
        return step(self, number, steps)

    monkeypatch.setattr(Trainer, "classifier_step", slow)
    monkeypatch.setattr(Trainer, "step", lambda *_: clock.append(clock.pop() + 30) or {})
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    (recipe := tmp_path / "long.toml").write_text(TINY.replace("classifier_steps = 3", "classifier_steps = 1500"))
    _, folder = train("run", "--minutes", 2, "--recipe", recipe)
    assert 22 < next(row["seconds"] for row in Run(folder).metrics() if row["step"] == 0) <= 24
    assert seen == sorted(set(seen))
    assert seen[-1] > 0.9


def test_prepared_data_needs_only_torch_numpy_and_safetensors(genres, tiny, tmp_path):
    absent = "gradio pretty_midi pypianoroll mido fluidsynth soundfile matplotlib"
    absent += " sklearn scipy pandas psutil platformdirs charset_normalizer tqdm threadpoolctl"
    script = f"import sys; sys.modules.update(dict.fromkeys({absent.split()})); "
    script += "from cyclegan.cli import main; sys.exit(main())"
    arguments = map(str, ("train", *map(prepare, genres[:2]), *tiny, "--steps", 2, "--out", tmp_path))
    environment = {name: value for name, value in os.environ.items() if name != "CYCLEGAN_HOME"}
    assert subprocess.run([sys.executable, "-c", script, *arguments], cwd=ROOT, env=environment).returncode == 0
    assert Run(tmp_path).settings.genres == ("march", "shuffle")


def test_two_processes_train_one_model(genres, tiny, train, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
    ]
    arguments = map(str, ("train", *genres[:2], "--extra", genres[2], *tiny, "--steps", 6, "--out", tmp_path / "two"))
    done = subprocess.run(
        [sys.executable, *launcher, "-m", "cyclegan", *arguments], cwd=ROOT, capture_output=True, text=True, timeout=180
    )
    assert (done.returncode, done.stdout.count("Finished")) == (0, 1), done.stderr
    assert state(tmp_path / "two") != state(train("one", "--steps", 6, "--extra", genres[2])[1])
