import io
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import mido
import numpy as np
import pyloudnorm
import pytest
import soundfile

from cyclegan import CycleganError, transfer
from cyclegan.formats.midi import read_file, read_midi
from cyclegan.render import synth, tone_cache
from cyclegan.render.fluid_library import fluid_library
from cyclegan.render.performance import Performance
from cyclegan.render.room import in_the_room
from cyclegan.render.soundfonts import playing_soundfont, small_soundfont
from cyclegan.render.tone import SAMPLE_RATE as RATE
from cyclegan.render.tone_cache import ToneCache
from tests.songs import CASES, POP, ROOT, midi_bytes, played

EXAMPLE = ROOT / "assets/examples/swing-low.mid"


def performance(song, soundfont=None, tones=None):
    return Performance(song, playing_soundfont(soundfont), tones or ToneCache())


def sound(song, soundfont=None):
    return (played := performance(song, soundfont)).sound(range(played.blocks))


def control(tick, number, value, channel=0):
    return tick, mido.Message("control_change", control=number, value=value, channel=channel)


@pytest.fixture
def no_fluidsynth(monkeypatch):
    monkeypatch.setattr(synth, "has_fluidsynth", lambda: False)
    tone_cache._idle_synths.cache_clear()
    yield
    tone_cache._idle_synths.cache_clear()


def loudness(samples, start_s=0.0, end_s=1e4):
    return np.sqrt(np.mean(samples[int(start_s * RATE) : int(end_s * RATE)] ** 2))


def test_fluidsynth_is_what_these_tests_hear():
    assert synth.has_fluidsynth()


@pytest.mark.parametrize("installed", [True, False])
def test_a_note_sounds_on_time_and_in_tune(installed, request):
    if not installed:
        request.getfixturevalue("no_fluidsynth")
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
    assert loudness(left[:, 0]) > 2 * loudness(left[:, 1])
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
        list(pool.map(lambda _: synth.open_synth(small_soundfont()), range(2)))
    assert order == ["starts", "is ready"] * 2


def played_straight_through(data, soundfont):
    """By one synthesiser that is sent the file's messages in order."""
    whole = fluid_library().Synth(samplerate=RATE, **{"synth.chorus.active": 0, "synth.reverb.active": 0})
    whole.sfload(soundfont, 1)
    pieces, now_s = [np.zeros((RATE, 2))], 0.0
    senders = {
        "note_on": lambda one: whole.noteon(one.channel, one.note, one.velocity),
        "note_off": lambda one: whole.noteoff(one.channel, one.note),
        "control_change": lambda one: whole.cc(one.channel, one.control, one.value),
        "program_change": lambda one: whole.program_change(one.channel, one.program),
        "pitchwheel": lambda one: whole.pitch_bend(one.channel, one.pitch),
    }
    for message in [*mido.MidiFile(file=io.BytesIO(data)), mido.MetaMessage("end_of_track", time=8)]:
        now_s += message.time
        if frames := int(now_s * RATE) // 64 * 64 + RATE - sum(map(len, pieces)):
            pieces.append(whole.get_samples(frames).reshape(-1, 2) / 32768)
        if not message.is_meta:
            senders[message.type](message)
    whole.delete()
    return in_the_room(np.concatenate(pieces)[: 7 * RATE].astype(np.float32))


BEND_RANGE = [control(0, 101, 0), control(0, 100, 0), control(0, 6, 12)]
SAX = (0, mido.Message("program_change", program=65))
AS_WRITTEN = {
    "pedal": [control(0, 64, 127), *played([(0, 100, 48), (700, 100, 55)]), control(1920, 64, 0)],
    "sostenuto": [*played([(0, 200, 48), (480, 100, 67)]), control(100, 66, 127), control(1920, 66, 0)],
    "swell": [SAX, *played([(0, 1920, 60)]), *(control(100 * step, 11, 10 + 6 * step) for step in range(19))],
    "bend": [SAX, *BEND_RANGE, *played([(0, 1920, 60)]), (480, mido.Message("pitchwheel", pitch=4000))],
    "reset": [SAX, control(0, 11, 30), control(0, 10, 0), control(500, 121, 0), *played([(960, 960, 60)])],
    "glide": [SAX, control(0, 5, 4), *played([(0, 500, 55), (480, 1440, 67)]), control(440, 65, 127)],
    "all notes off": [SAX, *played([(0, 3000, 60)]), control(480, 123, 0)],
    "choked hi-hat": played([(0, 50, 46), (120, 50, 44), (960, 50, 46)], 9),
}


@pytest.mark.parametrize("case", AS_WRITTEN)
def test_notes_rendered_one_by_one_sound_as_the_file_played_through(case):
    def spectra(samples):
        whole = np.pad(samples, [(0, 6 * RATE), (0, 0)])[: 5 * RATE]
        return np.abs(np.fft.rfft(whole.T.reshape(2, -1, 2000) * np.hanning(2000)))

    data = midi_bytes([*AS_WRITTEN[case], *played([(3800, 10, 100, 1)], 2)])
    ours, theirs = spectra(sound(read_midi(data))), spectra(played_straight_through(data, playing_soundfont(None).path))
    assert np.linalg.norm(ours - theirs) < 0.1 * np.linalg.norm(theirs)


def test_any_block_is_the_same_alone_and_in_any_order():
    song = transfer(EXAMPLE, "jazz", style="swing").song
    whole, alone = performance(song).sound(range(6)), performance(song, tones=ToneCache(most_bytes=10**6))
    blocks = {index: alone.sound(range(index, index + 1)) for index in (5, 2, 0, 4, 1, 3)}
    assert np.abs(np.concatenate([blocks[index] for index in range(6)]) - whole).max() < 1e-5 * whole.max()


def test_only_what_has_changed_is_rendered_again():
    tones, take = ToneCache(), transfer(EXAMPLE, "jazz", style="swing")

    def newly_rendered(song, levels=None):
        earlier = tones.rendered
        (played := performance(song, tones=tones)).sound(range(played.blocks), levels)
        return tones.rendered - earlier

    assert newly_rendered(take.song) > 200
    assert newly_rendered(take.song, [0.0, 2.0, 1.0, 1.0]) == 0
    notes = take.song.notes.copy()
    changed = (notes["part"] == 1) & (take.grid.in_beats(notes["start"]) // 8 == 2)
    notes["pitch"][changed] += 1
    assert 0 < newly_rendered(replace(take.song, notes=notes)) <= changed.sum()


@pytest.mark.parametrize("bank", [0, 8, 17, 18, 99])
def test_every_bank_sounds(bank):
    setup = [control(0, 0, bank), (0, mido.Message("program_change", program=16))]
    assert loudness(sound(read_midi(midi_bytes([*setup, *played([(0, 960, 60)])])))) > 1e-3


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


def test_the_plain_tone_leaves_out_drums(no_fluidsynth):
    assert loudness(sound(read_file(CASES / "drums_only.mid"))) == 0


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3"])
def test_before_and_after_are_equally_loud_and_do_not_clip(kind, tmp_path):
    notes = [(480 * beat, 400, 60 + beat % 7) for beat in range(12)]
    data = midi_bytes(*(played([(*note, force) for note in notes], force % 2) for force in (127, 40)))
    transfer(data, "jazz", strength=0, tracks={1: "mute"}).save_audio(tmp_path / f"a.{kind}", tmp_path / f"b.{kind}")
    (before, rate), (after, _) = (soundfile.read(tmp_path / f"{name}.{kind}") for name in "ab")
    assert (rate, before.shape[1]) == (32_000, 2)
    assert list(map(pyloudnorm.Meter(rate).integrated_loudness, (before, after))) == pytest.approx([-21, -21], abs=0.5)
    assert max(np.abs(before).max(), np.abs(after).max()) < 0.95


def test_a_peak_turns_both_sides_down(tmp_path):
    quiet = played([(480 * beat, 470, 60, 25) for beat in range(240)])
    data = midi_bytes(quiet, played([(960, 10, 37, 127)], 9))
    transfer(data, "jazz", strength=0, tracks={2: "mute"}).save_audio(tmp_path / "a.wav", tmp_path / "b.wav")
    before, after = (soundfile.read(tmp_path / f"{name}.wav")[0] for name in "ab")
    first, second = map(pyloudnorm.Meter(RATE).integrated_loudness, (before, after))
    assert np.abs(before).max() == pytest.approx(0.89, abs=0.01)
    assert first == pytest.approx(second, abs=0.5)
    assert first < -22


@pytest.mark.parametrize("content", [b"not a soundfont", b"RIFF\0\0\0\0sfbkLIST"])
def test_bad_soundfont_is_named_and_leaves_nothing(content, tmp_path):
    (tmp_path / "bad.sf2").write_bytes(content)
    with pytest.raises(CycleganError, match="bad.sf2: this is not a SoundFont"):
        transfer(POP, "jazz").save_audio(tmp_path / "a.wav", tmp_path / "b.wav", tmp_path / "bad.sf2")
    assert [path.name for path in tmp_path.iterdir()] == ["bad.sf2"]
