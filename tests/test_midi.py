import io
import json
import struct
import tarfile

import mido
import numpy as np
import pretty_midi
import pytest
import symusic
from hypothesis import given, settings
from hypothesis import strategies as st

import cyclegan
from cyclegan import CycleganError
from cyclegan.analysis.analysis import Analysis
from cyclegan.formats.midi import read_file, read_midi, write_midi
from cyclegan.gan.roll import in_model_range, song_roll
from cyclegan.song.grid import written_grid
from tests.songs import CASES, POP, SHARED, any_songs, events, midi_bytes, notes, played

EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))["files"]
READABLE = [name for name, case in EXPECTED.items() if case["expect"] == "read"]


@pytest.mark.parametrize("name", READABLE)
def test_case_reads_as_expected(name):
    song, case = read_file(CASES / name), EXPECTED[name]
    grid = Analysis(song).grid
    facts = {
        "pitched_notes": (~song.of_kind("drums")).sum(),
        "drum_notes": song.of_kind("drums").sum(),
        "duration_s": pytest.approx(song.duration_s, abs=1e-3),
        "bars": grid.bars_in(song),
        "downbeats_s": pytest.approx(grid.downbeats_s(song).tolist()),
        "outside_range": (~in_model_range(song)).sum(),
        "track_name": song.parts[0].name,
        "program": song.parts[0].program,
        "longest_note_s": (song.seconds(song.notes["end"]) - song.seconds(song.notes["start"])).max(),
    }
    assert {key: case[key] for key in facts.keys() & case} == {key: facts[key] for key in facts.keys() & case}


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - READABLE))
def test_case_is_refused_with_file_and_cause(name):
    with pytest.raises(CycleganError, match=f"^{name}: .*{EXPECTED[name]['cause']}"):
        read_file(CASES / name)


@pytest.mark.parametrize("name", READABLE)
def test_three_libraries_read_what_we_write(name, monkeypatch):
    monkeypatch.setattr(pretty_midi.pretty_midi, "MAX_TICK", 1e9)
    result = cyclegan.transfer(CASES / name, "jazz", source="pop")
    count = len(notes(result.midi))
    assert count == len(result.song.notes)
    assert symusic.Score.from_midi(result.midi).note_num() == count
    with_length = (result.song.notes["end"] > result.song.notes["start"]).sum()
    assert sum(len(track.notes) for track in pretty_midi.PrettyMIDI(io.BytesIO(result.midi)).instruments) >= with_length


def test_missing_track_is_a_warning():
    assert "promises 3 tracks" in read_file(CASES / "track_count_too_high.mid").warnings[0]


def test_one_missing_note_off_does_not_stretch_later_notes():
    on, off = mido.Message("note_on", note=60), mido.Message("note_off", note=60)
    song = read_midi(
        midi_bytes([(0, on), (100, on), (200, off), (1000, on), (1100, off), (9000, mido.MetaMessage("marker"))])
    )
    assert song.notes["end"].tolist() == [200, 200, 1100]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: bytes(128) + data,  # MacBinary
        lambda data: bytes(83) + len(data).to_bytes(4) + bytes(41) + data + data,  # with a resource fork
        lambda data: b"RIFF\0\0\0\0RMIDDISP\3\0\0\0abc\0data" + len(data).to_bytes(4, "little") + data,
        lambda data: data + b"\x1a" * 100,  # padding from a file transfer
        lambda data: data.replace(b"\xff\x2f\x00MTrk", b"\xff\x2f\x00\0\0MTrk"),
    ],
)
def test_wrapped_or_padded_file_is_the_same_song(saved):
    assert write_midi(read_midi(saved(POP.read_bytes()))) == write_midi(read_file(POP))


@pytest.mark.parametrize("kind", ["zip", "tar", "text", "joined", "joined after padding"])
def test_a_file_that_merely_contains_midi_is_refused(kind):
    song, tarred = POP.read_bytes(), io.BytesIO()
    with tarfile.open(fileobj=tarred, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        archive.add(POP, "a.mid")
    data = {
        "zip": (CASES / "sounding" / "songs_stored.zip").read_bytes(),
        "tar": tarred.getvalue(),
        "text": b"Attached:".ljust(128) + song,
        "joined": song + song,
        "joined after padding": song + b"\x1a" * 5 + song,
    }
    with pytest.raises(CycleganError, match="not a MIDI file|several MIDI files"):
        read_midi(data[kind])


@given(any_songs())
def test_round_trip_keeps_every_event_in_order(data):
    assert events(write_midi(read_midi(data))) == events(data)


@settings(max_examples=1500)
@given(
    st.sampled_from(sorted(set(READABLE) - {"high_ppq.mid"})),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=4)), min_size=1, max_size=4),
)
def test_fuzzed_file_gives_a_song_or_our_error(name, damage):
    data = bytearray((CASES / name).read_bytes())
    for place, length, junk in damage:
        at = int(place * len(data))
        data[at : at + length] = junk if length % 2 else junk.ljust(length, b"\0")[:length]
    try:
        song = read_midi(bytes(data), name)
    except CycleganError as error:
        message = str(error)
    else:
        message = f"{name}: read."
        assert song_roll(song, written_grid(song)).shape[1] == 84
        assert len(read_midi(write_midi(song)).notes) == len(song.notes)
    assert message.startswith(name)


def raw_file(body, division=480):
    return b"MThd" + struct.pack(">IHHH", 6, 0, 1, division) + b"MTrk" + struct.pack(">I", len(body)) + body


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"MThd" + bytes(20_000_000), "larger than 20 MB"),
        (raw_file(b"\0\x90\x3c\x40" + b"\0\x3c\x40" * 1_000_000), "more than 1,000,000 notes"),
        (raw_file(b"\0\xff\x51\x03\0\0\x01\0\x90\x3c\x40\xff\xff\xff\x7f\x80\x3c\0", division=1), "too long"),
        (raw_file(b"\0\xff\x01\xff\xff\xff\x7f"), "truncated"),
    ],
    ids=["bytes", "notes", "beats", "text"],
)
def test_limits(data, cause):
    with pytest.raises(CycleganError, match=cause):
        read_midi(data)


def test_drums_and_effects_are_told_from_instruments():
    gunshot = [(480, mido.Message("program_change", program=127)), *played([(0, 100, 60), (480, 100, 60)])]
    assert [part.kind for part in read_midi(midi_bytes(gunshot, played([(0, 9, 36)], 9))).parts] == [
        "pitched",
        "effect",
        "drums",
    ]


def test_public_files_with_notes_read():
    files = sorted((SHARED / "midi-cases" / "public").glob("*.mid"))
    if not files:
        pytest.skip("the public test files are not beside this checkout")
    refusals = {}
    for file in files:
        try:
            assert len(notes(write_midi(song := read_file(file)))) == len(song.notes)
        except CycleganError as error:
            refusals[file.name] = str(error)
    for name in refusals.keys() - {"test-empty-file.mid", "test-not-a-midi-file.mid"}:
        assert not notes(SHARED / "midi-cases" / "public" / name), refusals[name]


def test_corpus_songs_read_and_mostly_as_symusic_does(corpus):
    agrees = []
    for file in sorted(corpus.rglob("*.mid"))[::4]:
        song, theirs = read_file(file), symusic.Score.from_midi(file.read_bytes())
        assert len(song.notes) >= theirs.note_num()  # It drops notes that never end.
        agrees.append(len(song.notes) == theirs.note_num())
    assert len(agrees) == 449
    assert np.mean(agrees) > 0.9
