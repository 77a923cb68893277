"""What a listener would notice in the default models: seams, silence and each genre's marks."""

from collections import defaultdict
from itertools import islice, permutations
from pathlib import Path

import numpy as np

from benchmarks.songs import corpus_parser, read_songs
from cyclegan import Transfer, transfer
from cyclegan.evaluation.tables import text_table
from cyclegan.files import write_bytes
from cyclegan.gan.roll import MIDDLE_C, ONSET, PITCHES, Roll, is_full_phrase
from cyclegan.models.catalogue import GENRES
from cyclegan.render.picture import draw_rolls

SONGS = 12


def marks(phrases: Roll) -> dict[str, float]:
    onsets, sounding = phrases == ONSET, phrases > 0
    by_sixteenth = onsets.reshape(-1, 4, PITCHES).sum((0, 2))
    classes = sounding.reshape(-1, 4, 7, 12).any((1, 2)).sum(1)
    bass = sounding[:, ::4, : MIDDLE_C - 5]
    lowest, has_bass = bass.argmax(2), bass.sum(2) > 0
    both = has_bass[:, 1:] & has_bass[:, :-1]
    return {
        "Off-beats swung": by_sixteenth[3] / (by_sixteenth[2] + by_sixteenth[3]),
        "Onsets on eighths": (by_sixteenth[0] + by_sixteenth[2]) / by_sixteenth.sum(),
        "Beats with 5+ pitch classes": (classes[classes > 0] >= 5).mean(),
        "Beats where the bass moves": (lowest[:, 1:] != lowest[:, :-1])[both].mean(),
        "Half bars with a bass": sounding.reshape(-1, 8, PITCHES)[:, :2, :MIDDLE_C].any((1, 2)).mean(),
        "Notes struck alone or in twos": onsets.sum(2)[onsets.sum(2) <= 2].sum() / onsets.sum(),
        "Steps without a rest": sounding.any(2).mean(),
    }


def steadiness(result: Transfer) -> dict[str, float]:
    before, after = result.phrases
    edits = (before != after).sum((0, 2))
    silent = before.reshape(-1, 16 * PITCHES).sum(1) == 0
    return {
        "Edits at phrase starts, over other bar starts": edits[[63, 0]].sum()
        / max(edits[[15, 16, 31, 32, 47, 48]].sum() / 3, 1),
        "Notes put in silent bars": float((after.reshape(len(silent), -1)[silent] == ONSET).sum()),
    }


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--gallery", type=Path, help="draw the songs of each direction there")
    arguments = parser.parse_args()
    table: list[list[str]] = []
    steady: dict[str, list[float]] = defaultdict(list)
    for source, target in permutations(GENRES, 2):
        songs = [song for _, song in islice(read_songs(arguments, source), 0, 2 * SONGS, 2)]
        results = [transfer(song, target, source=source, plain=True) for song in songs]
        full = [[side[is_full_phrase(result.phrases[0])] for side in result.phrases] for result in results]
        before, after = (marks(np.concatenate(side)) for side in zip(*full, strict=True))
        table = table or [["Direction", *before]]
        table.append([f"{source} → {target}", *(f"{before[name]:.0%} → {after[name]:.0%}" for name in before)])
        for result in results:
            for name, value in steadiness(result).items():
                steady[name].append(value)
        if arguments.gallery:
            middles = [[side[len(side) // 2] for side in sides] for sides in full]
            rows = [
                (label, [pair[side] for pair in middles[first : first + 4]])
                for first in range(0, SONGS, 4)
                for side, label in enumerate((source, target))
            ]
            write_bytes(arguments.gallery / f"{source}-to-{target}.png", draw_rolls(rows))
    print(text_table(table), end="\n\n")
    print(
        text_table(
            [["Measure", "Mean over songs"], *([name, f"{np.nanmean(values):.3f}"] for name, values in steady.items())]
        )
    )


if __name__ == "__main__":
    main()
