"""Where training runs."""

import os
import warnings
from collections.abc import Callable

import torch
import torch.nn.functional as F

from cyclegan.errors import CycleganError
from cyclegan.training.nvidia import unusable_card

# As CUDA, MPS, the allocators of POSIX and Windows, C++ and NVIDIA's libraries put it.
OUT_OF_MEMORY = (
    "out of memory",
    "can't allocate memory",
    "not enough memory",
    "bad_alloc",
    "bad allocation",
    "ALLOC_FAILED",
)


def choose_device(name: str = "auto", say: Callable[[str], None] = lambda line: None) -> torch.device:
    """Only a device that has just done some work. `say` is told why an NVIDIA card was passed over."""
    with warnings.catch_warnings(action="ignore"):  # torch's own run to a page, and ours says what to do.
        present = _present_devices()
        wanted = [device for device in present if name in ("auto", device.type, str(device))]
        faults = []
        for device in wanted:
            try:
                _try_out(device)
                break
            except Exception as error:  # A missing kernel, a failed start and a full card each have their own type.
                faults.append(error)
        else:
            if name.startswith("cuda") and (faults or present[0].type != "cuda") and (why := _why_not_cuda(faults)):
                raise CycleganError(why)
            choices = ", ".join(dict.fromkeys(device.type for device in present if device not in wanted))
            raise CycleganError(f"There is no device {name} that works here; choose auto or {choices}.")
    if name == "auto" and device.type != "cuda" and (why := _why_not_cuda(faults)):
        say(why)
    return device


def _present_devices() -> list[torch.device]:
    """The best first. Under torchrun, a process's own card leads."""
    cards = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    own = int(os.environ.get("LOCAL_RANK", "0"))
    return [
        *(torch.device("cuda", index) for index in sorted(cards, key=lambda index: index != own)),
        *[torch.device("mps")] * torch.backends.mps.is_available(),
        torch.device("cpu"),
    ]


def _try_out(device: torch.device) -> None:
    """`is_available` is true also of a card for which this build has no kernels."""
    cells = torch.ones(1, 1, 8, 8, device=device)
    (F.conv2d(cells, cells[..., :3, :3]) @ cells[..., :6, :6]).sum().item()


def _why_not_cuda(faults: list[Exception]) -> str:
    if any(map(is_out_of_memory, faults)):
        return "The GPU has no memory free; close the programs that use it."
    return unusable_card()


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(words in str(error) for words in OUT_OF_MEMORY)


def memory_format(device: torch.device) -> torch.memory_format:
    """Channels-last is the faster, but backward passes on MPS are known to fail with it."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (CUDA)"
    return "Apple GPU (MPS)" if device.type == "mps" else "CPU"


def peak_memory_gb(device: torch.device) -> float | None:
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved(device) / 1e9
    return torch.mps.driver_allocated_memory() / 1e9 if device.type == "mps" else None
