"""A project as the JSON that every part of the page shows."""

import re
from typing import Any, cast

from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.genre import likeliest_source
from cyclegan.models.catalogue import GENRES
from cyclegan.option_kinds import Choice
from cyclegan.options import Options
from cyclegan.project.open_project import OpenProject
from cyclegan.project.project import Take
from cyclegan.redrum import drum_choices, suited_drums
from cyclegan.restyle import can_swing

from .lead_sheet import editor_view

CHART = re.compile(r"(?<=, )chart [0-9a-f]{4}\b")  # In a title, it would look like a chord.
PAGE_WORDS = {"drums restyle": "new drums", "drums none": "no drums", "take ": "performance "}


def project_view(opened: OpenProject) -> dict[str, Any]:
    project, analysis = opened.project, opened.analysis
    song, grid = analysis.song, analysis.grid
    charts = list(dict.fromkeys(chart for take in project.takes for chart in CHART.findall(take.title)))
    return {
        "name": project.name,
        "settings": project.settings,
        "takes": [_take(take, charts) for take in project.takes],
        "shown": project.shown,
        "compared": project.compared,
        "faders": [{"player": player, **vars(fader)} for player, fader in project.faders.items()],
        "isBehind": opened.is_behind,
        "song": {
            "grid": grid.describe(song),
            "gridIsGuess": grid.is_guess,
            "bars": grid.bars_in(song),
            "tracks": analysis.tracks,
            "sources": {target: likeliest_source(analysis.genre, target) for target in GENRES},
            "canSwing": can_swing(analysis),
            "drums": drums_view(analysis),
        },
        "editor": editor_view(opened),
    }


def drums_view(analysis: Analysis | None) -> dict[str, Any]:
    """For each target, and under "" for any other: what suits it and, for each band, who would drum."""
    bands = cast(Choice, Options.declared()["band"].kind)
    return {
        target: {"suited": suited_drums(analysis, target)}
        | {band: drum_choices(analysis, target, band) for band in map(str, bands.choices)}
        for target in (*GENRES, "")
    }


def _details(take: Take, charts: list[str]) -> str:
    """Its title in the page's own words, less the engine."""

    def own_chords(match: re.Match[str]) -> str:
        return "your chords" + f" (set {charts.index(match[0]) + 1})" * (len(charts) > 1)

    details = CHART.sub(own_chords, take.title).replace(f", {take.engine}", "", 1)
    for flag, words in PAGE_WORDS.items():
        details = details.replace(f", {flag}", f", {words}")
    return details


def _take(take: Take, charts: list[str]) -> dict[str, Any]:
    request = take.request
    return {
        "number": take.number,
        "name": take.name,
        "isStarred": take.is_starred,
        "engine": take.engine,
        "kind": "round trip" if request.is_round_trip else request.settings["engine"],
        "details": _details(take, charts),
        "sound": request.settings["sound"],
    }
