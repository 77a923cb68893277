import runpy
import shutil

import pytest

from cyclegan import analyse
from tests.songs import ROOT

EXAMPLES = ROOT / "assets" / "examples"


def test_the_examples_are_what_their_script_writes(tmp_path):
    runpy.run_path(shutil.copy(EXAMPLES / "arrange.py", tmp_path), run_name="__main__")
    written, shipped = ({path.name: path.read_bytes() for path in one.glob("*.mid")} for one in (tmp_path, EXAMPLES))
    assert written == shipped


@pytest.mark.parametrize(
    ("name", "beats", "tonic", "is_minor", "tune_notes"),
    [
        ("daisy-bell", 3, 5, False, 51),
        ("greensleeves", 3, 9, True, 70),
        ("londonderry-air", 4, 0, False, 90),
        ("swing-low", 4, 5, False, 95),
    ],
)
def test_an_example_is_heard_as_it_was_written(name, beats, tonic, is_minor, tune_notes):
    heard = analyse(EXAMPLES / f"{name}.mid")
    assert (heard.grid.origin, heard.grid.meter.numerator) == ("file", beats)
    assert (heard.key.tonic, heard.key.is_minor, heard.tune.sum()) == (tonic, is_minor, tune_notes)
