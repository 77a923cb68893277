import json
import os
import shutil
import socket
import subprocess
import sys

import mido
import pytest
import soundfile

from cyclegan import transfer
from cyclegan.cli import main
from tests.songs import CASES, JAZZ, POP, ROOT, command, midi_bytes, notes, played

needs_limits = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")


def run(*arguments):
    return main(list(map(str, arguments)))


def limited(name, value):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (value, value))


def test_flags_reach_the_transfer(tmp_path):
    flags = "--from classic --variant base --strength 0.8 --feel 0.5 --band piano"
    flags += " --keep 4 --mute Guitar --melody top --bars 3-10"
    assert (
        run(
            "transfer",
            POP,
            "--to",
            "jazz",
            *flags.split(),
            "--downbeat-shift",
            1,
            "--tempo-factor",
            2,
            "-o",
            tmp_path / "out.mid",
        )
        == 0
    )
    steering = {
        "variant": "base",
        "strength": 0.8,
        "feel": 0.5,
        "band": "piano",
        "tracks": {4: "keep", 3: "mute"},
        "melody": "top",
    }
    expected = transfer(POP, "jazz", source="classic", bars=(3, 10), downbeat_shift=1, tempo_factor=2, **steering)
    assert (tmp_path / "out.mid").read_bytes() == expected.midi


def test_audio_and_picture(tmp_path):
    assert run("transfer", JAZZ, "--to", "pop", "--audio", "--picture", "svg", "-o", tmp_path / "x.mid") == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x.after.wav", "x.before.wav", "x.mid", "x.svg"]
    assert soundfile.info(tmp_path / "x.after.wav").duration > 25


def test_a_folder_keeps_its_names_and_a_bad_file_stops_nothing(tmp_path, capsys):
    songs, out = tmp_path / "songs", tmp_path / "out"
    (songs / "sub").mkdir(parents=True)
    names = {
        "-a <b>$x$.MID": POP,
        "bad.mid": CASES / "not_midi.mid",
        "sub/ピアノ.Kar": CASES / "karaoke.kar",
        "z.rmi": CASES / "riff_rmid.rmi",
    }
    for name, source in (names | {"._junk.mid": CASES / "not_midi.mid", "notes.txt": POP}).items():
        shutil.copy(source, songs / name)
    assert run("transfer", songs, "--to", "classic", "-o", out) == 1
    assert "bad.mid: this is not a MIDI file." in capsys.readouterr().err.splitlines()
    assert {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()} == names.keys() - {"bad.mid"}


def test_inputs_with_one_name_do_not_overwrite_each_other(tmp_path):
    for folder, song in (("a", POP), ("b", JAZZ)):
        (tmp_path / folder).mkdir()
        shutil.copy(song, tmp_path / folder / "song.mid")
    assert run("transfer", tmp_path / "a", tmp_path / "b/song.mid", "--to", "classic", "-o", tmp_path / "out") == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["song-2.mid", "song.mid"]


@pytest.mark.parametrize("out", ["song.mid", ".", "link.mid"])
def test_an_input_is_never_overwritten(out, tmp_path, capsys):
    shutil.copy(POP, song := tmp_path / "song.mid")
    os.link(song, tmp_path / "link.mid")
    assert run("transfer", song, "--to", "jazz", "-o", tmp_path / out) == 1
    assert "never overwritten" in capsys.readouterr().err
    assert song.read_bytes() == POP.read_bytes()


def test_inspect(capsys):
    assert run("inspect", CASES / "pickup_bar.mid", CASES / "truncated.mid", CASES / "drums_only.mid", "--json") == 1
    good, bad, drums = map(json.loads, capsys.readouterr().out.splitlines())
    assert (good["pitched_notes"], good["drum_notes"], good["duration_s"], good["downbeats_s"]) == (
        9,
        0,
        4.5,
        [0, 0.5, 2.5],
    )
    assert sum(good["genre"][genre] for genre in ("jazz", "classic", "pop")) == pytest.approx(1)
    assert bad.keys() == {"file", "error"}
    assert "no pitched notes" in drums["warnings"][0]
    assert run("inspect", POP) == 0
    assert "Track 1: Melody (Flute), 58 notes, melody" in capsys.readouterr().out


def test_json_is_all_that_is_printed():
    assert json.loads(command("inspect", POP, "--json", env=os.environ | {"CI": "true"}).stdout)["drum_notes"] == 192


def test_models_lists_ten_in_both_directions_with_scores(capsys):
    assert run("models") == 0
    assert len([line for line in capsys.readouterr().out.splitlines() if "→" in line and line.count("%") == 4]) == 20


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["train", "--help"],
        ["transfer", CASES / "truncated.mid", "--to", "jazz", "-o", "x.mid"],
        ["transfer", POP, "--to", "jazz", "--audio", "-o", "x.mid"],
        ["inspect", POP],
    ],
)
def test_help_refusals_and_transfers_import_neither_torch_nor_gradio(arguments, tmp_path):
    arguments = [tmp_path / word if word == "x.mid" else word for word in arguments]
    done = command(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "gradio", "matplotlib"}
    assert "Traceback" not in done.stderr


def test_unwritable_output_is_a_sentence(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert run("transfer", POP, "--to", "jazz", "-o", tmp_path / "file" / "out.mid") == 1
    assert capsys.readouterr().err.startswith("Cannot write")


@needs_limits
@pytest.mark.parametrize("extra", [[], ["--audio"]])
def test_a_disk_that_fills_up_leaves_no_partial_file(extra, tmp_path):
    done = command(
        "transfer", POP, "--to", "jazz", *extra, "-o", tmp_path / "out.mid", preexec_fn=limited("RLIMIT_FSIZE", 1000)
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith("file too large.")
    assert not list(tmp_path.iterdir())


@needs_limits
def test_small_files_that_claim_a_lot_stay_within_memory_and_time(tmp_path):
    scale = [(120 * i, 100, 60 + i % 12) for i in range(64)]
    claims = {
        "tiny-bars": [
            (0, mido.MetaMessage("time_signature", numerator=1, denominator=128)),
            *played([*scale, (480 * 2000, 9, 60)]),
        ],
        "huge-bars": [(0, mido.MetaMessage("time_signature", numerator=255, denominator=1)), *played(scale)],
        "fast": [(0, mido.MetaMessage("set_tempo", tempo=1)), *played(scale)],
        "slow": [(0, mido.MetaMessage("set_tempo", tempo=2**24 - 1)), *played(scale)],
        "far-marker": [*played(scale), (2**28 - 1, mido.MetaMessage("marker"))],
        "endless": played([(0, 2**28 - 1, 60)]),
    }
    for name, track in claims.items():
        (tmp_path / f"{name}.mid").write_bytes(midi_bytes(track))
    done = command(
        "transfer",
        tmp_path,
        "--to",
        "jazz",
        "-o",
        tmp_path / "out",
        preexec_fn=limited("RLIMIT_DATA", 2 * 10**9),
        timeout=120,
    )
    assert "endless.mid: the song is too long" in done.stderr
    assert {path.stem for path in (tmp_path / "out").iterdir() if notes(path)} == claims.keys() - {"endless"}


def test_port_in_use_is_a_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = subprocess.run(
            [sys.executable, "app.py", "--port", str(taken.getsockname()[1])],
            capture_output=True,
            text=True,
            cwd=ROOT,
            timeout=60,
        )
    assert done.returncode == 1
    assert "address already in use" in done.stderr
    assert len(done.stderr.splitlines()) == 1
