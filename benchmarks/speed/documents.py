"""Scores and projects. The API has neither."""

from functools import partial

from benchmarks.app import open_file, time_score, time_to_rolls
from benchmarks.speed.bench import ENGINES, TO, Bench
from benchmarks.speed.timing import Rows, Timing, module, timed
from cyclegan import Transfer
from cyclegan.files import write_bytes
from cyclegan.options import REARRANGE
from cyclegan.project import SUFFIX
from cyclegan.project.file import project_bytes, read_project
from cyclegan.project.library import Library
from cyclegan.project.open_project import OpenProject
from cyclegan.project.project import Project


def scores(bench: Bench) -> Rows:
    """From a take, except on the command line. Restyle's has every player of the song, and is the larger."""
    takes: list[Transfer] = []

    def new_take(style: str | None) -> None:
        takes[:] = [bench.take(style)]

    def saved(name: str) -> None:
        takes[0].save(bench.out(name))

    for name, style in ENGINES.items():
        written = timed(partial(saved, "score.musicxml"), partial(new_take, style))
        yield f"{name}, MusicXML: Python", Timing(written)
        bench.visit(style)
        bench.open()
        time_to_rolls(bench.app.page)
        yield f"{name}, first page of the score: page", Timing(time_score(bench.app.page))
        bench.app.leave()
    style = ENGINES["Re-arrange"]
    yield "Re-arrange, PDF: Python", Timing(timed(partial(saved, "score.pdf"), partial(new_take, style)))
    yield "Re-arrange, PDF: command line, from the song", Timing(timed(bench.command(style, "--score")))


def projects(bench: Bench) -> Rows:
    """With a take of each engine. Opening plays the one that is shown again, for all that MIDI cannot hold."""
    opened, path = (
        OpenProject.of(Project(bench.song.name, bench.song.read_bytes()), Library()),
        bench.out(f"work{SUFFIX}"),
    )
    for settings in ({"to": TO}, {"engine": REARRANGE, "style": ENGINES["Re-arrange"]}):
        opened = opened.after({"do": "set", "settings": settings}).after({"do": "transfer"})
    shown = opened.project.shown
    yield "Project, save: Python", Timing(timed(lambda: write_bytes(path, project_bytes(opened.project))))
    reopened = timed(lambda: OpenProject.of(read_project(path), Library()).pair(None, shown))
    yield "Project, open: Python", Timing(reopened)
    command = module("cyclegan", "project", path, "--force", "-o", bench.out("out.mid"))
    yield "Project, a take as MIDI: command line", Timing(timed(command))
    yield "Project, open: page", Timing(timed(partial(open_file, bench.app.page, path), bench.app.visit))
    bench.app.leave()
