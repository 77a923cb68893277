"""All that is known about a song, each thing worked out when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any

import numpy as np

from cyclegan.analysis.beat_network import BeatNetwork
from cyclegan.analysis.chord_network import ChordLogits, listen_for_chords
from cyclegan.analysis.chords import recognised_chords
from cyclegan.analysis.corrections import named_notes, with_chords
from cyclegan.analysis.facts import harmony_facts, note_facts, song_facts, song_warnings
from cyclegan.analysis.find_grid import find_grid
from cyclegan.analysis.form import found_sections
from cyclegan.analysis.genre import Verdict, genre_probabilities, verdict
from cyclegan.analysis.harmonise import harmonised
from cyclegan.analysis.heard import Heard, heard_notes
from cyclegan.analysis.key import found_keys, main_key
from cyclegan.analysis.stated import on_beats
from cyclegan.analysis.tune import (
    is_bare_tune,
    lead_instrument,
    likeliest_of_each_attack,
    tune_line,
    with_benefit_of_doubt,
)
from cyclegan.analysis.tune_features import Clock
from cyclegan.analysis.tune_hints import with_hints
from cyclegan.analysis.tune_network import line_chances
from cyclegan.errors import CycleganError
from cyclegan.formats.chart_reader import Chart, read_chart
from cyclegan.formats.chart_writer import write_chart
from cyclegan.gan.roll import top_line_notes
from cyclegan.models.catalogue import Model
from cyclegan.networks.cores import at_once
from cyclegan.networks.weights import shipped_weights
from cyclegan.options import Corrections
from cyclegan.song.grid import Grid, written_grid
from cyclegan.song.harmony import Chords, Key, Keys, Section, Span
from cyclegan.song.regrid import adjusted, without_silent_pickup
from cyclegan.song.song import NEW, Floats, Mask, Song
from cyclegan.song.sounding import Sounding, sounding_notes

GRID = ("downbeat_shift", "tempo_factor")
TUNE = (*GRID, "melody")


def finding[Finding](*corrections: str) -> Callable[[Callable[["Analysis"], Finding]], cached_property[Finding]]:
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

    def __post_init__(self) -> None:
        """A chart or a note that does not fit the song is refused now, whether or not an engine asks for it."""
        _ = self._own_chart, self._own_tune

    def corrected(self, **corrections: Any) -> "Analysis":
        return replace(self, corrections=self.corrections.changed(**corrections))

    @finding()
    def _uncorrected_grid(self) -> Grid:
        if self.song.stated:
            return written_grid(self.song)
        return find_grid(self.song, lambda song: BeatNetwork(shipped_weights("beats")).listen(song))

    @finding(*GRID)
    def grid(self) -> Grid:
        grid = self.known_grid or self._uncorrected_grid
        grid = adjusted(grid, self.corrections.downbeat_shift, self.corrections.tempo_factor)
        return without_silent_pickup(grid, self.song)

    @finding()
    def sounding(self) -> Sounding:
        return sounding_notes(self.song)

    @finding(*GRID)
    def heard(self) -> Heard:
        return heard_notes(self.song, self.sounding, self.grid)

    @finding(*GRID)
    def is_bare(self) -> bool:
        """A tune with no accompaniment, whose chords have to be made up."""
        return is_bare_tune(self.heard)

    @property
    def _stated_tune(self) -> Mask | None:
        """Of the heard notes: those of a lead sheet's staff. A chart has none."""
        if not self.song.stated or (tracks := self.song.stated.tune_tracks) is None:
            return None
        return np.isin([part.track for part in self.song.parts], tracks)[self.heard.instrument]

    @finding(*GRID)
    def tune_chances(self) -> Floats:
        """For each heard note."""
        if (stated := self._stated_tune) is not None:
            return stated.astype(float)
        if self.is_bare:
            return np.ones(len(self.heard))
        chances = line_chances(shipped_weights("tune"), self.heard, Clock.of(self.song, self.grid))
        return with_hints(with_benefit_of_doubt(chances), self.heard.instrument, self.song)

    @finding(*GRID)
    def _found_tune(self) -> Mask:
        """Of the heard notes."""
        if (stated := self._stated_tune) is not None:
            return stated & likeliest_of_each_attack(self.heard, self.heard.pitch + 128 * stated)
        return tune_line(self.heard, self.tune_chances, self.grid)

    @finding(*TUNE)
    def melody_part(self) -> int | None:
        """The part that has the tune, or None where no part is given over to it, as in piano music."""
        song, chosen = self.song, self.corrections.melody
        if chosen in ("top", "none"):
            return None
        if chosen == "auto":
            return lead_instrument(self.heard, self._found_tune)
        part = song.parts_called(chosen)[0]
        if song.parts[part].kind != "pitched":
            raise CycleganError(f"{song.name}: track {chosen} has no pitched notes, so it cannot be the melody.")
        return part

    @cached_property
    def _own_tune(self) -> tuple[Mask, Mask] | None:
        """The notes that the user adds, and those that they take away."""
        added, removed = self.corrections.melody_add, self.corrections.melody_remove
        if not (added or removed):
            return None
        return named_notes(self.song, self.sounding, added), named_notes(self.song, self.sounding, removed)

    @finding(*TUNE, "melody_add", "melody_remove")
    def tune(self) -> Mask:
        """Which of `song.notes` are the tune."""
        if self._own_tune is None:
            return self._chosen_tune
        added, removed = self._own_tune
        return (self._chosen_tune & ~removed) | added

    @finding(*TUNE)
    def _chosen_tune(self) -> Mask:
        chosen, tune = self.corrections.melody, np.zeros(len(self.song.notes), bool)
        if chosen == "top":
            return top_line_notes(self.song, self.grid) & self.sounding.is_heard
        if chosen in ("auto", "none"):
            tune[self.heard.row] = self._found_tune
        else:
            tune[self.heard.row] = self.heard.instrument == self.song.instruments[self.melody_part]
        return tune

    @finding(*GRID)
    def _chord_logits(self) -> ChordLogits:
        weights = shipped_weights("harmony" if self.is_bare else "chords")
        return listen_for_chords(weights, self.heard, self._found_tune | self.is_bare, self.grid)

    @finding(*GRID)
    def keys(self) -> Keys:
        if self.song.stated and self.song.stated.keys:
            return on_beats(self.song.stated.keys, self.grid)
        _ = self._found_tune  # which both start from
        logits, sections = at_once(lambda: self._chord_logits, lambda: self.sections)
        return found_keys(logits, self.grid, sections)

    @property
    def key(self) -> Key:
        return main_key(self.keys)

    @finding(*GRID)
    def sections(self) -> tuple[Section, ...]:
        return found_sections(self.song, self.heard, self._found_tune, self.grid)

    @finding(*GRID, "chords")
    def _own_chart(self) -> Chart | None:
        return read_chart(self.corrections.chords, self.song, self.grid) if self.corrections.chords else None

    @cached_property
    def chords(self) -> Chords:
        return with_chords(self.found_chords, self._own_chart.chords) if self._own_chart else self.found_chords

    @finding(*GRID, "harmony")
    def found_chords(self) -> Chords:
        heard, grid = self.heard, self.grid
        if self.song.stated and self.song.stated.chords:
            return on_beats(self.song.stated.chords, grid)
        if not len(heard):
            return (Span(0, len(grid.beat_steps), None),)
        if self.is_bare:
            tune = heard.select(self._found_tune)
            return harmonised(self._chord_logits, tune, grid, self.keys, self.sections, self.corrections.harmony)
        return recognised_chords(self._chord_logits, heard, heard.select(~self._found_tune), grid)

    @property
    def chart(self) -> str:
        """As `cyclegan chart` prints it."""
        return write_chart(self.song, self.grid, self.chords, self.keys, self.sections)

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.song.warnings, *(self._own_chart.warnings if self._own_chart else ()))

    def report(self) -> dict[str, Any]:
        """As `cyclegan inspect --json` prints it."""
        song, grid = self.song, self.grid
        return {
            **song_facts(song, grid),
            "genre": self.genre,
            "tracks": self.tracks,
            **harmony_facts(song, grid, self.key, self.keys, self.chords, self.sections),
            "melody_notes": note_facts(song, self.sounding.pitch, self.tune),
            "warnings": [*self.warnings, *song_warnings(song, grid)],
        }

    def tune_in(self, version: Song) -> Mask:
        """The same for a song that was made from this one."""
        origin = version.notes["origin"]
        return np.asarray(self.tune[origin] & (origin != NEW))

    @cached_property
    def genre(self) -> dict[str, float]:
        """Probabilities of the shipped genres; empty without pitched notes."""
        return genre_probabilities(self.song, self.grid)

    def genre_with_tune(self) -> dict[str, float]:
        """For an engine, which needs both: the genre is heard on the cores that the search for the tune leaves idle."""
        _ = self.heard  # which both start from
        return at_once(lambda: self._found_tune, lambda: self.genre)[1]

    def verdict(self, model: Model) -> Verdict:
        return verdict(self.song, self.grid, model)

    @property
    def tracks(self) -> list[dict[str, Any]]:
        """As `inspect` and the page list them. An instrument on several channels is one, under its first number."""
        counts = np.bincount(self.sounding.instrument, minlength=len(self.song.parts))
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
            if self.song.instruments[index] == index
        ]
