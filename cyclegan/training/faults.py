"""The ways in which a run fails through its settings. The terminal and the page each word the remedy their way."""

from dataclasses import dataclass
from typing import Literal

from cyclegan.errors import CycleganError


@dataclass(frozen=True)
class Fault:
    cause: str
    remedies: tuple[tuple[Literal["lower", "smaller", "higher"], str], ...]  # which way to move which setting
    may_pass: bool = False  # so that resuming with the same settings is worth a try

    def error(self) -> CycleganError:
        flags = " or ".join(f"a {way} --{setting.replace('_', '-')}" for way, setting in self.remedies)
        return CycleganError(f"{self.cause}; train again with {flags}{', or close other programs' * self.may_pass}.")


DIVERGED = Fault("The loss is no longer a number", (("lower", "learning_rate"),))
SILENT = Fault("A generator has collapsed to silence", (("higher", "sigma_d"), ("lower", "learning_rate")))
OUT_OF_MEMORY = Fault("The device ran out of memory", (("smaller", "batch"),), may_pass=True)


def fault_in(message: str) -> Fault | None:
    """From a failed run's status, whichever release wrote it."""
    return next((fault for fault in (DIVERGED, SILENT, OUT_OF_MEMORY) if message.startswith(fault.cause)), None)
