"""The lead-sheet rules hold whatever a generator decides, so they are given random decisions."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cyclegan import analyse
from cyclegan.gan.generator import to_cells, to_channels
from cyclegan.gan.matching import UNMATCHED, RollNotes, successors
from cyclegan.gan.places import step_places
from cyclegan.gan.roll import MIDDLE_C, ONSET, song_roll
from cyclegan.gan.sheet import CHANGE, STRUCK, TUNE, guessed_sheets, read_harmony, read_tune, transposed
from cyclegan.gan.studio.sheet_rules import SheetRules
from cyclegan.gan.studio.tune_rules import sheet_after
from cyclegan.gan.twins import alike, first_twins
from cyclegan.song_sheet import song_sheet
from tests.songs import CLASSIC, JAZZ, POP

SONGS = {path: analyse(path) for path in (POP, JAZZ, CLASSIC)}
decisions = given(st.sampled_from(list(SONGS)), st.integers(0, 2**32 - 1), st.floats(-3, 1))


def decided(path, seed, eagerness):
    analysis = SONGS[path]
    roll, sheet = song_roll(analysis.song, analysis.grid), song_sheet(analysis.song, analysis)
    rules = SheetRules(to_channels(roll[None]), step_places(analysis.grid)[None], sheet[None], True)
    logits = np.random.default_rng(seed).normal(eagerness, 1, (1, 2, *roll.shape))
    return roll, to_cells(rules.decode(logits)[0])[0], sheet


@settings(max_examples=20)
@decisions
def test_the_tune_keeps_its_order_and_length_and_gains_no_neighbours(path, seed, eagerness):
    before, after, sheet = decided(path, seed, eagerness)
    old, new = RollNotes(before), RollNotes(after)
    steps = np.flatnonzero(sheet[:, STRUCK])
    rows = np.searchsorted(old.key, old.key_of(steps, sheet[steps, TUNE] - 1.0))
    played = successors(old, new)[rows]
    assert len(steps) > 20
    assert (played != UNMATCHED).all()
    assert (np.diff(new.start[played]) > 0).all()
    length = np.add.reduceat(sheet[:, TUNE] > 0, steps)
    assert ((new.end - new.start)[played] >= length - np.maximum(length // 4, 1)).all()
    was_heard = np.maximum(before, np.maximum(np.roll(before, 1, 0), np.roll(before, -1, 0))) > 0
    step, column = np.nonzero((after == ONSET) & ~was_heard)
    assert (np.abs(column + 1 - sheet[step, TUNE])[sheet[step, TUNE] > 0] > 2).all()


@settings(max_examples=20)
@decisions
def test_each_chord_keeps_its_bass_and_its_third(path, seed, eagerness):
    before, after, sheet = decided(path, seed, eagerness)
    harmony, changes = read_harmony(sheet[None]), np.flatnonzero(sheet[:, CHANGE])
    had, has = (harmony.bass[0, changes, (roll[changes] > 0).argmax(1)] for roll in (before, after))
    had *= before[changes, :MIDDLE_C].any(1)
    assert had.sum() > 5
    assert (has >= had).all()
    had, has = (np.logical_or.reduceat((roll * harmony.third[0]).any(1), changes) for roll in (before, after))
    assert had.sum() > 5
    assert (has >= had).all()


def test_training_and_use_decode_alike_and_a_gradient_comes_back():
    before, after, sheet = decided(POP, 1, -0.5)
    logits = torch.tensor(np.random.default_rng(1).normal(-0.5, 1, (1, 2, *before.shape)), requires_grad=True)
    given = (torch.from_numpy(array[None]) for array in (before, step_places(SONGS[POP].grid), sheet))
    roll, put_back = SheetRules(to_channels(next(given)), *given, True).decode(logits)
    assert np.array_equal(to_cells(roll.detach().round())[0], after)
    roll.sum().backward()
    assert put_back.any()
    assert (logits.grad > 0).any()


def test_the_way_back_is_given_the_tune_where_it_now_is():
    before, after, sheet = decided(POP, 2, 0)
    moved = sheet_after(sheet[None], to_channels(before[None]), to_channels(after[None]))
    onsets = read_tune(moved)[1][0] > 0
    assert onsets.sum() == sheet[:, STRUCK].sum()
    assert (after[onsets] == ONSET).all()
    assert (moved[0, :, STRUCK] != sheet[:, STRUCK]).any()


@pytest.mark.parametrize("semitones", [-5, 3])
def test_a_sheet_is_transposed_with_its_roll(semitones):
    roll = np.zeros((1, 16, 84), np.uint8)
    roll[0, :8, [17, 24, 50]], roll[0, 8:, [19, 26, 52]] = [2, *[1] * 7], [2, *[1] * 7]
    expected = guessed_sheets(np.roll(roll, semitones, 2))
    assert np.array_equal(transposed(guessed_sheets(roll), np.array([semitones])), expected)
    assert expected[0, ::8, TUNE].tolist() == [51 + semitones, 53 + semitones]


@settings(max_examples=20)
@decisions
def test_twin_bars_come_out_alike_and_an_unchanged_roll_stays(path, seed, eagerness):
    (before, after, _), grid = decided(path, seed, eagerness), SONGS[path].grid
    assert np.array_equal(alike(before, before, grid), before)
    bars = np.split(alike(before, after, grid) == ONSET, grid.first_steps[grid.bar_beats[1:-1]])
    assert all(np.array_equal(bars[bar], bars[twin]) for bar, twin in enumerate(first_twins(before, grid)))
