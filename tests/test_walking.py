import numpy as np
import pytest
import torch

from cyclegan import analyse, transfer
from cyclegan.analysis.analysis import Analysis
from cyclegan.arranger import walking
from cyclegan.arranger.voicings import voicings
from cyclegan.arranger.walk_network import walk_logits
from cyclegan.data.walking_lines import Walked, contest, walked_bars
from cyclegan.networks.layers import Weights
from cyclegan.song.harmony import Chord, Key
from cyclegan.training.walks import WalkNetwork, train_walk_network
from tests.songs import POP

SEVENTH, MIXOLYDIAN = frozenset({0, 4, 7, 10}), frozenset({0, 2, 4, 5, 7, 9, 10})


def costs_of_walks(fixed, goal):
    return {walk: cost for cost, walk in walking.walks.__wrapped__(fixed, goal, SEVENTH, MIXOLYDIAN)}


@pytest.mark.parametrize("fixed", [(0, None), (0, None, None), (0, None, None, None), (0, 7, None, 12, None)])
@pytest.mark.parametrize("goal", [-12, -7, 0, 5, 12])
def test_a_walk_keeps_its_written_notes_and_leads_to_its_goal(fixed, goal):
    found = costs_of_walks(fixed, goal)
    assert len(found) == walking.KEPT
    for walk in found:
        assert all(written in (None, note) for written, note in zip(fixed, walk, strict=True))
        assert walk[-1] - goal in walking.APPROACH_COSTS


def test_the_network_favours_the_bar_that_bassists_play_most_over_a_whole_tone_run(monkeypatch):
    def lead():
        costs = costs_of_walks((0, None, None, None), 5)
        return costs[0, 2, 4, 6] - costs[0, 2, 4, 7]

    monkeypatch.setattr(walking, "KEPT", walking.SHORT_LISTED)
    with_it = lead()
    monkeypatch.setattr(walking, "NETWORK_WEIGHT", 0)
    assert with_it > max(lead(), 0) + 0.2


def test_training_learns_a_players_habit_and_numpy_agrees():
    torch.manual_seed(0)
    habit, short = (contest(Walked(notes, 5, SEVENTH, MIXOLYDIAN)) for notes in ((0, 4, 7, 6), (0, 7)))
    network = WalkNetwork(8)
    train_walk_network([[habit], [short]], network, 120)
    weights = Weights({name: held.numpy() for name, held in network.state_dict().items()})
    for one in (habit, short):
        logits = walk_logits(weights, one.features)
        assert logits.argmax() == one.chosen != 0
        assert logits == pytest.approx(walk_logits(network, torch.from_numpy(one.features)).detach(), abs=1e-4)


def test_bars_are_read_from_a_bass_that_walks_and_from_no_other():
    analysis = analyse(POP)
    swing, bossa = (
        list(walked_bars(Analysis(transfer(analysis, "jazz", style=style).song, known_grid=analysis.grid)))
        for style in ("swing", "bossa")
    )
    assert len(swing) > 10
    assert not bossa
    assert np.mean([contest(bar) is not None for bar in swing]) > 0.8


def test_a_rootless_dominant_can_be_open_but_never_spans_a_flat_ninth():
    found = voicings("rootless", Chord(0, "7", 0), Key(5), 48, 72, True).pitches
    assert {(52, 58, 62, 67), (58, 64, 69, 74)} <= set(found)
    assert not any(voicing[-1] - voicing[0] == 13 for voicing in found)
