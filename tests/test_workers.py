"""A batch that is shared between processes gives what one song at a time does."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
import zipfile

import mido
import pytest

from cyclegan import CycleganError, transfer
from cyclegan.cli import main
from cyclegan.models.catalogue import open_model, shipped_model
from cyclegan.models.exchange import export_model
from cyclegan.networks.cores import core_count
from cyclegan.workers import PIECES_PER_WORKER, across_processes
from tests.songs import CASES, POP, ROOT, midi_bytes, played

ENOUGH = 2 * PIECES_PER_WORKER
pytestmark = pytest.mark.skipif(core_count() < 2, reason="needs two cores")


def test_each_song_of_a_zip_gets_its_own_result_in_order(tmp_path, capsys):
    songs = {f"{index:02}.mid": midi_bytes(played([(0, 480, 60 + index), (480, 960, 64)])) for index in range(ENOUGH)}
    with zipfile.ZipFile(tmp_path / "songs.zip", "w") as archive:
        for name, data in (songs | {"05b.mid": (CASES / "truncated.mid").read_bytes()}).items():
            archive.writestr(name, data)
    out, like = tmp_path / "out", transfer(POP, "pop", strength=0).analysis
    assert main(["transfer", str(tmp_path / "songs.zip"), "--to", "pop", "--like", str(POP), "-o", str(out)]) == 1
    said = capsys.readouterr()
    assert [line.split(": ")[0] for line in said.out.splitlines()] == [str(out / name) for name in songs]
    assert "05b.mid: the file is truncated" in said.err
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {
        name: transfer(data, "pop", like=like).midi for name, data in songs.items()
    }


def test_an_exported_model_reaches_another_process(tmp_path):
    export_model(shipped_model("pop", "jazz", "full"), tmp_path / "model.zip")
    model = open_model(tmp_path / "model.zip")
    assert pickle.loads(pickle.dumps(model)).weights_file.read_bytes() == model.weights_file.read_bytes()


def test_a_worker_that_dies_is_an_error_and_no_wait():
    with pytest.raises(CycleganError, match="was stopped"):
        list(across_processes(os._exit, range(ENOUGH)))
    assert not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_stops_every_worker_and_leaves_nothing(tmp_path):
    slow, out = (0, mido.MetaMessage("set_tempo", tempo=16_000_000)), tmp_path / "out"
    (songs := tmp_path / "songs").mkdir()
    for index in range(ENOUGH):
        (songs / f"{index}.mid").write_bytes(midi_bytes([slow, *played([(0, 9, 60), (480 * 40, 9, 64)])]))
    flags = ["--to", "jazz", "--audio", "--audio-format", "mp3", "-o", out]
    with subprocess.Popen(
        [sys.executable, "-m", "cyclegan", "transfer", songs, *flags],
        cwd=ROOT,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A test run in the background ignores it.
    ) as process:
        while len(list(out.glob(".*.part"))) < 6:  # three for each of two songs
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=5)[1] == b""
    assert (process.returncode, list(out.iterdir())) == (128 + signal.SIGINT, [])
