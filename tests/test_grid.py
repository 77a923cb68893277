from dataclasses import replace

import mido
import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from benchmarks.grid import downbeat_scores, flattened
from cyclegan import transfer
from cyclegan.analysis.analysis import Analysis
from cyclegan.data.corpus import corpus_songs
from cyclegan.formats.midi import read_file, read_midi, write_midi
from tests.songs import CASES, CLASSIC, JAZZ, POP, any_songs, made_up_song, midi_bytes, notes, played


def corrected_grid(song, shift, factor):
    return Analysis(song).corrected(downbeat_shift=shift, tempo_factor=factor).grid


def delayed(song, ticks):
    moved = song.notes.copy()
    moved["start"] += ticks
    moved["end"] += ticks
    return replace(song, notes=moved)


@pytest.mark.parametrize("path", [POP, JAZZ, CLASSIC])
def test_right_files_are_left_alone(path):
    assert Analysis(read_file(path)).grid.origin == "file"


@pytest.mark.parametrize("ticks", [70, 240, 480, 1300])
@pytest.mark.parametrize("path", [POP, CLASSIC])
def test_late_start_is_found(path, ticks):
    song = delayed(read_file(path), ticks)
    assert Analysis(song).grid.is_guess
    assert downbeat_scores(song, song.seconds(ticks + 1920 * np.arange(16)))[0] == 1


def test_late_waltz_stays_a_waltz():
    grid = Analysis(delayed(read_midi(made_up_song(0, 1, beats=3)), 480)).grid
    assert (grid.beats_per_bar, grid.bar_ticks[0]) == (3, 480)


def test_performance_without_a_click_is_tracked_and_keeps_its_timing():
    song = read_file(POP)
    flat, old_s, new_s = flattened(song, np.random.default_rng(1), rubato=0.04)
    assert Analysis(flat).grid.origin == "tracked"
    assert downbeat_scores(flat, np.interp(Analysis(song).grid.downbeats_s(song), old_s, new_s))[0] > 0.9
    result = transfer(flat, "jazz", plain=True)
    before, after = ({(note.start, note.pitch) for note in notes(midi)} for midi in (write_midi(flat), result.midi))
    assert len(before & after) > len(before) / 2


def test_the_no_click_case_is_heard_near_its_true_tempo():
    song = read_file(CASES / "no_click_performance.mid")
    assert "guess" in Analysis(song).grid.describe(song)
    assert 60 / np.median(Analysis(song).grid.beat_lengths_s(song)) == pytest.approx(93, abs=5)


@pytest.mark.parametrize(
    ("shift", "factor", "first_downbeats"),
    [(1, 1, [0.6, 3.0]), (-1, 1, [1.8, 4.2]), (0.5, 1, [0.3, 2.7]), (0, 2, [0, 1.2]), (0, 0.5, [0, 4.8])],
)
def test_corrections(shift, factor, first_downbeats):
    song = read_file(CLASSIC)
    assert corrected_grid(song, shift, factor).downbeats_s(song)[:2] == pytest.approx(first_downbeats)


def in_meters(*meters):
    """A bar in each, of running eighths."""
    ticks = np.cumsum([0, *(1920 * top // bottom for top, bottom in meters)]).tolist()
    signatures = [
        (tick, mido.MetaMessage("time_signature", numerator=top, denominator=bottom))
        for tick, (top, bottom) in zip(ticks, meters, strict=False)
    ]
    return read_midi(midi_bytes(signatures, played([(tick, 200, 60) for tick in range(0, ticks[-1], 240)])))


def test_each_bar_keeps_its_written_meter():
    meters = [(3, 4), (3, 4), (2, 2), (2, 2), (2, 2), (6, 8), (7, 8), (4, 8), (3, 2), (2, 4)]
    song = in_meters(*meters)
    assert list(Analysis(song).grid.meters[:10]) == meters
    assert Analysis(song).grid.pickup_beats == 0
    assert Analysis(song).grid.describe(song).startswith("10 bars, 2/2,")


@pytest.mark.parametrize(
    ("shift", "factor", "runs"),
    [
        (0, 2, [("4/4", 10), ("3/4", 12)]),
        (0, 0.5, [("4/4", 2), ("2/4", 1), ("3/4", 3)]),
        (0.5, 1, [("4/4", 6), ("3/4", 6)]),  # with a pickup
        (-1, 1, [("4/4", 5), ("3/4", 7)]),
        (1.5, 2, [("4/4", 11), ("3/4", 12)]),
    ],
)
def test_corrections_keep_changes_of_meter(shift, factor, runs):
    song = in_meters(*[(4, 4)] * 5, *[(3, 4)] * 6)
    grid = corrected_grid(song, shift, factor)
    assert list(map(str, grid.meters[: grid.bars_in(song)])) == [meter for meter, bars in runs for _ in range(bars)]
    assert grid.bar_ticks[grid.meters.index((3, 4))] == 5 * 1920 + shift * 480 / factor


@seed(0)
@settings(max_examples=150)
@given(any_songs(), st.integers(-32, 32), st.sampled_from([0.5, 1, 2]))
def test_any_corrected_grid_covers_the_song(data, half_beats, factor):
    song = read_midi(data)
    grid = corrected_grid(song, half_beats / 2, factor)
    assert (np.diff(grid.beat_ticks) > 0).all()
    assert song.notes["start"].min() >= 1.5 * grid.step_ticks[0] - 0.5 * grid.step_ticks[1] - 1
    assert grid.beat_ticks[-1] >= song.end_tick
    assert len(grid.meters) == len(grid.bar_beats) - 1


@pytest.mark.parametrize("ticks", [70, 480, 1300])
def test_silence_before_the_first_downbeat_is_no_bar(ticks):
    song = delayed(read_file(POP), ticks)
    assert Analysis(song).grid.bar_ticks[0] == pytest.approx(ticks)
    assert Analysis(song).grid.bars_in(song) == 17


def test_a_pickup_with_a_note_in_it_is_bar_one():
    assert corrected_grid(read_file(POP), 0.5, 1).bar_ticks[1] == 240


def test_downbeats_of_real_validation_songs(corpus):
    shifted, flat, random = [], [], np.random.default_rng(0)
    for listed in [listed for listed in corpus_songs() if listed.split == "val"]:
        song = read_file(corpus / listed.file)
        true_s = listed.true_grid(song).downbeats_s(song)
        if "POP909" in listed.repo:
            shifted.append(downbeat_scores(song, true_s)[0])
        elif len(flat) < 40:
            flat.append(downbeat_scores(flattened(song, random, 0)[0], true_s)[0])
    assert np.mean(shifted) >= 0.9
    assert np.mean(flat) >= 0.7
