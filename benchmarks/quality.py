"""Scores the shipped models on whole songs: each file goes through `transfer --plain` and is read back."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.songs import corpus_parser, read_songs
from cyclegan import Transfer, round_trip, transfer
from cyclegan.data.dataset import load_genre
from cyclegan.data.prepare import prepare
from cyclegan.evaluation.judge import SecondJudge
from cyclegan.evaluation.metrics import note_agreement
from cyclegan.evaluation.scores import Cycle, Scores, score_cycles
from cyclegan.evaluation.tables import direction_header, direction_row, text_table
from cyclegan.files import write_json
from cyclegan.formats.midi import read_midi
from cyclegan.gan.roll import Roll, cut_phrases, is_full_phrase, song_roll
from cyclegan.models.catalogue import GENRES, SHIPPED_VARIANTS, Model, shipped_models
from cyclegan.models.store import load_classifier
from cyclegan.song.song import Song


@cache
def judge_for(corpus: Path, genres: tuple[str, str]) -> SecondJudge:
    first, second = (load_genre(prepare(corpus / genre)).splits["train"].rolls for genre in genres)
    return SecondJudge(first, second)


def read_back(result: Transfer) -> Roll:
    """The written file's phrases, where the original's are full."""
    grid = result.grid
    return cut_phrases(song_roll(read_midi(result.midi), grid), grid.first_full_bar_step)[
        is_full_phrase(result.phrases[0])
    ]


def whole_songs(songs: Sequence[Song], model: Model, target: str, strength: float, go_back: bool) -> Cycle:
    stages, intact = [], []
    for song in songs:
        there = transfer(song, target, model=model, strength=strength, plain=True)
        real, made = there.phrases[0][is_full_phrase(there.phrases[0])], read_back(there)
        stages.append((real, made, read_back(round_trip(there)) if go_back else real))
        intact.append(there.tune_intact[1])
    real, made, back = (np.concatenate(stage) for stage in zip(*stages, strict=True))
    return Cycle(real, made, back, float(np.concatenate(intact).mean()))


def score(model: Model, songs: dict[str, list[Song]], arguments: argparse.Namespace, strength: float) -> Scores:
    genres = model.card.genres
    cycles = [whole_songs(songs[genres[i]], model, genres[1 - i], strength, arguments.write_cards) for i in (0, 1)]
    scores = score_cycles(genres, cycles, load_classifier(model), judge_for(arguments.corpus, genres))
    for direction, (real, made, *_) in zip(scores["directions"], cycles, strict=True):
        direction["notes_unchanged"] = note_agreement(real, made)
    return {"method": f"whole {arguments.split} songs through transfer --plain", **scores}


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--variants", nargs="+", default=SHIPPED_VARIANTS)
    parser.add_argument("--strengths", nargs="+", type=float, default=[1.0], help="several give the strength curve")
    parser.add_argument("--every", type=int, default=1, help="take every n-th song")
    parser.add_argument("--write-cards", action="store_true", help="also run the round trip, and store the scores")
    arguments = parser.parse_args()
    songs = {genre: [song for _, song in read_songs(arguments, genre)][:: arguments.every] for genre in GENRES}
    rows = [["Variant", "Strength", *direction_header(), "Notes unchanged"]]
    for variant in arguments.variants:
        for strength in arguments.strengths:
            directions = []
            for model in (model for model in shipped_models() if model.variant == variant):
                scores = score(model, songs, arguments, strength)
                directions += scores["directions"]
                if arguments.write_cards and strength == 1:
                    write_json(model.path, replace(model.card, scores=scores).as_json())
            numbers = [key for key, value in directions[0].items() if isinstance(value, float)]
            mean = {"source": "all", "target": "all"} | {
                key: np.mean([one[key] for one in directions]) for key in numbers
            }
            rows += [
                [variant, f"{strength:g}", *direction_row(one), f"{one['notes_unchanged']:.0%}"]
                for one in (*directions, mean)
            ]
    print(text_table(rows))


if __name__ == "__main__":
    main()
