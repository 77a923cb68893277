"""Eight visitors at once, each in a Chromium of their own, on loopback."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from threading import Barrier
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Page

from benchmarks.app import browsing, load_song, serving, set_slider, time_transfer
from benchmarks.load import USERS
from benchmarks.songs import corpus_parser, read_songs
from cyclegan import analyse, transfer
from cyclegan.redrum import suited_drums

ENGINES = ("Restyle", "Re-arrange")
# It believes that it serves beyond loopback, so each browser is a visitor.
AS_IF_SHARED = "import demo.server as s, cyclegan.cli as c; s.is_loopback = lambda host: False; c.main()"
SHARED_APP = (sys.executable, "-c", AS_IF_SHARED, "app", "--no-browser", "--port")


@dataclass(frozen=True)
class Turn:
    engine: str
    options: dict[str, Any]
    midi: bytes
    drawn_s: float
    heard_s: float


@dataclass
class Visit:
    song: Path
    turns: list[Turn] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def wrong_takes(self) -> int:
        analysis = analyse(self.song)
        usual: dict[str, Any] = {"Restyle": {"drums": suited_drums(analysis, "jazz")}, "Re-arrange": {"style": "auto"}}
        return sum(
            one.midi != transfer(analysis, "jazz", **usual[one.engine], **one.options).midi for one in self.turns
        )


def take_turn(page: Page, number: int) -> Turn:
    """The engines take turns, with a new setting each time so that they really run."""
    engine, step = ENGINES[number % 2], number // 2
    page.locator("#engine").get_by_label(engine, exact=True).check()
    name, value = ("Strength", (5 + step % 15) / 10) if engine == "Restyle" else ("Reharmonise", step % 11 / 10)
    set_slider(page, name, value)
    drawn_s, heard_s = time_transfer(page)
    with page.expect_download() as started:
        page.get_by_role("button", name="MIDI", exact=True).click()
    return Turn(engine, {name.lower(): value}, started.value.path().read_bytes(), drawn_s, heard_s)


def visit(song: Path, first_turn: int, url: str, seconds: float, ready: Barrier) -> Visit:
    made = Visit(song)
    with browsing() as page:
        page.emulate_media(reduced_motion="reduce")  # Without a GPU, eight moving progress bars take two cores.
        page.on("pageerror", lambda error: made.faults.append(error.message))
        page.on("response", lambda answer: made.faults.append(answer.url) if answer.status >= 400 else None)
        load_song(page, url, song)
        ready.wait()
        deadline, numbers = time.monotonic() + seconds, count(first_turn)
        while time.monotonic() < deadline:
            made.turns.append(take_turn(page, next(numbers)))
        if (songs := [one["name"] for one in page.request.get(f"{url}offers").json()["recent"]]) != [song.name]:
            made.faults.append(f"the visitor with {song.name} has {songs}")
    return made


def main() -> None:
    parser = corpus_parser(__doc__, "test")
    parser.add_argument("--seconds", type=float, default=90)
    arguments = parser.parse_args()
    songs = [listed.location(arguments.corpus) for listed, _ in islice(read_songs(arguments, "pop"), 0, 8 * USERS, 8)]
    with serving(SHARED_APP) as (url, pid), ThreadPoolExecutor(USERS) as pool:
        app, ready, memory = psutil.Process(pid), Barrier(USERS + 1, timeout=600), []
        running = [pool.submit(visit, song, index, url, arguments.seconds, ready) for index, song in enumerate(songs)]
        ready.wait()
        app_s = sum(app.cpu_times()[:2])
        while wait(running, arguments.seconds / 6).not_done:
            memory.append(app.memory_info().rss / 1e9)
        app_s = sum(app.cpu_times()[:2]) - app_s
    visits = [one.result() for one in running]
    turns, faults = [turn for one in visits for turn in one.turns], [fault for one in visits for fault in one.faults]
    print(f"{len(turns)} takes, {sum(one.wrong_takes() for one in visits)} wrong; {len(faults)} faults", *faults)
    for engine in ENGINES:
        times = [(turn.drawn_s, turn.heard_s) for turn in turns if turn.engine == engine]
        (drawn, heard), (last_drawn, last_heard) = np.median(times, 0), np.max(times, 0)
        print(
            f"{engine}, median (most): rolls {drawn:.1f} ({last_drawn:.1f}) s, sound {heard:.1f} ({last_heard:.1f}) s"
        )
    print(f"The app's CPU time: {app_s / len(turns):.1f} s a take.")
    print("Its GB over time:", *(f"{gb:.2f}" for gb in memory))


if __name__ == "__main__":
    main()
