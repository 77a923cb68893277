"""Transfers need no torch, so it may be absent. Whatever does need it asks here first."""

from importlib import import_module

from cyclegan.errors import CycleganError


def require_torch(work: str) -> None:
    try:
        import_module("torch")
    except (ImportError, OSError) as error:
        absent = isinstance(error, ModuleNotFoundError) and error.name == "torch"
        why = (
            "is not installed; pip has none for Intel Macs, Windows on Arm or a Python newer than its last release"
            if absent
            else f"is installed but does not load ({' '.join(str(error).split())})"
        )
        raise CycleganError(f"{work} needs PyTorch, which {why}.") from error
