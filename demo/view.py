"""A take as the JSON that the player draws. Times are in milliseconds."""

from typing import Any

import numpy as np

from cyclegan.analysis.genre import Verdict
from cyclegan.gan.roll import PHRASE_STEPS
from cyclegan.render.audio import BLOCK_FRAMES, TAIL_S
from cyclegan.render.picture import TRACK_COLOURS
from cyclegan.render.synth import INSTALL_HINT, SAMPLE_RATE, has_fluidsynth
from cyclegan.song.song import Ints, Song
from cyclegan.song.sounding import sounding_notes

from .lead_sheet import milliseconds, sheet_of
from .open_pages import Take


def take_view(take: Take) -> dict[str, Any]:
    song, grid, result = take.song, take.analysis.grid, take.result
    phrase_steps = np.arange(grid.first_full_bar_step, grid.steps + PHRASE_STEPS, PHRASE_STEPS).clip(max=grid.steps)
    view: dict[str, Any] = {
        "name": song.name,
        "duration": 1000 * (max(song.duration_s, result.song.duration_s if result else 0) + TAIL_S),
        "sampleRate": SAMPLE_RATE,
        "blockFrames": BLOCK_FRAMES,
        "bars": milliseconds(song, grid.bar_ticks[: grid.bars_in(song) + 1]),
        "beats": milliseconds(song, grid.beat_ticks),
        "phrases": milliseconds(song, grid.step_ticks[phrase_steps]),
        "grid": grid.describe(song),
        "gridIsGuess": grid.is_guess,
        "warnings": [*(result or song).warnings, *[INSTALL_HINT] * (not has_fluidsynth())],
        "colours": TRACK_COLOURS,
    }
    if result is None:
        original = _side(song, np.zeros(len(song.notes), np.int64))
        return view | {"sides": [original | {"heard": take.analysis.genre, "sheet": sheet_of(take.analysis)}]}
    sheets = sheet_of(take.analysis), sheet_of(take.analysis, result.song)
    sides = zip((song, result.song), result.changes, (result.before, result.after), sheets, strict=True)
    return view | {
        "sides": [
            _side(one, changes) | _heard(verdict, verdict.genres.index(result.target)) | {"sheet": sheet}
            for one, changes, verdict, sheet in sides
        ],
        "source": result.source,
        "target": result.target,
        "counts": result.counts,
        "content": result.content,
        "keptByPhrase": np.round(result.kept_by_phrase, 2).tolist(),
    }


def _side(song: Song, changes: Ints) -> dict[str, Any]:
    notes = song.notes
    return {
        "start": milliseconds(song, notes["start"]),
        "end": milliseconds(song, notes["end"]),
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
