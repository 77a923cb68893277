"""The app under load, on loopback: eight users at once, and one user while a model trains."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median

import psutil
from gradio_client import Client, handle_file

from benchmarks.app import browsing, load_song, serving, set_slider, time_transfer
from benchmarks.songs import corpus_parser, read_songs
from cyclegan import transfer
from cyclegan.data.dataset import load_genre
from cyclegan.data.prepare import prepare
from cyclegan.gan.recipe import Recipe
from cyclegan.training.run import Run, Settings
from demo import jobs

USERS, MOST_REQUESTS = 8, 2000


def eight_users(songs: list[Path], url: str, pid: int, seconds: float, folder: Path) -> None:
    """Each has a song and a strength of their own, and checks every answer against the library's."""
    expected = [transfer(song, "jazz", strength=0.6 + index / 10).midi for index, song in enumerate(songs)]
    deadline = time.monotonic() + seconds

    def user(index: int) -> list[bool]:
        client, answers = Client(url, verbose=False, download_files=folder / str(index)), list[bool]()
        while time.monotonic() < deadline and len(answers) < MOST_REQUESTS:
            with_audio = len(answers) % 8 == index
            midi, _, *audio = client.predict(
                handle_file(songs[index]), strength=0.6 + index / 10, audio=with_audio, api_name="/transfer"
            )
            answers.append(Path(midi).read_bytes() == expected[index])
            for file in filter(None, audio):
                Path(file).unlink()
        return answers

    with ThreadPoolExecutor(USERS) as pool:
        users, memory = [pool.submit(user, index) for index in range(USERS)], []
        while not all(one.done() for one in users):
            time.sleep(seconds / 10)
            memory.append(psutil.Process(pid).memory_info().rss / 1e9)
    answers = [answer for one in users for answer in one.result()]
    print(
        f"{len(answers)} requests, {answers.count(False)} wrong; GB over time: {' '.join(f'{gb:.2f}' for gb in memory)}"
    )


def while_training(song: Path, corpus: Path, url: str, folder: Path) -> None:
    with browsing() as page:
        load_song(page, url, song)

        def typical(first_strength: float) -> float:
            times = []
            for turn in range(7):  # A new strength each time, so that the model really runs.
                set_slider(page, "Strength", first_strength + turn / 10)
                page.wait_for_timeout(2000)
                times.append(time_transfer(page)[0])
            return median(times)

        idle = typical(0.7)
        genres = [load_genre(prepare(corpus / genre)) for genre in ("jazz", "pop")]
        jobs.start(
            run := Run.create(folder / "runs" / "run", Settings(("jazz", "pop"), Recipe(classifier_steps=1)), genres)
        )
        while jobs.status(run).step == 0 and jobs.status(run).state != "failed":
            time.sleep(0.2)
        busy, start = typical(0.75), time.monotonic()
        jobs.stop(run)
        print(f"Click to rolls: {idle:.2f} s idle, {busy:.2f} s training. Stop: {time.monotonic() - start:.1f} s.")


def main() -> None:
    parser = corpus_parser(__doc__, "test")
    parser.add_argument("--seconds", type=float, default=300)
    arguments = parser.parse_args()
    songs = [listed.location(arguments.corpus) for listed, _ in islice(read_songs(arguments, "pop"), 0, 8 * USERS, 8)]
    with tempfile.TemporaryDirectory() as scratch, serving() as (url, pid):
        while_training(songs[0], arguments.corpus, url, Path(scratch))
        if arguments.seconds:
            eight_users(songs, url, pid, arguments.seconds, Path(scratch))


if __name__ == "__main__":
    main()
