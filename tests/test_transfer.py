import io
from collections import Counter
from itertools import permutations

import mido
import numpy as np
import pretty_midi
import pypianoroll
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cyclegan
from cyclegan import CycleganError, transfer
from cyclegan.evaluation.metrics import note_agreement
from cyclegan.formats.midi import read_file
from cyclegan.gan.studio.generator import StudioGenerator
from cyclegan.models.catalogue import GENRES
from tests.songs import (
    CASES,
    CLASSIC,
    JAZZ,
    POP,
    any_songs,
    events,
    load,
    made_up_song,
    midi_bytes,
    notes,
    on_channel,
    other_events,
    played,
)

DIRECTIONS = list(permutations(GENRES, 2))
EXAMPLES = {"pop": POP, "jazz": JAZZ, "classic": CLASSIC}
BAR = 4 * 480


@settings(max_examples=60)
@given(any_songs(), st.sampled_from(DIRECTIONS))
def test_strength_zero_returns_every_event(data, direction):
    result = transfer(data, direction[1], source=direction[0], strength=0).midi
    assert events(result) == events(data)
    assert load(result).ticks_per_beat == load(data).ticks_per_beat


@settings(max_examples=60)
@given(any_songs(), st.sampled_from(DIRECTIONS), st.sampled_from([0.5, 1, 2]))
def test_plain_changes_only_pitched_notes_in_range(data, direction, strength):
    result = transfer(data, direction[1], source=direction[0], strength=strength, plain=True).midi

    def passing(midi):
        return [note for note in notes(midi) if note.channel == 9 or not 24 <= note.pitch <= 107]

    assert other_events(result) == other_events(data)
    assert passing(result) == passing(data)


@settings(max_examples=60)
@given(
    any_songs(),
    st.sampled_from(DIRECTIONS),
    st.sampled_from(["original", "piano", "ensemble"]),
    st.sampled_from([0, 1, -0.5]),
    st.sampled_from([0.5, 1, 2]),
)
def test_any_song_and_steering_gives_a_whole_file(data, direction, band, shift, factor):
    result = transfer(data, direction[1], source=direction[0], band=band, downbeat_shift=shift, tempo_factor=factor)
    assert len(notes(result.midi)) == len(result.song.notes) > 0
    assert result.report()["target"] == direction[1]


@pytest.mark.parametrize(("source", "target"), DIRECTIONS)
def test_examples_are_detected_and_move_towards_the_target_with_their_tune(source, target):
    result = transfer(EXAMPLES[source], target)
    assert result.source == source
    assert result.after.probabilities[target] > result.before.probabilities[target] + 0.2
    assert result.content["melody_kept"] > 0.95
    assert result.content["chroma"] > 0.85


def test_kept_notes_are_exact_and_new_ones_fit_their_neighbours():
    random = np.random.default_rng(0)
    loose = [
        played(
            [
                (
                    n.start + int(random.integers(25)),
                    n.end - n.start - 25,
                    n.pitch,
                    int(random.integers(40, 50)) + 20 * channel,
                )
                for n in on_channel(POP, channel)
            ],
            channel,
        )
        for channel in range(4)
    ]
    data = midi_bytes(*loose)
    result = transfer(data, "jazz", source="pop", plain=True)
    before, after = (
        {(n.start, n.pitch, n.velocity, n.channel, n.track) for n in notes(midi)} for midi in (data, result.midi)
    )
    assert len(before & after) >= result.counts["kept"] > 100
    assert result.counts["added"] > 0
    for note in notes(result.midi):
        assert 35 + 17 * note.channel <= note.velocity < 50 + 20 * note.channel
    assert max(note.pitch for note in on_channel(result.midi, 3)) < 60


@pytest.mark.parametrize("target", ["jazz", "classic"])
def test_melody_track_is_found_and_protected(target):
    result = transfer(POP, target, strength=2, plain=True)
    before, after = on_channel(POP, 0), on_channel(result.midi, 0)
    assert result.analysis.melody_part == 0
    assert [(n.pitch, n.velocity) for n in after] == [(n.pitch, n.velocity) for n in before]
    assert max(abs(a.start - b.start) for a, b in zip(after, before, strict=True)) <= 120


def test_melody_is_found_without_its_name_and_can_be_changed():
    data = midi_bytes(
        *(played([(n.start, n.end - n.start, n.pitch) for n in on_channel(POP, c)], c) for c in (3, 2, 1, 0))
    )
    assert transfer(data, "jazz").analysis.melody_part == 3
    assert len(on_channel(transfer(POP, "jazz", melody="Guitar", strength=2).midi, 2)) == len(on_channel(POP, 2))
    assert transfer(CLASSIC, "jazz").analysis.melody_part is None


def test_tracks_can_be_kept_or_muted():
    result = transfer(POP, "jazz", tracks={"piano": "keep", 4: "mute"}).midi
    assert on_channel(result, 1) == on_channel(POP, 1)
    assert on_channel(result, 3) == []
    assert on_channel(result, 2) != on_channel(POP, 2)


@pytest.mark.parametrize("band", ["original", "ensemble"])
@pytest.mark.parametrize(("song", "target"), [(POP, "jazz"), (JAZZ, "pop")])
def test_only_the_chosen_bars_change(song, target, band):
    result = transfer(song, target, bars=(5, 8), band=band, strength=2).midi

    def outside(midi):
        return [note for note in notes(midi) if not 4 * BAR <= note.start < 8 * BAR]

    assert outside(result) == outside(song)
    assert notes(result) != notes(song)


def test_strength_is_monotonic():
    song = read_file(POP)
    likeness = [note_agreement(*transfer(song, "jazz", strength=strength).phrases) for strength in (0, 0.25, 0.5, 1, 2)]
    assert likeness[0] == 1
    assert all(later < earlier + 0.01 for earlier, later in zip(likeness, likeness[1:], strict=False))
    assert likeness[-1] < likeness[1]


def test_repeats_match_and_silence_stays_silent():
    chorus = [(n.start, n.end - n.start, n.pitch) for n in notes(CLASSIC) if n.start < 8 * BAR]
    offsets = [4 * BAR, 27 * BAR, 61 * BAR]  # across different phrase and stretch boundaries
    data = midi_bytes(
        played(
            [(start + offset, length, pitch) for offset in offsets for start, length, pitch in chorus]
            + [(80 * BAR, 9, 60)]
        )
    )
    after = notes(transfer(data, "jazz", source="classic", plain=True).midi)
    takes = [
        [(n.start - offset, n.end - offset, n.pitch) for n in after if -480 <= n.start - offset < 8 * BAR + 480]
        for offset in offsets
    ]
    assert takes[0] == takes[1] == takes[2] != chorus
    assert sum(map(len, takes)) == len([note for note in after if note.start < 79 * BAR])


@pytest.mark.parametrize("target", GENRES)
def test_six_eight_stays_on_its_eighths(target):
    rows = [(240 * i, 230, (48, 55, 64, 72, 67, 64)[i % 6]) for i in range(96)]
    data = midi_bytes([(0, mido.MetaMessage("time_signature", numerator=6, denominator=8)), *played(rows)])
    result = transfer(data, target)
    assert {note.start % 240 for note in notes(result.midi)} == {0}
    assert result.content["melody_kept"] == 1


def test_a_bare_flute_tune_gets_no_notes_that_a_flute_cannot_play():
    tune = [(n.start, n.end - n.start, n.pitch) for n in on_channel(POP, 0)]
    result = transfer(midi_bytes([(0, mido.Message("program_change", program=73)), *played(tune)]), "pop")
    assert min(note.pitch for note in notes(result.midi)) >= 60
    assert result.content["melody_kept"] == 1


def test_no_new_note_is_played_as_a_sound_effect():
    chords = [(BAR * bar, BAR, pitch) for bar in range(8) for pitch in (48, 55, 64, 72)]
    programs = [
        (BAR * bar + at, mido.Message("program_change", program=p)) for bar in range(8) for at, p in ((0, 0), (10, 127))
    ]
    result = transfer(midi_bytes([*programs, *played(chords)]), "pop", source="jazz", strength=2, plain=True)
    assert {note.start % BAR for note in notes(result.midi)} == {0}
    assert transfer(midi_bytes(played(chords)), "pop", source="jazz", strength=2).counts["added"] > 8


@pytest.mark.parametrize("strength", [1, 2])
def test_notes_of_the_tune_never_meet_on_one_step(strength):
    tune = on_channel(transfer(POP, "jazz", strength=strength, plain=True).midi, 0)
    assert [note.pitch for note in tune] == [note.pitch for note in on_channel(POP, 0)]
    assert len({note.start for note in tune}) == len(tune)


def test_waltz_keeps_its_bars():
    result = transfer(made_up_song(0, 0, beats=3), "jazz")
    assert result.grid.beats_per_bar == 3
    assert 0.6 < result.content["note_ratio"] < 1.8


def test_every_kind_of_input_and_output():
    expected = notes(transfer(POP, "jazz").midi)
    assert notes(transfer(str(POP), "Jazz").midi) == notes(transfer(POP.read_bytes(), "jazz").midi) == expected
    from_pretty = transfer(pretty_midi.PrettyMIDI(str(POP)), "jazz").to_pretty_midi()
    assert sum(len(track.notes) for track in from_pretty.instruments) == len(expected)
    multitrack = transfer(pypianoroll.read(POP), "jazz", strength=0)
    assert multitrack.song.duration_s == pytest.approx(read_file(POP).duration_s, abs=0.1)
    assert [track.name for track in multitrack.to_pypianoroll().tracks] == [
        "Melody",
        "Piano",
        "Guitar",
        "Bass",
        "Drums",
    ]
    assert transfer(
        CASES / "tempo_on_second_track.mid", "pop", strength=0
    ).to_pretty_midi().get_end_time() == pytest.approx(8)
    with pytest.raises(CycleganError, match="not BytesIO"):
        transfer(io.BytesIO(), "jazz")


def test_drums_alone_come_back_with_a_remark():
    result = transfer(CASES / "drums_only.mid", "jazz")
    assert events(result.midi) == events(CASES / "drums_only.mid")
    assert "no pitched notes" in result.warnings[0]


def test_round_trip_is_heard_as_the_source_again():
    there = transfer(POP, "jazz")
    assert cyclegan.round_trip(there).after.probabilities["pop"] > there.after.probabilities["pop"] + 0.2


@pytest.mark.parametrize("first", [{}, {"band": "ensemble"}, {"plain": True}, {"tracks": {1: "mute"}}])
@pytest.mark.parametrize("second", ["classic", "pop"])
def test_a_chain_is_the_same_as_going_through_the_file(first, second):
    there = transfer(POP, "jazz", **first)
    direct, saved = (transfer(song, second, source="jazz") for song in (there.song, there.midi))
    assert direct.midi == saved.midi
    assert direct.report() == saved.report() | {"file": POP.name}


def test_muting_is_not_credited_to_the_model():
    whole, muted = (transfer(POP, "jazz", strength=0, tracks=tracks) for tracks in ({}, {2: "mute", 3: "mute"}))
    assert muted.before.probabilities == muted.after.probabilities != whole.after.probabilities
    assert (
        muted.content
        == whole.content
        == pytest.approx({"chroma": 1, "melody_kept": 1, "stray_notes": 0, "note_ratio": 1})
    )


def test_counts_add_up():
    result = transfer(POP, "classic", tracks={"Guitar": "mute"})
    counts, pitched = (
        Counter(result.counts),
        [len([n for n in notes(midi) if n.channel != 9]) for midi in (POP, result.midi)],
    )
    assert [counts["kept"] + counts["moved"] + counts[last] for last in ("removed", "added")] == pitched


def test_changing_a_later_control_does_not_run_the_model_again(monkeypatch):
    song, calls, rewrite = read_file(POP), [], StudioGenerator.rewrite
    monkeypatch.setattr(StudioGenerator, "rewrite", lambda *arguments: calls.append(1) or rewrite(*arguments))
    for change in ({}, {"feel": 0.5}, {"band": "piano"}, {"bars": (2, 5)}, {"tracks": {2: "keep"}}):
        transfer(song, "jazz", **change)
    assert len(calls) == 1
    transfer(song, "jazz", strength=0.5)
    assert len(calls) == 2
