"""What the networks share as torch modules: the trunk's parameters, and saving. Only training imports this."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from cyclegan.files import write_bytes, write_json
from cyclegan.networks.weights import FORMAT


class Block(nn.Module):
    def __init__(self, width: int, pitch_width: int) -> None:
        super().__init__()
        self.time = nn.Conv2d(width, width, (3, 1))
        self.narrow, self.widen = nn.Linear(width, pitch_width, bias=False), nn.Linear(pitch_width, width, bias=False)
        self.by_interval = nn.Parameter(torch.randn(12, pitch_width, pitch_width) * 2 / (12 * pitch_width) ** 0.5)
        self.out = nn.Linear(width, width, bias=False)


class Trunk(nn.Module):
    def __init__(self, width_in: int, places: int, width: int, pitch_width: int, blocks: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(width_in, width, (3, 1))
        self.place = nn.Parameter(torch.randn(places, width) * 0.3)
        self.blocks = nn.ModuleList(Block(width, pitch_width) for _ in range(blocks))
        nn.init.normal_(self.stem.weight, std=0.45)


def save_network(network: nn.Module, stem: Path, card: dict[str, Any]) -> None:
    """Half precision: it halves the files and changes few notes. The card goes last, as it marks the model whole."""
    tensors = {
        name: tensor.detach().to("cpu", torch.float16).contiguous() for name, tensor in network.state_dict().items()
    }
    write_bytes(stem.with_name(stem.name + ".safetensors"), safetensors.torch.save(tensors))
    write_json(stem.with_name(stem.name + ".json"), {"format": FORMAT, **card})
