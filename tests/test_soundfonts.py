import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from cyclegan import CycleganError
from cyclegan.render import soundfont_download, soundfonts
from cyclegan.render.soundfont_download import Pinned, download_soundfont
from cyclegan.render.soundfonts import default_soundfont, good_soundfont, playing_soundfont, small_soundfont
from cyclegan.render.synth import FluidSynth
from cyclegan.render.tone import Tone

FONT = small_soundfont().read_bytes()


@contextmanager
def serving(data, status=200):
    """Yields a pin of FONT, at an address that gives `data`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(data)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield Pinned(f"http://127.0.0.1:{server.server_port}/font", len(FONT), hashlib.sha256(FONT).hexdigest())
        server.shutdown()


@pytest.fixture
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.setattr(soundfonts, "FOLDERS", ())
    for name in ("CYCLEGAN_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")


def test_the_good_one_is_the_default_and_sounds_the_same_unpacked():
    assert default_soundfont().name.startswith("MuseScore_General")
    unpacked, packed = FluidSynth(Path(playing_soundfont(None).path)), FluidSynth(good_soundfont())
    assert playing_soundfont(None).path.endswith(".sf2")
    for bank, program, pitch in [(0, 65, 60), (0, 32, 40), (0, 19, 72), (128, 0, 51)]:
        tone = Tone(bank, program, pitch, 90, 128_000, 128_000, -1, frozenset(), b"")  # long enough to loop
        ours, theirs = unpacked.play(tone)[:100_000], packed.play(tone)[:100_000]
        assert np.abs(ours - theirs).max() < 0.01 * theirs.max()


def test_without_room_to_unpack_it_plays_as_it_is(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr(soundfonts, "_unpacked", soundfonts._unpacked.__wrapped__)
    assert playing_soundfont(None).path == str(good_soundfont())


@pytest.mark.usefixtures("bare_machine")
def test_a_download_becomes_the_default(monkeypatch):
    assert default_soundfont() == small_soundfont()
    with serving(FONT) as pinned:
        monkeypatch.setattr(soundfont_download, "MUSESCORE_GENERAL", pinned)
        download_soundfont((shares := []).append)
    assert sum(shares) == pytest.approx(1)
    assert default_soundfont().name == "MuseScore_General.sf3"
    assert small_soundfont() in soundfonts.other_soundfonts()


@pytest.mark.usefixtures("bare_machine")
@pytest.mark.parametrize(
    ("data", "status", "message"),
    [
        (FONT[:-1], 200, "not kept"),
        (FONT[:-1] + b"x", 200, "not kept"),
        (FONT + b"x", 200, "not kept"),
        (b"", 404, "Not Found"),
    ],
    ids=["short", "changed", "long", "gone"],
)
def test_any_other_file_is_not_kept(data, status, message, monkeypatch, tmp_path):
    with serving(data, status) as pinned:
        monkeypatch.setattr(soundfont_download, "MUSESCORE_GENERAL", pinned)
        with pytest.raises(CycleganError, match=message):
            download_soundfont(lambda share: None)
    assert not list(tmp_path.iterdir())
