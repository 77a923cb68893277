"""Trains the tune network. Compiling it needs a C++ compiler, and reading the scores needs music21.

python -m checkpoints.recipes.tune LABELLED_FOLDER
"""

import argparse
from pathlib import Path

import torch

from cyclegan.analysis.analysis import Analysis
from cyclegan.data import corpus as corpus_sources
from cyclegan.data import labelled_sets
from cyclegan.data.band_tunes import band_songs
from cyclegan.data.labelled import Labelled
from cyclegan.data.pop909 import melody_song
from cyclegan.files import user_folder
from cyclegan.formats.midi import read_file
from cyclegan.networks.modules import save_network
from cyclegan.training.analysis.tune import BATCH_NOTES, LEARNING_RATE, TuneNetwork, train_tune_network
from cyclegan.training.analysis.tune_songs import TuneSong, solo_song, tune_song

BOX = Path(__file__).parent.parent
STEPS, SEED = 6000, 0
SHARES = {"pop909-melody": 0.46, "corpus bands": 0.2, "corpus solos": 0.09, "when-in-rome": 0.14, "openewld": 0.11}
BAND_SOURCES = ("bsubedi26/midi-archives", "zmcgrath96/lstm-music", "rp-bot/Ultimate-MIDI-Scraper")
SOLO_SOURCES = ("LithiumH/CS230-Music-Style-Transfer", "fosfrancesco/asap-dataset")


def piano_solos(corpus: Path) -> list[TuneSong]:
    listed = [song for song in corpus_sources.corpus_songs() if song.split == "train" and song.repo in SOLO_SOURCES]
    songs = (read_file(song.location(corpus)) for song in listed)
    return [solo_song(Labelled(song, Analysis(song).grid)) for song in songs if len(song.parts) == 1]


def training_sets(labelled: Path, corpus: Path) -> dict[str, list[TuneSong]]:
    pop = map(read_file, sorted((labelled / "pop909-melody" / "train").glob("*.mid")))
    return {
        "pop909-melody": [tune_song(melody_song(song, Analysis(song).grid), "pop piano") for song in pop],
        "corpus bands": [tune_song(song, "band") for song in band_songs(corpus, "train")],
        "corpus solos": piano_solos(corpus),
        "when-in-rome": [tune_song(score, "score") for score in labelled_sets.analysed_scores(labelled, "train")],
        "openewld": [tune_song(sheet, "lead sheet") for sheet in labelled_sets.lead_sheets(labelled, "train")],
    }


def build(sets: dict[str, list[TuneSong]], box: Path, steps: int = STEPS) -> None:
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)
    network = TuneNetwork()
    train_tune_network([(SHARES[name], songs) for name, songs in sets.items()], network, steps, compiled=True)
    recipe = {"steps": steps, "seed": SEED, "batch_notes": BATCH_NOTES, "rate": LEARNING_RATE, "shares": SHARES}
    terms = [
        *(f"{name}: {labelled_sets.TERMS[name]}" for name in sets if name in labelled_sets.TERMS),
        *(f"{source}: {corpus_sources.TERMS[source]}" for source in (*BAND_SOURCES, *SOLO_SOURCES)),
    ]
    data = {"songs": {name: len(songs) for name, songs in sets.items()}, "terms": terms}
    save_network(network, box / "tune", {"recipe": recipe, "data": data})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    build(training_sets(parser.parse_args().labelled, user_folder("corpus")), BOX)
