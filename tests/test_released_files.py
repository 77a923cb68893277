"""`cases/project-format-1.cyclegan` and `cases/style-format-1.toml` are as release 2.0.0 wrote them."""

import io
import json
import tomllib
import zipfile

from cyclegan import transfer
from cyclegan.arranger.style import SIGNS
from cyclegan.arranger.style_file import read_style
from cyclegan.arranger.style_writer import style_text
from cyclegan.formats.midi import read_midi
from cyclegan.project.file import project_bytes, read_project
from cyclegan.project.library import Library
from cyclegan.project.mixer import Fader
from cyclegan.project.open_project import OpenProject
from demo.project_view import project_view
from tests.songs import CASES, POP, players

PROJECT, STYLE = CASES / "project-format-1.cyclegan", CASES / "style-format-1.toml"


def as_far_as(new, old):
    """Without the fields that later releases add."""
    if isinstance(old, dict):
        return {key: as_far_as(new[key], old[key]) for key in old}
    return [as_far_as(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


def test_a_released_project_loses_nothing():
    with zipfile.ZipFile(PROJECT) as old, zipfile.ZipFile(io.BytesIO(project_bytes(read_project(PROJECT)))) as new:
        facts = json.loads(old.read("project.json"))
        assert as_far_as(json.loads(new.read("project.json")), facts) == facts
        assert [name for name in old.namelist() if name.endswith(".mid") and new.read(name) != old.read(name)] == []


def test_a_released_project_is_shown_and_goes_on():
    opened = OpenProject.of(project := read_project(PROJECT), Library())
    view = project_view(opened)
    assert [(take["number"], take["kind"]) for take in view["takes"]] == [
        (1, "restyle"),
        (2, "round trip"),
        (3, "re-arrange"),
        (8, "re-arrange"),
    ]
    assert (view["shown"], view["compared"], view["takes"][0]["name"]) == (8, 3, "Première «A»")
    assert [chord["beats"] for chord in view["editor"]["sheet"]["chords"] if chord["symbol"] == "D♭7"] == [
        [9, 11],
        [11, 13],
    ]
    assert project.faders == {"Bass": Fader(-6), "Piano": Fader(is_muted=True), "Melody": Fader(3, is_solo=True)}
    for take in project.takes:
        assert len(opened.pair(None, take.number).song.notes) == len(read_midi(take.midi).notes)
    later = opened.after({"do": "show", "take": 3}).after({"do": "touch", "touch": {"do": "another"}}).project
    assert {"Guitar", "Strings"} & set(players(later.take(9).midi))  # of the style that it brought


def test_a_released_style_loses_nothing_and_plays():
    style, values = read_style(STYLE), tomllib.loads(STYLE.read_text("utf-8"))
    assert as_far_as(tomllib.loads(style_text(style)), values) == values
    assert {line.plays for line in style.lines.values()} == set(SIGNS)
    assert {"Melody", "Piano", "Bass", "Drums"} <= set(players(transfer(POP, "jazz", style=STYLE).midi))
