"""What it takes for a generator to be a torch module."""

from collections.abc import Mapping
from typing import TypeVar

import torch
from torch import nn

from cyclegan.gan.generator import Generator
from cyclegan.networks.arrays import Array

Network = TypeVar("Network", bound=nn.Module)


class TorchGenerator(nn.Module, Generator):
    @torch.no_grad()
    def _transfer_batch(self, rolls: Array, places: Array, strength: float, protect: bool) -> Array:
        device = next(self.parameters()).device
        rolls, places = (torch.from_numpy(array).to(device) for array in (rolls, places))
        return super()._transfer_batch(rolls, places, strength, protect).cpu().numpy()


def with_weights(network: Network, arrays: Mapping[str, Array]) -> Network:
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return network.eval().requires_grad_(False)
