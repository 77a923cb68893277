"""How often the right downbeats are found: in shifted files, in flattened ones, and in files that were right."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.songs import corpus_parser, read_songs
from cyclegan.analysis.analysis import Analysis
from cyclegan.song.song import METER, TEMPO, Floats, Song

TOLERANCE_S = 0.07


def flattened(song: Song, random: np.random.Generator, rubato: float) -> tuple[Song, Floats, Floats]:
    """The song as if recorded without a click, at 120 bpm in 4/4; and a map from its old times to its new ones."""
    old_s = np.arange(0, song.duration_s + 8, 2.0)
    lead_in_s = random.uniform(0, 2) if rubato else 0
    new_s = lead_in_s + np.concatenate([[0], np.cumsum(2 * np.exp(rubato * random.normal(size=len(old_s) - 1)))])
    notes = song.notes.copy()
    for edge in ("start", "end"):
        notes[edge] = (np.interp(song.seconds(notes[edge]), old_s, new_s) * 960).round()
    events = tuple(event for event in song.events if event.data[:2] not in (TEMPO, METER))
    return replace(song, ticks_per_beat=480, notes=notes, events=events), old_s, new_s


def downbeat_scores(song: Song, true_s: Floats) -> tuple[float, float]:
    """The share of true downbeats found, and the F-measure, which also counts false ones."""
    found_s = Analysis(song).grid.downbeats_s(song)
    first_s = song.seconds(song.notes["start"].min()) - TOLERANCE_S
    true_s, found_s = true_s[true_s >= first_s], found_s[found_s >= first_s]
    hits = (np.abs(true_s[:, None] - found_s).min(1, initial=np.inf) <= TOLERANCE_S).sum()
    return hits / len(true_s), 2 * hits / (len(true_s) + len(found_s))


def main() -> None:
    arguments = corpus_parser(__doc__).parse_args()
    random = np.random.default_rng(0)
    scores: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for listed, song in read_songs(arguments):
        true_s = listed.true_grid(song).downbeats_s(song)
        kind = "POP909, off the grid" if "POP909" in listed.repo else "already right"
        scores[kind].append((*downbeat_scores(song, true_s), Analysis(song).grid.origin == "file"))
        for label, rubato in (("flattened", 0), ("flattened, with rubato", 0.04)):
            flat, old_s, new_s = flattened(song, random, rubato)
            row = (*downbeat_scores(flat, np.interp(true_s, old_s, new_s)), Analysis(flat).grid.origin == "file")
            scores[label].append(row)
            scores[f"{label}: {listed.genre}"].append(row)
    print("| Files | Songs | Downbeats found | F-measure | Left on the file's grid |\n|---|---|---|---|---|")
    for label, rows in sorted(scores.items()):
        print(f"| {label} | {len(rows)} | " + " | ".join(f"{mean:.1%}" for mean in np.mean(rows, 0)) + " |")


if __name__ == "__main__":
    main()
