import json

import pytest

from cyclegan import CycleganError, analyse, transfer
from cyclegan.cli import main
from cyclegan.take import REMOVED
from tests.songs import POP, load, notes

FOUND = analyse(POP)


def names(rows):
    song = FOUND.song
    return [[song.seconds(note["start"]).round(4), note["pitch"], note["part"] + 1] for note in song.notes[rows]]


def struck(midi, track=None):
    tracks = [one.name for one in load(midi).tracks]
    return {(note.start, note.pitch) for note in notes(midi) if track in (None, tracks[note.track])}


def test_notes_join_and_leave_the_tune(capsys):
    first, *rest = FOUND.report()["melody_notes"]
    (start_s, pitch, track), *_ = names(~FOUND.tune & FOUND.song.of_kind("pitched"))
    flags = ["--melody-remove", f"{first[0]:.2f}:{first[1]}", "--melody-add", f"{start_s}:{pitch}:{track}"]
    assert main(["inspect", str(POP), "--json", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["melody_notes"] == sorted([[start_s, pitch], *rest])
    with pytest.raises(CycleganError, match=r"no note with pitch 1 starts at 2\.5 s"):
        transfer(POP, "jazz", melody_add=[[2.5, 1]])


def test_the_model_keeps_notes_that_were_made_the_tune():
    free = transfer(FOUND, "jazz", plain=True)
    lost = (free.changes[0] == REMOVED) & FOUND.song.of_kind("pitched")
    wanted = FOUND.song.notes[lost][["start", "pitch", "part"]].tolist()

    def kept(midi):
        written = notes(midi)
        return [
            any(
                (n.pitch, n.track) == (pitch, FOUND.song.parts[part].track) and abs(n.start - start) <= 120
                for n in written
            )
            for start, pitch, part in wanted
        ]

    assert not all(kept(free.midi))
    assert all(kept(transfer(FOUND, "jazz", plain=True, melody_add=names(lost)).midi))


def test_the_bands_lead_plays_the_corrected_tune():
    song = FOUND.song
    bass = song.notes["part"] == song.parts_called("Bass")[0]
    take = transfer(POP, "pop", strength=0, band="ensemble", melody_add=names(bass), melody_remove=names(FOUND.tune))
    lead = {(start, pitch % 12) for start, pitch in struck(take.midi, "Melody")}
    assert lead == {(start, pitch % 12) for start, pitch in song.notes[bass][["start", "pitch"]].tolist()}
