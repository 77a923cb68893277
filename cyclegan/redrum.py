"""`--drums`: a CycleGAN leaves drums alone, so the arranger's drummer takes over, or nobody does."""

from dataclasses import replace

from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger.source import lead_sheet
from cyclegan.arranger.style import DRUM
from cyclegan.errors import CycleganError
from cyclegan.new_band import hand_over
from cyclegan.perform.feel import Feel
from cyclegan.reorchestrate import ENSEMBLES, backing, band_style
from cyclegan.scope import Scope
from cyclegan.song.song import Song

WITHOUT_DRUMS = "classic"


def suited_drums(analysis: Analysis | None, target: str) -> str:
    """The `drums` option that the page starts on."""
    if target.casefold() not in ENSEMBLES or (analysis and not analysis.song.of_kind("drums").any()):
        return "keep"
    return "none" if target.casefold() == WITHOUT_DRUMS else "restyle"


def drum_choices(analysis: Analysis | None, target: str, band: str) -> dict[str, str]:
    """Who drums for each value of the option: "own", "new" or "nobody". Without a song, for one that has drums."""
    drummer = "new" if target.casefold() in ENSEMBLES and target.casefold() != WITHOUT_DRUMS else "nobody"
    if band != "original":
        return dict.fromkeys(("keep", "restyle"), drummer if band == "ensemble" else "nobody") | {"none": "nobody"}
    has_own = analysis is None or analysis.song.of_kind("drums").any()
    return {"keep": "own" if has_own else "nobody", "restyle": drummer, "none": "nobody"}


def redrum(song: Song, scope: Scope, swing: Feel | None) -> Song:
    """`song` has the model's edits and its feel. Kept tracks and other bars stay as they are."""
    choice, target = scope.options.drums, scope.options.to
    if choice == "keep" or not len(scope.analysis.heard):
        return song
    leaving = scope.may_change(song) & song.of_kind("drums")
    if choice == "none" or target.casefold() == WITHOUT_DRUMS:
        return replace(song, notes=song.notes[~leaving])
    if target.casefold() not in ENSEMBLES:
        raise CycleganError(f"There is no drummer for {target}; keep the song's drums, or choose none.")
    style, sheet = band_style("ensemble", target, lambda line: line.plays == DRUM), lead_sheet(scope.analysis, [])
    return hand_over(song, backing(sheet, style, swing), scope, style.looseness, sheet.beat_s, leaving)
