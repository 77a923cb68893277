"""Say where training would run, and what keeps it off an NVIDIA card."""

import argparse

from cyclegan.needs_torch import require_torch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> int:
    require_torch("Training")
    from cyclegan.training.device import choose_device, describe_device

    print(f"Device found: {describe_device(choose_device(say=print))}.")
    return 0
