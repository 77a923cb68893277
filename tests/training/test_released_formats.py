"""`cases/run-format-N.zip` are runs stopped at step 296 of 300, each with a song and the roll made of it.

Release 1.0.0 wrote format 1, and 1.1.0 format 2. The classifiers' weights were set to zero, so that they pack small.
"""

import json
import zipfile

import numpy as np
import pytest

from cyclegan import transfer
from cyclegan.cli import main
from cyclegan.gan.architecture import Architecture
from cyclegan.models.catalogue import open_model
from cyclegan.models.exchange import export_model, import_model
from cyclegan.models.store import load_generator
from cyclegan.training.run import Run
from tests.songs import CASES, notes


@pytest.fixture(params=[1, 2])
def old(request, tmp_path):
    with zipfile.ZipFile(CASES / f"run-format-{request.param}.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_a_released_model_writes_the_roll_that_it_did(old, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(old / "home"))
    export_model(open_model(old / "run"), old / "exported.zip")
    generator = load_generator(import_model(old / "exported.zip"), 0)
    with np.load(old / "rolls.npz") as rolls:
        result = generator.transfer(rolls["before"], rolls["places"])
        assert (result != rolls["after"]).sum() <= 2  # Rounding may flip a cell.
        assert (result != rolls["before"]).sum() > 100


def test_a_released_run_resumes(old):
    run = Run(old / "run")
    rows = run.metrics()
    assert main(["train", "--resume", str(run.folder)]) == 0
    assert (run.recorded_status().state, run.recorded_status().step) == ("finished", 300)
    assert run.metrics()[: len(rows)] == rows
    assert notes(transfer(old / "before.mid", "shuffle", model=run.folder).midi)


def test_a_released_paper_run_keeps_the_networks_that_it_had(old):
    """Its settings name sizes that only the studio preset heeded."""
    settings, card = (json.loads((old / f"run/{name}.json").read_bytes()) for name in ("settings", "model"))
    settings["recipe"] |= {"preset": "paper", "bars": 4, "variety_weight": 0.0}
    card["architecture"] = {"network": "paper", "passes": 1, "width": 0, "pitch_width": 0, "dilations": []}
    for name, values in (("settings", settings), ("model", card)):
        (old / f"run/{name}.json").write_text(json.dumps(values))
    recipe = Run(old / "run").settings.recipe
    assert (recipe.discriminator_width, recipe.discriminator_kernels, recipe.noise) == (64, (4, 4, 1), "normal")
    assert (
        recipe.generator
        == open_model(old / "run").card.architecture
        == Architecture("paper", 1, 64, residual_blocks=10)
    )


@pytest.mark.parametrize("old", [1], indirect=True)
def test_starting_from_a_format_1_run_names_the_settings_that_it_needs(old, capsys):
    genres = [str(old / f"run/data/{index}.npz") for index in (0, 1)]
    command = ["train", *genres, "--init", str(old / "run"), "--steps", "1", "--out", str(old / "next")]
    assert main(command) == 1
    needed = capsys.readouterr().err.partition("the recipe needs ")[2].strip(".\n")
    assert "figures = false" in needed
    (old / "recipe.toml").write_text(needed.replace("; ", "\n"))
    assert main([*command, "--recipe", str(old / "recipe.toml")]) == 0
