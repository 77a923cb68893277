import json
import subprocess
import sys
import time
import zipfile
from dataclasses import replace

import pytest
import soundfile

from cyclegan import CycleganError, analyse, transfer
from cyclegan.cli import main
from cyclegan.project import file
from cyclegan.project.file import project_bytes, read_project
from cyclegan.project.library import Library
from cyclegan.project.open_project import OpenProject
from cyclegan.project.project import Project
from tests.songs import JAZZ, POP, ROOT

CHART = "bar 3\n| Db |"
STEPS = (
    {"do": "edit", "edit": {"do": "chart", "text": CHART}},
    {"do": "set", "settings": {"engine": "re-arrange"}},
    {"do": "transfer"},
    {"do": "touch", "touch": {"do": "section", "sections": [1], "style": "bossa"}},
    {"do": "touch", "touch": {"do": "redo", "player": None, "bars": "2-15"}},
    {"do": "name", "take": 1, "name": "Première"},
    {"do": "star", "take": 1, "isStarred": True},
    {"do": "set", "settings": {"engine": "restyle", "bars": [2, 9], "tracks": {"2": "keep"}}},
    {"do": "round trip"},
    {"do": "show", "take": 3},
)


@pytest.fixture(scope="module")
def project():
    opened = OpenProject.of(Project(POP.name, POP.read_bytes()), Library())
    for step in STEPS:
        opened = opened.after(step)
    return opened.project


@pytest.fixture
def path(project, tmp_path):
    (path := tmp_path / "song.cyclegan").write_bytes(project_bytes(project))
    return path


def rewrite(path, change=lambda facts: None, **members):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    change(facts := json.loads(files["project.json"]))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (files | {"project.json": json.dumps(facts)} | members).items():
            archive.writestr(name, data)


def test_a_project_reads_back_as_it_was_and_its_takes_play_again(project, path):
    assert (read := read_project(path)) == project
    opened = OpenProject.of(read, Library())
    assert [opened.pair(None, take.number).result.midi for take in read.takes] == [take.midi for take in project.takes]


def test_a_take_keeps_its_notes_when_its_request_gives_others(project):
    other = replace(project.take(1), midi=transfer(POP, "pop", style="dance").midi)
    version = OpenProject.of(project.with_take(other), Library()).pair(None, 1).after
    assert version.result is None
    assert len(version.song.notes) == len(analyse(other.midi).song.notes)
    assert "as it was saved" in version.warnings[-1]


@pytest.mark.parametrize(
    "change",
    [
        lambda facts: facts.pop("takes"),
        lambda facts: facts.update(shown=9),
        lambda facts: facts.update(name="x" * 256),
        lambda facts: facts["takes"][0].update(name="x" * 256),
        lambda facts: facts["edits"].update(chords=[[0, 1, "C"]] * 60_001),
        lambda facts: facts["takes"][0]["request"]["touches"].update(sections=dict.fromkeys(range(1001), "bossa")),
        lambda facts: facts.update(last_number=1),
        lambda facts: facts["takes"].append(facts["takes"][0]),
        lambda facts: facts["takes"][0].update(number="../song"),
        lambda facts: facts["settings"].update(strength="much"),
        lambda facts: facts["edits"].update(cuts=[float("nan")]),
    ],
)
def test_a_damaged_project_is_refused_in_a_sentence(path, change):
    rewrite(path, change)
    with pytest.raises(CycleganError, match=r"^song.cyclegan: this is not a project, or it is damaged\.$"):
        read_project(path)


def test_another_format_and_too_much_are_refused(project, path, monkeypatch):
    rewrite(path, lambda facts: facts.update(format=2))
    with pytest.raises(CycleganError, match="has format 2, and this version reads 1"):
        read_project(path)
    rewrite(path, padding=bytes(file.MOST_BYTES))
    assert path.stat().st_size < 1_000_000
    with pytest.raises(CycleganError, match="up to 1,000 takes and 100 MB"):
        read_project(path)
    monkeypatch.setattr(file, "MOST_TAKES", 3)
    with pytest.raises(CycleganError, match="delete some takes first"):
        project_bytes(project)


def test_a_project_names_no_file(path):
    style = str(ROOT / "assets" / "styles" / "stride.toml")
    model = str(ROOT / "checkpoints" / "jazz-pop-base.json")
    for settings in ({"style": style}, {"engine": "restyle", "model": model}):
        rewrite(path, lambda facts, settings=settings: facts["settings"].update(settings))
        with pytest.raises(CycleganError, match="There is no style|no longer exists"):
            OpenProject.of(read_project(path), Library()).after({"do": "transfer"})


SAVING = """
import sys
from pathlib import Path
from cyclegan.project.library import Library
from demo.saved_project import SavedProject
saved = SavedProject.read(Path(sys.argv[1]), Library())
for step in range(10**6):
    saved.act({"do": "name", "take": 2, "name": str(step)})
    print(step, flush=True)
"""


def test_a_kill_while_saving_leaves_a_whole_project(project, path):
    path.write_bytes(project_bytes(project.with_take(replace(project.take(4), midi=bytes(20_000_000)))))
    with subprocess.Popen([sys.executable, "-c", SAVING, path], cwd=ROOT, stdout=subprocess.PIPE, text=True) as saving:
        saving.stdout.readline()
        deadline = time.monotonic() + 60
        while not list(path.parent.glob(".*.part")):  # Until it is in the middle of a write.
            assert time.monotonic() < deadline
        saving.kill()
        confirmed = len(saving.stdout.read().split())
    assert int(read_project(path).take(2).name) in (confirmed, confirmed + 1)


def test_the_command_line_opens_a_project(project, path, tmp_path, capsys):
    def run(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    listing = run("project", path)[1].splitlines()
    assert (listing[0], len(listing)) == (POP.name, 5)
    assert listing[1].startswith("  1 * Première: pop → jazz, swing")
    for flags, expected in (
        ([], project.take(3).midi),
        (["--take", 1], project.take(1).midi),
        (["--take", 0], project.midi),
    ):
        run("project", path, "-o", out := tmp_path / "out.mid", "--force", *flags)
        assert out.read_bytes() == expected
    run("project", path, "-o", tmp_path / "out.wav")
    assert soundfile.info(tmp_path / "out.wav").duration > 38
    assert run("project", path, "-o", out, "--take", 9) == (1, "", "There is no take 9.\n")
    assert run("project", JAZZ)[2] == f"{JAZZ.name}: this is not a project, or it is damaged.\n"

    assert run("chart", path)[1] == analyse(POP, chords=CHART).chart
    assert "Db" in [chord["symbol"] for chord in json.loads(run("inspect", path, "--json")[1])["chords"]]
    run("transfer", path, "--to", "pop", "--style", "dance", "--melody", 3, "-o", out, "--force")
    assert out.read_bytes() == transfer(POP, "pop", style="dance", chords=CHART, melody=3).midi
