"""Steps per second of the paper preset, beside a plain eager fp32 loop that loads each phrase from its own file."""

import argparse
import tempfile
import time
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from cyclegan.data.dataset import load_genre
from cyclegan.data.prepare import prepare
from cyclegan.gan.paper import PaperDiscriminator, PaperGenerator
from cyclegan.gan.recipe import PRESETS
from cyclegan.training.device import choose_device, describe_device
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.processes import Processes


def plain_loop(files: list[list[Path]], device: torch.device) -> Callable[[int], torch.Tensor]:
    generators = [PaperGenerator().to(device) for _ in files]
    discriminators = [PaperDiscriminator().to(device) for _ in files]
    optimisers = [
        torch.optim.Adam(chain(*(network.parameters() for network in side)), 2e-4, (0.5, 0.999))
        for side in (generators, discriminators)
    ]
    random = np.random.default_rng(0)

    def error(genre: int, roll: torch.Tensor, target: int) -> torch.Tensor:
        return torch.mean((discriminators[genre](roll + torch.randn_like(roll)) - target) ** 2)

    def descend(side: int, terms: list[torch.Tensor]) -> torch.Tensor:
        optimisers[side].zero_grad()
        torch.autograd.backward(loss := torch.stack(terms).sum())
        optimisers[side].step()
        return torch.tensor(loss.item())

    def step(_: int) -> torch.Tensor:
        batches = (np.stack([np.load(genre[i]) for i in random.integers(len(genre), size=16)]) for genre in files)
        real = [torch.from_numpy(batch).float().to(device)[:, None] for batch in batches]
        fake = [generators[i](real[i]) for i in (0, 1)]
        descend(
            0, [error(1 - i, fake[i], 1) + 10 * (generators[1 - i](fake[i]) - real[i]).abs().mean() for i in (0, 1)]
        )
        return descend(1, [(error(i, real[i], 1) + error(i, fake[1 - i].detach(), 0)) / 2 for i in (0, 1)])

    return step


def steps_per_s(step: Callable[[int], torch.Tensor], steps: int) -> float:
    """Reading the last loss waits for the device."""
    start = time.perf_counter()
    [step(number) for number in range(steps)][-1].item()
    return steps / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("genres", nargs=2, type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--steps", type=int, default=100)
    arguments = parser.parse_args()
    device = choose_device(arguments.device)
    genres = [load_genre(prepare(genre)).splits["train"].spread(1000) for genre in arguments.genres]
    with tempfile.TemporaryDirectory() as scratch:
        files = [
            [Path(scratch) / f"{genre}-{index}.npy" for index in range(len(phrases))]
            for genre, phrases in enumerate(genres)
        ]
        for file, roll in zip(chain(*files), chain(*(phrases.rolls for phrases in genres)), strict=True):
            np.save(file, roll > 0)
        trainer = Trainer(PRESETS["paper"], genres, device, Processes())
        if device.type == "cuda":
            trainer.compile()
        loops = (plain_loop(files, device), lambda number: trainer.step(number, 0)["discriminators"])
        for step in loops:  # To warm up and compile.
            steps_per_s(step, -(-arguments.steps // 4))
        plain, ours = (steps_per_s(step, arguments.steps) for step in loops)
    print(
        f"{describe_device(device)}: {ours:.3g} steps/s, against {plain:.3g} for the plain loop ({ours / plain:.1f}×)"
    )


if __name__ == "__main__":
    main()
