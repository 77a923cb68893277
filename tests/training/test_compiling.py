import os
import subprocess
import sys

import pytest
import torch

from cyclegan.cli import main
from cyclegan.training import loop
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.run import Run
from tests.songs import ROOT
from tests.training.test_resuming import state

TINY_PAPER = 'preset = "paper-small"\nwidth = 4\nresidual_blocks = 1\ndiscriminator_width = 4\ncopy_steps = 0'


@pytest.fixture
def eager(train):
    return state(train("eager", "--steps", 3)[1])


def test_without_a_compiler_the_run_says_so_and_ends_as_an_eager_one(train, genres, tmp_path):
    """The real torch.compile, with nothing on the PATH or in its cache. The paper's networks trace quickest."""
    (recipe := tmp_path / "paper.toml").write_text(TINY_PAPER)
    tiny = ("--recipe", recipe, "--device", "cpu")
    eager = state(train("eager", "--steps", 3, *tiny)[1])
    environment = {name: value for name, value in os.environ.items() if name not in ("CC", "CXX")}
    environment |= {"PATH": str(tmp_path / "nothing"), "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "cache")}
    arguments = map(str, ("train", *genres[:2], *tiny, "--steps", 3, "--compile", "--out", tmp_path / "run"))
    done = subprocess.run(
        [sys.executable, "-m", "cyclegan", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    [line] = [line for line in done.stderr.splitlines() if not line.startswith("[")]
    assert line.startswith("Compiling failed, so training goes on without it")
    assert "No working C++ compiler" in line
    assert state(tmp_path / "run") == eager


@pytest.mark.parametrize("calls_that_work", [None, 1, 3], ids=["at once", "half way through a step", "in a later step"])
def test_a_compiler_may_fail_at_any_point(calls_that_work, eager, train, monkeypatch, capsys):
    calls = []

    def fickle_compile(module, **_):
        def compiled(*inputs):
            if len(calls) == calls_that_work:
                raise OSError("no Python.h\nand a page more")
            calls.append(module)
            return module(*inputs)

        if calls_that_work is None:
            raise OSError("no Python.h")
        return compiled

    monkeypatch.setattr(torch, "compile", fickle_compile)
    status, folder = train("run", "--steps", 3, "--compile")
    assert (status, state(folder)) == (0, eager)
    assert capsys.readouterr().err.count("more slowly (OSError: no Python.h).\n") == 1


def test_a_fault_that_is_not_the_compilers_still_ends_the_run(train, monkeypatch, capsys):
    monkeypatch.setattr(Trainer, "step", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    assert train("run", "--steps", 3, "--compile")[0] == 1
    assert "smaller --batch" in capsys.readouterr().err


@pytest.mark.parametrize(("flags", "compiled"), [((), True), (("--no-compile",), False)])
def test_cuda_compiles_unless_told_not_to(flags, compiled, train, monkeypatch):
    _, folder = train("run", "--steps", 1)
    Run(folder).update_status(state="stopped")
    asked = []

    class Loop:
        def __init__(self, *arguments):
            asked.append(arguments[-1])

        def go(self, interrupted):
            pass

    monkeypatch.setattr(loop, "choose_device", lambda *_: torch.device("cuda"))
    monkeypatch.setattr(loop, "_Loop", Loop)
    assert main(["train", "--resume", str(folder), *flags]) == 0
    assert asked == [compiled]
