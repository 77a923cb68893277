"""The loop that the small supervised networks share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from cyclegan.networks.precision import fast_precision

WARM_UP_STEPS = 100


def fit(network: nn.Module, next_loss: Callable[[], Tensor], steps: int, rate: float, decay: float) -> None:
    """`next_loss` draws a batch and scores the network on it. The rate falls evenly to nothing."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
        with fast_precision(torch.device("cpu")):
            loss = next_loss()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()
