"""What a score or a chart says outright, and so is not guessed."""

from dataclasses import dataclass, field

from cyclegan.song.harmony import Chord, Key


@dataclass(frozen=True)
class Stated:
    """The song's time signatures are stated too. Chords and keys are by the tick at which they start, in order."""

    file: bytes = field(repr=False)  # MIDI cannot hold all this, so the file is what a project keeps.
    title: str = ""
    composer: str = ""
    chords: tuple[tuple[int, Chord | None], ...] = ()
    keys: tuple[tuple[int, Key], ...] = ()
    tune_tracks: tuple[int, ...] | None = None  # None where it does not say

    @property
    def is_chart(self) -> bool:
        return self.tune_tracks == ()
