"""A one-line progress bar. Training has to run where only torch, numpy and safetensors are installed."""

import sys
import time

WIDTH = 24
EVERY_S_ON_A_TERMINAL, EVERY_S_IN_A_LOG = 0.1, 5.0


class ProgressBar:
    def __init__(self) -> None:
        self._shown_at = 0.0
        self._live = sys.stderr.isatty()

    def show(self, fraction: float, text: str) -> None:
        if (
            time.monotonic() - self._shown_at < (EVERY_S_ON_A_TERMINAL if self._live else EVERY_S_IN_A_LOG)
            and fraction < 1
        ):
            return
        self._shown_at = time.monotonic()
        line = f"[{'#' * int(fraction * WIDTH):{WIDTH}}] {fraction:4.0%} {text}"
        print(f"\r{line}\x1b[K" if self._live else line, end="" if self._live else "\n", file=sys.stderr, flush=True)

    def say(self, line: str) -> None:
        """A line that stays, above the bar."""
        print(f"\r{line}\x1b[K" if self._live else line, file=sys.stderr, flush=True)

    def count(self, done: int, total: int, remark: str = "") -> None:
        self.show(done / total, f"{done:,} of {total:,} files" + f", {remark}" * bool(remark))

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *error: object) -> None:
        if self._live and self._shown_at:
            print(file=sys.stderr)
