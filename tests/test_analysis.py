import gc
import weakref
from dataclasses import replace

import pytest

from cyclegan import CycleganError, analyse, round_trip, transfer
from cyclegan.analysis.beat_network import BeatNetwork
from cyclegan.song.song import NEW
from cyclegan.take import Transfer
from tests.songs import CLASSIC, POP


def test_an_analysis_carries_its_corrections_into_a_transfer():
    corrected = analyse(POP, downbeat_shift=1, melody="Guitar")
    assert [track["name"] for track in corrected.tracks if track["melody"]] == ["Guitar"]
    assert transfer(corrected, "jazz").midi == transfer(POP, "jazz", downbeat_shift=1, melody="Guitar").midi
    assert transfer(corrected, "jazz", downbeat_shift=0).midi == transfer(POP, "jazz", melody="Guitar").midi


def test_a_correction_redoes_only_what_it_affects(monkeypatch):
    calls, listen = [], BeatNetwork.listen
    monkeypatch.setattr(BeatNetwork, "listen", lambda *arguments: calls.append(1) or listen(*arguments))
    first = transfer(POP, "jazz").analysis
    assert first.corrected(melody="top").grid is analyse(first.song).grid is first.grid
    assert (first.corrected(melody="top").tune != first.tune).any()
    assert first.corrected(tempo_factor=2).grid.steps == 2 * first.grid.steps
    assert len(calls) == 1


def test_nothing_outlives_its_song():
    gc.disable()  # It must not need collecting, either.
    try:
        result = transfer(POP, "jazz", tracks={2: "mute"})
        assert result.report()["after"]
        held = [weakref.ref(one) for one in (result.original, result.scope.audible, result.draft.song, result.grid)]
        del result
        assert [one() for one in held] == [None] * 4
    finally:
        gc.enable()


def test_songs_cannot_be_changed():
    result = transfer(POP, "jazz")
    for array in (result.original.notes["pitch"], result.song.notes["pitch"], result.analysis.tune):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    mine = result.original.notes.copy()
    song = replace(result.original, notes=mine)
    mine["pitch"] = 0
    assert song.notes["pitch"].all()


@pytest.mark.parametrize(("song", "melody"), [(CLASSIC, "auto"), (POP, "auto"), (POP, "Guitar")])
def test_the_lead_plays_the_tune_of_the_analysis(song, melody):
    result = transfer(song, "pop", band="ensemble", melody=melody)
    lead = result.song.notes[result.song.notes["part"] == result.song.parts_called("Melody")[0]]
    assert NEW not in lead["origin"]
    assert result.analysis.tune[lead["origin"]].all()
    assert len(lead) > 0.9 * result.analysis.tune.sum()


def test_a_take_needs_no_generator():
    made = transfer(POP, "jazz")
    take = Transfer(made.scope, replace(made.draft, engine="swing", model=None), made.song)
    assert (take.title, take.report()) == ("pop → jazz, swing", made.report() | {"model": None})
    with pytest.raises(CycleganError, match="round trip"):
        round_trip(take)
