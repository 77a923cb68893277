"""The loop that the small supervised networks share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from cyclegan.networks.precision import fast_precision

WARM_UP_STEPS = 100


def fit(
    network: nn.Module, next_loss: Callable[[], Tensor], steps: int, rate: float, decay: float, muon: bool = False
) -> None:
    """`next_loss` draws a batch and scores the network on it. The rate falls evenly to nothing.

    With `muon`, the matrices other than a narrow head take orthogonalised steps, which learn faster.
    """
    matrices = {weights for weights in network.parameters() if muon and weights.ndim == 2 and len(weights) > 2}
    others = [weights for weights in network.parameters() if weights not in matrices]
    optimisers: list[torch.optim.Optimizer] = [torch.optim.AdamW(others, rate, weight_decay=decay, fused=True)]
    if matrices:
        optimisers.append(torch.optim.Muon(list(matrices), rate, decay, 0.9, adjust_lr_fn="match_rms_adamw"))
    for step in range(steps):
        with fast_precision(torch.device("cpu")):
            loss = next_loss()
        network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
            optimiser.step()
