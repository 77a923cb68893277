"""All that it takes to make a take, as plain data."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from pydantic import AfterValidator

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError, explaining
from cyclegan.models.style_names import AUTO, SUFFIX
from cyclegan.options import REARRANGE
from cyclegan.pipeline import analyse, round_trip, transfer
from cyclegan.project.edits import Edits
from cyclegan.project.library import Library
from cyclegan.project.settings import BROUGHT, CORRECTIONS, Settings, engine_options, read_settings
from cyclegan.project.touches import Touches
from cyclegan.redrum import suited_drums
from cyclegan.song.song import Song
from cyclegan.take import Transfer

CheckedSettings = Annotated[Settings, AfterValidator(read_settings)]


@dataclass(frozen=True)
class Request:
    settings: CheckedSettings
    edits: Edits = Edits()
    touches: Touches = field(default_factory=Touches)
    is_round_trip: bool = False

    @property
    def is_arranged(self) -> bool:
        return bool(self.settings["engine"] == REARRANGE)

    def analysis(self, song: Song) -> Analysis:
        return self.edits.applied(analyse(song, **{name: self.settings[name] for name in CORRECTIONS}))

    def played(self, song: Song, library: Library) -> Transfer:
        analysis, options = self.analysis(song), engine_options(self.settings)
        if not self.is_arranged:
            model = library.own_model(key) if (key := self.settings["model"]) else None
            options["drums"] = options["drums"] or (
                suited_drums(analysis, options["to"]) if options["strength"] else "keep"
            )
            options["plain"] |= self.is_round_trip
            result = transfer(analysis, model=model, **options)
            return round_trip(result) if self.is_round_trip else result
        with self._style(library) as style:
            return transfer(analysis, style=style, **self.touches.on(options, analysis, library))

    def for_those_who_play(self, song: Song, library: Library) -> "Request":
        """Without what was asked of players who have left with their section's style."""
        if not (self.touches.muted or self.touches.redo):
            return self
        untouched = replace(self, touches=replace(self.touches, muted=(), redo=()))
        return replace(self, touches=self.touches.among(untouched.played(song, library).scope.players))

    @contextmanager
    def _style(self, library: Library) -> Iterator[Any]:
        name, brought = self.settings["style"] or AUTO, self.settings["brought"]
        if name != BROUGHT:
            yield name if name == AUTO else library.style_name(name)
            return
        if brought is None:
            raise CycleganError("Bring a song or a file to take the style from, or choose a style.")
        with explaining("write a temporary file"), TemporaryDirectory() as folder:
            (path := Path(folder, brought["name"] + SUFFIX)).write_bytes(brought["text"].encode(errors="replace"))
            yield path
