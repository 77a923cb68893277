"""Times each interface beside the obvious pipeline, on small, usual and ten-times-usual songs. Needs `fluidsynth`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from gradio_client import Client, handle_file
from playwright.sync_api import Page

from benchmarks import baseline
from benchmarks.app import BARE_GRADIO, ECHO_GRADIO, OUR_APP, browsing, load_song, serving, set_slider, time_transfer
from benchmarks.songs import corpus_parser, read_songs, repeated
from cyclegan import transfer
from cyclegan.evaluation.tables import text_table
from cyclegan.files import bundled
from cyclegan.formats.midi import read_file, write_midi
from cyclegan.gan.paper import PaperGenerator
from cyclegan.song.song import Song

USUAL_S, RUNS = 200, 3
EXAMPLE = bundled("assets") / "examples" / "ode-to-joy.mid"


def shortened(song: Song, seconds: float) -> Song:
    end = float(song.ticks(seconds))
    events = tuple(event for event in song.events if event.tick < end)
    return replace(
        song, notes=song.notes[song.notes["end"] < end], events=events, track_ends=(0,) * len(song.track_ends)
    )


def timed(work: Callable[[], object], runs: int = RUNS) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(runs))


def python(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)


def measure(song: Path, folder: Path, page: Page, url: str, their_runs: int) -> dict[str, str]:
    generator, client = PaperGenerator().eval(), Client(url, verbose=False, download_files=folder)
    their_midi = timed(lambda: baseline.make_midi(generator, song, folder / "baseline.mid"), their_runs)
    their_audio = timed(lambda: baseline.make_audio(song, folder / "baseline.mid", folder=folder), their_runs)
    their_total = their_midi + their_audio

    def ours(audio: bool) -> None:
        (result := transfer(song, "jazz")).save(folder / "out.mid")
        if audio:
            result.save_audio(folder / "a.wav", folder / "b.wav")

    def api(audio: bool) -> Callable[[], object]:
        return lambda: client.predict(handle_file(song), audio=audio, api_name="/transfer")

    def against(seconds: float, theirs: float) -> str:
        return f"{seconds:.2f} ({theirs / seconds:.1f}×)"

    row = {
        "Baseline: MIDI": f"{their_midi:.2f}",
        "Baseline: MIDI and audio": f"{their_total:.2f}",
        "Python: MIDI": against(timed(lambda: ours(False)), their_midi),
        "Python: MIDI and audio": against(timed(lambda: ours(True)), their_total),
        "API: MIDI": against(timed(api(False)), their_midi),
        "API: MIDI and audio": against(timed(api(True)), their_total),
    }
    for label, flags in (("MIDI", []), ("MIDI and audio", ["--audio"])):
        command = python("cyclegan", "transfer", song, "--to", "jazz", "--force", "-o", folder / "out.mid", *flags)
        row[f"Command line: {label}"] = against(
            timed(command), timed(python("benchmarks.baseline", song, folder, *flags), their_runs)
        )
    drawn, heard, redrawn = np.median([visit(page, url, song, their_total / 3) for _ in range(RUNS)], axis=0)
    row |= {"Page: click to rolls": f"{drawn:.2f}", "Page: click to sound": against(heard, their_total)}
    row["Page: feel changed, to rolls"] = f"{redrawn:.2f}"
    row["Page: one redraw, whole song (ms)"] = f"{redraw_ms(page):.0f}"
    page.goto("about:blank")
    return row


def visit(page: Page, url: str, song: Path, rendering_s: float) -> tuple[float, float, float]:
    """Seconds to the rolls and to the sound of a first transfer, and to the rolls after a change of feel."""
    load_song(page, url, song)
    page.wait_for_timeout(1500)  # as long as it takes to reach the button
    drawn, heard = time_transfer(page)
    page.wait_for_timeout(1000 * rendering_s)
    set_slider(page, "Feel", 0.5)
    return drawn, heard, time_transfer(page)[0]


def empty_call_s(song: Path, folder: Path) -> float:
    """What Gradio and its client take by themselves to carry a song there and back."""
    with serving(ECHO_GRADIO) as (url, _):
        client = Client(url, verbose=False, download_files=folder)
        return timed(lambda: client.predict(handle_file(song)), 7)


def redraw_ms(page: Page) -> float:
    script = """async () => {
        const { drawRoll } = await import("./page/roll.js");
        const { stage } = document.querySelector("transfer-tab").player;
        stage.look(0, Infinity);
        const start = performance.now();
        for (let turn = 0; turn < 10; turn += 1) {
            stage.panels.forEach(({ canvas }, side) => drawRoll(canvas, stage.view, side, stage));
        }
        return (performance.now() - start) / 10;
    }"""
    return float(page.evaluate(script))


def start_up_s(page: Page, command: tuple[str, ...], usable: str) -> float:
    start = time.perf_counter()
    with serving(command) as (url, _):
        page.goto(url, wait_until="commit")
        page.locator(usable).first.wait_for()
        return time.perf_counter() - start


def peak_memory(song: Path, folder: Path) -> str:
    arguments = ["transfer", str(song), "--to", "jazz", "--audio", "--force", "-o", str(folder / "out.mid")]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "cyclegan", *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    took_s = time.perf_counter() - start
    return f"{read_file(song).duration_s / 60:.0f} minutes with audio: {took_s:.1f} s, {peak / 1e9:.2f} GB"


def main() -> None:
    parser = corpus_parser(__doc__, "test")
    parser.add_argument("--sizes", nargs="+", default=["small", "usual", "×10"])
    arguments = parser.parse_args()
    songs = sorted((song for _, song in read_songs(arguments)), key=lambda song: abs(song.duration_s - USUAL_S))
    piano = next(song for song in songs if all(part.program == 0 and part.kind == "pitched" for part in song.parts))
    band = next(song for song in songs if len(song.parts) >= 8 and song.of_kind("drums").any())
    with tempfile.TemporaryDirectory() as scratch, browsing() as page:
        folder, columns = Path(scratch), {}
        with serving() as (url, pid):
            transfer(shortened(band, 30), "jazz").save_audio(folder / "a.wav", folder / "b.wav")
            time.sleep(5)
            for kind, song in (("Piano", piano), ("Band", band)):
                sized = {"small": shortened(song, 30), "usual": song, "×10": repeated(song, 10)}
                for size in arguments.sizes:
                    (path := folder / f"{kind}-{size}.mid").write_bytes(write_midi(sized[size]))
                    facts = {"Length (s), notes": f"{sized[size].duration_s:.0f}, {len(sized[size].notes):,}"}
                    columns[f"{kind}, {size}"] = facts | measure(path, folder, page, url, 1 if size == "×10" else RUNS)
                    held_gb = psutil.Process(pid).memory_info().rss / 1e9
                    print(f"{kind}, {size}: {song.name}; the app holds {held_gb:.2f} GB", flush=True)
        labels = next(iter(columns.values()))
        print(
            text_table(
                [["Seconds", *columns], *([label, *(column[label] for column in columns.values())] for label in labels)]
            )
        )
        ours, bare = (
            median(start_up_s(page, *app) for _ in range(3))
            for app in ((OUR_APP, "#transfer"), (BARE_GRADIO, "textarea"))
        )
        print(f"Start to a usable page: {ours:.1f} s; a bare Gradio page: {bare:.1f} s")
        print(f"--help: {timed(python('cyclegan', '--help')):.2f} s")
        print(f"A bare Gradio endpoint that returns the song: {empty_call_s(EXAMPLE, folder):.2f} s")
        (hour := folder / "hour.mid").write_bytes(write_midi(repeated(band, 18)))
        print(peak_memory(hour, folder))


if __name__ == "__main__":
    main()
