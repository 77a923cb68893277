"""What trains on tensors is what transfers on NumPy arrays."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from cyclegan.analysis.accents import ACCENTS
from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.beat_network import BeatNetwork
from cyclegan.formats.midi import read_file
from cyclegan.gan.architecture import PAPER, Architecture
from cyclegan.gan.paper import InstanceNorm, PaperGenerator, TrainableClassifier
from cyclegan.gan.paper_on_numpy import NumpyPaperGenerator
from cyclegan.gan.places import step_places
from cyclegan.gan.presets import GeneratorPair
from cyclegan.gan.roll import song_roll, with_onsets
from cyclegan.gan.studio.generator import StudioGenerator
from cyclegan.gan.trainable import with_weights
from cyclegan.models.catalogue import shipped_model
from cyclegan.models.store import load_generator
from cyclegan.networks.arrays import pad
from cyclegan.networks.layers import Weights
from cyclegan.networks.weights import reading_weights
from cyclegan.training.analysis.beats import TrainableBeatNetwork
from tests.songs import POP


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@given(st.lists(st.tuples(st.integers(-2, 3), st.integers(-2, 3)), min_size=1, max_size=3))
def test_padding_is_torchs(edges):
    cells, widths = torch.rand(4, 5, 6), sum(edges, ())
    assert np.array_equal(pad(cells.numpy(), widths), F.pad(cells, widths))


@pytest.mark.parametrize(("strength", "protect"), [(0.4, True), (1, True), (1.7, False)])
def test_the_generator_writes_one_roll(strength, protect):
    model, song = shipped_model("pop", "jazz", "full"), read_file(POP)
    roll, places = song_roll(song, Analysis(song).grid)[None], step_places(Analysis(song).grid)[None]
    with reading_weights(model.weights_file) as arrays:
        module = with_weights(GeneratorPair(model.card.architecture), arrays).b_to_a
    module.rewrite = StudioGenerator(module, module.sizes).rewrite  # in full precision
    used, trained = (one.transfer(roll, places, strength, protect) for one in (load_generator(model, 1), module))
    assert (used != trained).sum() <= 2 < (used != roll).sum()  # Rounding may flip a cell.


@pytest.mark.parametrize(("width", "blocks", "strength"), [(3, 2, 1), (8, 0, 0.7), (4, 1, 1.6)])
def test_the_papers_generator_computes_what_torchs_layers_do(width, blocks, strength):
    module = PaperGenerator(width, blocks)
    for weights in module.parameters():
        weights += 0.2 * torch.randn_like(weights)
    arrays = {name: held.numpy() for name, held in module.state_dict().items()}
    used = NumpyPaperGenerator(arrays, Architecture(PAPER, width=width, residual_blocks=blocks))
    roll = (torch.rand(3, 64, 84) < 0.1).to(torch.uint8)
    assert used.probabilities(roll.numpy()) == pytest.approx(module(roll[:, None].float())[:, 0].numpy(), abs=1e-4)
    song = with_onsets(roll.numpy().reshape(1, -1, 84)[:, :150] > 0)
    ours, theirs = (one.transfer(song, np.arange(150)[None] % 16, strength) for one in (used, module))
    assert (ours != theirs).sum() <= 2 < (ours != song).sum()


def test_the_classifier_computes_what_torchs_layers_do():
    module = TrainableClassifier()
    for weights in module.parameters():
        weights += 0.02 * torch.randn_like(weights)
    phrases = (torch.rand(3, 64, 84) < 0.1).to(torch.uint8)
    expected = module.layers(phrases[:, None] * 2.0 - 1).flatten(1)
    assert torch.allclose(module(phrases * 2.0 - 1), expected, atol=1e-4)
    assert module.as_it_stands().probabilities(phrases.numpy()) == pytest.approx(expected.softmax(1).numpy(), abs=1e-4)


def test_the_beat_network_computes_what_torchs_layers_do():
    module, frames = TrainableBeatNetwork(), torch.rand(2, ACCENTS, 100)
    hidden = module.stem(frames[:, :, None])
    for block in module.blocks:
        hidden = hidden + block(hidden)
    expected = module.head(hidden.relu())[:, :, 0]
    used = BeatNetwork(Weights({name: held.numpy() for name, held in module.state_dict().items()}))
    assert torch.allclose(module(frames), expected, atol=1e-4)
    assert used.logits(frames.numpy()) == pytest.approx(expected.numpy(), abs=1e-4)


def test_the_papers_norm_is_the_same_when_compiled():
    norm, features = InstanceNorm(4), torch.randn(2, 4, 5, 6)
    norm.weight.normal_(), norm.bias.normal_()
    assert torch.allclose(torch.compile(norm, backend="eager")(features), norm(features), atol=1e-5)
