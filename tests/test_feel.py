import mido
import pytest

from cyclegan import transfer
from cyclegan.formats.midi import read_midi, write_midi
from cyclegan.perform.double_time import double_time_beats
from cyclegan.perform.feel import apply_feel, find_feel
from cyclegan.song.grid import written_grid
from tests.songs import JAZZ, POP, midi_bytes, notes, on_channel, other_events, played


def felt(places, swing=True, amount=1.0, bpm=120):
    """Where in the beat notes land that were at `places`."""
    rows = [(480 * beat + place, 60, 60 + index) for beat in range(16) for index, place in enumerate(places)]
    song = read_midi(midi_bytes([(0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(bpm))), *played(rows)]))
    grid = written_grid(song)
    double_time = double_time_beats(song, grid, True) if swing else None
    result = apply_feel(
        song, song, find_feel(song, song, grid, double_time, amount, range(len(grid.beat_steps))), 0, frozenset()
    )
    return [note.start % 480 for note in notes(write_midi(result))[: len(places)]]


def test_straight_and_dotted_eighths_become_one_swing():
    assert felt([0, 240]) == felt([0, 360]) == felt([0, 320]) == [0, pytest.approx(320, abs=3)]


def test_swing_follows_the_amount_and_eases_with_tempo():
    assert felt([0, 240], amount=0.5)[1] == pytest.approx(280, abs=3)
    assert 260 < felt([0, 240], bpm=260)[1] < 290


def test_runs_keep_their_notes_apart():
    for places in ([0, 120, 240, 360], [0, 240, 360], [0, 160, 320]):
        for swing in (True, False):
            landed = felt(places, swing)
            assert min(b - a for a, b in zip(landed, [*landed[1:], 480], strict=True)) >= 70


def test_swing_is_straightened():
    assert felt([0, 320], swing=False) == felt([0, 360], swing=False) == [0, 240]


def test_drums_and_band_share_the_feel():
    swung, straight = transfer(POP, "jazz").midi, transfer(JAZZ, "pop").midi
    assert {note.start % 480 for note in on_channel(swung, 9)} == {0, 323}
    assert {note.start % 480 for note in on_channel(swung, 0)} <= {0, 161, 323}
    assert not {note.start % 480 for note in notes(swung)} & {240, 360}
    assert {note.start % 480 for note in on_channel(straight, 9)} == {0, 240}
    assert (
        on_channel(transfer(POP, "jazz", plain=True).midi, 9)
        == on_channel(transfer(POP, "jazz", feel=0).midi, 9)
        == on_channel(POP, 9)
    )


def test_lyrics_move_with_their_notes():
    rows = [(240 * i, 200, 72) for i in range(16)]
    result = transfer(
        midi_bytes([(240, mido.MetaMessage("lyrics", text="la")), *played(rows)]), "jazz", source="pop"
    ).midi
    assert other_events(result)[0][0][0] in {note.start for note in notes(result)} - {240}
