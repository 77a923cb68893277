"""Times changes to an arrangement of a four-minute band song and of ten times it, beside MMA. Needs `mma`."""

import os
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import mma
from benchmarks.arranger import as_analysed
from benchmarks.forgetting import forget
from benchmarks.songs import corpus_parser, read_songs, repeated
from cyclegan import transfer
from cyclegan.evaluation.tables import text_table
from cyclegan.formats.midi import write_midi
from cyclegan.song.song import Floats

FOUR_MINUTES, FEWEST_PARTS = 240, 8
THEIRS = "MMA, Swing1Walk"


def clocks() -> Floats:
    """Wall time, and the CPU time of this process and its children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])


def timed(work: Callable[[], object]) -> Floats:
    start = clocks()
    work()
    return clocks() - start


def one_run(path: Path) -> dict[str, Floats]:
    """Each change is the first of its kind since the song was opened."""
    forget()
    take = transfer(path, "jazz", style="swing")
    changes: dict[str, Callable[[], bytes]] = {
        "Another chord": lambda: transfer(take.analysis, "jazz", style="swing", chords="bar 9 | Dbm7 Gb7 |").midi,
        "Another take": lambda: transfer(take.analysis, "jazz", style="swing", take=2).midi,
        "Another style: bossa": lambda: transfer(take.analysis, "jazz", style="bossa").midi,
        "Another style: pop-band": lambda: transfer(take.analysis, "pop", style="pop-band").midi,
        "Another style: quartet": lambda: transfer(take.analysis, "classic", style="quartet").midi,
    }
    times = {name: timed(change) for name, change in changes.items()}
    for grooves in (mma.SWING, mma.BALLAD):
        (chart := path.with_suffix(".chart.mma")).write_text(mma.chart(as_analysed(take.analysis), grooves))
        times[f"MMA, {grooves[0]}"] = timed(partial(mma.run_mma, chart))
    return times


def medians(path: Path, runs: int) -> dict[str, Floats]:
    every = [one_run(path) for _ in range(runs)]
    return {name: np.median([times[name] for times in every], 0) for name in every[0]}


def shown(times: Floats, digits: int) -> str:
    return f"{times[0]:.{digits}f} ({times[1]:.{digits}f})"


def main() -> None:
    parser = corpus_parser(__doc__, "test")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    bands = (song for _, song in read_songs(arguments, "pop") if len(song.parts) >= FEWEST_PARTS)
    song = min(bands, key=lambda song: abs(song.duration_s - FOUR_MINUTES))
    with tempfile.TemporaryDirectory() as folder:
        (usual_file := Path(folder, "usual.mid")).write_bytes(write_midi(song))
        (long_file := Path(folder, "long.mid")).write_bytes(write_midi(repeated(song, 10)))
        usual, long = medians(usual_file, arguments.runs), medians(long_file, 1)
    rows = [["Wall (CPU)", "Seconds", "Of MMA's time", "Ten times the song", "Times as long"]]
    for name, times in usual.items():
        cells = (times, times / usual[THEIRS], long[name], long[name] / times)
        rows.append([name, *map(shown, cells, (3, 2, 2, 1))])
    print(f"{song.name}: {song.duration_s:.0f} s, {len(song.notes):,} notes; load {os.getloadavg()[0]:.1f}")
    print(text_table(rows))


if __name__ == "__main__":
    main()
