"""What a command says about a song on standard error."""

import sys
from collections.abc import Iterable

from cyclegan.analysis.analysis import Analysis


def warn(analysis: Analysis, warnings: Iterable[str]) -> None:
    guessed = [analysis.grid.describe(analysis.song)] * analysis.grid.is_guess
    for warning in (*warnings, *guessed):
        print(f"{analysis.song.name}: {warning}", file=sys.stderr)
