"""A run's whole state in one safetensors file, replaced atomically."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import nn

from cyclegan.errors import CycleganError
from cyclegan.files import write_bytes

FORMAT = 1
Optimisers = Mapping[str, torch.optim.Optimizer]


def save_checkpoint(path: Path, networks: nn.Module, optimisers: Optimisers, progress: Mapping[str, Any]) -> None:
    tensors = {f"networks.{name}": tensor for name, tensor in networks.state_dict().items()}
    for owner, optimiser in optimisers.items():
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimisers.{owner}.{index}.{name}": tensor for name, tensor in state.items()}
    on_host = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_bytes(path, safetensors.torch.save(on_host, {"state": json.dumps({"format": FORMAT, "progress": progress})}))


def load_checkpoint(path: Path, networks: nn.Module, optimisers: Optimisers, strict: bool = True) -> dict[str, Any]:
    """Returns the progress that was saved. Without `strict`, networks that only one side has are passed over."""
    try:
        with safe_open(path, "pt") as file:
            state = json.loads(file.metadata()["state"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 - it is not a dict.
        if state["format"] != FORMAT:
            raise CycleganError(
                f"{path}: the checkpoint has format {state['format']}, and this version reads format {FORMAT}."
            )
        networks.load_state_dict(_under("networks.", tensors), strict)
        for owner, optimiser in optimisers.items():
            by_parameter: dict[int, dict[str, torch.Tensor]] = {}
            for key, tensor in _under(f"optimisers.{owner}.", tensors).items():
                index, name = key.split(".")
                by_parameter.setdefault(int(index), {})[name] = tensor
            optimiser.load_state_dict(optimiser.state_dict() | {"state": by_parameter})
            # Fused optimisers walk raw memory, so a moment must be laid out like its parameter.
            for parameter, moments in optimiser.state.items():
                moments.update(
                    {
                        name: torch.empty_like(parameter).copy_(value)
                        for name, value in moments.items()
                        if name != "step"
                    }
                )
    except (SafetensorError, OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise CycleganError(f"{path}: the checkpoint is damaged or belongs to other settings.") from error
    return dict(state["progress"])


def _under(prefix: str, tensors: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
