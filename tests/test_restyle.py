"""What a musician would check in the CycleGAN's written file."""

from itertools import pairwise

import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.restyle import agreement_in_another_key, repeats_alike
from cyclegan import CycleganError, analyse, transfer
from cyclegan.gan import whole_song
from cyclegan.redrum import suited_drums
from tests.songs import CLASSIC, JAZZ, POP, midi_bytes, notes, on_channel, played, players

GENRES = ("jazz", "classic", "pop")
ROOTS = (48, 53, 55, 45, 48, 53, 55, 48)
RHYTHMS = ([480], [240, 240], [360, 120], [120] * 4, [160] * 3, [320, 160], [60, 60, 360], [720, 240])
THIRD_OF_A_BEAT = 163


def band(rhythms, tune_octave, bpm=120):
    """A tune for a saxophone, with block chords and a bass."""
    starts = np.cumsum([0, *(length for rhythm in rhythms for length in rhythm)]).tolist()
    tune = [
        (start, end - start, tune_octave + (0, 2, 4, 7, 9, 4, 4)[index % 7])
        for index, (start, end) in enumerate(pairwise(starts))
    ]
    bars = [(1920 * bar, ROOTS[bar % 8]) for bar in range(starts[-1] // 1920 + 1)]
    chords = [(start, 1920, root + 12 + step) for start, root in bars for step in (0, 4 - (root == 45), 7)]
    bass = [(start + 480 * beat, 480, root - 12 + 7 * (beat % 2)) for start, root in bars for beat in range(4)]
    parts = enumerate(((65, tune), (0, chords), (32, bass)))
    return midi_bytes(
        [(0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(bpm))), (0, mido.MetaMessage("time_signature"))],
        *(
            [(0, mido.Message("program_change", channel=channel, program=program)), *played(rows, channel)]
            for channel, (program, rows) in parts
        ),
    )


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(RHYTHMS), min_size=12, max_size=24),
    st.sampled_from([48, 60, 72]),
    st.permutations(GENRES),
    st.sampled_from([1, 2]),
    st.sampled_from([70, 120, 240]),
)
def test_a_tune_in_any_register_stays_whole_over_a_playable_bass(rhythms, octave, genres, strength, bpm):
    song = band(rhythms, octave, bpm)
    take = transfer(song, genres[0], source=genres[1], melody="1", strength=strength)
    written, sung = on_channel(song, 0), on_channel(take.midi, 0)
    assert [note.pitch for note in sung] == [note.pitch for note in written]
    for old, new in zip(written, sung, strict=True):
        length = old.end - old.start
        assert abs(new.start - old.start) <= THIRD_OF_A_BEAT
        assert new.end - new.start >= min(0.75 * length, length - THIRD_OF_A_BEAT) - 3
    for line in (sung, on_channel(take.midi, 2)):
        assert all(first.start < second.start and first.end <= second.start for first, second in pairwise(line))
    low = [note for note in notes(take.midi) if note.pitch < 48]
    assert not [
        (one, other)
        for one in low
        for other in low
        if 0 < other.pitch - one.pitch <= 4 and max(one.start, other.start) < min(one.end, other.end)
    ]
    assert take.content["melody_kept"] == 1


def test_melody_kept_is_of_the_users_tune_in_the_written_file():
    take = transfer(POP, "classic", source="pop", melody="none", strength=2)
    tune = take.original.notes[take.analysis.tune]
    written = on_channel(take.midi, take.original.parts[tune["part"][0]].channel)
    struck = [
        any(note.pitch == pitch and abs(note.start - start) <= THIRD_OF_A_BEAT for note in written)
        for start, pitch in tune[["start", "pitch"]].tolist()
    ]
    assert 0 < take.content["melody_kept"] <= np.mean(struck)
    assert take.content["melody_kept"] < 1


@pytest.mark.parametrize("target", ["jazz", "classic"])
def test_repeats_and_other_keys_come_out_alike(target):
    take = transfer(band([[480], *[[240, 240]] * 3] * 16, 72), target, source="pop", melody="1")
    assert take.counts["added"] + take.counts["removed"] > 10
    assert len(alike := repeats_alike(take)) > 1
    assert all(alike)
    assert agreement_in_another_key(take, 1) > 0.97


def test_drums_stay_go_or_are_played_by_the_targets_drummer():
    kept, restyled, without = (transfer(POP, "jazz", drums=drums).midi for drums in ("keep", "restyle", "none"))
    assert [note.pitch for note in on_channel(kept, 9)] == [note.pitch for note in on_channel(POP, 9)]
    assert not on_channel(without, 9)
    ride = [note.start % 480 for note in on_channel(restyled, 9) if note.pitch == 51]
    assert len(ride) > 50
    assert any(abs(place - 323) < 20 for place in ride)
    assert not {*range(220, 260)} & {*ride}
    pitched = [[note[:5] for note in notes(midi) if note.channel != 9] for midi in (kept, restyled, without)]
    assert pitched[0] == pitched[1] == pitched[2]
    assert "Drums" not in players(transfer(POP, "jazz", drums="none", band="ensemble").midi)


def test_other_bars_and_kept_tracks_keep_their_drums():
    take = transfer(POP, "classic", drums="none", bars=(5, 8))
    first, end = take.grid.bar_ticks[[4, 8]]
    assert on_channel(take.midi, 9) == [note for note in on_channel(POP, 9) if not first <= note.start < end]
    kept = transfer(POP, "jazz", drums="restyle", tracks={"Drums": "keep"}).midi
    assert on_channel(kept, 9) == on_channel(POP, 9)


def test_the_drums_that_suit_a_target():
    assert [suited_drums(analyse(JAZZ), genre) for genre in ("pop", "classic", "folk")] == ["restyle", "none", "keep"]
    assert suited_drums(analyse(CLASSIC), "jazz") == "keep"
    with pytest.raises(CycleganError, match="only with the CycleGAN"):
        transfer(POP, "jazz", style="swing", drums="none")


@pytest.mark.parametrize(("name", "bars"), [("classic/mz-545-1", [(6, 7)]), ("pop/thewayitis", [(22, 22)])])
def test_swing_does_not_flip_inside_a_run_or_a_bar(corpus, name, bars):
    take = transfer(next(corpus.glob(f"{name}-*.mid")), "jazz", source=name.partition("/")[0])
    tune = take.song.notes[take.analysis.tune_in(take.song)]
    before, after = (take.grid.in_beats(some["start"]) for some in (take.original.notes[tune["origin"]], tune))
    for first, last in bars:
        start, end = take.grid.bar_beats[[first - 1, last]]
        eighths = after[(before >= start) & (before < end) & (np.abs(before % 1 - 0.5) < 0.05)] % 1
        assert len(eighths) >= 4
        assert np.ptp(eighths) < 0.05


@pytest.mark.parametrize("target", ["classic", "pop"])
def test_a_played_tune_moves_no_further_than_a_third_of_a_beat(corpus, target):
    take = transfer(next(corpus.glob("jazz/all-the-things-you-are-mw-*.mid")), target, source="jazz")
    tune = take.song.notes[take.analysis.tune_in(take.song)]
    moves = take.grid.in_beats(tune["start"]) - take.grid.in_beats(take.original.notes["start"][tune["origin"]])
    assert len(tune) == take.analysis.tune.sum()
    assert 0.1 < np.abs(moves).max() < 0.34


def test_the_longest_songs_go_through_in_stretches_without_seams(monkeypatch):
    whole = transfer(POP, "jazz")
    monkeypatch.setattr(whole_song, "STEPS_AT_ONCE", 64)
    monkeypatch.setattr(whole_song, "CONTEXT_STEPS", 96)
    assert whole.grid.steps > 64 + 2 * 96
    assert transfer(POP, "jazz").midi == whole.midi
