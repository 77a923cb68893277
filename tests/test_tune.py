"""The tune is found from the notes alone, however a file lays them out."""

from dataclasses import replace

import mido
import numpy as np
import pytest
import torch
from hypothesis import given, settings

from cyclegan import analyse
from cyclegan.analysis import tune_network
from cyclegan.analysis.analysis import Analysis
from cyclegan.analysis.tune_features import texture_graph
from cyclegan.analysis.tune_links import Links, repeats
from cyclegan.data.band_tunes import band_song, without_words
from cyclegan.data.labelled import Labelled
from cyclegan.data.pop909 import on_one_track
from cyclegan.formats.midi import read_file, read_midi
from cyclegan.networks.layers import Weights
from cyclegan.training.analysis import tune as training
from cyclegan.training.analysis.tune_layouts import HABITS, relaid
from cyclegan.training.analysis.tune_songs import solo_song, tune_song
from tests.songs import CASES, CLASSIC, JAZZ, POP, any_songs, midi_bytes, played

SOUNDING = CASES / "sounding"
BEAT = 480


def unnamed(path):
    return without_words(read_file(path))


def with_notes(song, **columns):
    notes = song.notes.copy()
    for name, values in columns.items():
        notes[name] = values
    return replace(song, notes=notes)


def tracks_of(song, programs, extra=()):
    """The first parts of a song as mido tracks. `programs` may be longer, and `extra` adds messages to the first."""
    tracks = []
    for channel, program in enumerate(programs):
        notes = song.notes[song.notes["part"] == channel][["start", "end", "pitch", "velocity"]].tolist()
        timed = played([(start, end - start, *rest) for start, end, *rest in notes], channel)
        tracks.append([(0, mido.Message("program_change", channel=channel, program=program)), *timed])
    tracks[0] += extra
    return read_midi(midi_bytes(*tracks), "song.mid")


@pytest.mark.parametrize(
    ("path", "part"),
    [
        (POP, 0),
        (JAZZ, 0),
        (SOUNDING / "plain.mid", 0),
        (SOUNDING / "all_on_channel_1.mid", 0),
        (SOUNDING / "guitar_six_channels.mid", 6),
    ],
)
def test_the_tune_is_found_without_names_on_its_track_or_merged_with_the_rest(path, part):
    song = unnamed(path)
    expected = song.notes["part"] == part
    assert Analysis(song).melody_part == part
    assert np.array_equal(Analysis(song).tune, expected)
    merged = Analysis(on_one_track(song))
    assert merged.melody_part is None
    assert np.array_equal(merged.tune, expected)


def test_a_piano_piece_has_its_tune_from_the_first_note():
    analysis = Analysis(unnamed(CLASSIC))
    steps = np.diff(analysis.song.notes["pitch"][analysis.tune].astype(int))
    assert steps[:14].tolist() == [0, 1, 2, 0, -2, -1, -2, -2, 0, 2, 2, 0, -2, 0]
    assert analysis.tune.sum() == 62


@pytest.mark.parametrize("bars", [3, 5, 9])
def test_a_short_song_that_starts_with_its_tune_keeps_it(bars):
    song = unnamed(POP)
    song = replace(song, notes=song.notes[song.notes["start"] < 4 * BEAT * bars])
    song = replace(song, notes=song.notes[song.notes["start"] >= 3 * BEAT])
    assert np.array_equal(Analysis(on_one_track(song)).tune, song.notes["part"] == 0)


def test_a_tune_below_middle_c_is_found_under_its_accompaniment():
    song = unnamed(POP)
    is_tune = song.notes["part"] == 0
    low = with_notes(song, pitch=song.notes["pitch"] - 27 * is_tune)
    assert low.notes["pitch"][is_tune].max() < 60
    assert np.array_equal(Analysis(low).tune, is_tune)


def test_the_tune_passes_between_tracks():
    song = unnamed(POP)
    later = (song.notes["part"] == 0) & (song.notes["start"] >= 35 * BEAT)
    band = tracks_of(
        with_notes(song, part=np.where(later, 4, song.notes["part"] + (song.notes["part"] == 4))), [73, 0, 25, 33, 65]
    )
    assert np.array_equal(Analysis(band).tune, np.isin(band.notes["part"], [0, 4]))


@pytest.mark.parametrize("layout", [lambda song: song, on_one_track])
def test_an_intro_of_accompaniment_has_no_tune(layout):
    song = unnamed(POP)
    song = replace(song, notes=song.notes[(song.notes["part"] > 0) | (song.notes["start"] >= 19 * BEAT)])
    tune = Analysis(layout(song)).tune
    assert tune[song.notes["part"] == 0].all()
    assert song.notes["start"][tune].min() >= 16 * BEAT


@pytest.mark.parametrize("name", ["bare_melody", "low_melody"])
def test_a_tune_alone_is_all_tune(name):
    analysis = Analysis(unnamed(SOUNDING / f"{name}.mid"))
    assert analysis.is_bare
    assert np.array_equal(analysis.tune, analysis.song.of_kind("pitched"))


@pytest.mark.parametrize(
    "notes",
    [[(0, 480, 60)], [(0, 480, 60), (0, 480, 64)], [(0, 960, 0), (480, 0, 127)], [(0, 9, 60), (0, 9, 61), (0, 9, 62)]],
)
def test_a_song_of_a_few_notes_has_at_most_one_line(notes):
    analysis = analyse(midi_bytes(played(notes)))
    starts = analysis.song.notes["start"][analysis.tune]
    assert len(starts) == len(set(starts))
    assert np.isfinite(analysis.tune_chances).all()


def test_drums_have_no_tune():
    analysis = analyse(midi_bytes(played([(0, 100, 36), (480, 100, 38)], channel=9)))
    assert (analysis.tune.any(), analysis.melody_part) == (False, None)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(any_songs())
def test_any_song_gets_chances_and_a_tune_of_notes_that_sound(data):
    analysis = Analysis(read_midi(data, "song.mid"))
    assert ((analysis.tune_chances >= 0) & (analysis.tune_chances <= 1)).all()
    assert analysis.sounding.is_heard[analysis.tune].all()


def test_a_long_song_is_heard_in_stretches(monkeypatch):
    monkeypatch.setattr(tune_network, "NOTES_AT_ONCE", 200)
    monkeypatch.setattr(tune_network, "CONTEXT_NOTES", 100)
    song = unnamed(POP)
    assert np.array_equal(Analysis(song).tune, song.notes["part"] == 0)


@pytest.mark.parametrize("named", [0, 1])
def test_a_name_decides_between_two_lines(named):
    song = unnamed(POP)
    third_below = with_notes(song, pitch=song.notes["pitch"] - 4, part=1).notes[song.notes["part"] == 0]
    song = replace(song, notes=np.concatenate([song.notes[song.notes["part"] != 1], third_below]))
    parts = tuple(replace(part, raw_name=b"Vocal" * (index == named)) for index, part in enumerate(song.parts))
    assert Analysis(replace(song, parts=parts)).melody_part == named


def test_the_tune_is_the_top_of_chords_played_in_its_rhythm():
    song = unnamed(POP)
    tune = song.notes["part"] == 0
    under = [with_notes(song, pitch=song.notes["pitch"] - drop, part=1).notes[tune] for drop in (5, 12)]
    song = replace(song, notes=np.concatenate([song.notes[song.notes["part"] != 2], *under]))
    found = Analysis(on_one_track(song)).tune
    assert (song.notes["part"][found] == 0).all()
    assert found.sum() > 0.9 * tune.sum()


def test_a_repeated_passage_is_linked_note_for_note():
    line = [60, 62, 64, 65, 67, 69, 71, 72]
    heard = analyse(midi_bytes(played([(BEAT * beat, BEAT, pitch) for beat, pitch in enumerate(line * 2)]))).heard
    again, likeness = repeats(heard, np.ones(len(heard)))
    assert again[:8, 2].tolist() == list(range(8, 16))
    assert again[8:, 0].tolist() == list(range(8))
    assert not likeness[:8, :2].any()


def test_a_silenced_tune_is_no_label():
    song = read_file(POP)
    name = (0, mido.MetaMessage("track_name", name="Melody"))
    for volume, is_labelled in ((100, True), (0, False)):
        band = tracks_of(song, [73, 0, 25, 33], [name, (0, mido.Message("control_change", control=7, value=volume))])
        assert (band_song(band, Analysis(band).grid, by_lyrics=False) is not None) == is_labelled


def example(kind):
    song = read_file(POP)
    return tune_song(Labelled(song, Analysis(song).grid, tune=song.notes["part"] == 0), kind)


def test_a_solo_is_labelled_only_where_its_top_line_is_plain():
    analysis = analyse(CLASSIC)
    solo, truth = solo_song(Labelled(analysis.song, analysis.grid)), analysis.tune[analysis.heard.row]
    assert np.array_equal(solo.is_tune[solo.is_known], truth[solo.is_known])
    assert not solo.is_known[np.flatnonzero(truth)[0]]
    assert 0.5 < solo.is_known[truth].mean() < 1


@pytest.mark.parametrize("kind", HABITS)
def test_every_layout_keeps_a_tune_and_its_notes_in_order(kind):
    song, random = example(kind), np.random.default_rng(0)
    for _ in range(100):
        heard, _, is_tune, is_fill, *_ = relaid(song, random)
        assert len(heard) == len(is_tune) == len(is_fill)
        assert 0 < is_tune.sum() <= song.is_tune.sum()
        assert (np.diff(heard.start) >= 0).all()
        assert (heard.end > heard.start).all()


def test_training_learns_a_tune_that_numpy_then_finds(monkeypatch):
    monkeypatch.setattr(training, "BATCH_NOTES", 100)
    monkeypatch.setattr(training, "LEARNING_RATE", 0.06)
    torch.manual_seed(0)
    song, network = example("band"), training.TuneNetwork()
    training.train_tune_network([(1, [song])], network, 12)
    weights = Weights({name: held.numpy() for name, held in network.state_dict().items()})
    assert ((tune_network.line_chances(weights, song.heard, song.clock)[:, 0] > 0.5) == song.is_tune).mean() > 0.97

    _, features, links = texture_graph(song.heard, song.clock)
    trained = tune_network.stage(network.texture, torch.from_numpy(features), Links(*map(torch.from_numpy, links)))
    assert tune_network.stage(weights.texture, features, links).logits == pytest.approx(
        trained.logits.detach().numpy(), abs=0.01
    )
