import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import mido
import pytest
from hypothesis import given, settings

from cyclegan import CycleganError, analyse, transfer
from cyclegan.arranger.styles import open_style
from cyclegan.cli import main
from cyclegan.formats.reading import read_song
from cyclegan.formats.score_symbols import read_harmony
from cyclegan.formats.symbols import read_symbol
from cyclegan.models.style_names import style_files
from cyclegan.notation import documents, elements
from cyclegan.notation.engraving import pages
from cyclegan.notation.sheet import Sheet
from cyclegan.song.harmony import Key
from tests.scores import CHART, WALTZ, chord, musicxml, note, opening
from tests.songs import CASES, ROOT, any_songs, midi_bytes, played

EXAMPLES = ROOT / "assets" / "examples"
MUSESCORE = shutil.which("mscore3") or shutil.which("mscore")
STYLES = sorted(style_files("shipped"))


@pytest.fixture(scope="module")
def takes():
    """Eight bars or so in every style, and the CycleGAN's."""
    tune = [f"{letter}{octave}" for letter, octave in zip("GABCDEDCBAGF", "444555554444", strict=True)]
    lengths = ([3, 1, 2, 2], [1, 1, 1, 1, 4], [2, 1, 3, 2], [8])
    bars = [
        chord(root, kind) + "".join(note(tune[(bar + at) % 12], length) for at, length in enumerate(lengths[bar % 4]))
        for bar, (root, kind) in enumerate([("C", "major"), ("A", "dominant"), ("D", "minor"), ("G", "dominant")] * 2)
    ]
    song = analyse(musicxml([opening() + note("G4", 2), *bars]))
    made = {name: transfer(song, open_style(name).genre, style=name) for name in STYLES}
    return made | {
        "waltz": transfer(WALTZ, "jazz", style="swing", transpose=1),
        "jig": transfer(CASES / "meter_6_8.mid", "pop", style="strummed"),
        "restyled": transfer(EXAMPLES / "daisy-bell.mid", "jazz"),
    }


def pitches(song, kind="pitched"):
    return Counter(song.notes["pitch"][song.of_kind(kind)].tolist())


def tree(document):
    return ElementTree.fromstring(document.musicxml)


def rhythm(document, part=0):
    """As "4 8. r2", with ~ for a tie and t for a triplet."""
    names = {"whole": "1", "half": "2", "quarter": "4", "eighth": "8", "16th": "16", "32nd": "32"}
    return " ".join(
        "r" * (one.find("rest") is not None)
        + names[one.findtext("type", "whole")]
        + "." * len(one.findall("dot"))
        + "t" * (one.find("time-modification") is not None)
        + "~" * (one.find("tie[@type='start']") is not None)
        for one in tree(document).findall("part")[part].iter("note")
        if one.find("chord") is None and one.find("grace") is None
    )


def assert_bars_add_up(document):
    for part in tree(document).iter("part"):
        for measure in part:
            if (time := measure.find("attributes/time")) is not None:
                full = 96 * int(time.findtext("beats")) // int(time.findtext("beat-type"))
            voices = Counter()
            for one in measure.iter("note"):
                voices[one.findtext("voice")] += int(one.findtext("duration", 0)) * (one.find("chord") is None)
            assert len(set(voices.values())) == 1
            assert {*voices.values()} == {full} or (measure.get("implicit") and measure is part[0])


def test_music21_finds_whole_bars_and_the_takes_pitches(takes):
    from music21 import converter

    for name, take in takes.items():
        score = converter.parse(documents.score(take.sheet).musicxml, format="musicxml")
        found = Counter()
        for measure in score.recurse().getElementsByClass("Measure"):
            for voice in measure.voices or [measure]:
                written = [one for one in voice.notesAndRests if "Harmony" not in one.classes]
                length = sum(one.quarterLength for one in written) + measure.paddingLeft
                assert length == pytest.approx(measure.barDuration.quarterLength), (name, measure.number)
                struck = [one for group in written for one in getattr(group, "notes", [group]) if one.isNote]
                found.update(one.pitch.midi for one in struck if not one.tie or one.tie.type == "start")
        assert found == pitches(take.song), name


def test_musescore_finds_whole_bars_and_the_takes_pitches(takes, tmp_path):
    if not MUSESCORE and not os.environ.get("NEEDS_MUSESCORE"):
        pytest.skip("MuseScore is not installed")
    written = {name: (documents.score(take.sheet), take.song) for name, take in takes.items()}
    swing = takes["swing"]
    lead = {
        "part": documents.part(swing.sheet, 0),
        **{key: documents.lead_sheet(swing.sheet, key) for key in ("Bb", "Eb")},
    }
    written |= {name: (document, None) for name, document in lead.items()}
    for name, (document, _) in written.items():
        (tmp_path / f"{name}.mxl").write_bytes(document.as_file("mxl"))
    jobs = [{"in": f"{name}.mxl", "out": [f"{name}.mid", f"{name}.mscx"]} for name in written]
    (tmp_path / "jobs.json").write_text(json.dumps(jobs))
    own = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), str(tmp_path)) | {"QT_QPA_PLATFORM": "offscreen"}
    run = subprocess.run(
        [MUSESCORE, "-j", "jobs.json"], cwd=tmp_path, env=os.environ | own, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert not re.search("(?i)not a valid|corrupt|incomplete|too long|error at line", run.stderr)
    for name, (_, song) in written.items():
        heard = read_song((tmp_path / f"{name}.mid").read_bytes())
        tune = Counter(swing.song.notes["pitch"][swing.sheet.is_tune].tolist())
        assert pitches(heard) == (pitches(song) if song else tune), name
        assert not song or pitches(heard, "drums") == pitches(song, "drums"), name
        for staff in ElementTree.parse(tmp_path / f"{name}.mscx").iterfind("Score/Staff"):
            assert not [bar for bar in staff.findall("Measure")[1:] if bar.get("len")], name


def test_no_style_is_a_thicket(takes):
    for name, take in takes.items():
        root = tree(document := documents.score(take.sheet))
        count, words = len(root.findall(".//note")), [one.text.strip() for one in root.iter("words")]
        assert not {"32nd", "64th"} & {one.text for one in root.iter("type")}, name
        assert not root.findall(".//grace"), name
        assert len(root.findall(".//tie[@type='start']")) < count / 4, name
        assert ("Swing" in words) == (name in ("swing", "stride", "jazz-ballad", "waltz", "restyled")), name
        assert 'class="note"' in next(pages(document.musicxml, document.staves))


def test_swing_is_written_as_the_straight_tune_was(takes):
    assert rhythm(documents.lead_sheet(takes["swing"].sheet)).startswith("4 4. 8 4 4 8 8 8 8 2 4 8 8~ 4 4 1")


def test_a_score_has_its_heading_chords_marks_words_and_staves(takes):
    document = documents.score(takes["waltz"].sheet)
    root, again = tree(document), analyse(document.as_file("mxl"))
    assert root.findtext("work/work-title") == "Morning & <Evening>"
    assert (again.report()["key"], str(again.grid.meter), again.grid.pickup_beats) == ("Gb major", "3/4", 1)
    assert [span.value for span in again.chords][:4] == [span.value for span in takes["waltz"].draft.chords][:4]
    assert (root.findtext(".//per-minute"), root.findtext(".//rehearsal")) == ("110", "A")
    sung = [(one.findtext("syllabic"), one.findtext("text")) for one in root.iter("lyric")]
    assert sung[:4] == [("single", "Oh"), ("begin", "morn"), ("end", "ing"), ("single", "light")]
    assert [one.text for one in root.iter("part-name")] == ["Alto Sax", "Piano", "Bass", "Drums"]
    assert [part.findtext(".//staves") for part in root.iter("part")] == [None, "2", None, None]
    drums = root.findall("part")[-1]
    assert (drums.findtext(".//clef/sign"), drums.findtext(".//notehead")) == ("percussion", "x")
    assert not drums.findall(".//pitch")


@pytest.mark.parametrize("kind", ["lyrics", "text"])
@pytest.mark.parametrize("words", [["Twin", "kle ", "star\r"], ["/Twin", "kle", " star"], ["Twin-", "kle", "star"]])
def test_a_midi_files_lyrics_are_set_under_its_tune(kind, words):
    tune = played([(480 * beat, 470, 60 + beat % 5) for beat in range(4, 40)])
    sung = [(480 * beat, mido.MetaMessage(kind, text=word)) for beat, word in enumerate(words * 12, 4)]
    root = tree(documents.lead_sheet(Sheet.of(analyse(midi_bytes(tune + sung)))))
    found = [(one.findtext("syllabic"), one.findtext("text")) for one in root.iter("lyric")]
    assert found == [("begin", "Twin"), ("end", "kle"), ("single", "star")] * 12


def test_a_tune_that_is_tied_over_is_not_cut_short_by_the_hand_under_it():
    tune = played([(0, 1440, 76), (1440, 2400, 74)])
    under = played([(480 * beat, 470, pitch) for beat in range(8) for pitch in (43, 67)], channel=1)
    sheet = Sheet.of(analyse(midi_bytes(tune, under), melody="1"))
    right = sheet.staves[sheet.players[0]][0]
    assert [(stack.start, stack.end) for stack in right.upper] == [(0, 72), (72, 192)]


def test_each_hand_gets_what_it_can_reach(takes):
    for name in ("stride", "sonata", "nocturne", "swing"):
        sheet = takes[name].sheet
        right, left = next(sheet.staves[player] for player in sheet.players if player.name == "Piano")
        assert (
            max(stack.pitches[-1] - stack.pitches[0] for hand in (right, left) for voice in hand for stack in voice)
            <= 14
        )
        assert not any(stack.is_tune for voice in left for stack in voice)
        assert left.upper


@pytest.mark.parametrize(
    ("starts", "expected"),
    [
        ([0, 1.03, 1.46, 2.04, 2.97], "4 8 8 4 4"),
        ([0, 1 / 3, 2 / 3, 1, 2, 2 + 2 / 3, 3 + 1 / 3], "8t 8t 8t 4 4t 4t 4t"),
        ([0, 0.75, 1.5, 3], "8. 16~ 8 8~ 4 4"),
        ([0, 0.5, 1.5, 2.5], "8 4 8~ 8 4."),
        ([0, 1, 3], "4 2 4"),
    ],
)
def test_rhythms_are_written_so_that_the_beat_shows(starts, expected):
    ends = [*starts[1:], 4]
    line = [
        (round(480 * start), round(480 * (end - start)) - 25, 60 + at)
        for at, (start, end) in enumerate(zip(starts, ends, strict=True))
    ]
    assert rhythm(documents.score(Sheet.of(analyse(midi_bytes(played(line)))))) == expected


@pytest.mark.parametrize(
    ("fifths", "mode", "root", "kind", "names"),
    [
        (-6, "major", "Gb", "major", "Cb5 Bb4 Gb4"),
        (3, "minor", "C#", "dominant", "E#4 G#4 B4"),
        (-1, "major", "D", "dominant", "F#4 A4 C5"),
        (0, "major", "F", "minor", "Ab4 C5 F4"),
        (0, "major", "C", "major", "D#4 E4 Db4 C4"),
    ],
)
def test_notes_are_spelled_in_their_key_and_chord(fifths, mode, root, kind, names):
    bar = opening(fifths, mode=mode) + chord(root, kind) + "".join(note(name, 2) for name in names.split())
    written = tree(documents.lead_sheet(Sheet.of(analyse(musicxml([bar])))))
    signs = {"1": "#", "-1": "b", None: ""}
    assert names == " ".join(
        one.findtext("step") + signs[one.findtext("alter")] + one.findtext("octave") for one in written.iter("pitch")
    )


@pytest.mark.parametrize(
    "symbol", ["C", "Ebm7b5", "F#7#9/A#", "Bb6/9", "G9sus4", "A7alt", "D5", "Em(maj7)", "Abmaj7#11"]
)
def test_chord_symbols_come_back(symbol):
    written = elements.harmony(read_symbol(symbol), Key(0), 0)
    assert read_harmony(ElementTree.fromstring(written)) == read_symbol(symbol)


@pytest.mark.parametrize(("key", "fifths", "root"), [("C", "0", "C"), ("Bb", "2", "D"), ("E♭", "3", "A")])
def test_a_lead_sheet_is_transposed_and_sounds_the_same(takes, tmp_path, key, fifths, root):
    take = takes["pop-band"]
    take.save_lead_sheet(path := tmp_path / "lead.musicxml", key)
    written, again = ElementTree.parse(path), analyse(path)
    assert (written.findtext(".//fifths"), written.findtext(".//root-step")) == (fifths, root)
    assert again.song.notes["pitch"][again.tune].tolist() == take.song.notes["pitch"][take.sheet.is_tune].tolist()


def test_parts_hold_the_take_between_them(takes, tmp_path):
    paths = takes["swing"].save_parts(tmp_path / "parts", "mxl")
    assert [path.name for path in paths] == ["Alto-Sax.mxl", "Piano.mxl", "Bass.mxl", "Drums.mxl"]
    songs = [read_song(path.read_bytes()) for path in paths]
    own = [Counter(song.notes["pitch"][song.notes["part"] == 0].tolist()) for song in songs]
    assert sum(own[:3], Counter()) == pitches(takes["swing"].song)
    assert own[3] == pitches(takes["swing"].song, "drums")
    assert tree(documents.part(takes["swing"].sheet, 0)).findtext(".//fifths") == "3"


def test_the_command_writes_score_parts_and_lead_sheets(tmp_path):
    (chart := tmp_path / "blues.txt").write_text(CHART)
    command = ["transfer", str(chart), "--to", "jazz", "-o", str(tmp_path / "x.pdf"), "--parts", "--lead-sheet", "Eb"]
    assert main(command) == main(command) == 0  # The same bytes again are no reason to refuse.
    files = {path.name: path.read_bytes() for path in tmp_path.glob("x.*")}
    assert {*files} == {"x.pdf", "x.lead-sheet-Eb.pdf", *(f"x.part-{name}.pdf" for name in ("Piano", "Bass", "Drums"))}
    assert all(data.startswith(b"%PDF") and b"Leipzig" in data for data in files.values())


def test_what_cannot_be_written_is_refused(takes, tmp_path):
    with pytest.raises(CycleganError, match="one of C, Bb, Eb"):
        takes["swing"].save_lead_sheet(tmp_path / "a.pdf", "F")
    with pytest.raises(CycleganError, match="must end in one of .musicxml"):
        takes["swing"].save_parts(tmp_path, "mid")
    assert not list(tmp_path.iterdir())


@settings(max_examples=40)
@given(any_songs())
def test_any_song_has_whole_bars_and_all_its_pitches(data):
    analysis = analyse(data)
    if (sheet := Sheet.of(analysis)).players:
        assert_bars_add_up(document := documents.score(sheet))
        assert_bars_add_up(documents.lead_sheet(sheet, "Eb"))
        steps = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
        assert set(analysis.heard.pitch.tolist()) == {
            12 * int(one.findtext("octave")) + 12 + steps[one.findtext("step")] + int(one.findtext("alter", 0))
            for one in tree(document).iter("pitch")
        }


def test_the_engravers_are_imported_only_when_needed():
    code = "import sys, cyclegan.cli.transfer; print({'verovio', 'typst', 'music21', 'fontTools'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("meters", [["4/4"], ["4/4", "3/4"]])
def test_pages_for_the_screen_join_up(meters):
    """Each bar has a new key and is tied to the next, wherever the pages and the stretches end."""
    count, start, stop = 151, '<tie type="start"/>', '<tie type="stop"/>'
    bars = [
        opening(1 + bar % 5, meter := meters[bar % len(meters)])
        + note("B4", 2, more=stop * (bar > 0))
        + (note("E5", 1) + note("B4", 1)) * (int(meter[0]) - 2)
        + note("B4", 2, more=start * (bar + 1 < count))
        for bar in range(count)
    ]
    score, done = documents.score(Sheet.of(analyse(musicxml(bars, title="Joins")))), 0
    for page in (engraved := list(score.screen_pages())):
        first, *others = page.split('class="measure"')[1:]
        assert first.count('class="keyAccid"') == 1 + done % 5
        assert re.findall(r"#E08(\d)", first)[:1] == [meters[done % len(meters)][0]] * (not done or len(meters) > 1)
        assert ("Joins" in page) == (not done)
        halves = len(others) + 1 + page.count('class="system"') - (not done)  # Each line starts with half a tie.
        done += 1 + len(others)
        assert page.count('class="tie') == halves - (done == count)
    assert done == count
    assert len(engraved) > 3
