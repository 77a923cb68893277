"""A small network that names each beat's chord, bass and key. With other weights it harmonises a bare tune."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cyclegan.analysis.heard import Heard
from cyclegan.networks.arrays import Array, floats, join_from
from cyclegan.networks.cores import across_cores, even_spans
from cyclegan.networks.layers import Layer, layer_norm, linear
from cyclegan.networks.trunk import trunk
from cyclegan.song.grid import COMPOUND_BEAT_STEPS, Grid
from cyclegan.song.harmony import QUALITIES
from cyclegan.song.held import held_counts
from cyclegan.song.song import Floats, Ints, Mask

Features = NDArray[np.float32]

DILATIONS = (1, 1, 2, 4, 1, 8, 2, 1)
REACH = sum(DILATIONS) + 1
FEATURES, PLACES, OUTPUTS = 55, 24, len(QUALITIES) + 4
SLOTS, LOWEST, OCTAVES = 4, 24, 7
NEARBY_BEATS, EDGE_BEATS = 32, 6
BEATS_AT_ONCE = 400


class ChordLogits(NamedTuple):
    """For each beat."""

    chord: Array  # 12 roots times the qualities
    bass: Array  # 12
    key: Array  # 12 tonics times major and minor
    change: Array  # that the chord or its bass is not the last beat's


def chord_logits(weights: Layer, features: Array, places: Array) -> ChordLogits:
    """`features` is (batch, beats, 12, FEATURES)."""
    out = floats(linear(weights.head, layer_norm(trunk(weights.trunk, DILATIONS, features, places))))
    return ChordLogits(join_from(out[..., :-4], 2), out[..., -4], join_from(out[..., -3:-1], 2), out[..., -1].mean(2))


def listen_for_chords(weights: Layer, heard: Heard, is_tune: Mask, grid: Grid) -> ChordLogits:
    rows, places = _feature_rows(heard, is_tune, grid), beat_places(grid)

    def stretch(inner: slice) -> list[Array]:
        first, end = inner.start - REACH, min(inner.stop, len(places)) + REACH
        span, silence = slice(max(first, 0), end), (max(-first, 0), max(end - len(places), 0))
        features = np.pad(_table(rows, span), (silence, (0, 0), (0, 0)))
        logits = chord_logits(weights, features[None], np.pad(places[span], silence)[None])
        return [part[0, REACH:-REACH] for part in logits]

    stretches = across_cores(stretch, even_spans(len(grid.beat_steps), BEATS_AT_ONCE))
    return ChordLogits(*(np.concatenate(part) for part in zip(*stretches, strict=True)))


def beat_places(grid: Grid) -> Ints:
    """The first, middle, last or another beat; in a bar of three, of two or less, or any other; dotted or not."""
    lengths = np.diff(grid.bar_beats)
    length = np.repeat(lengths, lengths)
    index = np.arange(len(length)) - np.repeat(grid.bar_beats[:-1], lengths)
    place = np.select([grid.is_downbeat, index == length - 1, 2 * index == length], [0, 1, 2], 3)
    bar = np.select([length == 3, length <= 2], [1, 2], 0)
    return np.asarray(place + 4 * bar + 12 * (grid.beat_steps == COMPOUND_BEAT_STEPS))


def beat_features(heard: Heard, is_tune: Mask, grid: Grid) -> Features:
    """(beats, 12, FEATURES). Velocities and tempo play no part: they would only tell the data sets apart."""
    return _table(_feature_rows(heard, is_tune, grid), slice(None))


def _table(rows: list[Array], beats: slice) -> Features:
    return np.concatenate([row[beats] for row in rows], 1, dtype=np.float32).transpose(0, 2, 1)


def _feature_rows(heard: Heard, is_tune: Mask, grid: Grid) -> list[Array]:
    """Each is (beats, some, 12). Most are masks, and a quarter of the size of the table that they make."""
    beats = len(grid.beat_steps)
    start = np.rint(heard.start * SLOTS - 0.05).astype(np.int64).clip(0, beats * SLOTS - 1)
    column = ((heard.pitch - LOWEST) // 12).clip(0, OCTAVES - 1) * 12 + heard.pitch % 12

    def roll(ends: Floats, rows: Mask | slice = slice(None)) -> NDArray[np.bool_]:
        end = np.rint(ends * SLOTS).astype(np.int64).clip(start + 1, beats * SLOTS)
        return held_counts(start[rows], end[rows], column[rows], beats * SLOTS, 12 * OCTAVES) > 0

    def lowest(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.asarray(cells & (np.arange(cells.shape[1]) == cells.argmax(1)[:, None]))

    held, ringing, struck = roll(heard.end), roll(heard.ring_end), roll(heard.start)
    rolls = (held, struck, ringing, lowest(held), lowest(ringing), lowest(held[:, ::-1])[:, ::-1])
    held, struck, ringing, bass, ringing_bass, top = (cells.reshape(beats, SLOTS, OCTAVES, 12) for cells in rolls)
    bass_struck = bass & struck
    by_slot = [cells.any(2) for cells in (held, struck, bass, top)]
    inner = (held & ~top).any(2)
    summaries = [
        *(cells.mean(1, np.float32) for cells in (ringing.any(2), ringing_bass.any(2), inner)),
        bass_struck[:, :, :2].any((1, 2)),
        bass_struck.any((1, 2)),
        lowest(held.any(1).reshape(beats, -1)).reshape(beats, OCTAVES, 12).any(1),
        (struck & ~top).any((1, 2)),
    ]
    sounding, bass_line = (cells.mean(1, np.float32) for cells in (by_slot[0], by_slot[2]))
    rows = [held.mean(1, np.float32), struck.any(1), *by_slot, np.stack(summaries, 1)]
    rows += [_surroundings(sounding), _surroundings(bass_line), _whereabouts(sounding.any(1), grid)]
    # A seventh that only the tune touches is no part of the chord.
    under = (
        roll(ends, ~is_tune).reshape(beats, SLOTS, OCTAVES, 12).any(2)
        for ends in (heard.end, heard.start, heard.ring_end)
    )
    rows += [next(under), next(under).max(1, keepdims=True), next(under).mean(1, np.float32, keepdims=True)]
    return rows


def _surroundings(chroma: Features) -> Features:
    """(beats, 4, 12): the share of each pitch class nearby, in the whole song, at its start and at its end."""
    so_far = np.pad(chroma.cumsum(0, float), ((1, 0), (0, 0)))
    beat, sounds = np.arange(len(chroma)), np.flatnonzero(chroma.any(1))
    nearby = so_far[(beat + NEARBY_BEATS).clip(max=len(chroma))] - so_far[(beat - NEARBY_BEATS).clip(0)]
    parts = (nearby, so_far[-1], chroma[sounds[:EDGE_BEATS]].sum(0), chroma[sounds[-EDGE_BEATS // 2 :]].sum(0))
    counts = np.stack(np.broadcast_arrays(*parts), 1)
    return np.asarray(np.sqrt(2 * counts / (counts.sum(2, keepdims=True) + 1e-6)), np.float32)


def _whereabouts(sounds: NDArray[np.bool_], grid: Grid) -> Features:
    """(beats, 4, 12): the bar's place in a four-bar phrase, and how near the start and the end are."""
    beat = np.arange(len(sounds))
    first, last = sounds.argmax(), len(sounds) - 1 - sounds[::-1].argmax()
    bar = np.cumsum(grid.is_downbeat & (beat >= first))
    rows = np.stack([bar % 2, bar % 4 < 2, np.exp(-abs(beat - first) / 6), np.exp(-abs(beat - last) / 6)], 1)
    return np.broadcast_to(rows[:, :, None].astype(np.float32), (len(sounds), 4, 12))
