"""A run is a folder. Everything that anyone needs to know about it is read from there, without torch."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cyclegan.data.dataset import Genre, fit_for_training, load_genre
from cyclegan.errors import CycleganError, explaining
from cyclegan.files import patiently, replacing, write_json
from cyclegan.gan.recipe import NETWORK_SETTINGS, Recipe, stored_recipe
from cyclegan.models.card import check_genre_names

FORMAT = 3
ACTIVE = ("queued", "starting", "training")
POLL_S = 0.25


@dataclass(frozen=True)
class Settings:
    genres: tuple[str, ...]  # A, B and, for the full variant, C
    recipe: Recipe
    device: str = "auto"
    continues: str = ""  # the run whose weights this one started from

    def __post_init__(self) -> None:
        check_genre_names(list(self.genres))
        if (self.recipe.variant == "full") != (len(self.genres) == 3):
            raise CycleganError("The full variant needs a third genre (--extra), and only the full variant takes one.")


@dataclass(frozen=True)
class Status:
    state: str = "new"  # one of ACTIVE, or new, stopped, finished or failed
    phase: str = ""  # classifier, compiling or generators
    step: int = 0
    progress: float = 0.0
    seconds_left: float | None = None
    steps_per_s: float | None = None
    gpu_memory_gb: float | None = None
    device: str = ""
    message: str = ""
    queued_at: float = 0.0

    def describe(self) -> str:
        """Where an active run stands."""
        if self.phase == "compiling":
            return "compiling for the GPU, up to two minutes"
        facts = ["training the classifier" if self.phase == "classifier" else f"step {self.step:,}"]
        if self.steps_per_s is not None:
            facts.append(f"{self.steps_per_s:.3g} steps/s")
        if self.seconds_left is not None:
            facts.append(f"{timedelta(seconds=round(self.seconds_left))} left")
        if self.gpu_memory_gb is not None:
            facts.append(f"{self.gpu_memory_gb:.1f} GB of GPU memory")
        return ", ".join(facts)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkpoint = folder / "checkpoint.safetensors"
        self.starting_weights = folder / "start.safetensors"
        self.log = folder / "log.txt"
        self.stop_request = folder / "stop"
        self._lock_path = folder / "lock"

    @staticmethod
    def create(folder: Path, settings: Settings, genres: Sequence[Genre], start_from: "Run | None" = None) -> "Run":
        check_unused(folder)
        if start_from is not None:
            _check_same_networks(start_from, settings)
            settings = replace(settings, continues=start_from.folder.name)
        run = Run(folder)
        genres = fit_for_training(genres, settings.genres)
        try:
            for index, genre in enumerate(genres):
                genre.save(folder / "data" / f"{index}.npz")
            if start_from is not None:
                with replacing(run.starting_weights) as scratch:
                    shutil.copyfile(start_from.checkpoint, scratch)
            write_json(folder / "settings.json", {"format": FORMAT, **asdict(settings)})
        except BaseException:  # Half a run could be neither resumed nor replaced. The folder was empty before.
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return run

    @cached_property
    def settings(self) -> Settings:
        try:
            values = json.loads((self.folder / "settings.json").read_bytes())
            if (version := values["format"]) not in range(1, FORMAT + 1):
                raise CycleganError(
                    f"{self.folder}: the run has format {version}, and this version reads 1 to {FORMAT}."
                )
            recipe = stored_recipe(values["recipe"], version)
            return Settings(tuple(values["genres"]), recipe, values["device"], values["continues"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise CycleganError(f"{self.folder}: this is not a run folder, or its settings.json is damaged.") from error

    def genres(self) -> list[Genre]:
        return [load_genre(self.folder / "data" / f"{index}.npz") for index in range(len(self.settings.genres))]

    def sample(self, step: int, source: str, side: str) -> Path:
        """`source` is a or b; `side` is before or after."""
        return self.folder / "samples" / f"{step:07d}-{source}-{side}.mid"

    def recorded_status(self) -> Status:
        """As last written; a killed process leaves it looking active."""
        try:
            return Status(**json.loads(patiently((self.folder / "status.json").read_bytes)))
        except (OSError, ValueError, TypeError):
            return Status()

    def update_status(self, **changes: Any) -> Status:
        status = replace(self.recorded_status(), **changes)
        write_json(self.folder / "status.json", asdict(status))
        return status

    def append_metrics(self, row: dict[str, Any]) -> None:
        # The newline comes first, so that a line cut short by a full disk cannot spoil the next.
        with (
            explaining(f"write {self.folder / 'metrics.jsonl'}"),
            (self.folder / "metrics.jsonl").open("a", encoding="utf-8") as file,
        ):
            file.write("\n" * (file.tell() > 0) + json.dumps(row))

    def metrics(self) -> list[dict[str, Any]]:
        """Without the rows that a resume from an earlier checkpoint has superseded."""
        rows: list[dict[str, Any]] = []
        with suppress(OSError):
            for line in (self.folder / "metrics.jsonl").read_bytes().splitlines():
                with suppress(ValueError):
                    row = json.loads(line)
                    while rows and rows[-1]["step"] > row["step"]:
                        rows.pop()
                    rows.append(row)
        return rows

    def is_locked(self) -> bool:
        """The system drops the lock when its process dies, so unlike a process id it cannot go stale."""
        try:
            if self._lock_path.exists():
                with FileLock(self._lock_path, timeout=0.05):
                    pass
        except Timeout:
            return True
        return False

    @contextmanager
    def owned(self) -> Iterator[None]:
        """Held by the one process that trains this run. An error becomes the run's status."""
        lock = FileLock(self._lock_path, timeout=2)
        with explaining(f"write in {self.folder}"):
            try:
                lock.acquire()
            except Timeout:
                raise CycleganError(f"{self.folder}: this run is being trained by another process.") from None
        try:
            for leftover in self.folder.rglob(".*.part"):
                leftover.unlink()
            yield
        except CycleganError as error:
            with suppress(CycleganError):
                self.update_status(state="failed", message=str(error))
            raise
        finally:
            self.stop_request.unlink(missing_ok=True)
            lock.release()

    def wait_for_turn(self) -> bool:
        """Until no run in the same parent folder is ahead. False if a stop was asked for meanwhile."""
        status = self.recorded_status()
        mine = (
            status.queued_at
            if status.state == "queued"
            else self.update_status(state="queued", queued_at=time.time()).queued_at
        )
        while not self.stop_request.exists():
            with FileLock(self.folder.parent / ".turn"):
                others = [Run(path) for path in self.folder.parent.iterdir() if path.is_dir() and path != self.folder]
                statuses = [
                    status for run in others if (status := run.recorded_status()).state in ACTIVE and run.is_locked()
                ]
                if all(status.state == "queued" and status.queued_at > mine for status in statuses):
                    self.update_status(state="starting")
                    return True
            time.sleep(POLL_S)
        self.update_status(state="stopped")
        return False


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CycleganError(f"{folder} already exists; choose another folder, or go on with --resume.")


def _check_same_networks(earlier: Run, settings: Settings) -> None:
    old, new = earlier.settings, settings
    if not earlier.checkpoint.exists():
        raise CycleganError(f"{earlier.folder}: this run has no checkpoint to start from.")
    if old.genres[:2] != new.genres[:2]:
        raise CycleganError(f"{earlier.folder}: to start from this run, use its genres in its order.")
    needed = {name: getattr(old.recipe, name) for name in NETWORK_SETTINGS}
    if lines := [
        f"{name} = {json.dumps(value)}" for name, value in needed.items() if value != getattr(new.recipe, name)
    ]:
        raise CycleganError(f"{earlier.folder}: to start from this run, the recipe needs {'; '.join(lines)}.")
