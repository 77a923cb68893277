import pytest

from cyclegan import analyse, transfer
from tests.songs import POP, midi_bytes, notes, played

BAR = 4 * 480


def sounding_in(midi, bar, tracks):
    middle = range((bar - 1) * BAR + 240, bar * BAR - 240)
    return [n for n in notes(midi) if n.track in tracks and n.start < middle.stop and n.end > middle.start]


@pytest.mark.parametrize("strength", [0, 1])
def test_the_accompaniment_plays_a_changed_chord_and_nothing_else_changes(strength):
    options = {"to": "classic", "strength": strength}
    before, after = transfer(POP, **options).midi, transfer(POP, chords="bar 3\n| Ebm/Gb |", **options).midi
    song = analyse(POP).song
    _, *accompaniment, _ = (part.track for part in song.parts)
    changed = set(notes(before)) ^ set(notes(after))
    assert {note.track for note in changed} == set(accompaniment)
    assert all(note.start <= 3 * BAR + 240 and note.end >= 2 * BAR - 240 for note in changed)
    held = [note.pitch for note in sounding_in(after, 3, accompaniment) if note.end - note.start >= 220]
    assert {pitch % 12 for pitch in held} == {3, 6, 10}
    assert min(note.pitch for note in sounding_in(after, 3, accompaniment)) % 12 == 6


def test_a_held_chord_is_struck_again_around_the_change_unless_its_track_is_kept():
    tune = played([(480 * beat, 400, (72, 76, 79, 76)[beat % 4]) for beat in range(12)])
    song = midi_bytes(tune, played([(0, 3 * BAR, pitch) for pitch in (36, 60, 64, 67)], channel=1))
    options = {"to": "classic", "strength": 0, "melody": 1, "chords": "bar 2\n| Fm |"}
    midi = transfer(song, **options).midi
    bars = [sorted(note.pitch for note in sounding_in(midi, bar, [1])) for bar in (1, 2, 3)]
    assert bars == [[36, 60, 64, 67], [41, 60, 65, 68], [36, 60, 64, 67]]
    assert notes(transfer(song, tracks={2: "keep"}, **options).midi) == notes(song)


def test_an_unedited_chart_changes_no_note():
    assert transfer(POP, "jazz", chords=analyse(POP).chart).midi == transfer(POP, "jazz").midi
