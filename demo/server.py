"""Serves the page: privately by default, and with no request to the outside."""

import gc
import ipaddress
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import permutations

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import bundled
from cyclegan.models.catalogue import GENRES

from .access import Access, is_loopback
from .scratch import scratch_space

DOWNLOAD_CHUNK_BYTES = 2**20  # Each costs a trip through a thread and every middleware, and a WAV file is tens of them.
SWITCH_S = 0.0002  # After each tone or large sum, a thread may wait this long for Python's lock. The default is 5 ms.
PANEL_COLOURS = {
    "block_background_fill": "#f7f8fb",
    "block_background_fill_dark": "#171d2c",
    "border_color_primary": "#dcdfe8",
    "border_color_primary_dark": "#2e374d",
}
HEAD = '<script type="module" src="page/tab.js"></script>'


def serve(host: str, port: int | None, login: tuple[str, str] | None, open_browser: bool) -> None:
    host = _as_in_a_url(host)
    _check_address(host, port)
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a polite kill clears the temporary files too.
    with scratch_space(), ExitStack() as starting:
        starting.enter_context(_no_proxy())
        import gradio as gr
        from starlette.responses import FileResponse

        from .origins import guards
        from .page import build_page
        from .routes import page_routes
        from .visitors import Visitors, keep_sweeping

        FileResponse.chunk_size = DOWNLOAD_CHUNK_BYTES
        access = Access(is_loopback(host) or login is not None)
        page = build_page(access)
        theme = gr.themes.Default(
            primary_hue="indigo",
            neutral_hue="slate",
            font=["system-ui", "sans-serif"],
            font_mono=["ui-monospace", "monospace"],
        ).set(**PANEL_COLOURS)
        with explaining(f"serve on {host}"):
            _, url, _ = page.launch(
                server_name=host,
                server_port=port,
                auth=login,
                share=False,
                quiet=True,
                prevent_thread_lock=True,
                theme=theme,
                css_paths=bundled("assets") / "page" / "page.css",
                head=HEAD,
                favicon_path=bundled("assets") / "page" / "icon.png",
                pwa=True,
                footer_links=["api", "settings"],
                run_history=False,
                enable_monitoring=False,
                ssr_mode=False,
                mcp_server=False,
                max_file_size=access.most_upload_bytes,
                app_kwargs={
                    "routes": page_routes(Visitors(access, is_shared=not is_loopback(host)), access),
                    "middleware": guards(host if is_loopback(host) else None),
                },
            )
        starting.close()
        gc.freeze()  # Or now and then a take waits while the collector walks through all of Gradio.
        sys.setswitchinterval(SWITCH_S)
        keep_sweeping()
        print(f"The app is at {url} (Ctrl-C stops it; training goes on).", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        stopping = threading.Event()
        (warming := threading.Thread(target=_warm_up, args=(stopping,), daemon=True)).start()
        page.block_thread()
        stopping.set()
        warming.join()  # Once Python is exiting, its thread pools would refuse the transfer in hand.


def _as_in_a_url(host: str) -> str:
    """Gradio needs an IPv6 address in brackets, and a browser sends its short form."""
    try:
        return f"[{ipaddress.IPv6Address(host.strip('[]'))}]"
    except ValueError:
        return host.lower()


def _check_address(host: str, port: int | None) -> None:
    if port is not None and not 0 < port < 65536:
        raise CycleganError(f"There is no port {port}; choose one from 1 to 65535.")
    with explaining(f"serve on {host}, port {port}" if port else f"serve on {host}"):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host.strip("[]"), port or 0), family=family).close()


@contextmanager
def _no_proxy() -> Iterator[None]:
    """Gradio calls itself as it starts, which a proxy cannot pass on. Afterwards the corpus may need the proxy."""
    before = os.environ.get("no_proxy")
    os.environ.update(no_proxy="*")
    try:
        yield
    finally:
        del os.environ["no_proxy"]
        if before is not None:
            os.environ.update(no_proxy=before)


def _warm_up(stopping: threading.Event) -> None:
    """Unpacks the SoundFont and loads the default models while the user looks for a song."""
    from cyclegan import transfer
    from cyclegan.render.soundfonts import playing_soundfont
    from cyclegan.render.synth import has_fluidsynth

    if has_fluidsynth():
        playing_soundfont(None)
    song = bundled("assets") / "examples" / "ode-to-joy.mid"
    for source, target in permutations(GENRES, 2):
        if stopping.is_set():
            return
        transfer(song, target, source=source).report()
    transfer(song, "jazz", style="auto")
