"""`cases/run-format-1.zip` is a run of release 1.0.0, stopped at step 296 of 300, with a song and its transfer.

Its classifier's weights were set to zero, so that it packs small.
"""

import zipfile

import pytest

from cyclegan import transfer
from cyclegan.cli import main
from cyclegan.models.catalogue import export_model, import_model, open_model
from cyclegan.training.run import Run
from tests.songs import CASES, notes


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(CASES / "run-format-1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_a_format_1_model_transfers_as_it_did(old, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(old / "home"))
    export_model(open_model(old / "run"), old / "exported.zip")
    result = transfer(old / "before.mid", "shuffle", model=import_model(old / "exported.zip"), plain=True)
    assert notes(result.midi) == notes(old / "after.mid") != notes(old / "before.mid")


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
