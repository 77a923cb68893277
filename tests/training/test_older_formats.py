"""`cases/run-format-1.zip` is a run of release 1.0.0, stopped at step 296 of 300, with a song and the roll made of it.

Its classifier's weights were set to zero, so that it packs small.
"""

import zipfile

import numpy as np
import pytest

from cyclegan import transfer
from cyclegan.cli import main
from cyclegan.models.catalogue import export_model, import_model, open_model
from cyclegan.models.store import load_generators
from cyclegan.training.run import Run
from tests.songs import CASES, notes


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(CASES / "run-format-1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_a_format_1_model_writes_the_roll_that_it_did(old, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(old / "home"))
    export_model(open_model(old / "run"), old / "exported.zip")
    generator = load_generators(import_model(old / "exported.zip")).a_to_b
    with np.load(old / "rolls.npz") as rolls:
        result = generator.transfer(rolls["before"], rolls["places"])
        assert (result != rolls["after"]).sum() <= 2  # Rounding may flip a cell.
        assert (result != rolls["before"]).sum() > 100


def test_a_format_1_run_resumes(old):
    run = Run(old / "run")
    rows = run.metrics()
    assert main(["train", "--resume", str(run.folder)]) == 0
    assert (run.recorded_status().state, run.recorded_status().step) == ("finished", 300)
    assert run.metrics()[: len(rows)] == rows
    assert notes(transfer(old / "before.mid", "shuffle", model=run.folder).midi)


def test_starting_from_a_format_1_run_names_the_settings_that_it_needs(old, capsys):
    genres = [str(old / f"run/data/{index}.npz") for index in (0, 1)]
    command = ["train", *genres, "--init", str(old / "run"), "--steps", "1", "--out", str(old / "next")]
    assert main(command) == 1
    needed = capsys.readouterr().err.partition("the recipe needs ")[2].strip(".\n")
    assert "figures = false" in needed
    (old / "recipe.toml").write_text(needed.replace("; ", "\n"))
    assert main([*command, "--recipe", str(old / "recipe.toml")]) == 0
