"""Windows' refusals, imitated: no file can be replaced while it is read, nor read while it is replaced."""

from itertools import cycle, repeat
from pathlib import Path

import pytest

from cyclegan import CycleganError, files
from cyclegan.training.run import Run


def refuse(monkeypatch, method, refusals):
    real = getattr(Path, method)

    def shared(path, *target):
        if (target or [path])[0].name == "status.json" and next(refusals):
            raise PermissionError(13, "Access is denied")
        return real(path, *target)

    monkeypatch.setattr(Path, method, shared)


def test_a_run_goes_on_while_the_page_reads_its_status(train, monkeypatch):
    monkeypatch.setattr(files, "SHARING_PATIENCE_S", 5)
    for method in ("replace", "read_bytes"):
        refuse(monkeypatch, method, cycle([True, True, False]))
    status, folder = train("run", "--steps", 2)
    recorded = Run(folder).recorded_status()
    assert (status, recorded.state, recorded.device) == (0, "finished", "CPU")


def test_a_lasting_refusal_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SHARING_PATIENCE_S", 0.1)
    refuse(monkeypatch, "replace", repeat(True))
    with pytest.raises(CycleganError, match="access is denied"):
        Run(tmp_path).update_status(state="training")
    assert list(tmp_path.iterdir()) == []
