"""Two versions as the JSON that the player draws. Times are in milliseconds of the song, whatever a take's tempo."""

from typing import Any

import numpy as np

from cyclegan import Transfer
from cyclegan.analysis.genre import Verdict
from cyclegan.gan.roll import PHRASE_STEPS
from cyclegan.project.version import Pair, Version
from cyclegan.render.performance import TAIL_S
from cyclegan.render.picture import part_colours
from cyclegan.render.room import BLOCK_FRAMES
from cyclegan.render.synth import INSTALL_HINT, has_fluidsynth
from cyclegan.render.tone import SAMPLE_RATE
from cyclegan.song.grid import Grid
from cyclegan.song.players import player_parts
from cyclegan.song.song import Ints, Song
from cyclegan.song.sounding import sounding_notes
from cyclegan.take import ADDED, CHANGES, KEPT, REMOVED

from .band_view import arranged_side
from .lead_sheet import lead_sheet, milliseconds, sheet_of


def pair_view(pair: Pair) -> dict[str, Any]:
    song, grid, result = pair.after.analysis.song, pair.after.analysis.grid, pair.result
    versions = list(dict.fromkeys((pair.before, pair.after)))
    changes = result.changes if result else _changes(pair.original, pair.song, grid)
    sides = [_side(version) | {"change": change.tolist()} for version, change in zip(versions, changes, strict=False)]
    view: dict[str, Any] = {
        **pair_timing(pair),
        "bars": milliseconds(song, grid.bar_ticks[: grid.bars_in(song) + 1]),
        "beats": milliseconds(song, grid.beat_ticks),
        "warnings": [*pair.after.warnings, *[INSTALL_HINT] * (not has_fluidsynth())],
        "sides": sides,
    }
    if result:
        sides[0] |= _heard(result.before, result)
        return view | {"counts": result.counts, "content": result.content}
    if pair.before.take is None:
        sides[0]["heard"] = pair.before.analysis.genre
    return view | ({"counts": _counts(pair, *changes)} if sides[1:] else {})


def pair_timing(pair: Pair) -> dict[str, Any]:
    """All that it takes to play them."""
    songs = [version.song for version in dict.fromkeys((pair.before, pair.after))]
    speeds = [_speed(song, pair.after.analysis.song) for song in songs]
    duration = 1000 * max((song.duration_s + TAIL_S) * speed for song, speed in zip(songs, speeds, strict=True))
    return {"duration": duration, "speeds": speeds, "sampleRate": SAMPLE_RATE, "blockFrames": BLOCK_FRAMES}


def _speed(version: Song, original: Song) -> float:
    """How much faster it plays. Changes of tempo stay in proportion, so one number holds throughout."""
    tick = max(original.end_tick, 1)
    return float(original.seconds(tick) / version.seconds(tick))


def _side(version: Version) -> dict[str, Any]:
    song, analysis = version.song, version.analysis
    return {
        "take": version.take and version.take.number,
        "bpm": round(60 / np.median(analysis.grid.beat_lengths_s(song))),
        "colours": part_colours(song, analysis.song),
        "start": milliseconds(analysis.song, song.notes["start"]),
        "end": milliseconds(analysis.song, song.notes["end"]),
        "pitch": sounding_notes(song).pitch.tolist(),
        "part": sounding_notes(song).instrument.tolist(),
        "players": [{"name": name, "part": parts[0]} for name, parts in player_parts(song).items()],
        "drums": [part.kind == "drums" for part in song.parts],
    } | _known_of(version)


def _known_of(version: Version) -> dict[str, Any]:
    analysis, take, result = version.analysis, version.take, version.result
    if take is None:
        return {"sheet": sheet_of(analysis)}
    if result is None:
        own = version.own_analysis
        sheet = lead_sheet(analysis.song, analysis.grid, own.key, own.keys, own.chords, analysis.sections, own.tune)
        return {"sheet": sheet, "heard": own.genre}
    is_arranged = result.options.is_arranged
    shown = arranged_side(result, take.request.touches) if is_arranged else {"sheet": sheet_of(analysis, result.song)}
    return shown | _heard(result.after, result) | {"keptByPhrase": np.round(result.kept_by_phrase, 2).tolist()}


def _heard(verdict: Verdict, result: Transfer) -> dict[str, Any]:
    grid, target = result.grid, verdict.genres.index(result.target)
    steps = np.arange(grid.first_full_bar_step, grid.steps + PHRASE_STEPS, PHRASE_STEPS).clip(max=grid.steps)
    route = [verdict.genres[1 - target], verdict.genres[target]]
    shares = verdict.by_phrase[:, target].tolist()
    return {
        "route": route,
        "heard": {genre: verdict.probabilities[genre] for genre in route if verdict.probabilities},
        "phrases": milliseconds(result.original, grid.step_ticks[steps]),
        "targetByPhrase": [None if np.isnan(share) else round(share, 3) for share in shares],
    }


def _changes(before: Song, after: Song, grid: Grid) -> tuple[Ints, Ints]:
    """Where neither was made from the other, a note is kept if both have its pitch on its sixteenth."""
    old, new = (
        (grid.nearest_step(song.notes["start"]) * 2 + song.of_kind("drums")) * 256 + sounding_notes(song).pitch
        for song in (before, after)
    )
    return np.where(np.isin(old, new), KEPT, REMOVED), np.where(np.isin(new, old), KEPT, ADDED)


def _counts(pair: Pair, before: Ints, after: Ints) -> dict[str, int]:
    before, after = before[~pair.original.of_kind("drums")], after[~pair.song.of_kind("drums")]
    return {CHANGES[code]: int(((after if code == ADDED else before) == code).sum()) for code in (KEPT, ADDED, REMOVED)}
