"""A take as the JSON that the player draws. Times are in milliseconds of the original, whatever the take's tempo."""

from typing import Any

import numpy as np

from cyclegan import Analysis
from cyclegan.analysis.genre import Verdict
from cyclegan.gan.roll import PHRASE_STEPS
from cyclegan.render.audio import BLOCK_FRAMES, TAIL_S
from cyclegan.render.picture import TRACK_COLOURS
from cyclegan.render.synth import INSTALL_HINT, SAMPLE_RATE, has_fluidsynth
from cyclegan.song.song import Ints, Song
from cyclegan.song.sounding import sounding_notes

from .band_view import arranged_side
from .lead_sheet import milliseconds, sheet_of
from .open_pages import Take


def take_view(take: Take) -> dict[str, Any]:
    song, grid, result = take.song, take.analysis.grid, take.result
    versions = [song, result.song] if result else [song]
    phrase_steps = np.arange(grid.first_full_bar_step, grid.steps + PHRASE_STEPS, PHRASE_STEPS).clip(max=grid.steps)
    view: dict[str, Any] = {
        "name": song.name,
        "duration": 1000 * max((one.duration_s + TAIL_S) * _speed(one, song) for one in versions),
        "sampleRate": SAMPLE_RATE,
        "blockFrames": BLOCK_FRAMES,
        "bars": milliseconds(song, grid.bar_ticks[: grid.bars_in(song) + 1]),
        "beats": milliseconds(song, grid.beat_ticks),
        "phrases": milliseconds(song, grid.step_ticks[phrase_steps]),
        "grid": grid.describe(song),
        "gridIsGuess": grid.is_guess,
        "warnings": [*(result or song).warnings, *[INSTALL_HINT] * (not has_fluidsynth())],
    }
    if result is None:
        original = _side(song, np.zeros(len(song.notes), np.int64), take.analysis)
        return view | {"sides": [original | {"heard": take.analysis.genre, "sheet": sheet_of(take.analysis)}]}
    is_arranged = result.options.is_arranged
    after = arranged_side(result, take.touches) if is_arranged else {"sheet": sheet_of(take.analysis, result.song)}
    own = {"sheet": sheet_of(take.analysis)}, after
    sides = zip(versions, result.changes, (result.before, result.after), own, strict=True)
    return view | {
        "sides": [
            _side(one, changes, take.analysis) | _heard(verdict, verdict.genres.index(result.target)) | rest
            for one, changes, verdict, rest in sides
        ],
        "source": result.source,
        "target": result.target,
        "counts": result.counts,
        "content": result.content,
        "keptByPhrase": np.round(result.kept_by_phrase, 2).tolist(),
    }


def _speed(version: Song, original: Song) -> float:
    """How much faster it plays. Changes of tempo stay in proportion, so one number holds throughout."""
    tick = max(original.end_tick, 1)
    return float(original.seconds(tick) / version.seconds(tick))


def _side(song: Song, changes: Ints, analysis: Analysis) -> dict[str, Any]:
    notes, original = song.notes, analysis.song
    return {
        "speed": _speed(song, original),
        "bpm": round(60 / np.median(analysis.grid.beat_lengths_s(song))),
        "colours": TRACK_COLOURS,
        "start": milliseconds(original, notes["start"]),
        "end": milliseconds(original, notes["end"]),
        "pitch": sounding_notes(song).pitch.tolist(),
        "part": sounding_notes(song).instrument.tolist(),
        "change": changes.tolist(),
        "drums": [part.kind == "drums" for part in song.parts],
    }


def _heard(verdict: Verdict, target: int) -> dict[str, Any]:
    by_phrase = [None if np.isnan(share) else round(share, 3) for share in verdict.by_phrase[:, target].tolist()]
    in_order = [verdict.genres[1 - target], verdict.genres[target]]
    return {
        "heard": {genre: verdict.probabilities[genre] for genre in in_order if verdict.probabilities},
        "targetByPhrase": by_phrase,
    }
