import hashlib
import io
import shutil
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import mido
import numpy as np
import pytest

from cyclegan import CycleganError
from cyclegan.cli import main
from cyclegan.data import cache, corpus, sources
from cyclegan.data import prepare as preparing
from cyclegan.data.dataset import SPLITS, Genre, fit_for_training, load_genre
from cyclegan.data.prepare import prepare
from tests.songs import CASES, made_up_song, midi_bytes, notes, played


def rewritten(data, delay=0, transpose=0, setup=()):
    return midi_bytes([*setup, *played([(n.start + delay, n.end - n.start, n.pitch + transpose) for n in notes(data)])])


def test_report_gives_a_reason_for_each_skipped_file_and_splits_by_song(genres, tmp_path):
    folder = shutil.copytree(genres[0], tmp_path / "My Märsche")
    for name in ("not_midi.mid", "drums_only.mid", "expected.json"):
        shutil.copy(CASES / name, folder)
    (folder / "z-copy.MIDI").write_bytes(rewritten(made_up_song(0, 3), transpose=2))
    genre = load_genre(prepare(folder))
    assert (genre.report.name, genre.report.songs, genre.report.phrases) == (
        "My Märsche",
        10,
        {"train": 64, "val": 8, "test": 8},
    )
    assert dict(genre.report.skipped) == {
        "drums_only.mid": "no four bars in a row with enough pitched notes",
        "expected.json": "not a MIDI file or a MusicXML score",
        "not_midi.mid": "this is not a MIDI file",
        "z-copy.MIDI": "a duplicate of song-3.mid",
    }
    assert sum(len(set(phrases.songs)) for phrases in genre.splits.values()) == 10


def test_prepared_data_is_cached_until_a_file_changes(genres, tmp_path, monkeypatch):
    folder = shutil.copytree(genres[0], tmp_path / "songs")
    first = prepare(folder)
    with monkeypatch.context() as patch:
        patch.setattr(preparing, "read_song", None)
        assert prepare(folder) == first
    (folder / "song-0.mid").write_bytes(made_up_song(0, 99))
    assert prepare(folder) != first


def test_another_beat_tracker_gets_no_cached_data(genres, tmp_path, monkeypatch):
    first, real = prepare(genres[0]), cache.bundled
    weights = shutil.copytree(real("checkpoints"), tmp_path / "copy", ignore=shutil.ignore_patterns("*-*"))
    monkeypatch.setattr(cache, "bundled", lambda name: weights if name == "checkpoints" else real(name))
    assert prepare(genres[0]) == first
    (weights / "beats.safetensors").write_bytes(b"retrained")
    assert prepare(genres[0]) != first


def test_forgetting_music_clears_every_entry_that_may_hold_it(genres, tmp_path, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(tmp_path))
    own, other = shutil.copy(prepare(genres[0]), tmp_path), prepare(genres[1])
    prepare(genres[0], paper_filters=True)
    shutil.copy(other, other.with_name("from-an-earlier-release.npz"))
    cache.forget_music([own])
    assert list(other.parent.iterdir()) == [other]
    cache.forget_music([CASES / "not_midi.mid"])
    assert not other.exists()


def test_a_zip_gives_what_its_folder_does_and_writes_nothing(genres, tmp_path):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(path := tmp_path / "in" / "march.zip", "w") as archive:
        for song in genres[0].iterdir():
            archive.writestr(f"../{song.name}", song.read_bytes())
            archive.writestr(f"__MACOSX/._{song.name}", b"junk")
    zipped, plain = load_genre(prepare(path)), load_genre(prepare(genres[0]))
    assert zipped.report == plain.report
    assert (zipped.splits["train"].rolls == plain.splits["train"].rolls).all()
    assert [found for found in tmp_path.rglob("*") if found.is_file()] == [path]


def test_a_zip_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MOST_TOTAL_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.mid", bytes(2 * 10**6))
    with pytest.raises(CycleganError, match="unpacked"):
        prepare(tmp_path / "bomb.zip")


def test_the_papers_filters(tmp_path):
    song, meter = made_up_song(0, 0), partial(mido.MetaMessage, "time_signature")
    files = {
        "plain.mid": song,
        "late.mid": rewritten(made_up_song(0, 1), delay=130),
        "waltz.mid": made_up_song(0, 2, beats=3),
        "changing.mid": rewritten(made_up_song(0, 3), setup=[(0, meter(numerator=4)), (7680, meter(numerator=2))]),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    reasons = dict(load_genre(prepare(tmp_path, paper_filters=True)).report.skipped)
    assert reasons.keys() == {"late.mid", "waltz.mid", "changing.mid"}
    assert [
        "first beat" in reasons["late.mid"],
        "not 4/4" in reasons["waltz.mid"],
        "changes" in reasons["changing.mid"],
    ] == [True] * 3
    assert load_genre(prepare(tmp_path)).report.songs == 4


def test_the_papers_npy_folders_keep_their_test_split(tmp_path):
    random = np.random.default_rng(0)
    for split, count in (("train", 60), ("test", 7)):
        (tmp_path / split).mkdir()
        for index in range(count):
            np.save(tmp_path / split / f"jazz_piano_{split}_{index}.npy", random.random((64, 84, 1)) < 0.05)
    np.save(tmp_path / "train" / "pickled.npy", np.full((64, 84), None))
    report = load_genre(prepare(tmp_path)).report
    assert report.phrases == {"train": 57, "val": 3, "test": 7}
    assert dict(report.skipped) == {"train/pickled.npy": "not a 64 by 84 phrase"}


def test_too_little_data_is_refused_with_the_amount_needed(genres, tmp_path, capsys):
    (tmp_path / "few").mkdir()
    shutil.copy(genres[0] / "song-0.mid", tmp_path / "few")
    assert main(["train", str(tmp_path / "few"), str(genres[1]), "--out", str(tmp_path / "run")]) == 1
    assert "needs 5 songs and 50 such phrases" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_songs_in_both_genres_count_for_neither(genres):
    march = load_genre(prepare(genres[0]))
    with pytest.raises(CycleganError, match="0 usable songs of its own"):
        fit_for_training([march, march], ["a", "b"])


def songs_by_split(genre):
    return {split: phrases.songs.tolist() for split, phrases in genre.splits.items()}


@pytest.mark.parametrize("split", SPLITS)
def test_a_shared_song_is_named_and_dropped_before_the_split(split, genres, tmp_path):
    march = load_genre(prepare(genres[0]))
    name = march.files[march.splits[split].songs[0]]
    other, without = shutil.copytree(genres[1], tmp_path / "other"), shutil.copytree(genres[0], tmp_path / "without")
    (without / name).rename(other / "borrowed.mid")
    fitted = fit_for_training([march, load_genre(prepare(other))], ["a", "b"])
    assert [songs_by_split(genre) for genre in fitted] == [
        songs_by_split(load_genre(prepare(folder))) for folder in (without, genres[1])
    ]
    assert [genre.report.skipped for genre in fitted] == [
        [(name, "also in b, as borrowed.mid")],
        [("borrowed.mid", f"also in a, as {name}")],
    ]
    # As an earlier release prepared it.
    old = fit_for_training([Genre(march.report, march.splits), load_genre(prepare(other))], ["a", "b"])[0]
    assert (old.report.phrases, old.report.skipped[0][0]) == ({"train": 56, "val": 8, "test": 8}, "a song")


def test_songs_that_are_all_in_a_folder_called_test_can_be_trained_on(genres, tmp_path):
    shutil.copytree(genres[0], tmp_path / "test")
    fitted, _ = fit_for_training([load_genre(prepare(folder)) for folder in (tmp_path, genres[1])], ["a", "b"])
    assert songs_by_split(fitted) == songs_by_split(load_genre(prepare(genres[0])))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A small corpus on a loopback server; yields its address, the served files and the requests that it got."""
    songs, files, requests = [], [], []
    for index in range(4):
        data, path = made_up_song(0, index, bars=4), f"a folder/#{index} é.mid"
        songs.append(
            corpus.CorpusSong(
                "pop", "train", f"pop/{index}.mid", "0", "some/repo", "abc", path, hashlib.sha256(data).hexdigest()
            )
        )
        files.append(tmp_path / "host" / "some/repo/abc" / path)
        files[-1].parent.mkdir(parents=True, exist_ok=True)
        files[-1].write_bytes(data)
    monkeypatch.setattr(corpus, "corpus_songs", lambda: songs)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "host")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", files, requests
        server.shutdown()


def test_corpus_checks_each_file_and_resumes(mirror, tmp_path, capsys):
    address, files, requests = mirror
    arguments, good = ["corpus", "--mirror", address, "--out", str(tmp_path / "out")], files[2].read_bytes()
    files[2].write_bytes(b"tampered")
    assert main(arguments) == 1
    output = capsys.readouterr()
    assert "CC BY-NC-SA" in output.out
    assert "1 of 4 songs are still missing" in output.err
    assert "wrong SHA-256" in output.err
    assert not (tmp_path / "out/pop/train/2.mid").exists()
    files[2].write_bytes(good)
    assert main(arguments) == 0
    assert len(requests) == 5
    assert (song := tmp_path / "out/pop/train/2.mid").read_bytes() == good
    song.write_bytes(b"mine")
    assert (main(arguments), song.read_bytes()) == (1, b"mine")
    assert (main([*arguments, "--force"]), song.read_bytes()) == (0, good)


def test_corpus_from_a_local_archive(mirror, tmp_path):
    address, files, requests = mirror
    with tarfile.open(tmp_path / "songs.tar.xz", "w:xz") as archive:
        for file in files:
            member = tarfile.TarInfo(f"../{file.name}")
            member.size = file.stat().st_size
            archive.addfile(member, io.BytesIO(file.read_bytes()))
    assert (
        main(
            ["corpus", "--mirror", address, "--archive", str(tmp_path / "songs.tar.xz"), "--out", str(tmp_path / "out")]
        )
        == 0
    )
    assert len(list((tmp_path / "out/pop/train").iterdir())) == 4
    assert requests == []
