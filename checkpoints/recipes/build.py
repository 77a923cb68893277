"""Trains the shipped networks and puts them in `checkpoints/`.

    python -m cyclegan corpus
    python -m checkpoints.recipes.build jazz-classic classic-pop jazz-pop paper beats

A pair's three variants are separate runs of one recipe and seed, and share one classifier. From scratch they want a
GPU. With `--start FOLDER`, each goes on from the model of its name there, at the sizes of `going-on.toml`.
"""

import argparse
import shutil
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from cyclegan.cli.prepare import prepared
from cyclegan.cli.train import train_run
from cyclegan.data.corpus import TERMS, corpus_songs
from cyclegan.data.dataset import Genre
from cyclegan.files import user_folder, write_json
from cyclegan.formats.midi import read_file
from cyclegan.gan.architecture import VARIANTS
from cyclegan.gan.paper import TrainableClassifier
from cyclegan.gan.presets import GeneratorPair
from cyclegan.gan.recipe import Recipe, make_recipe, read_recipe_file
from cyclegan.gan.trainable import with_weights
from cyclegan.models.catalogue import GENRES, Model, open_model
from cyclegan.networks.modules import save_network
from cyclegan.networks.weights import reading_weights
from cyclegan.training.analysis.beats import train_beat_network
from cyclegan.training.checkpoint import save_checkpoint
from cyclegan.training.processes import Processes
from cyclegan.training.run import Run, Settings

RECIPES = Path(__file__).parent
BOX = RECIPES.parent
PAIRS = ("jazz-classic", "classic-pop", "jazz-pop")
BEAT_STEPS = 6000
SHIPPED_PASSES = 3  # One more than in training: on validation songs it sways both judges and keeps the content.


def trained(folder: Path, recipe: Recipe, genres: list[Genre], start: Model | None = None) -> Model:
    """A run that is already there is resumed."""
    if not folder.exists():
        settings = Settings(tuple(genre.report.name for genre in genres), recipe, continues=start.name if start else "")
        run = Run.create(folder, settings, genres)
        if start:
            save_checkpoint(run.starting_weights, networks_of(start, recipe), {}, {})
    if train_run(Run(folder), Processes()) != "finished":
        raise SystemExit(1)
    return open_model(folder)


def networks_of(model: Model, recipe: Recipe) -> nn.Module:
    """A model has no discriminators. One without a lead sheet starts by paying it no heed."""
    generators, classifier = GeneratorPair(recipe.generator), TrainableClassifier()
    for network, stem in ((generators, model.stem), (classifier, model.card.classifier)):
        with reading_weights(model.folder / f"{stem}.safetensors") as arrays:
            shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
            grown = {
                name: np.pad(array, [(0, new - old) for new, old in zip(shapes[name], array.shape, strict=True)])
                for name, array in arrays.items()
            }
            with_weights(network, grown)
    return nn.ModuleDict({"generators": generators, "averaged": deepcopy(generators), "classifier": classifier})


def ship(model: Model, name: str, passes: int) -> None:
    card, pair = model.card, "-".join(model.card.genres)
    card = replace(card, classifier=f"classifier-{pair}", architecture=replace(card.architecture, passes=passes))
    shutil.copy(model.path / "model.safetensors", BOX / f"{name}.safetensors")
    write_json(BOX / f"{name}.json", card.as_json())


def build_pair(pair: str, arguments: argparse.Namespace) -> None:
    files = [pair, *["going-on"] * bool(arguments.start)]
    layers = [read_recipe_file(RECIPES / f"{name}.toml") for name in files]
    for variant in arguments.variants:
        name, extra = f"{pair}-{variant}", [genre for genre in GENRES if variant == "full" and genre not in pair]
        start = open_model(arguments.start / f"{name}.json") if arguments.start else None
        genres = read_genres([*pair.split("-"), *extra], arguments.data)
        model = trained(arguments.runs / name, make_recipe(*layers, {"variant": variant}), genres, start)
        ship(model, name, SHIPPED_PASSES)
    for suffix in (".json", ".safetensors") if start is None else ():
        shutil.copy(model.path / f"classifier{suffix}", BOX / f"classifier-{pair}{suffix}")


def build_paper(arguments: argparse.Namespace) -> None:
    """It is judged by its pair's classifier, as the others are."""
    recipe, name = make_recipe(read_recipe_file(RECIPES / "paper.toml")), "jazz-classic-paper"
    ship(trained(arguments.runs / name, recipe, read_genres(["jazz", "classic"], arguments.data)), name, passes=1)


def read_genres(names: list[str], folder: Path | None) -> list[Genre]:
    return [prepared(folder / f"{name}.npz" if folder else Path(name), paper_filters=False) for name in names]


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
    parser.add_argument("parts", nargs="+", choices=[*PAIRS, "paper", "beats"])
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    parser.add_argument("--start", type=Path, metavar="FOLDER", help="the models to go on from")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="jazz.npz and so on, in place of the corpus")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part in PAIRS:
            build_pair(part, arguments)
        else:
            build_paper(arguments) if part == "paper" else build_beats()
