import io
import random
import re
import shutil
import time
import zipfile

import numpy as np
import pytest

from cyclegan import CycleganError, analyse, transfer
from cyclegan.cli import main
from cyclegan.data.sources import read_sources
from cyclegan.formats.reading import read_song, read_song_file
from cyclegan.formats.score_file import zipped
from cyclegan.formats.score_reader import read_written
from cyclegan.formats.score_song import laid_out, tied_notes
from cyclegan.song.song import LYRIC
from tests.scores import CHART, CLOSE, DOCTYPE, OPEN, WALTZ, chord, ending, musicxml, note, opening, words

CODA = "<direction><direction-type><coda/></direction-type></direction>"
SEGNO = CODA.replace("coda", "segno")


def symbols(analysis):
    return [one["symbol"] for one in analysis.report()["chords"]]


@pytest.mark.parametrize("data", [WALTZ, zipped(WALTZ), WALTZ.decode().encode("utf-16")], ids=["xml", "mxl", "utf-16"])
def test_what_a_lead_sheet_states_is_used(data):
    analysis = analyse(data)
    song, grid = analysis.song, analysis.grid
    assert symbols(analysis) == ["F", "Eb9", "C7/E", "F", "Eb9", "F6"]
    assert (analysis.report()["key"], str(grid.meter), grid.pickup_beats, grid.origin) == ("F major", "3/4", 1, "file")
    tune = song.notes[analysis.tune]
    assert tune["pitch"].tolist() == [60, 65, 69, 70, 67, 65, 69, 70, 65]
    assert tune["end"][-1] - tune["start"][-1] == 5 * song.ticks_per_beat
    sung = b"".join(event.data[2:] for event in song.meta_events(LYRIC))
    assert sung == b"Oh morn-ing light and eve-ning star shine "


def test_the_users_chart_still_overrules_the_scores():
    assert symbols(analyse(WALTZ, chords="bar 3 | Gm |"))[:3] == ["F", "Gm", "C7/E"]


def test_a_transposing_instrument_sounds_at_concert_pitch_with_its_key_and_chords():
    analysis = analyse(
        musicxml([opening(2, transpose=-2) + chord("A", "dominant") + note("E5"), chord("D") + note("D5")])
    )
    assert analysis.song.notes["pitch"][analysis.tune].tolist() == [74, 72]
    assert (analysis.report()["key"], symbols(analysis)) == ("C major", ["G7", "C"])


@pytest.mark.parametrize(
    ("mode", "last", "key"), [("major", "G4", "G major"), ("minor", "G4", "E minor"), ("major", "E4", "E minor")]
)
def test_a_signature_is_major_unless_it_says_or_ends_otherwise(mode, last, key):
    assert analyse(musicxml([opening(1, mode=mode) + note("C4"), note(last)])).report()["key"] == key


@pytest.mark.parametrize(
    ("signs", "order"),
    [
        (["", CLOSE, ""], "ABABC"),
        ([OPEN, "", ""], "ABC"),
        ([OPEN, OPEN, CLOSE], "ABCBC"),
        ([CLOSE, "", CLOSE], "AABCBC"),
        ([CLOSE.replace("/>", ' times="3"/>'), ""], "AAAB"),
        (["", ending(1), CLOSE, ending(2)], "ABCAD"),
        (["", ending(1), ending(2)], "ABAC"),
        (["", ending("1, 2") + CLOSE, ending(3)], "ABABAC"),
        (["", ending(1) + CLOSE, ending(2) + CLOSE, ending(3)], "ABACAD"),
        (["", ending(1) + CLOSE, ending(2) + CLOSE, ""], "ABACD"),
        (["", ending(1) + CLOSE, ""], "ABAC"),
        (["", ending(2), ""], "ABC"),
        ([CLOSE, words("Fine"), words("D.C. al Fine")], "AABCAB"),
        (["", SEGNO, words("To Coda"), words("D.S. al Coda"), CODA], "ABCDBCE"),
        (["", CODA, words("D.C. al Coda"), CODA], "ABCAD"),
        (["", words("D.S."), words("D.C.")], "ABABC"),
    ],
)
def test_repeats_are_played_however_they_are_formed(signs, order):
    bars = [sign + note(f"{letter}4") for sign, letter in zip(signs, "ABCDE", strict=False)]
    pitches = read_song(musicxml([opening() + bars[0], *bars[1:]])).notes["pitch"]
    assert "".join("C D EF G A B"[pitch % 12] for pitch in pitches) == order


def test_a_timewise_score_with_tempo_dynamics_pedal_and_drums():
    marks = '<dynamics><p/></dynamics></direction-type><direction-type><pedal type="start"/>'
    drum = "<note><unpitched><display-step>G</display-step><display-octave>5</display-octave></unpitched>"
    parts = (
        opening() + f'<direction><direction-type>{marks}</direction-type><sound tempo="60"/></direction>' + note("C4"),
        opening() + drum + "<duration>8</duration><notehead>x</notehead></note>",
    )
    bar = "".join(f'<part id="P{index}">{part}</part>' for index, part in enumerate(parts))
    song = read_song(f'<score-timewise><measure number="1">{bar}</measure></score-timewise>'.encode())
    assert [part.kind for part in song.parts] == ["pitched", "drums"]
    assert (song.notes[["pitch", "velocity"]].tolist(), song.duration_s) == ([(42, 80), (60, 52)], 4)
    assert bytes((0xB0, 64, 127)) in [event.data for event in song.events]


def test_a_bar_that_a_repeat_cuts_in_two_is_one_bar():
    grid = analyse(
        musicxml([opening() + note("C4", 2), note("D4"), note("E4", 6) + CLOSE, note("F4", 2), note("G4")])
    ).grid
    assert np.diff(grid.bar_beats)[:6].tolist() == [1, 4, 4, 4, 4, 4]


def test_real_scores_all_read_and_have_the_notes_that_music21_finds(labelled):
    from music21 import converter

    for path in labelled.glob("*/val/*.mxl"):
        assert read_song_file(path).stated.keys or "openewld" in str(path)
    for path in [*sorted(labelled.glob("openewld/val/*.mxl"))[:3], *labelled.glob("when-in-rome/val/reichardt*.mxl")][
        :6
    ]:
        written = read_written(path.read_bytes())
        ours = tied_notes(bars := laid_out(written, range(len(written.bars))))
        theirs = [
            (round(480 * one.offset), struck.pitch.midi)
            for one in converter.parse(path, forceSource=True).flatten().notes
            for struck in getattr(one, "notes", [one])
            if one.quarterLength and "Harmony" not in one.classes and (not struck.tie or struck.tie.type == "start")
        ]
        assert sorted((one.start - bars[0].start, one.pitch) for one in ours) == sorted(theirs)


def test_scores_work_in_commands_batches_and_training_folders(tmp_path):
    (folder := tmp_path / "songs").mkdir()
    for name, data in {"a.musicxml": WALTZ, "b.MXL": zipped(WALTZ), "c.xml": WALTZ, "notes.xml": b"<notes/>"}.items():
        (folder / name).write_bytes(data)
    assert main(["transfer", str(folder), "--to", "jazz", "-o", str(out := tmp_path / "out")]) == 0
    assert sorted(path.name for path in out.iterdir()) == ["a.mid", "b.mid", "c.mid"]
    assert [source.problem for source in read_sources(folder)][:3] == [""] * 3


def test_a_genre_is_prepared_from_scores(labelled, tmp_path):
    (folder := tmp_path / "standards").mkdir()
    for path in sorted(labelled.glob("openewld/val/*.mxl"))[:10]:
        shutil.copy(path, folder)
    assert main(["prepare", str(folder), "-o", str(out := tmp_path / "standards.npz")]) == 0
    assert len({song for split in ("train", "val", "test") for song in np.load(out)[f"{split}_songs"]}) == 10


def test_a_take_does_not_pass_on_what_its_score_stated():
    take = transfer(WALTZ, "jazz", style="swing", transpose=3)
    assert analyse(take.song).song.stated is None


def test_a_chart_alone_gives_a_backing_track(tmp_path):
    (path := tmp_path / "blues.txt").write_text(CHART)
    take = transfer(path, "jazz")
    assert [part.name for part in take.song.parts] == ["Piano", "Bass", "Drums"]
    assert take.grid.describe(take.original).startswith("24 bars, 4/4, 140 bpm")
    assert symbols(take.analysis)[:5] == ["Bb7", "Eb7", "Bb7", "Fm7", "Bb7"]
    assert take.analysis.report()["key"] == "Bb major"
    path.write_text("Meter: 6/8\nTempo: 60\n| Am | F G | (3/4) C | E7 |")
    assert [str(meter) for meter in analyse(path).grid.meters[:4]] == ["6/8", "6/8", "3/4", "3/4"]


def bomb():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.xml", b" " * 21_000_000)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.mscz", b"PK\x03\x04", "export it as MusicXML"),
        ("a.xml", b"<museScore/>", "export it as MusicXML"),
        ("a.pdf", b"%PDF-1.4", "export MusicXML or MIDI"),
        ("a.MP3", b"ID3", "export MIDI or MusicXML"),
        ("a.xml", b"<html/>", "not a MusicXML score"),
        ("a.xml", WALTZ[:900], "damaged at line 1"),
        ("a.mxl", zipped(WALTZ)[:500], "damaged"),
        ("a.mxl", bomb, "unpacks to more than 20 MB"),
        ("a.xml", musicxml([note("C4")], title="&a;", prologue='<!DOCTYPE x [<!ENTITY a "b">]>'), "entities"),
        ("a.xml", musicxml([note("C4") + CLOSE.replace("/>", ' times="999999999"/>')]), "too long"),
        ("a.xml", musicxml([note("C4"), note("H4")]), "impossible value in bar 2"),
        ("a.xml", musicxml([opening()]), "no notes"),
        ("a.xml", musicxml([note("C4")], prologue='<!DOCTYPE x [<!ATTLIST note a CDATA "b">]>'), "attributes"),
        ("a.xml", musicxml([""] * 60_001), "too long"),
        ("a.xml", musicxml(*[[""]] * 201), "more than 200 parts"),
        ("a.xml", musicxml([note("C4", 8, *["la"] * 2000) + CLOSE.replace("/>", ' times="999"/>')]), "too long"),
        ("a.txt", "Title: Café\n| C |".encode("cp1252"), "UTF-8"),
        ("a.txt", "| C |".encode("utf-16"), "UTF-8"),
        ("a.txt", b"| C |" + b" " * 500_000, "up to 500,000 characters"),
        ("a.txt", b"Dear diary", "write a chart like"),
        ("a.txt", b"| C | H7 |", "in bar 2 of the chart, 'H7' is not a chord"),
        ("a.txt", b"| C " * 2001 + b"|", "up to 2,000 bars"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_are_quick_and_name_their_cause(name, data, cause):
    data = data() if callable(data) else data
    started = time.process_time()
    with pytest.raises(CycleganError, match=f"^{name}: .*{cause}"):
        read_song(data, name)
    assert time.process_time() - started < 5


def test_an_outside_reference_is_not_followed(tmp_path):
    (dtd := tmp_path / "own.dtd").write_text('<!ENTITY secret "followed">')
    data = musicxml([note("C4")], title="x&secret;", prologue=DOCTYPE.format(dtd.as_uri()))
    assert read_song(data).stated.title == "x"


def test_any_wrong_value_gives_a_song_or_a_sentence():
    chance, places = random.Random(1), list(re.finditer(rb"(?<=[>\"])[-\w]+(?=[<\"])", WALTZ))
    read = 0
    for _ in range(400):
        place, value = chance.choice(places), chance.choice([b"", b"0", b"-3", b"nan", b"1e999", b"x", b"9" * 30, b"7"])
        try:
            read += len(read_song(WALTZ[: place.start()] + value + WALTZ[place.end() :], "a.xml").notes) > 0
        except CycleganError:
            continue
    assert 200 < read < 400
