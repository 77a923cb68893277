"""A folder of songs, beside the same songs one at a time in a process that has started."""

import resource
import shutil
from collections.abc import Iterator, Sequence
from itertools import cycle

from benchmarks.app import time_batch
from benchmarks.speed.bench import TO, App
from benchmarks.speed.timing import Timing, module, seconds
from cyclegan import transfer
from cyclegan.formats.midi import write_midi
from cyclegan.song.song import Song

SONGS = 200


def folder(corpus: Sequence[Song], app: App) -> Iterator[str]:
    (songs := app.folder / "songs").mkdir()
    for index, song in zip(range(SONGS), cycle(corpus)):
        (songs / f"{index:03}.mid").write_bytes(write_midi(song))

    def one_at_a_time() -> None:
        for path in sorted(songs.iterdir()):
            (take := transfer(path, TO)).save(app.folder / "out.mid")
            _ = take.summary  # as the command prints it

    alone, before = seconds(one_at_a_time), _children_cpu_s()
    command = seconds(module("cyclegan", "transfer", songs, "--to", TO, "-o", app.folder / "transferred"))
    yield f"{SONGS} songs restyled, one at a time: {alone:.1f} s"
    yield f"On the command line: {Timing(command, alone)}, with {(_children_cpu_s() - before) / command:.2f} cores busy"
    app.visit(to=TO)
    page = time_batch(app.page, shutil.make_archive(str(songs), "zip", songs))
    yield f"In the page, which also writes drums and a report: {Timing(page, alone)}"
    app.leave()


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
