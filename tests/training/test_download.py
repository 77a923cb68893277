import hashlib
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cyclegan import CycleganError
from cyclegan.data import corpus, download

SONGS = 40


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Gets a corpus from a loopback host that answers as `reply(name)` says: a status and headers, or None."""
    songs = [
        corpus.CorpusSong("pop", "train", name, "0", "r", "c", name, hashlib.sha256(name.encode()).hexdigest())
        for name in map(str, range(SONGS))
    ]
    monkeypatch.setattr(corpus, "corpus_songs", lambda: songs)
    monkeypatch.setattr(download, "FIRST_PAUSE_S", 0.002)

    def run(reply, on_progress=lambda *_: None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers = reply(name := self.path.rpartition("/")[2]) or (200, {})
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(name.encode())

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            server.socket.listen(SONGS)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                corpus.fetch_corpus(tmp_path, f"http://127.0.0.1:{server.server_port}", None, on_progress)
            finally:
                server.shutdown()
        return len(list((tmp_path / "pop/train").iterdir()))

    return run


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (429, True), (503, False)])
def test_every_thread_waits_as_long_as_the_host_asks(status, as_date, fetch):
    opens, refused, remarks = int(time.time()) + 3, [], []

    def reply(name):
        if time.time() < opens:
            refused.append(name)
            return status, {"Retry-After": formatdate(opens, usegmt=True) if as_date else "3"}
        return None

    assert fetch(reply, lambda done, total, remark: remarks.append(remark)) == SONGS
    assert 0 < len(refused) <= corpus.PARALLEL_DOWNLOADS
    assert "s for the host" in remarks[0]


@pytest.mark.parametrize(
    "fault", [(429, {}), (429, {"Retry-After": "soon"}), (502, {}), (200, {"Content-Length": "99"})]
)
def test_a_passing_fault_loses_no_song(fault, fetch):
    faults = dict.fromkeys(("3", "20"), 2)

    def reply(name):
        faults[name] = faults.get(name, 0) - 1
        return fault if faults[name] >= 0 else None

    assert fetch(reply) == SONGS


@pytest.mark.parametrize(
    ("fault", "cause"),
    [((429, {}), "429"), ((500, {}), "500"), ((404, {}), "404"), ((429, {"Retry-After": "86400"}), "1,440 minutes")],
)
def test_a_lasting_fault_ends_with_its_cause(fault, cause, fetch):
    with pytest.raises(CycleganError, match=f"40 of 40 songs are still missing .*{cause}"):
        fetch(lambda name: fault)


def test_ctrl_c_ends_a_long_wait(fetch):
    def interrupt(*_):
        raise KeyboardInterrupt

    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        fetch(lambda name: (429, {"Retry-After": "60"}), interrupt)
    assert time.monotonic() - start < 20
