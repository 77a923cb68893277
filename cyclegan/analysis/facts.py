"""An analysis as the plain data that `inspect --json` prints."""

from typing import Any

import numpy as np

from cyclegan.formats.symbols import write_symbol
from cyclegan.gan.roll import in_model_range
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Chords, Key, Keys, Section, by_beat
from cyclegan.song.song import Ints, Mask, Song
from cyclegan.song.spelling import key_name

DECIMALS = 4


def song_facts(song: Song, grid: Grid) -> dict[str, Any]:
    drums = int(song.of_kind("drums").sum())
    return {
        "pitched_notes": len(song.notes) - drums,
        "drum_notes": drums,
        "duration_s": round(song.duration_s, DECIMALS),
        "downbeats_s": grid.downbeats_s(song).round(DECIMALS).tolist(),
        "grid": {"origin": grid.origin, "bars": grid.bars_in(song), "description": grid.describe(song)},
    }


def song_warnings(song: Song, grid: Grid) -> list[str]:
    drums, warnings = int(song.of_kind("drums").sum()), []
    if drums == len(song.notes):
        warnings.append("There are no pitched notes to transfer.")
    if unseen := len(song.notes) - drums - int(in_model_range(song).sum()):
        warnings.append(
            f"{unseen} notes are unheard, sound effects or outside MIDI 24-107, and pass through unchanged."
        )
    if grid.is_guess:
        warnings.append(grid.describe(song))
    return warnings


def harmony_facts(
    song: Song, grid: Grid, key: Key, keys: Keys, chords: Chords, sections: tuple[Section, ...]
) -> dict[str, Any]:
    """Times lie within the song. Where there is no chord, none is listed."""
    beats_s = song.seconds(grid.beat_ticks).clip(0, song.duration_s).round(DECIMALS).tolist()
    key_at = by_beat(keys)

    def timed(rows: list[tuple[float, float, dict[str, Any]]]) -> list[dict[str, Any]]:
        spans = [{"start_s": beats_s[round(start)], "end_s": beats_s[round(end)], **rest} for start, end, rest in rows]
        return [span for span in spans if span["start_s"] < span["end_s"]]

    has_key = any(span.value for span in chords)
    return {
        "key": key_name(key) if has_key else None,
        "keys": timed([(start, end, {"key": key_name(one)}) for start, end, one in keys if has_key]),
        "chords": timed(
            [
                (start, end, {"symbol": symbol, "root": chord.root, "bass": chord.bass, "quality": chord.quality})
                for start, end, chord in chords
                if chord
                for symbol in [write_symbol(chord, key_at[round(start)])]
            ]
        ),
        "sections": timed(
            [(grid.bar_beats[one.first_bar], grid.bar_beats[one.end_bar], {"label": one.label}) for one in sections]
        ),
    }


def note_facts(song: Song, pitches: Ints, chosen: Mask) -> list[list[float]]:
    starts_s = np.round(song.seconds(song.notes["start"][chosen]), DECIMALS).tolist()
    return sorted([start_s, pitch] for start_s, pitch in zip(starts_s, pitches[chosen].tolist(), strict=True))
