import numpy as np

from cyclegan.analysis.accents import FRAMES_PER_S
from cyclegan.analysis.beat_network import BeatNetwork
from cyclegan.formats.midi import read_file
from cyclegan.networks.layers import Weights
from cyclegan.networks.modules import save_network
from cyclegan.networks.weights import reading_weights
from cyclegan.song.grid import written_grid
from cyclegan.training.analysis.beats import train_beat_network
from tests.songs import CLASSIC, JAZZ, POP


def test_a_trained_and_saved_network_hears_the_beats_of_another_song(tmp_path):
    *learned, unheard = (read_file(path) for path in (JAZZ, CLASSIC, POP))
    save_network(train_beat_network([(song, written_grid(song)) for song in learned], 80), tmp_path / "beats", {})
    with reading_weights(tmp_path / "beats.safetensors") as arrays:
        beat_chance = BeatNetwork(Weights(arrays)).listen(unheard)[0]
    beats = np.rint(unheard.seconds(written_grid(unheard).beat_ticks[:-5]) * FRAMES_PER_S).astype(int)
    assert beat_chance[beats].mean() > 3 * beat_chance.mean()
