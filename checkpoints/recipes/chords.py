"""Trains the chord network twice: to recognise chords, and to harmonise a bare tune. Each takes ten minutes.

python -m checkpoints.recipes.chords LABELLED_FOLDER chords harmony
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from cyclegan.analysis.heard import Heard
from cyclegan.arranger.styles import open_style
from cyclegan.data.labelled import Labelled
from cyclegan.data.labelled_sets import TERMS, analysed_scores, lead_sheets, pop_piano_songs
from cyclegan.data.performances import performed
from cyclegan.data.pop909 import without_pedal
from cyclegan.files import user_folder
from cyclegan.networks.modules import save_network
from cyclegan.training.analysis.chords import ChordNetwork, Example, example, replayed, train_chord_network

BOX = Path(__file__).parent.parent
RECIPES = {
    "chords": {"width": 64, "steps": 9_000, "dropout": 0.07, "decay": 0.4, "muon": True},
    "harmony": {"width": 48, "steps": 9_000, "dropout": 0.1, "decay": 0.5, "muon": False},
}
STYLES = ("swing", "swing", "swing", "jazz-ballad", "bossa", "stride", "pop-band", "strummed")
FEWEST_NOTES = 20

Sets = list[tuple[float, Sequence[Example]]]


def examples(
    songs: Iterable[Labelled], replays: int, notes: Callable[[Labelled], Heard] = Labelled.heard
) -> list[Example]:
    random, found = np.random.default_rng(replays), []
    for song in songs:
        if len(heard := notes(song)) > FEWEST_NOTES:
            found += [example(song, heard), *(replayed(song, heard, random) for _ in range(replays))]
    return found


def tune_of(song: Labelled) -> Heard:
    heard = song.heard()
    return heard.select(song.tune[heard.row] if song.tune is not None else slice(0))


def with_a_sure_key(sheet: Labelled) -> Labelled:
    """Some sheets have the wrong signature. One that ends on its tonic has not."""
    last = [span.value for span in sheet.chords if span.value][-1]
    return sheet if sheet.keys and last.root == sheet.keys[-1].value.tonic else replace(sheet, keys=())


def training_sets(name: str, pop: list[Labelled], scores: list[Labelled], sheets: list[Labelled]) -> Sets:
    dry = list(map(without_pedal, pop))
    if name == "harmony":
        return [
            (0.55, examples(sheets, 5, tune_of)),
            (0.27, examples(dry, 0, tune_of)),
            (0.18, examples(scores, 1, tune_of)),
        ]
    sheets = list(map(with_a_sure_key, sheets))
    played = [
        performed(sheet, open_style(STYLES[(index + take) % len(STYLES)]), take, reharmonise=0.4 * (take - 1))
        for index, sheet in enumerate(sheets)
        for take in (1, 3)
    ]
    return [
        (0.3, examples(dry, 0)),
        (0.18, examples(dry, 3)),
        (0.2, examples(pop, 2)),
        (0.17, examples(scores, 3)),
        (0.04, examples(sheets, 1)),
        (0.11, examples(played, 1)),
    ]


def build(name: str, pop: list[Labelled], scores: list[Labelled], sheets: list[Labelled], box: Path) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    recipe = RECIPES[name]
    network = ChordNetwork(int(recipe["width"]))
    train_chord_network(
        training_sets(name, pop, scores, sheets),
        network,
        int(recipe["steps"]),
        recipe["dropout"],
        recipe["decay"],
        bool(recipe["muon"]),
    )
    songs = {"pop909-cl": len(pop), "when-in-rome": len(scores), "openewld": len(sheets)}
    save_network(network, box / name, {"recipe": recipe, "data": {"songs": songs, "terms": list(TERMS.values())}})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("networks", nargs="+", choices=RECIPES)
    arguments = parser.parse_args()
    folder = arguments.labelled
    songs = (
        pop_piano_songs(folder, user_folder("corpus"), "train"),
        analysed_scores(folder, "train"),
        lead_sheets(folder, "train"),
    )
    for network_name in arguments.networks:
        build(network_name, *songs, BOX)
