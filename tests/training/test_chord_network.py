import numpy as np
import torch

from cyclegan.analysis.chord_network import listen_for_chords
from cyclegan.arranger.styles import open_style
from cyclegan.data.labelled import Labelled
from cyclegan.data.performances import performed
from cyclegan.formats.midi import read_midi
from cyclegan.networks.layers import Weights
from cyclegan.networks.modules import save_network
from cyclegan.networks.weights import reading_weights
from cyclegan.song.grid import written_grid
from cyclegan.song.harmony import Chord, Span
from cyclegan.training.analysis.chords import ChordNetwork, replayed, train_chord_network
from tests.test_harmony import CHORUS, VERSE, moved, song_of


def sheet_of(chords):
    song = read_midi(song_of(chords))
    spans = [Span(4 * bar, 4 * bar + 4, Chord(root, quality, root)) for bar, (root, quality) in enumerate(chords)]
    return Labelled(song, written_grid(song), spans)


def test_a_network_trained_on_performances_names_the_chords_of_another(tmp_path):
    torch.manual_seed(0)
    random, network = np.random.default_rng(0), ChordNetwork(16)
    heard, unheard = (
        performed(sheet_of(chords), open_style("pop-band")) for chords in ([*VERSE, *CHORUS], moved(VERSE[::-1], 4))
    )
    train_chord_network(
        [(1, [replayed(heard, heard.heard(), random) for _ in range(6)])], network, 150, 0, 0, muon=False
    )
    save_network(network, tmp_path / "chords", {})
    with reading_weights(tmp_path / "chords.safetensors") as arrays:
        logits = listen_for_chords(Weights(arrays), notes := unheard.heard(), unheard.tune[notes.row], unheard.grid)
    assert (logits.chord.argmax(1) == unheard.by_beat()[:, 0])[:32].mean() > 0.7
