"""One song, the interfaces that it goes through, and the baseline's times for it."""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gradio_client import Client, handle_file
from playwright.sync_api import Page

from benchmarks import baseline
from benchmarks.app import browsing, open_file, open_page, serving
from benchmarks.speed.timing import module, timed
from cyclegan import Transfer, transfer
from cyclegan.files import bundled
from cyclegan.gan.paper import PaperGenerator
from cyclegan.options import REARRANGE, RESTYLE

TO = "jazz"
ENGINES = {"Restyle": None, "Re-arrange": "swing"}  # with the style of each
EXAMPLE = bundled("assets") / "examples" / "ode-to-joy.mid"
WARMING_UP_S, NOTICING_S = 4, 0.15


@dataclass
class App:
    """It starts when it is first needed."""

    running: ExitStack
    folder: Path

    @cached_property
    def _server(self) -> tuple[str, int]:
        server = self.running.enter_context(
            serving((sys.executable, "-m", "benchmarks.forgetting", "--no-browser", "--port"))
        )
        time.sleep(WARMING_UP_S)
        return server

    @property
    def url(self) -> str:
        return self._server[0]

    @cached_property
    def page(self) -> Page:
        return self.running.enter_context(browsing())

    @cached_property
    def client(self) -> Client:
        client = Client(self.url, verbose=False, download_files=self.folder)
        client.predict(handle_file(EXAMPLE), api_name="/transfer")
        return client

    def forget(self) -> None:
        os.kill(self._server[1], signal.SIGUSR1)
        time.sleep(NOTICING_S)

    def visit(self, **settings: object) -> None:
        """An empty page, with these settings for the next song."""
        open_page(self.page, self.url)
        self.page.evaluate("(settings) => document.querySelector('transfer-tab').store.set(settings)", settings)
        self.forget()

    def leave(self) -> None:
        self.page.goto("about:blank")


@dataclass
class Bench:
    song: Path
    app: App

    def __post_init__(self) -> None:
        for style in ENGINES.values():  # A process that has started has its weights loaded.
            transfer(EXAMPLE, TO, style=style)

    def out(self, name: str) -> Path:
        return self.song.with_name(name)

    @cached_property
    def baseline_s(self) -> float:
        generator = PaperGenerator().eval()
        baseline.make_midi(generator, EXAMPLE, self.out("baseline.mid"))
        return timed(lambda: baseline.make_midi(generator, self.song, self.out("baseline.mid")))

    @cached_property
    def baseline_command_s(self) -> float:
        return timed(module("benchmarks.baseline", self.song, self.out("baseline.mid")))

    def take(self, style: str | None) -> Transfer:
        (take := transfer(self.song, TO, style=style)).save(self.out("out.mid"))
        return take

    def command(self, style: str | None, *flags: object) -> Callable[[], object]:
        flags = (*(("--style", style) if style else ()), *flags)
        return module("cyclegan", "transfer", self.song, "--to", TO, "--force", "-o", self.out("out.mid"), *flags)

    def api_s(self, style: str | None, **options: Any) -> float:
        client, song = self.app.client, handle_file(self.song)
        return timed(lambda: client.predict(song, TO, style=style, api_name="/transfer", **options), self.app.forget)

    def visit(self, style: str | None, sound: str | None = None) -> None:
        self.app.visit(to=TO, engine=REARRANGE if style else RESTYLE, style=style or "auto", sound=sound)

    def open(self) -> None:
        open_file(self.app.page, self.song)
