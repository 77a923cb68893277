import os
import tarfile

import pytest
from hypothesis import HealthCheck, settings

from tests.songs import SHARED, write_genre

# Before torch loads. The tests' networks are too small to gain from threads, and lose much on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test touches the real data folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CYCLEGAN_HOME", str(folder := tmp_path_factory.mktemp("home")))
        yield folder


@pytest.fixture(scope="session")
def genres(tmp_path_factory):
    """Three folders of small made-up songs, each in a style of its own."""
    root = tmp_path_factory.mktemp("genres")
    return [write_genre(root / name, style) for style, name in enumerate(("march", "shuffle", "hymn"))]


def shared_archive(name):
    if not (SHARED / name).exists():
        pytest.skip(f"{name} is not beside this checkout")
    return tarfile.open(SHARED / name)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    with shared_archive("corpus/midi.tar.xz") as songs:
        songs.extractall(folder := tmp_path_factory.mktemp("corpus"), filter="data")
    return folder


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    with shared_archive("chords/labelled.tar.xz") as sets:
        wanted = (member for member in sets if "/val/" in member.name)
        sets.extractall(folder := tmp_path_factory.mktemp("labelled"), wanted, filter="data")
    return folder
