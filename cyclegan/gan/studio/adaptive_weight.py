"""Holds a loss at an allowance in each direction, so that no pair of genres needs its weight tuned."""

import torch
from torch import Tensor, nn

SPEED, LOOSEST, TIGHTEST = 0.005, 0.05, 8.0
STRAY_ALLOWANCE = 0.017


class AdaptiveWeight(nn.Module):
    """A factor on each direction's loss, which rises while that loss is over the allowance, and else falls."""

    factors: Tensor

    def __init__(self, allowance: float) -> None:
        super().__init__()
        self.allowance = allowance
        self.register_buffer("factors", torch.ones(2))

    def forward(self, losses: Tensor) -> Tensor:
        return (self.factors * losses).sum()

    @torch.no_grad()
    def observe(self, losses: Tensor) -> None:
        if self.allowance:
            self.factors.mul_((SPEED * (losses / self.allowance - 1).clamp(max=2)).exp()).clamp_(LOOSEST, TIGHTEST)
