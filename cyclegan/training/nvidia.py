"""What to do about an NVIDIA card that torch cannot use. The driver is asked, since torch may not see the card."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

PCI_DEVICES, NVIDIA_VENDOR, DISPLAY_CLASS = Path("/sys/bus/pci/devices"), "0x10de", "0x03"
# Compute capabilities: CUDA 12.6 builds serve 5.0 to 9.0, and later ones 7.5 and up.
OLDEST_CARD, OLDEST_FOR_CUDA_13, NEWEST_FOR_CUDA_12_6 = 5.0, 7.5, 9.0
DRIVER_FOR_CUDA_12, DRIVER_FOR_CUDA_13 = 525, 580
UPDATE_DRIVER = "Install NVIDIA's current driver, and restart."


def unusable_card() -> str:
    """The card and the remedy; empty where there is no card, or the user has hidden it."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return ""
    query = ["nvidia-smi", "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=20, check=True).stdout
        name, capability, driver = answer.splitlines()[0].rsplit(", ", 2)
        remedy = _remedy(float(capability), int(driver.partition(".")[0]))
    except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
        if isinstance(error, FileNotFoundError) and not _is_on_the_bus():
            return ""
        return f"There is an NVIDIA card, but its driver is missing, too old or not running. {UPDATE_DRIVER}"
    return f"PyTorch cannot use the {name}. {remedy}"


def _remedy(capability: float, driver: int) -> str:
    if capability < OLDEST_CARD:
        return "It is too old for any current build."
    if driver < (DRIVER_FOR_CUDA_13 if capability > NEWEST_FOR_CUDA_12_6 else DRIVER_FOR_CUDA_12):
        return UPDATE_DRIVER
    build = "cu126" if capability < OLDEST_FOR_CUDA_13 or driver < DRIVER_FOR_CUDA_13 else "cu130"
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    python = join([sys.executable])
    return (
        f"To install a build that can, run:\n{python} -m pip install uv\n"
        f"{python} -m uv pip install --reinstall-package torch --torch-backend={build} torch"
    )


def _is_on_the_bus() -> bool:
    """Linux lists a card even without its driver."""
    with suppress(OSError):
        return any(
            (device / "vendor").read_text().startswith(NVIDIA_VENDOR)
            and (device / "class").read_text().startswith(DISPLAY_CLASS)
            for device in PCI_DEVICES.iterdir()
        )
    return False
