"""What a transfer returns, and the files that it can be saved as."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.genre import Verdict, verdict
from cyclegan.analysis.heard import heard_notes
from cyclegan.analysis.matching import matched_notes
from cyclegan.analysis.tune import likeliest_of_each_attack
from cyclegan.evaluation.metrics import chroma_similarity, content_scores
from cyclegan.files import FileSet
from cyclegan.formats.convert import to_pretty_midi
from cyclegan.formats.midi import write_midi
from cyclegan.gan.roll import PHRASE_STEPS, PITCHES, Roll, cut_phrases, song_roll
from cyclegan.notation import documents
from cyclegan.notation.sheet import Sheet
from cyclegan.options import Options
from cyclegan.render import audio, picture
from cyclegan.saving import format_of, part_files, save_take, stem_files, write_documents
from cyclegan.scope import Draft, Scope
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Span
from cyclegan.song.played import MELODY
from cyclegan.song.song import NEW, Ints, Mask, Song
from cyclegan.song.sounding import sounding_notes
from cyclegan.title import take_stem, take_title

if TYPE_CHECKING:
    import pretty_midi
    import pypianoroll

KEPT, ADDED, REMOVED, MOVED = range(4)
CHANGES = ("kept", "added", "removed", "moved")

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Transfer:
    """A take: one song through one engine with one set of options."""

    scope: Scope
    draft: Draft  # the engine's notes alone; every score but the tune's is of this
    song: Song  # performed, with feel and band; every file is of this
    is_round_trip: bool = False

    @property
    def analysis(self) -> Analysis:
        return self.scope.analysis

    @property
    def options(self) -> Options:
        return self.scope.options

    @property
    def original(self) -> Song:
        return self.analysis.song

    @property
    def grid(self) -> Grid:
        return self.analysis.grid

    @property
    def source(self) -> str:
        return self.draft.source

    @property
    def target(self) -> str:
        return self.draft.target

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.analysis.warnings, *self.draft.remarks)

    @property
    def before(self) -> Verdict:
        """Of what the engine was given: muting a track is not the engine's doing."""
        return verdict(self.scope.audible, self.grid, self.draft.judge)

    @property
    def after(self) -> Verdict:
        return verdict(self.draft.song, self.grid, self.draft.judge)

    @cached_property
    def phrases(self) -> tuple[Roll, Roll]:
        """What the engine was given and what it wrote, as (phrases, 64, 84) in the song's own key."""
        before, after = (
            cut_phrases(song_roll(song, self.grid), self.grid.first_full_bar_step)
            for song in (self.scope.audible, self.draft.song)
        )
        return before, np.roll(after, -self.draft.transpose, 2)

    @property
    def content(self) -> dict[str, float]:
        before, after = (phrases.reshape(1, -1, PITCHES) for phrases in self.phrases)
        intact = self.tune_intact[1]
        return content_scores(before, after) | {"melody_kept": float(intact.mean()) if len(intact) else 1.0}

    @property
    def kept_by_phrase(self) -> list[tuple[float, float]]:
        """The melody's and the harmony's share, for each four bars."""
        pairs = [(before[None], after[None]) for before, after in zip(*self.phrases, strict=True)]
        phrase, intact = self.tune_intact
        notes, lost = (np.bincount(phrase, weights, len(pairs))[: len(pairs)] for weights in (None, ~intact))
        melody = (1 - lost / notes.clip(1)).tolist()
        return [(share, chroma_similarity(*pair)) for share, pair in zip(melody, pairs, strict=True)]

    @cached_property
    def tune_intact(self) -> tuple[Ints, Mask]:
        """For each note of the tune that may change: its phrase, and whether the written song has it."""
        heard, grid, song = self.analysis.heard, self.grid, self.song
        is_due = self.analysis.tune & self.scope.may_change(self.original)
        is_due &= ~np.isin(self.original.notes["part"], list(self.scope.muted_parts))
        tune = heard.select(is_due[heard.row])
        played = heard_notes(song, sounding_notes(song), grid)
        is_lead = self.analysis.tune_in(song)[played.row]
        if self.scope.players:  # A new lead plays one note at a time.
            tune = tune.select(likeliest_of_each_attack(tune, tune.pitch))
            end = np.minimum(tune.end, np.append(tune.start[1:], np.inf))
            tune = replace(tune, pitch=tune.pitch + self.draft.transpose, end=end)
            is_lead = np.array([part.name == MELODY for part in song.parts])[song.notes["part"][played.row]]
        step = grid.nearest_step(self.original.notes["start"][tune.row]) - grid.first_full_bar_step
        return (step // PHRASE_STEPS).clip(0), matched_notes(tune, played.select(is_lead))

    @cached_property
    def changes(self) -> tuple[Ints, Ints]:
        """What became of each note of `original`, and where each note of `song` came from. Swing is not a move."""
        fate = np.full(len(self.original.notes) + 1, REMOVED)
        survivors = self.draft.song.notes[self.draft.song.notes["origin"] != NEW]
        moved = survivors["start"] != self.original.notes["start"][survivors["origin"]]
        fate[survivors["origin"]] = np.where(moved, MOVED, KEPT)
        fate[:-1][~np.isin(self.original.notes["origin"], self.song.notes["origin"])] = REMOVED
        fate[NEW] = ADDED
        return fate[:-1], fate[self.song.notes["origin"]]

    @property
    def counts(self) -> dict[str, int]:
        """Of notes that are not drums."""
        before, after = (
            change[~song.of_kind("drums")]
            for change, song in zip(self.changes, (self.original, self.song), strict=True)
        )
        return {name: int(((after if code == ADDED else before) == code).sum()) for code, name in enumerate(CHANGES)}

    @property
    def title(self) -> str:
        return take_title(self.scope, self.draft, self.is_round_trip)

    @property
    def summary(self) -> str:
        before, after = (heard.probabilities.get(self.target, 0) for heard in (self.before, self.after))
        return f"{self.title}; heard as {self.target} {before:.0%} before, {after:.0%} after"

    @property
    def stem(self) -> str:
        return take_stem(self.original, self.title)

    @cached_property
    def midi(self) -> bytes:
        return write_midi(self.song)

    @cached_property
    def sheet(self) -> Sheet:
        """What its score, parts and lead sheet are written from."""
        analysis, song, up, bars = self.analysis, self.song, self.draft.transpose, self.scope.beats
        is_tune = analysis.tune_in(song)
        if self.scope.players:
            is_tune = is_tune | np.array([part.name == MELODY for part in song.parts])[song.notes["part"]]
        own = [Span(start, end, chord and chord.transposed(up)) for start, end, chord in analysis.chords]
        chords = tuple(
            Span(max(start, first), min(end, last), chord)
            for spans, first, last in (
                (own, 0, bars.start),
                (self.draft.chords or own, bars.start, bars.stop),
                (own, bars.stop, own[-1].end),
            )
            for start, end, chord in spans
            if max(start, first) < min(end, last)
        )
        keys = tuple(Span(start, end, key.transposed(up)) for start, end, key in analysis.keys)
        return Sheet(song, analysis, is_tune, chords, keys, self.title)

    def picture(self, kind: str) -> bytes:
        def heard(opinion: Verdict) -> str:
            return "".join(f"   {genre} {share:.0%}" for genre, share in opinion.probabilities.items())

        panels = [
            (f"Before{heard(self.before)}", self.original),
            (f"After ({self.title}){heard(self.after)}", self.song),
        ]
        return picture.draw_songs(panels, self.grid, kind)

    def save(self, path: PathLike) -> None:
        """MIDI, audio, a picture or the score, by suffix."""
        save_take(self, {Path(path): "after"}, FileSet())

    def save_audio(self, before: PathLike, after: PathLike, soundfont: PathLike | None = None) -> None:
        """WAV, FLAC or MP3, by suffix. The two are equally loud."""
        for path in (before, after):
            format_of(Path(path), audio.FORMATS)
        save_take(
            self, {Path(before): "before", Path(after): "after"}, FileSet(), Path(soundfont) if soundfont else None
        )

    def save_stems(self, folder: PathLike, kind: str = "wav", soundfont: PathLike | None = None) -> list[Path]:
        """A MIDI and an audio file for each player, and their mix. `kind` is wav, flac or mp3."""
        format_of(Path(f"mix.{kind}"), audio.FORMATS)
        stems = stem_files(self.song, f"{Path(folder)}{os.sep}", kind)
        save_take(self, {}, FileSet(), Path(soundfont) if soundfont else None, stems=stems)
        return list(stems)

    def save_picture(self, path: PathLike) -> None:
        """PNG or SVG, by suffix."""
        format_of(Path(path), picture.FORMATS)
        self.save(path)

    def save_parts(self, folder: PathLike, kind: str = "pdf") -> list[Path]:
        """A file for each player, at written pitch. `kind` is pdf, musicxml or mxl."""
        parts = part_files(self.sheet, f"{Path(folder)}{os.sep}", kind)
        with FileSet() as files:
            write_documents(parts, files)
        return list(parts)

    def save_lead_sheet(self, path: PathLike, key: str = "C") -> None:
        """For an instrument in C, Bb or Eb. PDF or MusicXML, by suffix."""
        with FileSet() as files:
            write_documents({Path(path): documents.lead_sheet(self.sheet, key)}, files)

    def to_pretty_midi(self) -> "pretty_midi.PrettyMIDI":
        return to_pretty_midi(self.song)

    def to_pypianoroll(self) -> "pypianoroll.Multitrack":
        midi = self.to_pretty_midi()  # First, because it imports pretty_midi in the way that a broken FluidSynth needs.
        import pypianoroll

        return pypianoroll.from_pretty_midi(midi)

    def report(self) -> dict[str, Any]:
        return {
            "file": self.original.name,
            "source": self.source,
            "target": self.target,
            "model": self.draft.model.name if self.draft.model else None,
            "style": self.draft.engine if self.options.is_arranged else None,
            "before": self.before.probabilities,
            "after": self.after.probabilities,
            **self.content,
            "notes": self.counts,
            "grid": self.grid.describe(self.original),
            "warnings": list(self.warnings),
        }
