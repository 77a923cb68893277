import mido
import numpy as np
import pytest
import soundfile

from cyclegan import CycleganError, transfer
from cyclegan.cli import main
from cyclegan.formats.midi import read_file, read_midi
from cyclegan.project.mixer import Fader, mixed, with_fader
from cyclegan.song.players import player_parts
from tests.songs import POP, ROOT, midi_bytes, played

EXAMPLE = ROOT / "assets/examples/swing-low.mid"


def named(name, starts, channel):
    return [(0, mido.MetaMessage("track_name", name=name)), *played([(480 * at, 400, 60) for at in starts], channel)]


def heard(song):
    notes = song.notes
    return sorted(zip(song.seconds(notes["start"]), notes["pitch"], notes["velocity"], strict=True))


@pytest.mark.parametrize(("song", "options"), [(EXAMPLE, {"style": "swing"}), (POP, {})])
def test_stems_are_of_one_length_and_add_up(song, options, tmp_path):
    paths = (take := transfer(song, "jazz", **options)).save_stems(tmp_path)
    assert sorted(paths) == sorted(tmp_path.iterdir())
    mix, stems = soundfile.read(tmp_path / "mix.wav")[0], [soundfile.read(one)[0] for one in tmp_path.glob("stem*.wav")]
    assert len(stems) == len(take.song.parts) > 2
    assert all(0.01 < np.abs(stem).max() < 0.9 for stem in stems)
    assert np.abs(sum(stems) - mix).max() < 2 * len(stems) / 32768
    files = list(tmp_path.glob("stem*.mid"))
    assert len({round(mido.MidiFile(file).length, 3) for file in files}) == 1
    assert sorted(note for file in files for note in heard(read_file(file))) == heard(take.song)


def test_the_command_names_stems_after_the_players(tmp_path):
    arguments = ["transfer", str(EXAMPLE), "--to", "jazz", "--style", "swing", "-o", str(tmp_path / "a.mid")]
    for _ in range(2):  # The same files again need no --force.
        assert main([*arguments, "--stems", "--audio-format", "flac"]) == 0
    stems = {f"a.stem-{name}.{kind}" for name in ("Melody", "Piano", "Bass", "Drums") for kind in ("mid", "flac")}
    assert {path.name for path in tmp_path.iterdir()} == {"a.mid", "a.mix.flac", *stems}


def test_tracks_of_one_name_are_one_player_if_they_take_turns(tmp_path):
    tracks = [("Sax", range(8)), ("Sax", range(8, 16)), ("../a", range(16)), ("../a", range(16)), ("../a 1", [0])]
    data = midi_bytes(*(named(name, starts, channel) for channel, (name, starts) in enumerate(tracks)))
    assert player_parts(read_midi(data)) == {"Sax": [0, 1], "../a 2": [2], "../a 3": [3], "../a 1": [4]}
    assert {path.parent for path in transfer(data, "jazz", strength=0).save_stems(tmp_path)} == {tmp_path}


def test_faders_give_each_part_its_level():
    song = read_midi(midi_bytes(*(named(name, [0], channel) for channel, name in enumerate("ABC"))))
    faders = with_fader(with_fader({}, "A", {"is_muted": True}), "B", {"level_db": -20})
    assert mixed(song, faders).levels == (0, 0.1, 1)
    assert mixed(song, with_fader(faders, "B", {"is_solo": True})).levels == (0, 0.1, 0)
    assert mixed(song, {"Elsewhere": Fader(is_solo=True)}).levels is None
    assert list(with_fader(faders, "A", {"is_muted": False})) == ["B"]
    with pytest.raises(CycleganError, match="no such setting"):
        with_fader(faders, "A", {"level_db": 1e9})
