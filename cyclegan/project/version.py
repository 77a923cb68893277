"""The song or one of its takes, ready to be shown, heard and saved."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError
from cyclegan.formats.midi import read_midi
from cyclegan.notation.sheet import Sheet
from cyclegan.project.library import Library
from cyclegan.project.project import Take
from cyclegan.render.picture import draw_songs
from cyclegan.song.song import Song
from cyclegan.take import Transfer
from cyclegan.title import take_stem

AS_SAVED = "Take {} is as it was saved. Its model, its style or this program has changed since, so it has no scores."


@dataclass(frozen=True, eq=False)
class Version:
    analysis: Analysis  # of the song
    song: Song
    take: Take | None = None
    result: Transfer | None = None  # while the take's request still gives the take's notes

    @cached_property
    def own_analysis(self) -> Analysis:
        """What is heard in these very notes, on the song's bars."""
        return Analysis(self.song, known_grid=self.analysis.grid) if self.take else self.analysis

    @cached_property
    def sheet(self) -> Sheet:
        return self.result.sheet if self.result else Sheet.of(self.own_analysis)

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.result:
            return self.result.warnings
        return (*self.analysis.warnings, *([AS_SAVED.format(self.take.number)] if self.take else ()))

    @property
    def title(self) -> str:
        return f"Take {self.take.number} ({self.take.name or self.take.title})" if self.take else "Original"

    @property
    def stem(self) -> str:
        return take_stem(self.analysis.song, (self.take.name or self.take.title) if self.take else "original")


@dataclass(frozen=True)
class Pair:
    """Two versions side by side, as `save_take` takes them."""

    before: Version
    after: Version

    @property
    def result(self) -> Transfer | None:
        """The engine's own account of what changed, which holds only against the song."""
        return None if self.before.take else self.after.result

    @property
    def original(self) -> Song:
        return self.before.song

    @property
    def song(self) -> Song:
        return self.after.song

    @property
    def sheet(self) -> Sheet:
        return self.after.sheet

    def picture(self, kind: str) -> bytes:
        if self.result:
            return self.result.picture(kind)
        panels = [(version.title, version.song) for version in dict.fromkeys((self.before, self.after))]
        return draw_songs(panels, self.after.analysis.grid, kind)


def version_of(song: Song, take: Take, library: Library, result: Transfer | None = None) -> Version:
    """Without a `result`, the take's request is played again, for all that MIDI cannot hold."""
    with suppress(CycleganError):
        if (result := result or take.request.played(song, library)).midi == take.midi:
            return Version(result.analysis, result.song, take, result)
    return Version(take.request.analysis(song), read_midi(take.midi, song.name), take)
