"""The choices that steer a transfer, checked once for the page, the command line and Python."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from cyclegan.analysis.melody import melody_part
from cyclegan.errors import CycleganError
from cyclegan.models.card import VARIANTS
from cyclegan.models.catalogue import DEFAULT_VARIANT
from cyclegan.song.grid import Grid
from cyclegan.song.song import Song

ACTIONS = ("transfer", "keep", "mute")
BANDS = ("original", "piano", "ensemble")
MELODY_CHOICES = ("auto", "top", "none")
TEMPO_FACTORS = (0.5, 1, 2)
MOST_STRENGTH, MOST_SHIFT_BEATS = 2, 16

Track = int | str  # a number from 1, as `inspect` lists them, or a name


@dataclass(frozen=True)
class Steering:
    variant: str = DEFAULT_VARIANT
    strength: float = 1.0
    plain: bool = False
    feel: float = 1.0
    band: str = "original"
    tracks: Mapping[Track, str] = field(default_factory=dict)
    melody: Track = "auto"
    bars: tuple[int, int | None] | None = None
    downbeat_shift: float = 0.0
    tempo_factor: float = 1.0

    def __post_init__(self) -> None:
        ranges = {
            "strength": (0, MOST_STRENGTH),
            "feel": (0, 1),
            "downbeat_shift": (-MOST_SHIFT_BEATS, MOST_SHIFT_BEATS),
        }
        for name, (low, high) in ranges.items():
            if not (isinstance(value := getattr(self, name), int | float) and low <= value <= high):
                raise CycleganError(f"The {name.replace('_', ' ')} must be from {low} to {high}, not {value}.")
        choices = [
            ("variant", self.variant, VARIANTS),
            ("band", self.band, BANDS),
            ("tempo factor", self.tempo_factor, TEMPO_FACTORS),
        ]
        for name, chosen, allowed in [
            *choices,
            *(("action for a track", action, ACTIONS) for action in self.tracks.values()),
        ]:
            if chosen not in allowed:
                raise CycleganError(f"The {name} must be one of {', '.join(map(str, allowed))}, not {chosen}.")
        if self.bars is not None and not 1 <= self.bars[0] <= (self.bars[0] if self.bars[1] is None else self.bars[1]):
            raise CycleganError(
                f"Bars {self.bars[0]} to {self.bars[1] or 'the end'} are no range; bars count up from 1."
            )

    def parts(self, song: Song, action: str) -> frozenset[int]:
        return frozenset(
            part for track, chosen in self.tracks.items() if chosen == action for part in _find_parts(song, track)
        )

    def melody_choice(self, song: Song, grid: Grid) -> int | Literal["top", "none"]:
        """A part's index, the top line, or no protection."""
        if self.melody == "none":
            return "none"
        if self.melody == "top":
            return "top"
        if self.melody == "auto":
            return "top" if (part := melody_part(song, grid)) is None else part
        part = _find_parts(song, self.melody)[0]
        if song.parts[part].kind != "pitched":
            raise CycleganError(f"{song.name}: track {self.melody} has no pitched notes, so it cannot be the melody.")
        return part

    def beats(self, song: Song, grid: Grid) -> range:
        if self.bars is None:
            return range(len(grid.beat_steps))
        if self.bars[0] > (last := grid.bars_in(song)):
            raise CycleganError(f"{song.name}: there is no bar {self.bars[0]}; the song has {last}.")
        return range(
            grid.bar_beats[self.bars[0] - 1],
            grid.bar_beats[min(self.bars[1] or len(grid.bar_beats), len(grid.bar_beats) - 1)],
        )


def track_list(song: Song, grid: Grid) -> list[dict[str, Any]]:
    melody, counts = melody_part(song, grid), np.bincount(song.notes["part"], minlength=len(song.parts))
    return [
        {
            "number": index + 1,
            "name": part.label,
            "instrument": part.instrument,
            "program": part.program,
            "kind": part.kind,
            "notes": int(counts[index]),
            "melody": index == melody,
        }
        for index, part in enumerate(song.parts)
    ]


def _find_parts(song: Song, track: Track) -> list[int]:
    if str(track).isdecimal() and 1 <= int(track) <= len(song.parts):
        return [int(track) - 1]
    if named := [index for index, part in enumerate(song.parts) if part.label.casefold() == str(track).casefold()]:
        return named
    raise CycleganError(f"{song.name}: there is no track {track}; give a name or a number from 1 to {len(song.parts)}.")
