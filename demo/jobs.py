"""Training in the background: each job is the `train` command in a process of its own, known only by its run folder."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import psutil

import cyclegan
from cyclegan.errors import CycleganError
from cyclegan.files import user_folder, write_json
from cyclegan.training.faults import fault_in
from cyclegan.training.run import ACTIVE, Run, Status

STOP_PATIENCE_S = 7.0
LOG_TAIL_BYTES = 4000
DAMAGE = re.compile(r"is damaged|has format \d")
# A hidden console of its own. With none at all, a venv's launcher opens one, and closing that kills the run.
WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP", "BELOW_NORMAL_PRIORITY_CLASS")
# A job is active from its status being written to its process id being noted; nobody may look in between.
_launching = threading.RLock()


def all_runs() -> dict[str, Run]:
    """Newest first."""
    found = sorted(user_folder("runs").glob("*/settings.json"), key=lambda path: -path.stat().st_mtime)
    return {path.parent.name: Run(path.parent) for path in found}


def find_run(name: str | None) -> Run:
    if (run := all_runs().get(name or "")) is None:
        raise CycleganError("That run no longer exists.")
    return run


def spawn(arguments: list[str], output: IO[Any], threads: int | None = None) -> "subprocess.Popen[bytes]":
    """A command of ours, out of the app's way: it outlives the app, yields the CPU to it and leaves it a core."""
    threads = threads or max((psutil.cpu_count(logical=False) or 2) - 1, 1)
    environment = {"OMP_NUM_THREADS": str(threads)} | dict(os.environ)
    environment |= {
        "PYTHONUTF8": "1",
        "PYTHONPATH": os.pathsep.join([str(Path(cyclegan.__file__).parent.parent), *sys.path[1:]]),
    }
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "cyclegan", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        env=environment,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in WINDOWS_FLAGS),
    )
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, process.pid, 19)
    return process


def output_of(arguments: list[str], meanwhile: Callable[[str], None] = lambda output: None) -> str:
    """Waits for a command. If it fails, its last line is the error. If `meanwhile` raises, the command is ended."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder) / "output").open("wb") as file:
        process = spawn(arguments, file)
        try:
            while process.poll() is None:
                meanwhile(log.read_text("utf-8", "replace"))
                time.sleep(0.1)
        finally:
            process.kill()
            process.wait()
        output = log.read_text("utf-8", "replace").strip()
    if process.returncode:
        raise CycleganError(output.rpartition("\n")[2] or "The work was killed, by someone or for want of memory.")
    return output


def can_start(run: Run) -> bool:
    """Not one that would only fail again, from the same checkpoint with the same settings."""
    now = status(run)
    if now.state != "failed":
        return now.state in ("new", "stopped")
    fault = fault_in(now.message)
    return fault.may_pass if fault else not DAMAGE.search(now.message)


def start(run: Run) -> None:
    """Starts a new run or resumes an old one, behind any that are ahead."""
    with _launching:
        if (state := status(run).state) in (*ACTIVE, "finished"):
            raise CycleganError(f"This run is already {state}.")
        if not can_start(run):
            raise CycleganError("This run would fail again in the same way.")
        threads = None if run.settings.recipe.minutes else 1  # As from a terminal, so that the run resumes exactly.
        run.stop_request.unlink(missing_ok=True)
        run.update_status(state="queued", queued_at=time.time(), message="", steps_per_s=None, seconds_left=None)
        with run.log.open("ab") as log:
            process = spawn(["train", f"--resume={run.folder}", "--queue"], log, threads)
        write_json(run.folder / "job.json", {"pid": process.pid, "started": psutil.Process(process.pid).create_time()})
    threading.Thread(target=process.wait, daemon=True).start()  # Or it would linger as a zombie.


def stop(run: Run) -> None:
    """Asks first. A process that is stuck in a long step is killed, and its last checkpoint stands."""
    if status(run).state not in ACTIVE:
        return
    run.stop_request.touch()
    deadline = time.monotonic() + STOP_PATIENCE_S
    while _is_alive(run) and time.monotonic() < deadline:
        time.sleep(0.1)
    with _launching:
        if process := _process(run):
            with suppress(psutil.Error):
                process.kill()
                process.wait(2)
        if not _is_alive(run):
            run.stop_request.unlink(missing_ok=True)
            if run.recorded_status().state in ACTIVE:
                run.update_status(state="stopped")


def is_stopping(run: Run) -> bool:
    return run.stop_request.exists() and status(run).state in ACTIVE


def status(run: Run) -> Status:
    with _launching:
        if run.recorded_status().state not in ACTIVE or _is_alive(run):
            return run.recorded_status()
        last = run.recorded_status()  # Read again: it may have finished just now.
        return replace(last, state="failed", message=_cause_of_death(run)) if last.state in ACTIVE else last


def log_tail(run: Run) -> str:
    try:
        with run.log.open("rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES, 0))
            return "\n".join(log.read().decode(errors="replace").splitlines()[-12:])
    except OSError:
        return ""


def _is_alive(run: Run) -> bool:
    return _process(run) is not None or run.is_locked()


def _process(run: Run) -> psutil.Process | None:
    """The job's process. One that merely has its id started at another time."""
    with suppress(OSError, ValueError, KeyError, psutil.Error):
        job = json.loads((run.folder / "job.json").read_bytes())
        process = psutil.Process(job["pid"])
        if abs(process.create_time() - job["started"]) < 0.01 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _cause_of_death(run: Run) -> str:
    last_line = log_tail(run).rpartition("\n")[2]
    if "Error" in last_line.partition(":")[0] or last_line.startswith("Cannot "):
        return f"The training process crashed: {last_line}"
    return "The training process was killed, by someone or by the system for want of memory, or the machine restarted."
