"""Trains the walking network on the corpus's jazz training songs, in about a minute.

python -m checkpoints.recipes.walks
"""

from pathlib import Path

import torch

from cyclegan.analysis.analysis import Analysis
from cyclegan.data.corpus import TERMS, corpus_songs
from cyclegan.data.walking_lines import contest, walked_bars
from cyclegan.files import user_folder
from cyclegan.formats.midi import read_file
from cyclegan.networks.modules import save_network
from cyclegan.training.walks import WalkNetwork, train_walk_network

BOX = Path(__file__).parent.parent
RECIPE = {"width": 32, "steps": 600}


def build(corpus: Path, box: Path) -> None:
    songs, terms = [], set()
    for listed in corpus_songs():
        if (listed.genre, listed.split) == ("jazz", "train"):
            song = read_file(listed.location(corpus))
            bars = walked_bars(Analysis(song, known_grid=listed.true_grid(song)))
            if contests := list(filter(None, map(contest, bars))):
                songs.append(contests)
                terms.add(f"{listed.repo}: {TERMS[listed.repo]}")
    torch.manual_seed(0)
    network = WalkNetwork(RECIPE["width"])
    train_walk_network(songs, network, RECIPE["steps"])
    data = {"songs": len(songs), "bars": sum(map(len, songs)), "chords": "model-labelled", "terms": sorted(terms)}
    save_network(network, box / "walks", {"recipe": RECIPE, "data": data})


if __name__ == "__main__":
    build(user_folder("corpus"), BOX)
