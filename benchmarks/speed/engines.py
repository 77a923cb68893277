"""From a song to what is heard in it, and to MIDI."""

import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file

from benchmarks import baseline
from benchmarks.app import time_to_rolls
from benchmarks.speed.bench import ENGINES, TO, Bench
from benchmarks.speed.timing import Rows, Timing, module, timed
from cyclegan import analyse, transfer
from cyclegan.gan.architecture import PAPER_BLOCKS, PAPER_WIDTH
from cyclegan.gan.paper import PaperGenerator
from cyclegan.gan.places import step_places
from cyclegan.gan.presets import GeneratorPair
from cyclegan.gan.roll import cut_phrases, song_roll
from cyclegan.models.catalogue import PAPER_GENRES, PAPER_VARIANT, Model, open_model, shipped_model
from cyclegan.models.store import load_generator


def analysis(bench: Bench) -> Rows:
    """The API has no endpoint for it."""
    yield "Analysis: Python", Timing(timed(lambda: analyse(bench.song).report()))
    yield "Analysis: command line", Timing(timed(module("cyclegan", "inspect", bench.song, "--json")))
    yield "Analysis: page, from the drop to the roll", Timing(timed(bench.open, partial(bench.visit, None)))
    bench.app.leave()


def engines(bench: Bench) -> Rows:
    """The analysis is included, except from the page's click."""
    theirs, their_command = bench.baseline_s, bench.baseline_command_s
    yield "Baseline: MIDI", Timing(theirs)
    yield "Baseline: MIDI, as a command", Timing(their_command)

    def opened(style: str | None) -> None:
        bench.visit(style)
        bench.open()

    for name, style in ENGINES.items():
        yield f"{name}: Python", Timing(timed(partial(bench.take, style)), theirs)
        yield f"{name}: command line", Timing(timed(bench.command(style)), their_command)
        yield f"{name}: API", Timing(bench.api_s(style), theirs)
        drawn = timed(partial(time_to_rolls, bench.app.page), partial(opened, style))
        yield f"{name}: page, from the click to the rolls", Timing(drawn, theirs)
        bench.app.leave()


def paper_model(bench: Bench) -> Rows:
    model, heard = _full_size_model(bench.out("paper")), analyse(bench.song)
    roll, places = song_roll(heard.song, heard.grid), step_places(heard.grid)
    theirs, ours = PaperGenerator().eval(), load_generator(model, 1)
    eager = timed(partial(baseline.run_model, theirs, (cut_phrases(roll) > 0).astype("float32")))
    yield "Baseline: the model alone", Timing(eager)
    yield "Paper preset: the model alone", Timing(timed(lambda: ours.transfer(roll[None], places[None])), eager)
    whole = timed(lambda: transfer(bench.song, TO, model=model).midi)
    yield "Paper preset: Python", Timing(whole, bench.baseline_s)
    command = timed(bench.command(None, "--model", model.path))
    yield "Paper preset: command line", Timing(command, bench.baseline_command_s)


@torch.no_grad()
def _full_size_model(folder: Path) -> Model:
    """Untrained. Its last layer is made to give silence, as noise would be unlike any music to write."""
    small = shipped_model(*PAPER_GENRES, PAPER_VARIANT)
    sizes = replace(small.card.architecture, width=PAPER_WIDTH, residual_blocks=PAPER_BLOCKS)
    weights = {
        name: -array.abs() if len(array) == 1 else array for name, array in GeneratorPair(sizes).state_dict().items()
    }
    folder.mkdir()
    save_file({name: array.half() for name, array in weights.items()}, folder / "model.safetensors")
    (folder / "model.json").write_text(json.dumps(replace(small.card, architecture=sizes).as_json()))
    shutil.copy(small.path.with_name(f"{small.card.classifier}.safetensors"), folder)
    return open_model(folder)
