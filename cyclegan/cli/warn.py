"""What a command says about a song on standard error."""

import sys
from collections.abc import Iterable

from cyclegan.analysis.analysis import Analysis


def warn(analysis: Analysis, warnings: Iterable[str]) -> None:
    sys.stderr.write(warning_lines(analysis, warnings))


def warning_lines(analysis: Analysis, warnings: Iterable[str]) -> str:
    guessed = [analysis.grid.describe(analysis.song)] * analysis.grid.is_guess
    return "".join(f"{analysis.song.name}: {warning}\n" for warning in (*warnings, *guessed))
