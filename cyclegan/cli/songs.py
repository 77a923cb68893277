"""A command's input as an analysis. A project stands for its song, as it was corrected there."""

from cyclegan.analysis.analysis import Analysis
from cyclegan.formats.batch import SongFile
from cyclegan.options import Corrections
from cyclegan.project import is_project_name


def analysed(song: SongFile, corrections: Corrections) -> Analysis:
    """Corrections that the flags give replace a project's of the same kind."""
    if not is_project_name(song.file.name):
        return Analysis(song.read(), corrections)
    from cyclegan.project.file import read_project
    from cyclegan.project.library import Library
    from cyclegan.project.open_project import OpenProject

    defaults = Corrections().as_keywords()
    given = {name: value for name, value in corrections.as_keywords().items() if value != defaults[name]}
    return OpenProject.of(read_project(song.file), Library()).analysis.corrected(**given)
