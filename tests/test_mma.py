"""The benchmarks' comparison is fair only if MMA plays the sheet's chords at the sheet's beats."""

import shutil
from dataclasses import replace

import pytest

from benchmarks import mma
from benchmarks.arranger import as_analysed, checked
from cyclegan import analyse
from cyclegan.formats.midi import write_midi
from cyclegan.formats.symbols import read_symbol
from cyclegan.song.harmony import Span
from tests.songs import POP


@pytest.mark.skipif(not shutil.which("mma"), reason="needs MMA")
def test_mma_plays_every_kind_of_chord_where_the_sheet_has_it():
    symbols = [f"{('C', 'F#', 'Bb')[index % 3]}{kind}" for index, kind in enumerate([*mma.KINDS, "7alt", "m7/E"])]
    chords = [Span(2 * index, 2 * index + 2, read_symbol(text)) for index, text in enumerate(symbols)]
    sheet = replace(as_analysed(analyse(POP)), chords=chords)
    checks = checked(write_midi(mma.played_by_mma(sheet, mma.BALLAD).song), sheet)
    for passed, of in (checks.tune_intact(), checks.third_heard()):
        assert passed >= 0.9 * of > 0
