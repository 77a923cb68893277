import os
import subprocess
import sys

import pytest

from cyclegan import transfer
from tests.machines import without_torch
from tests.songs import POP, ROOT


def command(environment, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "cyclegan", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stderr


@pytest.mark.parametrize("variant", ["full", "paper"])
def test_a_transfer_is_the_same(variant, tmp_path):
    flags = ("--to", "jazz", "--variant", variant, "-o", tmp_path / "out.mid")
    assert command(without_torch(tmp_path), "transfer", POP, *flags)[0] == 0
    assert (tmp_path / "out.mid").read_bytes() == transfer(POP, "jazz", variant=variant).midi


@pytest.mark.parametrize("words", ["train a b --out", "train --resume", "sweep a b --out", "evaluate"])
def test_what_needs_torch_says_so_before_it_does_anything(words, tmp_path):
    status, said = command(without_torch(tmp_path), *words.split(), tmp_path / "run")
    assert (status, said.count("\n"), (tmp_path / "run").exists()) == (1, 1, False)
    assert "needs PyTorch, which is not installed" in said


def test_a_torch_that_does_not_load_says_why(tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('Error loading\\nc10.dll')")
    assert command({"PYTHONPATH": str(tmp_path)}, "device") == (
        1,
        "Training needs PyTorch, which is installed but does not load (Error loading c10.dll).\n",
    )
