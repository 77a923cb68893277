import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pytest
import soundfile

from cyclegan import CycleganError, transfer
from cyclegan.formats.midi import read_file, read_midi
from cyclegan.render import synth
from cyclegan.render.audio import Rendering
from cyclegan.render.fluid_library import fluid_library
from tests.songs import CASES, POP, midi_bytes, played

RATE = synth.SAMPLE_RATE


def sound(song, soundfont=None):
    rendering = Rendering(song, soundfont)
    return np.concatenate(
        [samples * (level / 32767) for samples, level in map(rendering.block, range(rendering.blocks))]
    )


def loudness(samples, start_s=0.0, end_s=1e4):
    return np.sqrt(np.mean(samples[int(start_s * RATE) : int(end_s * RATE)] ** 2))


def test_fluidsynth_is_what_these_tests_hear():
    assert synth.has_fluidsynth()


@pytest.mark.parametrize("installed", [True, False])
def test_a_note_sounds_on_time_and_in_tune(installed, monkeypatch):
    monkeypatch.setattr(synth, "has_fluidsynth", lambda: installed)
    samples = sound(read_midi(midi_bytes(played([(1680, 960, 69)]))))  # from 1.75 s, across the end of a block
    assert loudness(samples, 0, 1.74) < loudness(samples, 1.76, 1.85) / 100
    second = samples[int(1.75 * RATE) : int(2.75 * RATE), 0]
    assert np.abs(np.fft.rfft(second)).argmax() == pytest.approx(440, abs=3)


def test_programs_pan_and_pedal_are_heard():
    def with_setup(*messages):
        return sound(
            read_midi(midi_bytes([*((0, message) for message in messages), *played([(0, 100, 60), (1900, 20, 30, 1)])]))
        )

    piano, left = with_setup(), with_setup(mido.Message("control_change", control=10, value=0))
    assert loudness(left[:, 0]) > 3 * loudness(left[:, 1])
    assert loudness(with_setup(mido.Message("program_change", program=40)) - piano) > loudness(piano) / 2
    assert loudness(with_setup(mido.Message("control_change", control=64, value=127)), 1, 1.5) > 5 * loudness(
        piano, 1, 1.5
    )


def test_synthesisers_start_one_at_a_time(monkeypatch):
    """Of two that are a process's first, one may otherwise ignore velocities. That is too rare to wait for."""
    real, order = fluid_library().Synth, []

    def slow_start(**settings):
        order.append("starts")
        time.sleep(0.05)
        started = real(**settings)
        order.append("is ready")
        return started

    monkeypatch.setattr(fluid_library(), "Synth", slow_start)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: synth.open_synth(None, 16).close(), range(2)))
    assert order == ["starts", "is ready"] * 2


def warm_pad(*notes):
    return read_midi(midi_bytes([(0, mido.Message("program_change", program=89)), *played(notes)]))


def with_whole_tails(song, folder):
    """Only the built-in SoundFont has its tails ended, and a copy is not that."""
    return sound(song, Path(shutil.copy(synth.default_soundfont(), folder)))


def test_ending_faded_voices_changes_little_and_does_not_click(tmp_path):
    song = warm_pad(*((480 * beat, 470, 48 + 5 * beat % 19) for beat in range(10)))
    ours, whole = sound(song), with_whole_tails(song, tmp_path)
    assert 0 < loudness(ours - whole) < loudness(whole) / 50
    assert np.abs(np.diff(ours - whole, 4, axis=0)).max() < np.abs(whole).max() / 1000  # Only a click is that sharp.


def test_the_last_chord_and_pedalled_notes_are_heard_out(tmp_path):
    chord = warm_pad((0, 480, 60), (0, 480, 64))
    pedal = [(0, mido.Message("control_change", control=64, value=127))]
    pedalled = read_midi(midi_bytes([*pedal, *played([(0, 100, 48), (200, 2000, 72)])]))
    for song in (chord, pedalled):
        assert np.array_equal(sound(song), with_whole_tails(song, tmp_path))


@pytest.mark.parametrize("name", ["drums_gs_channel11.mid", "drums_xg_bank127.mid"])
def test_drums_off_channel_ten_sound_as_drums(name):
    song = read_file(CASES / name)
    rows = song.notes[["start", "end", "pitch", "velocity"]].tolist()
    by_kind = [
        [
            (start, end - start, *rest)
            for (start, end, *rest), drum in zip(rows, song.of_kind("drums"), strict=True)
            if drum == wanted
        ]
        for wanted in (False, True)
    ]
    ours, general_midi = sound(song), sound(read_midi(midi_bytes(played(by_kind[0]), played(by_kind[1], 9))))
    assert loudness(ours - general_midi) < loudness(general_midi) / 10


@pytest.mark.parametrize("control", [124, 125, 126, 127])
def test_a_mode_message_silences_no_other_channel(control):
    chord = [played([(10, 480, 60 + 4 * channel)], channel) for channel in range(3)]
    mode = [(0, mido.Message("control_change", control=control, value=int(control == 126)))]
    assert np.array_equal(sound(read_midi(midi_bytes(mode, *chord))), sound(read_midi(midi_bytes(*chord))))


def test_omni_off_plays_every_track():
    song = read_file(CASES / "sounding" / "omni_off.mid")
    without = replace(song, events=tuple(event for event in song.events if event.data[:2] != bytes((0xB0, 124))))
    assert len(without.events) < len(song.events)
    assert np.array_equal(sound(song), sound(without))


def test_the_plain_tone_leaves_out_drums(monkeypatch):
    monkeypatch.setattr(synth, "has_fluidsynth", lambda: False)
    assert loudness(sound(read_file(CASES / "drums_only.mid"))) == 0


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3"])
def test_files_are_stereo_and_share_one_gain(kind, tmp_path):
    data = midi_bytes(played([(0, 960, 60, 127)]), played([(0, 960, 72, 40)], 1))
    transfer(data, "jazz", strength=0, tracks={1: "mute"}).save_audio(tmp_path / f"a.{kind}", tmp_path / f"b.{kind}")
    (before, rate), (after, _) = (soundfile.read(tmp_path / f"{name}.{kind}") for name in "ab")
    assert (rate, before.shape[1]) == (32_000, 2)
    assert 0.5 < np.abs(before).max() < 0.95
    assert 0.001 < np.abs(after).max() < 0.3


@pytest.mark.parametrize("content", [b"not a soundfont", b"RIFF\0\0\0\0sfbkLIST"])
def test_bad_soundfont_is_named_and_leaves_nothing(content, tmp_path):
    (tmp_path / "bad.sf2").write_bytes(content)
    with pytest.raises(CycleganError, match="bad.sf2: this is not a SoundFont"):
        transfer(POP, "jazz").save_audio(tmp_path / "a.wav", tmp_path / "b.wav", tmp_path / "bad.sf2")
    assert [path.name for path in tmp_path.iterdir()] == ["bad.sf2"]
