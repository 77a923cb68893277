import pytest

from cyclegan.cli import main

TINY = """
width = 8
pitch_width = 4
dilations = [1]
discriminator_width = 8
discriminator_pitch_width = 4
discriminator_dilations = [1]
batch = 2
bars = 1
classifier_steps = 3
"""


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Flags for networks that take a step in milliseconds."""
    (path := tmp_path_factory.mktemp("recipe") / "tiny.toml").write_text(TINY)
    return ["--recipe", str(path), "--device", "cpu"]


@pytest.fixture
def train(genres, tiny, tmp_path):
    """Runs the train command on the made-up genres; returns its exit status and the run's folder."""

    def run(name, *flags):
        return main(
            ["train", *map(str, genres[:2]), *tiny, "--out", str(tmp_path / name), *map(str, flags)]
        ), tmp_path / name

    return run
