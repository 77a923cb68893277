"""Everything here is on loopback: the app, the "other site" and the proxy."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from gradio_client import handle_file
from playwright.sync_api import expect

from tests.page.test_serving import AS_IF_PUBLIC, client_of
from tests.songs import POP


@contextmanager
def other_server(status):
    """Yields its address and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<p>Another site</p>")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def uploads(app):
    return {path.name for path in app.temporary.rglob("from-*.mid")}


UPLOAD = """async ([url, name]) => {
    const body = new FormData();
    body.append('files', new Blob(['MThd']), name);
    await fetch(`${url}gradio_api/upload`, { method: 'POST', mode: 'no-cors', body });
}"""


@pytest.mark.parametrize(
    ("host", "in_url", "public"),
    [
        ("127.0.0.1", "127.0.0.1", False),
        ("127.0.0.2", "127.0.0.2", False),
        ("::1", "[::1]", True),
    ],
)
def test_only_the_apps_own_page_and_programs_get_in(host, in_url, public, own_app, browser):
    try:
        socket.create_server((host.strip("[]"), 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError:
        pytest.skip(f"this machine has no {host}")
    own_app.flags, own_app.url = ("--host", host), f"http://{in_url}:{own_app.port}/"
    own_app.command = AS_IF_PUBLIC if public else own_app.command
    url = own_app.start().url

    def join(**headers):
        return httpx.post(url + "gradio_api/queue/join", json={"data": [], "fn_index": 0}, headers=headers).status_code

    foreign = ("http://elsewhere.example", "null", f"http://{in_url}:1", f"{url[:-1]}.elsewhere.example")
    assert [join(origin=origin) for origin in foreign] == [403] * 4
    assert join(origin=url[:-1]) == join() != 403
    assert httpx.get(url, headers={"Host": "elsewhere.example"}).status_code == (200 if public else 400)
    assert client_of(own_app).predict(handle_file(POP), api_name="/transfer")[0].endswith(".mid")

    with other_server(200) as (elsewhere, _), browser.new_context() as context:
        (page := context.new_page()).goto(elsewhere)
        page.evaluate(UPLOAD, [url, "from-elsewhere.mid"])
        with page.expect_response(url) as framed:
            page.evaluate(
                "url => { document.body.innerHTML = `<iframe src='${url}'></iframe><a href='${url}'>app</a>` }", url
            )
        assert framed.value.status == 403
        page.get_by_role("link").click()
        expect(page.get_by_role("tab", name="Transfer")).to_be_visible()
        page.evaluate(UPLOAD, [url, "from-the-app.mid"])
    assert uploads(own_app) == {"from-the-app.mid"}


def test_a_proxy_is_passed_by_at_the_start_and_used_for_the_corpus(own_app, visit):
    with other_server(404) as (proxy, asked):
        mirror = f"{proxy}/mirror"
        own_app.environment = {"http_proxy": proxy, "no_proxy": "", "NO_PROXY": "", "CYCLEGAN_MIRROR": mirror}
        page = visit(own_app.start().url)
        assert asked == []
        page.get_by_role("tab", name="Train").click()
        page.get_by_role("radio", name="The standard corpus").check()
        page.get_by_role("button", name="Check the songs").click()
        expect(page.locator("train-tab").get_by_text("still missing")).to_be_visible()
    assert asked[0].startswith(mirror)  # Only a proxy is sent the whole address.
