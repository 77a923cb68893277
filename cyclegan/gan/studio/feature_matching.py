"""The variety loss: fakes should vary as much as real music, in the discriminators' own features."""

import torch
from torch import Tensor, nn

FORGETTING, SHRINKAGE = 0.02, 0.02
FIRST_STEP, EVERY_STEPS = 60, 20


class FeatureMatching(nn.Module):
    """Running Gaussians of real A, real B, fake A and fake B, and the maps that carry the fakes to the reals."""

    mean: Tensor
    square: Tensor
    scale: Tensor
    gain: Tensor
    offset: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(4, width))
        self.register_buffer("square", torch.zeros(4, width, width))
        self.register_buffer("scale", torch.ones(width))
        self.register_buffer("gain", torch.eye(width).repeat(2, 1, 1))
        self.register_buffer("offset", torch.zeros(2, width))

    def forward(self, features: Tensor, genre: int) -> Tensor:
        """How far (batch, width) features of fakes of `genre` have to move."""
        with torch.autocast(features.device.type, enabled=False):
            scaled = features / self.scale
            return (scaled - (self.offset[genre] + scaled @ self.gain[genre]).detach()).square().mean()

    @torch.no_grad()
    def observe(self, features: Tensor, step: int) -> None:
        """`features` is (4, batch, width)."""
        share = max(FORGETTING, 1 / (step + 1))
        self.mean.lerp_(features.mean(1), share)
        self.square.lerp_(features.mT @ features / features.shape[1], share)
        if step >= FIRST_STEP and step % EVERY_STEPS == 0:
            self._refit()

    def _refit(self) -> None:
        """On the CPU, where every device has eigenvalues; it waits for the device, so it is done only now and then."""
        mean = self.mean.cpu()
        spread = self.square.cpu() - mean[:, :, None] * mean[:, None]
        if not spread.isfinite().all():  # The loop reports this.
            return
        scale = spread[:2].mean(0).diag().clamp(min=1e-8).sqrt()
        scale += 0.1 * scale.mean()
        real, fake = (spread / scale / scale[:, None] + SHRINKAGE * torch.eye(len(scale))).chunk(2)
        root, inverse_root = _power(fake, 0.5), _power(fake, -0.5)
        gain = inverse_root @ _power(root @ real @ root, 0.5) @ inverse_root
        self.scale.copy_(scale)
        self.gain.copy_(gain)
        self.offset.copy_(mean[:2] / scale - ((mean[2:] / scale)[:, None] @ gain)[:, 0])


def _power(matrices: Tensor, exponent: float) -> Tensor:
    values, vectors = torch.linalg.eigh(matrices.double())
    return torch.matmul(vectors * values.clamp(min=1e-6)[:, None] ** exponent, vectors.mT).float()
