"""Serves the page: privately by default, and with no request to the outside."""

import os
import signal
import socket
import threading
import webbrowser
from itertools import permutations

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import bundled
from cyclegan.models.catalogue import GENRES

from .access import Access, is_loopback
from .desks import Desks
from .scratch import scratch_space

MOST_UPLOAD = {True: "1gb", False: "200mb"}  # by whether users are trusted with zips of songs
DOWNLOAD_CHUNK_BYTES = 2**20  # Each costs a trip through a thread and every middleware, and a WAV file is tens of them.
HEAD = "".join(f'<script type="module" src="page/{name}.js"></script>' for name in ("player", "tracks", "folders"))


def serve(host: str, port: int | None, login: tuple[str, str] | None, open_browser: bool) -> None:
    if port is not None:
        _check_port(host, port)
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    # A paper model runs in torch, whose threads would spin at every layer while training has a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a polite kill clears the temporary files too.
    with scratch_space():
        import gradio as gr
        from starlette.middleware import Middleware
        from starlette.middleware.trustedhost import TrustedHostMiddleware
        from starlette.responses import FileResponse

        from .page import build_page
        from .routes import player_routes

        FileResponse.chunk_size = DOWNLOAD_CHUNK_BYTES
        desks, access = Desks(), Access(is_loopback(host) or login is not None)
        # A web site that points its own name at this machine must not get at the training tab.
        guards = (
            [Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1", host])]
            if is_loopback(host)
            else []
        )
        page = build_page(desks, access)
        theme = gr.themes.Default(
            primary_hue="indigo",
            neutral_hue="slate",
            font=["system-ui", "sans-serif"],
            font_mono=["ui-monospace", "monospace"],
        )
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
                max_file_size=MOST_UPLOAD[access.is_trusted],
                app_kwargs={"routes": player_routes(desks), "middleware": guards},
            )
        print(f"The app is at {url} (Ctrl-C stops it; training goes on).", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        threading.Thread(target=_warm_up, daemon=True).start()
        page.block_thread()


def _check_port(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise CycleganError(f"There is no port {port}; choose one from 1 to 65535.")
    with explaining(f"serve on {host}, port {port}"):
        socket.create_server(
            (host.strip("[]"), port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()


def _warm_up() -> None:
    """Loads the default models while the user looks for a song."""
    from cyclegan import transfer
    from cyclegan.render.synth import has_fluidsynth

    for source, target in permutations(GENRES, 2):
        transfer(bundled("assets") / "examples" / "ode-to-joy.mid", target, source=source).report()
    has_fluidsynth()
