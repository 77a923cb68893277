"""Files that sound otherwise than they are written, in reading, analysis, audio and the CycleGAN's edits."""

import shutil
from dataclasses import replace

import mido
import numpy as np
import pytest

from cyclegan import CycleganError, analyse, transfer
from cyclegan.data.dataset import load_genre
from cyclegan.data.prepare import prepare
from cyclegan.formats.batch import song_files
from cyclegan.formats.midi import read_file, read_midi, write_midi
from cyclegan.gan.roll import song_roll
from cyclegan.perform.feel import apply_feel, find_feel
from cyclegan.render import synth
from cyclegan.song.grid import written_grid
from cyclegan.song.sounding import audible_notes, sounding_notes
from tests.songs import CASES, events, made_up_song, midi_bytes, notes, on_channel, other_events, played, write_genre
from tests.test_audio import loudness, sound

SOUNDING = CASES / "sounding"
FILES = sorted(path.stem for path in SOUNDING.glob("*.mid"))
GENRES = ("jazz", "classic", "pop")
BEAT = [(240 * step, 60, pitch) for step in range(16) for pitch in (42, (36, 42, 38, 42)[step % 4])]
LINE = [(240 * step, 200, (60, 62, 64, 67)[step % 4]) for step in range(16)]


def case(name):
    return SOUNDING / f"{name}.mid"


def control(number, value, channel=0, tick=0):
    return tick, mido.Message("control_change", control=number, value=value, channel=channel)


def parameter(number, value, channel=0, tick=0):
    return [control(*pair, channel, tick) for pair in ((101, 0), (100, number), (6, value))]


def program(number, channel=0):
    return 0, mido.Message("program_change", program=number, channel=channel)


def named(name):
    return 0, mido.MetaMessage("track_name", name=name)


def song_of(*tracks):
    return read_midi(midi_bytes(*tracks))


def pitch_classes(song):
    return set(sounding_notes(song).pitch[sounding_notes(song).is_heard] % 12)


def assert_same_sound(song, reference):
    expected = sound(reference)
    assert loudness(sound(song) - expected) < 0.01 * loudness(expected)


@pytest.mark.parametrize("name", FILES)
def test_reading_loses_nothing(name):
    assert events(write_midi(read_file(case(name)))) == events(case(name))


@pytest.mark.parametrize(
    "name",
    [
        "omni_off",
        "drums_named_channel_16",
        "cc7_fade_out",
        "cc7_silent_track",
        "keyswitch_below_c1",
        "rpn_coarse_tuning",
        "mpe_zone",
        "unused_drum_part",
    ],
)
def test_the_same_music_gets_the_same_analysis_and_the_same_edits(name):
    plain, take = (transfer(case(one), "jazz", plain=True) for one in ("plain", name))
    assert (song_roll(take.original, take.grid) == song_roll(plain.original, plain.grid)).all()
    assert take.analysis.genre == plain.analysis.genre
    assert take.analysis.key == plain.analysis.key
    assert [take.counts[change] for change in ("added", "removed")] == [
        plain.counts[change] for change in ("added", "removed")
    ]
    assert pitch_classes(take.song) == pitch_classes(plain.song)
    assert other_events(take.midi) == other_events(case(name))


@pytest.mark.parametrize("to", GENRES)
def test_what_is_not_heard_passes_through_and_takes_no_new_notes(to):
    silent, switched = case("cc7_silent_track"), case("keyswitch_below_c1")
    assert on_channel(transfer(silent, to).midi, 3) == on_channel(silent, 3) != []
    keyswitches = [note for note in notes(switched) if note.pitch < 24]
    assert [note for note in notes(transfer(switched, to).midi) if note.pitch < 24] == keyswitches != []


def test_a_keyswitch_stays_ahead_of_a_note_that_is_straightened():
    song = song_of(played([(0, 200, 60), (300, 10, 1), (320, 100, 62), (480, 480, 64)]))
    straight = apply_feel(song, song, find_feel(song, song, written_grid(song), None, 1, range(2)), 0, frozenset())
    assert [(note.start, note.pitch) for note in notes(write_midi(straight))] == [
        (0, 60),
        (240, 1),
        (240, 62),
        (480, 64),
    ]


def test_a_silent_track_does_not_move_the_bar_lines():
    tune = played([(480 + note.start, note.end - note.start, note.pitch) for note in notes(made_up_song(0, 1, 12))])
    noise = [control(7, 0, 1), *played([(650 + 410 * step, 400, 30 + step % 5, 127) for step in range(48)] * 4, 1)]
    alone, beside = (analyse(song_of(*tracks)).grid for tracks in ([tune], [tune, noise]))
    assert beside.bar_ticks.tolist() == alone.bar_ticks.tolist()


def test_a_note_is_silent_only_if_it_never_swells():
    gate = [control(11, 0), control(11, 100, tick=100), control(11, 0, tick=200), control(11, 127, tick=1920)]
    song = song_of(gate + played([(0, 960, 60), (960, 960, 62), (1920, 100, 64)]))
    assert sounding_notes(song).is_audible.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("sound_number", "pitches", "audible"),
    [(40, (24, 26, 67), 1), (0, (1, 60), 1), (38, (19, 26, 31), 3), (0, (24, 67), 2), (48, (14, 60), 1)],
)
def test_keyswitches_are_told_from_low_notes(sound_number, pitches, audible):
    assert len(audible_notes(song_of([program(sound_number), *played([(0, 480, key) for key in pitches])]))) == audible


@pytest.mark.parametrize("has_fluidsynth", [True, False])
def test_the_audio_has_concert_pitch_and_no_keyswitches_or_silenced_notes(has_fluidsynth, monkeypatch):
    monkeypatch.setattr(synth, "has_fluidsynth", lambda: has_fluidsynth)
    written = [(start, length, pitch + 2) for start, length, pitch in LINE] + [(0, 900, 10, 127)]
    song = song_of(parameter(2, 62) + played(written), [control(7, 0, 1), *played(LINE, 1)])
    assert_same_sound(song, song_of(played(LINE)))


def test_new_notes_are_written_at_their_channels_pitch():
    rows = [(note.start, note.end - note.start, note.pitch) for note in notes(made_up_song(0, 1, 16))]
    tuned = parameter(2, 61) + played([(start, length, pitch + 3) for start, length, pitch in rows])
    plain, take = (transfer(song_of(track), "jazz") for track in (played(rows), tuned))
    assert take.counts["added"] > 0
    assert [note._replace(pitch=note.pitch - 3) for note in notes(take.midi)] == notes(plain.midi)


@pytest.mark.parametrize(
    ("name", "sound_number", "rows", "kind"),
    [
        ("Drums", 0, BEAT, "drums"),
        ("drum_kit 2", 16, BEAT, "drums"),
        ("Schlagzeug", 0, BEAT, "drums"),
        ("ドラム", 0, BEAT, "drums"),
        ("Bass Drum", 0, [(0, 9, 36)], "drums"),
        ("LO CONGA", 0, [(0, 9, 64)], "drums"),
        ("Drums", 0, LINE, "pitched"),
        ("Drums", 47, BEAT, "pitched"),
        ("Steel Drums", 0, BEAT, "pitched"),
        ("Taiko Drum", 0, BEAT, "pitched"),
        ("Drum & Bass", 0, BEAT, "pitched"),
        ("Conundrum", 0, BEAT, "pitched"),
        ("Sleigh Ride", 0, LINE, "pitched"),
        ("Piano", 0, BEAT, "pitched"),
    ],
)
def test_drums_need_the_name_and_the_notes(name, sound_number, rows, kind):
    assert song_of([named(name), program(sound_number, 3), *played(rows, 3)]).parts[0].kind == kind


@pytest.mark.parametrize("channel", [0, 15])
def test_named_drums_sound_as_drums_even_on_the_flutes_channel(channel):
    flute = [program(73), *played(LINE)]
    assert_same_sound(song_of(flute, [named("Drums"), *played(BEAT, channel)]), song_of(flute, played(BEAT, 9)))


@pytest.mark.parametrize(("name", "channel"), [("drums_named_channel_16", 15), ("count_in", 9)])
def test_every_drum_hit_and_the_count_in_stay(name, channel):
    assert on_channel(transfer(case(name), "jazz", feel=0).midi, channel) == on_channel(case(name), channel)
    assert len(on_channel(transfer(case(name), "jazz").midi, channel)) == len(on_channel(case(name), channel))


def test_a_guitar_with_a_channel_a_string_is_one_track():
    path = case("guitar_six_channels")
    listed = [(track["number"], track["name"], track["notes"], track["melody"]) for track in analyse(path).tracks]
    assert listed == [(1, "Guitar", 384, False), (7, "Flute", 128, True)]
    assert {note.channel for note in notes(transfer(path, "jazz", tracks={1: "mute"}).midi)} == {6}
    kept = transfer(path, "jazz", tracks={3: "keep"}).midi
    assert [note for note in notes(kept) if note.channel < 6] == [note for note in notes(path) if note.channel < 6]
    assert analyse(path, melody=2).tune.sum() == 384


@pytest.mark.parametrize(
    ("sounds", "lines", "tracks"),
    [
        ([25] * 6, [LINE] * 6, 1),
        ([29] * 2, [LINE, LINE[:2]], 1),
        ([0] * 8, [LINE] * 8, 1),
        ([48] * 5, [LINE] * 5, 5),
        ([68] * 2, [LINE] * 2, 2),
        ([25] * 4, [BEAT] * 4, 4),
        ([25, 73], [LINE, LINE[:2]], 2),
    ],
)
def test_players_who_only_share_a_track_stay_apart(sounds, lines, tracks):
    track = [one for at, line in enumerate(lines) for one in (program(sounds[at], at), *played(line, at))]
    assert len(analyse(song_of(track, played(LINE, 12))).tracks) == tracks + 1


def test_an_mpe_keyboard_is_one_track():
    assert [(track["name"], track["kind"], track["notes"]) for track in analyse(case("mpe_zone")).tracks] == [
        ("MPE keys", "pitched", 352)
    ]


@pytest.mark.parametrize("manager", [0, 15])
def test_an_mpe_zone_plays_its_managers_sound_and_leaves_a_drum_track_alone(manager):
    setup = [program(73, manager), control(7, 60, manager)]
    keys = [one for step, note in enumerate(LINE) for one in played([note], 8 + step % 3)]
    song = song_of(parameter(6, 15, manager) + setup + keys, played(BEAT[:4], 9))
    assert [(track["program"], track["kind"]) for track in analyse(song).tracks] == [(73, "pitched"), (73, "drums")]
    assert_same_sound(replace(song, notes=song.notes[song.of_kind("pitched")]), song_of(setup + played(LINE, manager)))


@pytest.mark.parametrize("to", GENRES)
@pytest.mark.parametrize("track", [1, 2, 3, 4])
def test_a_kept_track_on_a_shared_channel_is_exactly_as_it_was(track, to):
    path = case("all_on_channel_1")
    take = transfer(path, to, tracks={track: "keep"})
    assert events(take.midi)[track] == events(path)[track]
    assert take.counts["added"] > 0


@pytest.mark.parametrize("to", GENRES)
@pytest.mark.parametrize("name", ["low_melody", "bare_melody"])
def test_a_bare_tune_keeps_every_note_and_gets_no_other(name, to):
    after = notes(transfer(case(name), to, strength=1.5).midi)
    assert [note.pitch for note in after] == [note.pitch for note in notes(case(name))]


def test_a_tune_left_alone_by_muting_gets_no_other_note():
    take = transfer(case("plain"), "jazz", tracks={"Keys": "mute", "Bass": "mute"})
    assert [note.pitch for note in on_channel(take.midi, 0)] == [note.pitch for note in on_channel(case("plain"), 0)]


@pytest.mark.parametrize("to", GENRES)
@pytest.mark.parametrize(("name", "bars"), [("loop_pedalled", 4), ("guitar_six_channels", 16), ("plain", 16)])
def test_a_loop_keeps_its_length(name, bars, to):
    last_tick = max(track[-1][0] for track in events(transfer(case(name), to).midi))
    assert np.ceil(last_tick / (4 * 480)) == bars


def test_a_stored_zip_is_two_songs_and_never_one():
    path = SOUNDING / "songs_stored.zip"
    assert [len(file.read().notes) > 0 for file in song_files(path)] == [True, True]
    with pytest.raises(CycleganError, match="zip"):
        read_file(path)


def test_a_song_that_is_all_silenced_comes_back_as_it_was():
    data = midi_bytes([control(7, 0), *played([(start * 10, length, pitch) for start, length, pitch in LINE * 2])])
    take = transfer(data, "jazz")
    assert events(take.midi) == events(data)
    assert take.warnings == ("There are no pitched notes to transfer.",)
    assert take.picture("png").startswith(b"\x89PNG")
    assert loudness(sound(take.song)) < 1e-4


def test_prepared_data_knows_the_same_music_however_it_is_written(tmp_path):
    folder = write_genre(tmp_path / "genre", 0, songs=3)
    for name in ("cc7_silent_track", "drums_named_channel_16", "plain", "rpn_coarse_tuning"):
        shutil.copy(case(name), folder)
    skipped = load_genre(prepare(folder)).report.skipped
    assert [reason for _, reason in skipped] == ["a duplicate of cc7_silent_track.mid"] * 3
