"""What both presets' torch modules share."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cyclegan.gan.generator import Generator
from cyclegan.networks.arrays import Array

Terms = dict[str, Tensor]  # of a loss, by name

ROLLS_PER_PIECE = 4
_one_job_at_a_time = threading.Lock()  # torch's number of threads is the whole process's, and has to be put back.


def in_pieces(work: Callable[..., Tensor], batches: Sequence[Tensor], size: int) -> Tensor:
    """On a CPU, each piece has a thread to itself. torch's own meet at every layer, which stalls on a busy machine."""
    if batches[0].device.type != "cpu":
        return work(*batches)
    work, pieces = torch.no_grad()(work), [batch.split(size) for batch in batches]
    if len(pieces[0]) == 1 or (threads := torch.get_num_threads()) == 1:
        return torch.cat(list(map(work, *pieces)))
    with _one_job_at_a_time:
        torch.set_num_threads(1)
        try:
            with ThreadPoolExecutor(threads) as pool:
                return torch.cat(list(pool.map(work, *pieces)))
        finally:
            torch.set_num_threads(threads)


class Batch(NamedTuple):
    roll: Tensor  # (batch, channels, steps, 84)
    places: Tensor  # (batch, steps)
    sheet: Tensor  # (batch, steps, 15)


class TorchGenerator(nn.Module, Generator):
    @torch.no_grad()
    def _transfer_batch(self, *batch: Array, strength: float, protect: bool) -> Array:
        device = next(self.parameters()).device
        batches = [torch.from_numpy(array).to(device) for array in batch]
        work = partial(super()._transfer_batch, strength=strength, protect=protect)
        return in_pieces(work, batches, ROLLS_PER_PIECE).cpu().numpy()


def with_weights[Network: nn.Module](network: Network, arrays: Mapping[str, Array]) -> Network:
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return network.eval().requires_grad_(False)
