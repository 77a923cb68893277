"""What an engine is given and what it gives back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError
from cyclegan.models.catalogue import Model
from cyclegan.options import Options
from cyclegan.song.harmony import Chords
from cyclegan.song.song import Mask, Song


@dataclass(frozen=True, eq=False)
class Scope:
    """A song and the options, with the bars and tracks that those name looked up."""

    analysis: Analysis
    options: Options
    players: tuple[str, ...] = ()  # the names of the new band, if there is one

    @cached_property
    def beats(self) -> range:
        """Of the chosen bars."""
        return self.beats_of(self.options.bars)

    def beats_of(self, bars: tuple[int, int | None] | None) -> range:
        song, grid = self.analysis.song, self.analysis.grid
        if bars is None:
            return range(len(grid.beat_steps))
        if bars[0] > (last := grid.bars_in(song)):
            raise CycleganError(f"{song.name}: there is no bar {bars[0]}; the song has {last}.")
        chosen = grid.bar_beats[bars[0] - 1 : None if bars[1] is None else bars[1] + 1]
        return range(chosen[0], chosen[-1])

    @cached_property
    def kept_parts(self) -> frozenset[int]:
        return self._parts("keep")

    @cached_property
    def muted_parts(self) -> frozenset[int]:
        return self._parts("mute")

    @cached_property
    def muted_players(self) -> frozenset[str]:
        """In lower case. Where a track has a player's name, it is the arranger's player that is meant, or the track."""
        muted = {track.casefold() for track, action in self.options.tracks if action == "mute"}
        tracks = {part.label.casefold() for part in self.analysis.song.parts if not self.options.is_arranged}
        return frozenset(muted & {name.casefold() for name in self.players} - tracks)

    @cached_property
    def audible(self) -> Song:
        """The song without what is muted."""
        song, muted = self.analysis.song, self.muted_parts

        def without_muted() -> Song:
            notes = song.notes[~(np.isin(song.notes["part"], list(muted)) & self._in_bars(song))]
            if not len(notes):
                raise CycleganError(f"{song.name}: every track is muted.")
            return replace(song, notes=notes)

        return song.memo.recall(("muted", self.analysis.grid, muted, self.beats), without_muted) if muted else song

    def may_change(self, song: Song) -> Mask:
        """The notes inside the chosen bars that are not on a kept track."""
        return np.asarray(self._in_bars(song) & ~np.isin(song.notes["part"], list(self.kept_parts)))

    def _in_bars(self, song: Song) -> Mask:
        """A note played a little ahead of a bar line belongs to the bar after it."""
        grid = self.analysis.grid
        step = grid.nearest_step(song.notes["start"]).clip(max=grid.steps - 1)
        return np.asarray((step >= grid.first_steps[self.beats.start]) & (step < grid.first_steps[self.beats.stop]))

    def _parts(self, action: str) -> frozenset[int]:
        tracks = [track for track, chosen in self.options.tracks if chosen == action]
        tracks = [track for track in tracks if track.casefold() not in self.muted_players]
        return frozenset(part for track in tracks for part in self.analysis.song.parts_called(track))


@dataclass(frozen=True, eq=False)
class Draft:
    """An engine's notes, before they are performed. Those that it kept from the song still have their `origin`."""

    song: Song
    source: str
    target: str
    engine: str  # as a title names it
    judge: Model  # whose classifier knows the source and the target
    model: Model | None = None  # the CycleGAN that wrote it, if one did
    remarks: tuple[str, ...] = ()
    chords: Chords | None = None  # as the new band plays them, if they are not the song's
    transpose: int = 0
