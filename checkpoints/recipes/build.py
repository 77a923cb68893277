"""Trains the shipped networks with the `train` command and puts them in `checkpoints/`.

    python -m cyclegan corpus
    python -m checkpoints.recipes.build jazz-classic classic-pop jazz-pop beats

A pair's three variants are separate runs of one recipe and seed, and share one classifier. The recipes want a GPU.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from cyclegan.cli import main as command
from cyclegan.data.corpus import TERMS, corpus_songs
from cyclegan.files import user_folder, write_json
from cyclegan.formats.midi import read_file
from cyclegan.gan.architecture import VARIANTS
from cyclegan.models.catalogue import GENRES, open_model
from cyclegan.networks.modules import save_network
from cyclegan.training.analysis.beats import train_beat_network

RECIPES = Path(__file__).parent
BOX = RECIPES.parent
BEAT_STEPS = 6000
SHIPPED_PASSES = 3  # One more than in training: on validation songs it sways both judges and keeps the content.


def train(run: Path, pair: str, *flags: str) -> None:
    fresh = [*pair.split("-"), f"--recipe={RECIPES / pair}.toml", f"--out={run}", *flags]
    if command(["train", *([f"--resume={run}"] if run.exists() else fresh)]):
        raise SystemExit(1)


def ship(run: Path, pair: str) -> None:
    card = open_model(run).card
    card = replace(
        card, classifier=f"classifier-{pair}", architecture=replace(card.architecture, passes=SHIPPED_PASSES)
    )
    shutil.copy(run / "model.safetensors", BOX / f"{run.name}.safetensors")
    write_json(BOX / f"{run.name}.json", card.as_json())


def build_pair(pair: str, runs: Path) -> None:
    for variant in VARIANTS:
        extra = [f"--extra={genre}" for genre in GENRES if variant == "full" and genre not in pair]
        train(run := runs / f"{pair}-{variant}", pair, f"--variant={variant}", *extra)
        ship(run, pair)
    for suffix in (".json", ".safetensors"):
        shutil.copy(run / f"classifier{suffix}", BOX / f"classifier-{pair}{suffix}")


def beats_card() -> dict[str, object]:
    songs = sum(song.split == "train" for song in corpus_songs())
    terms = [f"{source}: {text}" for source, text in TERMS.items()]
    return {"recipe": {"steps": BEAT_STEPS}, "data": {"songs": songs, "terms": terms}}


def build_beats() -> None:
    songs = [
        (listed, read_file(listed.location(user_folder("corpus"))))
        for listed in corpus_songs()
        if listed.split == "train"
    ]
    network = train_beat_network([(song, listed.true_grid(song)) for listed, song in songs], BEAT_STEPS)
    save_network(network, BOX / "beats", beats_card())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*(path.stem for path in RECIPES.glob("*.toml")), "beats"])
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    arguments = parser.parse_args()
    for part in arguments.parts:
        build_beats() if part == "beats" else build_pair(part, arguments.runs)
