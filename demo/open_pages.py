"""What the server remembers for each open page: its song, its takes and their audio."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cyclegan.analysis.analysis import Analysis
from cyclegan.formats.midi import read_file
from cyclegan.render.audio import Rendering
from cyclegan.song.song import Song
from cyclegan.take import Transfer

from .edits import History
from .touches import Touches

MOST_PAGES, MOST_TAKES, MOST_RENDERINGS = 48, 12, 4


@dataclass(frozen=True)
class Take:
    """A song in the player, with its transfer once there is one. Knowing the token is what grants access."""

    analysis: Analysis
    result: Transfer | None = None
    soundfont: Path | None = None
    label: str = ""
    asked: Mapping[str, Any] = field(default_factory=dict)  # the options that the page's controls gave
    touches: Touches = field(default_factory=Touches)
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))

    @property
    def song(self) -> Song:
        return self.analysis.song


class OpenPage:
    def __init__(self) -> None:
        self.takes: list[Take] = []
        self.shown: Take | None = None  # in the player
        self.history = History()
        self._file: Path | None = None
        self._song: Song | None = None
        self._renderings: OrderedDict[tuple[Song, Path | None], Rendering] = OrderedDict()
        self._lock = threading.Lock()

    def song(self, file: Path) -> Song:
        """The same object while the file stays, so that the work done on it is reused."""
        with self._lock:
            if self._song is None or file != self._file:
                self._song, self._file, self.history = read_file(file), file, History()
            return self._song

    def can_correct(self, take: Take) -> bool:
        """Not a batch's first song, nor a sample from training."""
        return take.song is self._song

    def add(self, take: Take) -> None:
        """Earlier takes of the same song stay, for comparison."""
        with self._lock:
            self.takes = [*(old for old in self.takes if old.song is take.song and old.result), take][-MOST_TAKES:]

    def renderings(self, take: Take) -> list[Rendering]:
        """Before and after, started on first use."""
        keys = [(song, take.soundfont) for song in (take.song, take.result.song if take.result else take.song)]
        with self._lock:
            for key in keys:
                if key not in self._renderings:
                    self._renderings[key] = Rendering(*key)
                self._renderings.move_to_end(key)
            while len(self._renderings) > MOST_RENDERINGS:
                self._renderings.popitem(last=False)[1].close()
            return [self._renderings[key] for key in keys]

    def close(self) -> None:
        with self._lock:
            while self._renderings:
                self._renderings.popitem()[1].close()


class OpenPages:
    def __init__(self) -> None:
        self._open_pages: OrderedDict[tuple[str | None, str], OpenPage] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, session: str | None, tab: str = "transfer") -> OpenPage:
        with self._lock:
            open_page = self._open_pages.setdefault((session, tab), OpenPage())
            self._open_pages.move_to_end((session, tab))
            if len(self._open_pages) > MOST_PAGES:
                self._open_pages.popitem(last=False)[1].close()
            return open_page

    def leave(self, session: str | None) -> None:
        with self._lock:
            for key in [key for key in self._open_pages if key[0] == session]:
                self._open_pages.pop(key).close()

    def find(self, token: str) -> tuple[OpenPage, Take] | None:
        with self._lock:
            return next(
                (
                    (open_page, take)
                    for open_page in self._open_pages.values()
                    for take in open_page.takes
                    if take.token == token
                ),
                None,
            )
