"""Times each interface beside the obvious pipeline. Audio needs the `fluidsynth` command and MuseScore General."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from threadpoolctl import threadpool_info

from benchmarks.songs import corpus_parser, read_songs
from benchmarks.speed import audio, documents, engines, folder, limits
from benchmarks.speed.bench import App, Bench
from benchmarks.speed.inputs import NAMES, chosen_songs
from benchmarks.speed.timing import Timing
from cyclegan.evaluation.tables import text_table
from cyclegan.formats.midi import write_midi

BY_SONG = {
    "analysis": engines.analysis,
    "engines": engines.engines,
    "paper": engines.paper_model,
    "audio": audio.audio,
    "changes": audio.changes,
    "scores": documents.scores,
    "projects": documents.projects,
}
BY_THEMSELVES = {"folder": folder.folder, "limit": limits.longest_songs, "start": limits.start_up}


def table(columns: Mapping[str, Mapping[str, Timing]]) -> str:
    kinds = [kind for kind in ("piano", "band") if {f"{kind}-usual", f"{kind}-long"} <= columns.keys()]
    rows = [["Seconds (times as fast)", *columns, *(f"{kind}: long / usual" for kind in kinds)]]
    for label in next(iter(columns.values())):
        usual, long = ([columns[f"{kind}-{size}"][label].seconds for kind in kinds] for size in ("usual", "long"))
        growth = (f"{more / less:.1f}" for less, more in zip(usual, long, strict=True))
        rows.append([label, *(str(column[label]) for column in columns.values()), *growth])
    return text_table(rows)


def main() -> None:
    parser = corpus_parser(__doc__, "test")
    parser.add_argument("--parts", nargs="+", choices=[*BY_SONG, *BY_THEMSELVES], default=list(BY_SONG))
    parser.add_argument(
        "--songs", nargs="+", choices=NAMES, default=["band-small", "piano-usual", "band-usual", "band-long"]
    )
    arguments = parser.parse_args()
    corpus = [song for _, song in read_songs(arguments)]
    songs = chosen_songs(corpus)
    kernel = next(pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas")
    print(f"{os.cpu_count()} cores at a load of {os.getloadavg()[0]:.1f}; BLAS kernel: {kernel}")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        app, benches = App(running, Path(scratch)), {}
        for name in arguments.songs if BY_SONG.keys() & arguments.parts else ():
            (path := Path(scratch, name, f"{name}.mid")).parent.mkdir()
            path.write_bytes(write_midi(song := songs[name]))
            benches[name] = Bench(path, app)
            print(f"{name}: {song.name}, {song.duration_s:.0f} s, {len(song.notes):,} notes")
        for part in arguments.parts:
            if part in BY_SONG:
                columns = {name: dict(BY_SONG[part](bench)) for name, bench in benches.items()}
                print(f"\n{table(columns)}", flush=True)
            else:
                print("", *BY_THEMSELVES[part](corpus, app), sep="\n", flush=True)


if __name__ == "__main__":
    main()
