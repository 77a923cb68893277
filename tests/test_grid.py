from dataclasses import replace

import numpy as np
import pytest

from benchmarks.grid import downbeat_scores, flattened
from cyclegan import transfer
from cyclegan.data.corpus import corpus_songs
from cyclegan.formats.midi import read_file, read_midi, write_midi
from cyclegan.listening import corrected_grid, song_grid
from tests.songs import CASES, CLASSIC, JAZZ, POP, made_up_song, notes


def delayed(song, ticks):
    moved = song.notes.copy()
    moved["start"] += ticks
    moved["end"] += ticks
    return replace(song, notes=moved)


@pytest.mark.parametrize("path", [POP, JAZZ, CLASSIC])
def test_right_files_are_left_alone(path):
    assert song_grid(read_file(path)).origin == "file"


@pytest.mark.parametrize("ticks", [70, 240, 480, 1300])
@pytest.mark.parametrize("path", [POP, CLASSIC])
def test_late_start_is_found(path, ticks):
    song = delayed(read_file(path), ticks)
    assert song_grid(song).is_guess
    assert downbeat_scores(song, song.seconds(ticks + 1920 * np.arange(16)))[0] == 1


def test_late_waltz_stays_a_waltz():
    grid = song_grid(delayed(read_midi(made_up_song(0, 1, beats=3)), 480))
    assert (grid.beats_per_bar, grid.bar_ticks[1]) == (3, 480)


def test_performance_without_a_click_is_tracked_and_keeps_its_timing():
    song = read_file(POP)
    flat, old_s, new_s = flattened(song, np.random.default_rng(1), rubato=0.04)
    assert song_grid(flat).origin == "tracked"
    assert downbeat_scores(flat, np.interp(song_grid(song).downbeats_s(song), old_s, new_s))[0] > 0.9
    result = transfer(flat, "jazz", plain=True)
    before, after = ({(note.start, note.pitch) for note in notes(midi)} for midi in (write_midi(flat), result.midi))
    assert len(before & after) > len(before) / 2


def test_the_no_click_case_is_heard_near_its_true_tempo():
    song = read_file(CASES / "no_click_performance.mid")
    assert "guess" in song_grid(song).describe(song)
    assert 60 / np.median(song_grid(song).beat_lengths_s(song)) == pytest.approx(93, abs=5)


@pytest.mark.parametrize(
    ("shift", "factor", "first_downbeats"),
    [(1, 1, [0.6, 3.0]), (-1, 1, [1.8, 4.2]), (0.5, 1, [0.3, 2.7]), (0, 2, [0, 1.2]), (0, 0.5, [0, 4.8])],
)
def test_corrections(shift, factor, first_downbeats):
    song = read_file(CLASSIC)
    assert corrected_grid(song, shift, factor).downbeats_s(song)[:2] == pytest.approx(first_downbeats)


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
