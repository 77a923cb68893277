"""The precision that networks train in."""

import torch


def fast_precision(device: torch.device) -> torch.autocast:
    """bf16 where the hardware has it; emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type if native else "cpu", torch.bfloat16, enabled=native)
