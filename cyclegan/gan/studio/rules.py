"""The musical rules that a studio generator works under, in training and in use alike."""

from abc import ABC, abstractmethod

from cyclegan.gan.roll import MIDDLE_C
from cyclegan.gan.studio.cells import sustain
from cyclegan.gan.studio.view import View
from cyclegan.networks.arrays import Array, library

HARMONY_REACH, SILENCE_REACH = 12, 2  # steps
LOW_E, ALWAYS_OPEN_BELOW = 4, MIDDLE_C + 8


class Rules(ABC):
    """Read off one source. One strike makes a whole note, so the generator decides about notes and not cells."""

    view: View
    open: Array  # the cells that may sound

    @abstractmethod
    def decode(self, logits: Array) -> tuple[Array, Array]:
        """(batch, 2, steps, 84) logits of "strike" and "hold" to a binary roll, and the strikes that were put back.

        The gradient is that of the same rules applied to probabilities, so it knows what each makes of a decision.
        """

    def finished(self, roll: Array, logits: Array) -> Array:
        """After the last pass."""
        return roll


def written(onsets: Array, holds: Array) -> Array:
    return library(onsets).stack([sustain(onsets, holds), onsets], 1)


def is_learning(logits: Array) -> bool:
    return bool(getattr(logits, "requires_grad", False))


def with_gradient_of(roll: Array, expected: Array) -> Array:
    return roll + (expected - expected.detach())
