"""The one training loop: the classifier first, then the generators, with nothing lost if it is cut short."""

import gc
import math
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial

import torch
from torch import Tensor

from cyclegan.evaluation.scores import mean_of, merit
from cyclegan.gan.trainable import Terms
from cyclegan.training.checkpoint import load_checkpoint, save_checkpoint
from cyclegan.training.device import choose_device, describe_device, is_out_of_memory, peak_memory_gb
from cyclegan.training.faults import DIVERGED, OUT_OF_MEMORY, SILENT
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.gan.validation import Validation
from cyclegan.training.processes import Processes
from cyclegan.training.run import Run, Status
from cyclegan.training.threads import Threads, run_threads

REPORT_EVERY_S, CHECKPOINT_EVERY_S = 2.0, 30.0
VALIDATE_AT = (0.03, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0)
FEWEST_STEPS_BETWEEN_VALIDATIONS = 100
CLASSIFIER_STEPS_PER_MINUTE, CLASSIFIER_SHARE = 150, 0.2
SILENT_BELOW, SILENT_STEPS = 0.02, 2000
CONVERGED_GAIN, CONVERGED_EPOCHS = 0.01, 3


@dataclass
class Progress:
    """Saved with each checkpoint."""

    step: int  # counts up from minus the classifier's steps, so the generators start at 0
    seconds: float = 0.0
    classifier_seconds: float = 0.0
    validations: int = 0
    validated_step: int = 0
    best_merit: float | None = None
    silent_steps: int = 0
    epoch_cycle_sum: float = 0.0
    epoch_cycle_losses: list[float] = field(default_factory=list)


class _CompiledStepFailed(Exception):
    """Its message is the first line of the cause."""


def train(
    run: Run,
    device_name: str,
    processes: Processes,
    compiled: bool | None = None,
    on_status: Callable[[Status], None] = lambda status: None,
    say: Callable[[str], None] = lambda line: None,
) -> None:
    """Trains from the run's checkpoint, or from the start, until it is finished or asked to stop.

    `compiled` defaults to CUDA only: on a CPU the compiled step is the slower one.
    """
    device = choose_device(device_name, say)
    try:
        with _stop_signals() as interrupted, run_threads(device, bool(run.settings.recipe.minutes)) as threads:
            loop = partial(_Loop, run, device, processes, threads, on_status)
            try:
                return loop(device.type == "cuda" if compiled is None else compiled).go(interrupted)
            except _CompiledStepFailed as cause:
                say(f"Compiling failed, so training goes on without it, more slowly ({cause}).")
            # The step may be half done, so start again from the checkpoint, with the failed attempt's memory free.
            torch.compiler.reset()
            gc.collect()
            _reclaim_stop_signals()
            return loop(False).go(interrupted)
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise OUT_OF_MEMORY.error() from error
        raise


def _reclaim_stop_signals() -> None:
    """The compiler's native libraries may have put in their own handlers."""
    for number in _stop_signal_numbers():
        signal.signal(number, signal.getsignal(number))


def _stop_signal_numbers() -> tuple[signal.Signals, ...]:
    return (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    """Ctrl-C and a polite kill end the step in hand first."""
    interrupted = threading.Event()
    previous = {number: signal.signal(number, lambda *_: interrupted.set()) for number in _stop_signal_numbers()}
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class _Loop:
    def __init__(
        self,
        run: Run,
        device: torch.device,
        processes: Processes,
        threads: Threads,
        on_status: Callable[[Status], None],
        compiled: bool,
    ) -> None:
        self.run, self.processes, self.on_status, self.recipe = run, processes, on_status, run.settings.recipe
        self.device, self.threads = device, threads
        genres = run.genres()
        self.trainer = Trainer(self.recipe, [genre.splits["train"] for genre in genres], self.device, processes)
        self.validation = Validation(run, genres, self.trainer)
        recipe = self.recipe
        self.steps = recipe.steps or (0 if recipe.minutes else recipe.epochs * self.trainer.steps_per_epoch)
        affordable = self.steps or math.ceil(recipe.minutes * CLASSIFIER_STEPS_PER_MINUTE)
        self.classifier_steps = 0 if run.settings.continues else min(recipe.classifier_steps, affordable)
        self.progress = Progress(-self.classifier_steps)
        self.sums: dict[str, Tensor | float] = defaultdict(float)
        self.summed_steps = 0
        self.must_compile = compiled

        if processes.from_main(run.checkpoint.exists()):
            self.progress = Progress(**load_checkpoint(run.checkpoint, self.trainer.networks, self.trainer.optimisers))
        elif run.settings.continues:
            load_checkpoint(run.starting_weights, self.trainer.networks, {}, strict=False)
        if processes.is_main and not run.checkpoint.exists():
            self.validation.keep_classifier(measured=bool(run.settings.continues))
            self.validation.keep_generators({}, self._training_facts())
            self._checkpoint()
        self.reported_at = self.saved_at = self.clock = time.monotonic()

    def go(self, interrupted: threading.Event) -> None:
        self._publish(state="training", device=describe_device(self.device), message="")
        while True:
            stop, fraction = self.processes.from_main(
                (interrupted.is_set() or self.run.stop_request.exists(), self._fraction())
            )
            if stop or fraction >= 1:
                break
            self._step(fraction)
            if time.monotonic() - self.reported_at > REPORT_EVERY_S:
                self._report()
            if not self.processes.is_main:
                continue
            # Just after a head start, the generators are still the ones that the run was to improve on.
            last = max(self.progress.validated_step, 2 * self.recipe.head_start)
            rested = self.progress.step >= last + FEWEST_STEPS_BETWEEN_VALIDATIONS
            if rested and VALIDATE_AT[self.progress.validations] <= self._fraction() < 1:
                self._validate()
            if time.monotonic() - self.saved_at > CHECKPOINT_EVERY_S:
                self._checkpoint()
        if self.processes.is_main:
            self._finish(finished=fraction >= 1)

    def _step(self, fraction: float) -> None:
        progress, trainer = self.progress, self.trainer
        terms: Terms
        if progress.step < 0:
            with self.threads.step():
                terms = trainer.classifier_step(progress.step + self.classifier_steps, self.classifier_steps)
        elif self.must_compile:
            if self.processes.is_main:
                self._checkpoint()  # To go on from, should compiling fail.
            self._publish()
            terms, self.must_compile = self._generators_step(fraction), False
            self.clock = self.reported_at = self.saved_at = time.monotonic()  # It uses up none of the run's minutes.
            _reclaim_stop_signals()
        else:
            terms = self._generators_step(fraction)
        for name, term in terms.items():
            self.sums[name] = self.sums[name] + term
        self.summed_steps += 1
        progress.step += 1
        now = time.monotonic()
        took_s, self.clock = now - self.clock, now
        progress.seconds += took_s
        if progress.step < 0 and not self.steps:
            progress.step = self.processes.from_main(max(progress.step, self._classifier_step_due(took_s)))
        if progress.step == 0:
            progress.classifier_seconds = progress.seconds
            self.threads.start_round()
            self._report()
            if self.processes.is_main:
                self.validation.keep_classifier(measured=True)
        elif progress.step > 0 and self.recipe.epochs and progress.step % trainer.steps_per_epoch == 0:
            self._report()
            progress.epoch_cycle_losses.append(progress.epoch_cycle_sum / trainer.steps_per_epoch)
            progress.epoch_cycle_sum = 0.0

    def _classifier_step_due(self, step_s: float) -> int:
        """A slow machine skips steps, so that the learning rate still runs its course within the classifier's share."""
        used = (self.progress.seconds + step_s) / (CLASSIFIER_SHARE * 60 * self.recipe.minutes)
        return min(int(used * self.classifier_steps) - self.classifier_steps, 0)

    def _generators_step(self, fraction: float) -> Terms:
        try:
            if self.must_compile:
                self.trainer.compile()
            with self.threads.step():
                return self.trainer.step(self.progress.step, fraction)
        except Exception as error:  # Compilers raise anything. A fault that is not theirs comes again without them.
            if not (self.must_compile or self.trainer.compiled):
                raise
            cause = getattr(error, "inner_exception", error)
            raise _CompiledStepFailed(f"{type(cause).__name__}: {cause}".splitlines()[0].rstrip(".: ")) from error

    def _fraction(self) -> float:
        """Of the generators' training."""
        progress = self.progress
        if progress.step <= 0:
            return 0.0
        # A generator that starts by copying has its best cycle loss before it has learned to transfer anything.
        if not self.recipe.copy_steps and has_converged(progress.epoch_cycle_losses):
            return 1.0
        if self.steps:
            return progress.step / self.steps
        return (progress.seconds - progress.classifier_seconds) / max(
            60 * self.recipe.minutes - progress.classifier_seconds, 1
        )

    def _report(self) -> None:
        """The only place that reads the losses, and so waits for the device."""
        if not self.summed_steps:
            return
        progress, count = self.progress, self.summed_steps
        means = {name: float(total) / count for name, total in self.sums.items()}
        rate = count / max(time.monotonic() - self.reported_at, 1e-6)
        self.sums, self.summed_steps, self.reported_at = defaultdict(float), 0, time.monotonic()
        if not all(map(math.isfinite, means.values())):
            raise DIVERGED.error()
        progress.epoch_cycle_sum += count * means.get("cycle", 0)
        progress.silent_steps = progress.silent_steps + count if means.get("loudness", 1) < SILENT_BELOW else 0
        if progress.silent_steps > SILENT_STEPS:
            raise SILENT.error()
        if self.processes.is_main:
            self.run.append_metrics({"step": progress.step, "seconds": round(progress.seconds, 1), "losses": means})
        left_s = (self.steps - progress.step) / rate if self.steps else 60 * self.recipe.minutes - progress.seconds
        self._publish(steps_per_s=rate, seconds_left=max(left_s, 0), gpu_memory_gb=peak_memory_gb(self.device))

    def _validate(self) -> None:
        self._report()
        progress = self.progress
        scores = self.validation.score(progress.step)
        if progress.best_merit is None or merit(scores) > progress.best_merit:
            self.validation.keep_generators(scores, self._training_facts())
            progress.best_merit = merit(scores)
        means = {
            name: mean_of(scores["directions"], name)
            for name in ("strength", "heard_as_target", "chroma", "melody_kept", "distance_left")
        }
        self.run.append_metrics(
            {
                "step": progress.step,
                "seconds": round(progress.seconds, 1),
                "validation": means | {"merit": merit(scores)},
            }
        )
        progress.validated_step = progress.step
        progress.validations = min(sum(point <= self._fraction() for point in VALIDATE_AT), len(VALIDATE_AT) - 1)
        self._checkpoint()  # Or a resume could forget the best score, and put a worse model in its place.
        self.reported_at = time.monotonic()

    def _checkpoint(self) -> None:
        self._report()  # Weights that have just gone bad must not replace a good checkpoint.
        save_checkpoint(self.run.checkpoint, self.trainer.networks, self.trainer.optimisers, asdict(self.progress))
        self.saved_at = time.monotonic()

    def _finish(self, finished: bool) -> None:
        if finished:
            self._validate()
        else:
            self._checkpoint()
            # There is no time for a validation; the best so far stands, or else what has been learned.
            if self.progress.step < 0:
                self.validation.keep_classifier(measured=False)
            elif self.progress.best_merit is None:
                self.validation.keep_generators({}, self._training_facts())
        self._publish(
            state="finished" if finished else "stopped", seconds_left=None, steps_per_s=None, gpu_memory_gb=None
        )

    def _publish(self, **changes: object) -> None:
        if self.processes.is_main:
            step, seconds = self.progress.step, self.progress.seconds
            done = (
                (step + self.classifier_steps) / (self.steps + self.classifier_steps)
                if self.steps
                else seconds / 60 / self.recipe.minutes
            )
            done = 1.0 if self._fraction() >= 1 else min(done, 1.0)
            phase = "classifier" if step < 0 else "compiling" if self.must_compile else "generators"
            self.on_status(self.run.update_status(phase=phase, step=max(step, 0), progress=done, **changes))

    def _training_facts(self) -> dict[str, object]:
        return {
            "step": max(self.progress.step, 0),
            "minutes": round(self.progress.seconds / 60, 1),
            "device": describe_device(self.device),
        }


def has_converged(epoch_cycle_losses: list[float]) -> bool:
    """The paper's early stop: three epochs without a cycle loss 1 % under the best before them."""
    earlier, recent = epoch_cycle_losses[:-CONVERGED_EPOCHS], epoch_cycle_losses[-CONVERGED_EPOCHS:]
    return bool(earlier) and min(recent) > (1 - CONVERGED_GAIN) * min(earlier)
