"""Where training runs."""

import os

import torch

from cyclegan.errors import CycleganError


def choose_device(name: str = "auto") -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    kind, _, index = name.partition(":")
    if not available.get(kind) or (
        index and not (kind == "cuda" and index.isdigit() and int(index) < torch.cuda.device_count())
    ):
        raise CycleganError(
            f"There is no device {name} here; choose auto or {', '.join(k for k, v in available.items() if v)}."
        )
    if kind != "cuda":
        return torch.device(kind)
    return torch.device(kind, int(index or os.environ.get("LOCAL_RANK", "0")))


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (CUDA)"
    return "Apple GPU (MPS)" if device.type == "mps" else f"CPU (threads: {torch.get_num_threads()})"


def peak_memory_gb(device: torch.device) -> float | None:
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved(device) / 1e9
    return torch.mps.driver_allocated_memory() / 1e9 if device.type == "mps" else None
