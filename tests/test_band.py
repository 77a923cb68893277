"""`band=`: the CycleGAN's notes on the arranger's players."""

import pytest

from benchmarks.arranger import as_analysed, checked
from cyclegan import analyse, transfer
from cyclegan.song.general_midi import note_range
from tests.songs import CASES, CLASSIC, JAZZ, POP, on_channel, players, programs

BAR = 4 * 480


@pytest.mark.parametrize(
    ("song", "target", "band", "lineup"),
    [
        (POP, "jazz", "piano", {"Melody", "Piano"}),
        (POP, "jazz", "ensemble", {"Melody", "Piano", "Bass", "Drums"}),
        (POP, "classic", "ensemble", {"Melody", "Violin II", "Viola", "Cello"}),
        (JAZZ, "pop", "ensemble", {"Melody", "Piano", "Guitar", "Bass", "Drums"}),
    ],
)
def test_the_players_stay_in_range_under_the_tune_and_within_two_hands(song, target, band, lineup):
    midi = transfer(song, target, band=band).midi
    assert players(midi).keys() - {"Organ"} == lineup
    for name, notes in players(midi).items():
        lowest, highest = note_range(programs(midi)[name])
        assert all(lowest <= note.pitch <= highest for note in notes), name
    checks = checked(midi, as_analysed(analyse(song)))
    playable, attacks = checks.playable()
    assert (playable, checks.tune_covered()[0]) == (attacks, 0)
    assert target != "classic" or checks.double_stops()[0] == 0


@pytest.mark.parametrize("song", [CLASSIC, CASES / "sounding/bare_melody.mid"])
@pytest.mark.parametrize(("target", "bassist"), [("jazz", "Bass"), ("pop", "Bass"), ("classic", "Cello")])
def test_the_bassist_plays_in_every_bar(song, target, bassist):
    band = players(transfer(song, target, band="ensemble").midi)
    assert {(note.start + 30) // BAR for note in band[bassist]} >= {note.start // BAR for note in band["Melody"]} - {0}


def test_the_chords_are_the_models_own():
    plain = {(note.start, note.pitch % 12) for note in sum(players(transfer(POP, "jazz").midi).values(), [])}
    piano = players(transfer(POP, "jazz", band="ensemble").midi)["Piano"]
    assert sum((note.start, note.pitch % 12) in plain for note in piano) > 0.95 * len(piano) > 100


def test_the_first_violin_gets_the_tune_and_no_score_includes_the_band():
    result = transfer(POP, "classic", band="ensemble")
    assert [note.pitch for note in players(result.midi)["Melody"]] == [note.pitch for note in on_channel(POP, 0)]
    assert result.report()["after"] == transfer(POP, "classic", plain=True).report()["after"]


def test_kept_drums_are_not_doubled():
    kept = on_channel(transfer(POP, "jazz", band="ensemble", tracks={"Drums": "keep"}).midi, 9)
    assert [note[:5] for note in kept] == [note[:5] for note in on_channel(POP, 9)]


@pytest.mark.parametrize(("song", "track"), [(POP, "Drums"), (POP, 5), (CLASSIC, "drums")])
def test_the_drummer_can_be_muted(song, track):
    assert players(transfer(song, "jazz", band="ensemble", tracks={track: "mute"}).midi).keys() == {
        "Melody",
        "Piano",
        "Bass",
    }


def test_muting_the_songs_piano_leaves_the_bands():
    assert "Piano" in players(transfer(POP, "jazz", band="piano", tracks={"Piano": "mute"}).midi)
