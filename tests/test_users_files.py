"""No command loses a file, and each file holds what its name says."""

import shutil
import signal
import subprocess
import sys
import time
import zipfile

import mido
import pytest

from cyclegan import CycleganError, transfer
from cyclegan.cli import main
from cyclegan.files import FileSet
from cyclegan.formats import batch
from cyclegan.render import audio
from tests.songs import CASES, JAZZ, POP, ROOT, command, midi_bytes, notes, played

SHORT, OTHER = CASES / "type1_plain.mid", CASES / "meter_3_4.mid"
MAGIC = {"mid": b"MThd", "KAR": b"MThd", "wav": b"RIFF", "flac": b"fLaC", "mp3": b"\xff", "png": b"\x89PNG"}


def to_jazz(*arguments):
    return main(["transfer", "--to", "jazz", *map(str, arguments)])


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, source in members.items():
            archive.writestr(name, source.read_bytes())
    return path


@pytest.mark.parametrize("mine", ["x.mid", "x.png", "x.after.wav"])
def test_a_file_in_the_way_refuses_the_whole_set_until_forced(mine, tmp_path, capsys):
    (tmp_path / mine).write_bytes(b"mine")
    arguments = [SHORT, "--audio", "--picture", "png", "-o", tmp_path / "x.mid"]
    assert to_jazz(*arguments) == 1
    assert f"{mine} already exists with other contents; give --force" in capsys.readouterr().err
    assert contents(tmp_path) == {mine: b"mine"}
    assert to_jazz(*arguments, "--force") == 0
    assert contents(tmp_path).keys() == {"x.mid", "x.png", "x.before.wav", "x.after.wav"}
    assert contents(tmp_path)[mine] != b"mine"


def test_a_refusal_comes_before_the_audio_and_stops_no_other_song(tmp_path, monkeypatch):
    (tmp_path / SHORT.name).write_bytes(b"mine")
    rendered = []
    monkeypatch.setattr(audio, "save_together", lambda songs, *_: rendered.extend(path.name for path in songs))
    assert to_jazz(SHORT, OTHER, "--audio", "-o", tmp_path) == 1
    assert rendered == ["meter_3_4.before.wav", "meter_3_4.after.wav"]
    assert contents(tmp_path) == {SHORT.name: b"mine", OTHER.name: transfer(OTHER, "jazz").midi}


def test_force_spares_inputs_and_folders(tmp_path):
    shutil.copy(SHORT, song := tmp_path / "x.png")
    (tmp_path / "y.png").mkdir()
    for out in ("x.png", "x.mid", "y.mid"):
        assert to_jazz(song, "--force", "--picture", "png", "-o", tmp_path / out) == 1
    assert contents(tmp_path) == {"x.png": SHORT.read_bytes()}


@pytest.mark.parametrize(("sound", "picture"), [("wav", "svg"), ("flac", "png"), ("mp3", "svg")])
def test_the_same_command_again_succeeds_and_touches_nothing(sound, picture, tmp_path):
    shutil.copy(SHORT, tmp_path)
    arguments = [tmp_path, "--audio", "--audio-format", sound, "--picture", picture, "-o", tmp_path / "out"]
    assert to_jazz(*arguments) == 0
    first = {path: path.stat().st_ino for path in tmp_path.rglob("*")}
    assert command("transfer", "--to", "jazz", *arguments).returncode == 0
    assert {path: path.stat().st_ino for path in tmp_path.rglob("*")} == first
    assert len(first) == 6


@pytest.mark.parametrize(("suffix", "magic"), [*MAGIC.items(), ("svg", b"<?xml")])
def test_the_suffix_chooses_the_format(suffix, magic, tmp_path):
    assert to_jazz(SHORT, "-o", out := tmp_path / f"x.{suffix}") == 0
    assert out.read_bytes().startswith(magic)
    (by_python := tmp_path / f"y.{suffix}").write_bytes(b"the library replaces files")
    transfer(SHORT, "jazz").save(by_python)
    assert by_python.read_bytes() == out.read_bytes()


@pytest.mark.parametrize("name", ["notes.txt", "x.docx"])
def test_another_suffix_is_refused_with_the_formats(name, tmp_path, capsys):
    (tmp_path / name).write_bytes(b"mine")
    assert to_jazz(SHORT, "--force", "-o", tmp_path / name) == 1
    assert ".mid, .midi, .kar, .rmi, .wav, .flac, .mp3, .png" in capsys.readouterr().err
    with pytest.raises(CycleganError, match="must end in one of .mid"):
        transfer(SHORT, "jazz").save(tmp_path / name)
    assert contents(tmp_path) == {name: b"mine"}


def test_names_that_differ_only_after_a_dot_share_no_file(tmp_path):
    (songs := tmp_path / "in").mkdir()
    for name, source in {"a.mid": SHORT, "a.kar": OTHER, "a.mid.mid": CASES / "triplets.mid", "b.mid": SHORT}.items():
        shutil.copy(source, songs / name)
    assert to_jazz(songs, "--audio", "-o", tmp_path / "out") == 0
    written = contents(tmp_path / "out")
    assert len(written) == 12
    assert written["a.mid.before.wav"] == written["b.before.wav"] != written["a.kar.before.wav"]
    for name, source in {"v1.1": SHORT, "v1.2": OTHER}.items():
        assert to_jazz(source, "--picture", "svg", "-o", tmp_path / "v" / name) == 0
    assert contents(tmp_path / "v").keys() == {"v1.1", "v1.1.svg", "v1.2", "v1.2.svg"}


def test_a_zip_is_a_batch(tmp_path, capsys):
    songs = CASES / "sounding" / "songs_stored.zip"
    assert to_jazz(songs, "-o", tmp_path) == 0
    with zipfile.ZipFile(songs) as archive:
        expected = {name: transfer(archive.read(name), "jazz").midi for name in archive.namelist()}
    assert len(expected) == 2
    assert contents(tmp_path) == expected
    capsys.readouterr()
    assert main(["inspect", str(songs), "--json"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 2
    assert to_jazz(songs, "-o", tmp_path / "one.mid") == 1
    assert "need a folder" in capsys.readouterr().err


def test_a_zips_names_stay_inside_the_output_folder(tmp_path):
    names = ["../up.mid", f"{tmp_path}/root.mid", "..\\back.mid", "set/a.mid", "up.mid", "__MACOSX/b.mid", "c.txt"]
    assert to_jazz(zipped(tmp_path / "in.zip", dict.fromkeys(names, SHORT)), "-o", tmp_path / "deep/out") == 0
    assert [name for name in contents(tmp_path) if not name.startswith("deep/out/")] == ["in.zip"]
    written = contents(tmp_path / "deep/out")
    assert len(written) == 5
    assert {"set/a.mid", "up.mid", "up-2.mid", "back.mid"} < written.keys()


def test_a_zip_that_cannot_be_used_says_why_and_stops_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(batch, "MOST_ZIPPED_SONGS", 1)
    damaged = zipped(tmp_path / "damaged.zip", {"a.mid": SHORT})
    damaged.write_bytes(damaged.read_bytes().replace(b"MTrk", b"XTrk"))
    causes = {
        damaged: "a.mid: the file is damaged or encrypted inside the zip",
        zipped(tmp_path / "many.zip", {"a.mid": SHORT, "b.mid": SHORT}): "many.zip: a zip may hold up to 1 songs",
        zipped(tmp_path / "none.zip", {"a.txt": SHORT}): "none.zip: the zip holds no MIDI files",
        shutil.copy(SHORT, tmp_path / "not.zip"): "not.zip: this is not a readable zip",
    }
    assert to_jazz(*causes, POP, "-o", tmp_path / "out") == 1
    for line, cause in zip(capsys.readouterr().err.splitlines(), causes.values(), strict=True):
        assert line.startswith(cause)
    assert contents(tmp_path / "out").keys() == {POP.name}


def test_a_set_that_cannot_all_be_put_in_place_is_taken_back(tmp_path):
    def write_both():
        with FileSet() as files:
            files.write_bytes(tmp_path / "first", b"1")
            files.write_bytes(tmp_path / "second", b"2")

    (tmp_path / "second").mkdir()
    with pytest.raises(CycleganError, match="Cannot write .*second"):
        write_both()
    assert contents(tmp_path) == {}


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_mp3_encoding_at_once_and_leaves_nothing(name, tmp_path):
    number, out = getattr(signal, name), tmp_path / "out"
    slow = (0, mido.MetaMessage("set_tempo", tempo=16_000_000))
    (song := tmp_path / "long.mid").write_bytes(midi_bytes([slow, *played([(0, 9, 60), (480 * 40, 9, 64)])]))
    flags = ["--to", "jazz", "--audio", "--audio-format", "mp3", "-o", out / "x.mid"]
    with subprocess.Popen(
        [sys.executable, "-m", "cyclegan", "transfer", song, *flags],
        cwd=ROOT,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # A test run in the background ignores some.
    ) as process:
        while len(list(out.glob(".*.part"))) < 3:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert process.communicate(timeout=2)[1] == b""
    assert process.returncode == 128 + number
    assert contents(out) == {}


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")
def test_a_song_too_big_for_the_memory_stops_no_other(tmp_path):
    import resource

    track = b"\0\x90\x3c\x40\1\x80\x3c\0" * 990_000 + b"\0\xff\x2f\0"
    (big := tmp_path / "big.mid").write_bytes(b"MThd\0\0\0\6\0\0\0\1\1\xe0MTrk" + len(track).to_bytes(4) + track)
    done = command(
        *("transfer", big, JAZZ, "--to", "pop", "-o", tmp_path / "out"),
        env={"OMP_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (250 * 10**6,) * 2),
    )
    assert (done.returncode, done.stderr) == (1, f"{big}: there is not enough memory for this.\n")
    assert notes(tmp_path / "out" / JAZZ.name)


def test_prepare_replaces_nothing_and_keeps_dotted_names_apart(genres, tmp_path):
    def prepare(genre, name, *flags):
        return main(["prepare", str(genre), "-o", str(tmp_path / name), *flags])

    assert (prepare(genres[0], "v1.1"), prepare(genres[1], "v1.2"), prepare(genres[0], "v1.1.npz")) == (0, 0, 0)
    first = contents(tmp_path)
    assert first.keys() == {"v1.1.npz", "v1.2.npz"}
    assert (prepare(genres[1], "v1.1"), prepare(genres[1], "x.txt")) == (1, 1)
    assert prepare(tmp_path / "v1.1.npz", "v1.1.npz", "--force") == 1
    assert contents(tmp_path) == first
    assert prepare(genres[1], "v1.1", "--force") == 0
    assert contents(tmp_path)["v1.1.npz"] == first["v1.2.npz"]


def test_resuming_a_folder_that_is_no_run_writes_nothing_in_it(tmp_path):
    (tmp_path / "status.json").write_bytes(b"mine")
    assert main(["train", "--resume", str(tmp_path), "--device", "cpu"]) == 1
    assert contents(tmp_path) == {"status.json": b"mine"}
