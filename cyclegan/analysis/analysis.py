"""All that is known about a song, each thing worked out when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from cyclegan.analysis.beat_network import BeatNetwork
from cyclegan.analysis.find_grid import find_grid
from cyclegan.analysis.genre import Verdict, genre_probabilities, verdict
from cyclegan.analysis.melody import melody_notes, melody_part
from cyclegan.errors import CycleganError
from cyclegan.models.catalogue import Model
from cyclegan.networks.weights import shipped_weights
from cyclegan.options import Corrections
from cyclegan.song.grid import Grid
from cyclegan.song.regrid import adjusted, without_silent_pickup
from cyclegan.song.song import NEW, Mask, Song

Finding = TypeVar("Finding")

GRID = ("downbeat_shift", "tempo_factor")
TUNE = (*GRID, "melody")


def finding(*corrections: str) -> Callable[[Callable[["Analysis"], Finding]], cached_property[Finding]]:
    """A cached property that all analyses of a song share, as long as they agree on these corrections."""

    def decorate(find: Callable[["Analysis"], Finding]) -> cached_property[Finding]:
        @wraps(find)
        def recall(self: "Analysis") -> Finding:
            key = (find, self.known_grid, *(getattr(self.corrections, name) for name in corrections))
            return self.song.memo.recall(key, lambda: find(self))

        return cached_property(recall)

    return decorate


@dataclass(frozen=True, eq=False)
class Analysis:
    song: Song
    corrections: Corrections = Corrections()
    known_grid: Grid | None = None  # spares the search, for music whose bars are certain

    def corrected(self, **corrections: Any) -> "Analysis":
        return replace(self, corrections=self.corrections.changed(**corrections))

    @finding()
    def _uncorrected_grid(self) -> Grid:
        return find_grid(self.song, lambda song: BeatNetwork(shipped_weights("beats")).listen(song))

    @finding(*GRID)
    def grid(self) -> Grid:
        grid = self.known_grid or self._uncorrected_grid
        grid = adjusted(grid, self.corrections.downbeat_shift, self.corrections.tempo_factor)
        return without_silent_pickup(grid, self.song)

    @finding(*TUNE)
    def melody_part(self) -> int | None:
        """The part that carries the tune, or None where the tune is the top line."""
        song, chosen = self.song, self.corrections.melody
        if chosen == "top":
            return None
        if chosen in ("auto", "none"):  # An unprotected tune is still the tune.
            return melody_part(song, self.grid)
        part = song.parts_called(chosen)[0]
        if song.parts[part].kind != "pitched":
            raise CycleganError(f"{song.name}: track {chosen} has no pitched notes, so it cannot be the melody.")
        return part

    @finding(*TUNE)
    def tune(self) -> Mask:
        """Which of `song.notes` are the tune."""
        return melody_notes(self.song, self.grid, self.melody_part)

    def tune_in(self, version: Song) -> Mask:
        """The same for a song that was made from this one."""
        origin = version.notes["origin"]
        return np.asarray(self.tune[origin] & (origin != NEW))

    @cached_property
    def genre(self) -> dict[str, float]:
        """Probabilities of the shipped genres; empty without pitched notes."""
        return genre_probabilities(self.song, self.grid)

    def verdict(self, model: Model) -> Verdict:
        return verdict(self.song, self.grid, model)

    @property
    def tracks(self) -> list[dict[str, Any]]:
        """As `inspect` and the page list them."""
        counts = np.bincount(self.song.notes["part"], minlength=len(self.song.parts))
        return [
            {
                "number": index + 1,
                "name": part.label,
                "instrument": part.instrument,
                "program": part.program,
                "kind": part.kind,
                "notes": int(counts[index]),
                "melody": index == self.melody_part,
            }
            for index, part in enumerate(self.song.parts)
        ]
