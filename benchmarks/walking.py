"""The walking bass with and without its network, beside the bassists of the corpus's jazz songs."""

from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

from benchmarks.songs import corpus_parser, read_songs
from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger import bass, walking
from cyclegan.arranger.walk_network import strangeness
from cyclegan.data.walking_lines import Contest, Walked, contest, walked_bars
from cyclegan.evaluation.tables import text_table
from cyclegan.pipeline import transfer
from cyclegan.song.song import Floats

WEIGHTS = {"Search alone": 0.0, "With the network": walking.NETWORK_WEIGHT}
HABITS = ("Repeats", "Steps", "Thirds", "Leaps", "Chord tones", "Chord tone on 3", "Semitone approach")


def places(one: Contest, weight: float) -> Floats:
    """Whether the player's bar comes first, and in the first three. A tie is shared."""
    costs = one.costs + weight * strangeness(one.features)
    tied = np.isclose(costs, costs[one.chosen])
    return np.asarray(((np.array([1, 3]) - (costs[~tied] < costs[one.chosen]).sum()) / tied.sum()).clip(0, 1))


def ranking_row(name: str, songs: Sequence[Sequence[Walked]]) -> list[str]:
    contests = [found for song in songs if (found := list(filter(None, map(contest, song))))]
    shares = (
        np.mean([np.mean([places(one, weight) for one in song], 0) for song in contests], 0)
        for weight in WEIGHTS.values()
    )
    counts = (len(contests), sum(map(len, songs)), sum(map(len, contests)))
    return [name, *map(str, counts), *(f"{first:.0%}, {few:.0%}" for first, few in shares)]


def habits(bars: Sequence[Walked]) -> list[float]:
    """Of bars with four beats of one chord."""
    sizes = np.abs(np.diff([(*bar.notes, bar.goal) for bar in bars]))
    in_chord = np.array([[note % 12 in bar.tones for note in bar.notes] for bar in bars])
    intervals = np.histogram(sizes, (0, 1, 3, 5, 128))[0] / sizes.size
    return [*intervals, in_chord[:, 1:].mean(), in_chord[:, 2].mean(), (sizes[:, -1] == 1).mean()]


def habit_row(name: str, songs: Sequence[Sequence[Walked]]) -> list[str]:
    shares = np.mean([habits(song) for song in whole_bars(songs) if song], 0)
    return [name, *(f"{share:.0%}" for share in shares)]


def whole_bars(songs: Sequence[Sequence[Walked]]) -> list[list[Walked]]:
    return [[bar for bar in song if len(bar.notes) == 4] for song in songs]


def our_bars(analysis: Analysis, weight: float) -> list[Walked]:
    """Found in the take as they are in a real song, so that any bias of the analysis falls on both."""
    walking.walks.cache_clear()
    bass._bars.cache_clear()
    with patch.object(walking, "NETWORK_WEIGHT", weight):
        take = transfer(analysis, "jazz", source="pop", style="swing")
    return list(walked_bars(Analysis(take.song, known_grid=analysis.grid)))


def main() -> None:
    listed_songs = read_songs(corpus_parser(__doc__).parse_args(), "jazz")
    analyses = (Analysis(song, known_grid=listed.true_grid(song)) for listed, song in listed_songs)
    real = {analysis: bars for analysis in analyses if (bars := list(walked_bars(analysis)))}
    songs = list(real.values())
    rankings = [
        ["First, and in the first three", "Songs", "Bars", "Short-listed", *WEIGHTS],
        ranking_row("Two to four beats", songs),
        ranking_row("Four beats", whole_bars(songs)),
    ]
    ours = (habit_row(name, [our_bars(analysis, weight) for analysis in real]) for name, weight in WEIGHTS.items())
    print(text_table(rankings), text_table([["", *HABITS], habit_row("The players", songs), *ours]), sep="\n\n")


if __name__ == "__main__":
    main()
