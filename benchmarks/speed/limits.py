"""What the longest songs take, and what nothing at all takes."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import psutil
from gradio_client import Client, handle_file

from benchmarks.app import BARE_GRADIO, ECHO_GRADIO, OUR_APP, serving
from benchmarks.songs import repeated
from benchmarks.speed.bench import ENGINES, EXAMPLE, TO, App
from benchmarks.speed.inputs import chosen_songs, in_many_keys
from benchmarks.speed.timing import module, timed
from cyclegan.formats.midi import MOST_BEATS, MOST_HOURS, write_midi
from cyclegan.formats.smf import MOST_NOTES
from cyclegan.song.song import FIRST, TEMPO, Event, Song

HOUR_S = 3600


def longest_songs(corpus: Sequence[Song], app: App) -> Iterator[str]:
    songs, path = chosen_songs(corpus), app.folder / "longest.mid"
    for kind in ("piano", "band"):
        path.write_bytes(write_midi(song := _at_the_limits(songs[f"{kind}-usual"])))
        size = f"{song.end_tick // song.ticks_per_beat:,} beats and {len(song.notes):,} notes of the {kind}"
        for name, style in ENGINES.items():
            yield f"{name}, {size}: {_time_and_memory(path, *(('--style', style) if style else ()))}"
    band = songs["band-usual"]
    path.write_bytes(write_midi(in_many_keys(band, round(HOUR_S / band.duration_s))))
    yield f"Restyle, an hour of the band with audio: {_time_and_memory(path, '--audio')}"


def start_up(corpus: Sequence[Song], app: App) -> Iterator[str]:
    def usable_s(command: Sequence[str], control: str) -> float:
        start = time.perf_counter()
        with serving(command) as (url, _):
            page.goto(url, wait_until="commit")
            page.locator(control).first.wait_for()
            return time.perf_counter() - start

    page = app.page
    ours, bare = usable_s(OUR_APP, "#transfer"), usable_s(BARE_GRADIO, "textarea")
    yield f"Start to a usable page: {ours:.1f} s; a bare Gradio page: {bare:.1f} s"
    yield f"--help: {timed(module('cyclegan', '--help')):.2f} s"
    with serving(ECHO_GRADIO) as (url, _):
        client = Client(url, verbose=False, download_files=app.folder)
        echoed = timed(lambda: client.predict(handle_file(EXAMPLE)))
        yield f"A bare Gradio endpoint that returns the song: {echoed:.2f} s"


def _at_the_limits(song: Song) -> Song:
    """As often as the beats and the notes allow, and quick enough to fit in the hours."""
    turns = min(MOST_BEATS // (song.end_tick // song.ticks_per_beat + 4), MOST_NOTES // len(song.notes))
    tempo = Event(0, FIRST, 0, TEMPO + (MOST_HOURS * HOUR_S * 10**6 // (MOST_BEATS + 1)).to_bytes(3))
    long = repeated(song, turns)
    return replace(long, events=(tempo, *(event for event in long.events if not event.data.startswith(TEMPO))))


def _time_and_memory(song: Path, *flags: str) -> str:
    arguments = ["transfer", str(song), "--to", TO, "--force", "-o", str(song.with_name("out.mid")), *flags]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "cyclegan", *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return f"{time.perf_counter() - start:.1f} s, {peak / 1e9:.2f} GB"
