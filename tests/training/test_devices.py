"""No GPU takes part: the driver's tool is a script, and torch is told that it sees cards."""

import subprocess
import sys

import pytest
import torch

from cyclegan import CycleganError
from cyclegan.cli import main
from cyclegan.gan.recipe import PRESETS
from cyclegan.training import device, nvidia
from cyclegan.training.device import choose_device
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.processes import Processes
from demo import jobs
from tests.machines import with_nvidia_smi

pytestmark = pytest.mark.skipif(
    torch.cuda.is_available() or torch.backends.mps.is_available(), reason="needs a machine with no GPU"
)
GTX_1080 = "echo 'NVIDIA GeForce GTX 1080, 6.1, 580.95.05'"


@pytest.fixture
def driver(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return lambda script: monkeypatch.setenv("PATH", with_nvidia_smi(tmp_path / "bin", script)["PATH"])


@pytest.fixture
def two_cards(driver, monkeypatch):
    """They are reported as available, and really fail at their first operation."""
    driver(GTX_1080)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        (GTX_1080, "--torch-backend=cu126"),
        ("echo 'Tesla V100-SXM2-16GB, 7.0, 535.1'", "--torch-backend=cu126"),
        ("echo 'NVIDIA GeForce RTX 3060, 8.6, 552.22'", "--torch-backend=cu126"),
        ("echo 'NVIDIA GeForce RTX 4070, 8.9, 581.57'", "--torch-backend=cu130"),
        ("echo 'NVIDIA GeForce RTX 5080, 12.0, 572.16'", "current driver"),
        ("echo 'Tesla K80, 3.7, 470.2'", "too old for any"),
        ("echo 'Driver/library version mismatch'; exit 18", "not running"),
    ],
)
def test_an_unusable_card_is_named_with_its_remedy(script, advice, driver, capsys):
    driver(script)
    assert main(["device"]) == 0
    *problem, found = capsys.readouterr().out.splitlines()
    assert advice in problem[-1]
    assert found == "Device found: CPU."


def test_a_card_without_a_driver_is_found_on_the_bus(driver, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(nvidia, "PCI_DEVICES", tmp_path)
    assert nvidia.unusable_card() == ""
    (card := tmp_path / "0000:01:00.0").mkdir()
    (card / "vendor").write_text("0x10de\n")
    (card / "class").write_text("0x030000\n")
    assert "driver is missing" in nvidia.unusable_card()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert nvidia.unusable_card() == ""


def test_training_says_once_why_it_is_on_the_cpu(driver, train, capsys):
    driver(GTX_1080)
    assert train("auto", "--steps", 1, "--device", "auto")[0] == 0
    assert capsys.readouterr().err.count(f"{sys.executable} -m uv pip install") == 1
    assert train("cpu", "--steps", 1)[0] == 0
    assert "GTX" not in capsys.readouterr().err
    status, folder = train("cuda", "--steps", 1, "--device", "cuda")
    assert (status, folder.exists()) == (1, False)
    assert "cannot use the NVIDIA GeForce GTX 1080" in capsys.readouterr().err


def test_a_device_that_fails_is_never_picked(two_cards, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    said = []
    assert choose_device("auto", said.append) == torch.device("cpu")
    assert "cu126" in said[0]
    for name, cause in (
        ("cuda:1", "cu126"),
        ("cuda:2", "no device cuda:2"),
        ("mps", "no device"),
        ("tpu", "no device"),
    ):
        with pytest.raises(CycleganError, match=cause):
            choose_device(name)


def test_a_full_card_is_passed_over_and_not_blamed_on_the_build(two_cards, monkeypatch):
    def try_out(tried):
        if tried == torch.device("cuda", 0):
            raise RuntimeError("CUDA error: out of memory")

    monkeypatch.setattr(device, "_try_out", try_out)
    assert choose_device() == choose_device("cuda") == torch.device("cuda", 1)
    with pytest.raises(CycleganError, match="no memory free"):
        choose_device("cuda:0")


def test_under_torchrun_each_process_takes_its_own_card(two_cards, monkeypatch):
    monkeypatch.setattr(device, "_try_out", lambda tried: None)
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert choose_device() == torch.device("cuda", 1)


@pytest.mark.parametrize(("name", "layout"), [("mps", torch.contiguous_format), ("cpu", torch.channels_last)])
def test_channels_last_stays_off_mps(name, layout, monkeypatch):
    def move(networks, target, memory_format):
        raise LookupError(memory_format)

    monkeypatch.setattr(torch.nn.ModuleDict, "to", move)
    with pytest.raises(LookupError, match=str(layout)):
        Trainer(PRESETS["studio"], [], torch.device(name), Processes())


def test_windows_words_for_a_lack_of_memory(train, monkeypatch, capsys):
    def step(*_):
        raise RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 4294967296 bytes.")

    monkeypatch.setattr(Trainer, "step", step)
    assert train("run", "--steps", 2)[0] == 1
    assert "smaller --batch" in capsys.readouterr().err


def test_on_windows_a_job_gets_a_hidden_console_of_its_own(monkeypatch):
    flags = {"DETACHED_PROCESS": 0x8, "CREATE_NEW_PROCESS_GROUP": 0x200, "CREATE_NO_WINDOW": 0x8000000}
    with monkeypatch.context() as windows:
        for name, value in flags.items():
            windows.setattr(subprocess, name, value, raising=False)
        windows.setattr(subprocess, "Popen", lambda command, creationflags, **_: creationflags)
        windows.setattr(sys, "platform", "win32")
        given = jobs.spawn(["device"], subprocess.DEVNULL)
    assert given == flags["CREATE_NO_WINDOW"] | flags["CREATE_NEW_PROCESS_GROUP"]
