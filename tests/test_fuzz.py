"""Any input gives a result or our own error. FUZZ=100 tries a hundred times as many, and FUZZ_SEED others."""

import json
import os
import random
import tomllib
import zipfile
from xml.etree import ElementTree

import pytest
import tomlkit

from cyclegan import CycleganError, analyse, transfer
from cyclegan.arranger.style_file import read_style
from cyclegan.formats.reading import read_song
from cyclegan.formats.score_file import zipped
from cyclegan.formats.symbols import read_symbol, write_symbol
from cyclegan.notation import documents
from cyclegan.project.file import project_bytes, read_project
from cyclegan.project.library import Library
from cyclegan.project.open_project import OpenProject
from cyclegan.project.project import Project
from cyclegan.song.harmony import Key
from demo.project_view import project_view
from demo.view import pair_view
from tests.fuzzing import damaged_bytes, damaged_json, damaged_text, damaged_xml
from tests.scores import CLOSE, OPEN, WALTZ, chord, ending, musicxml, note, opening, words
from tests.songs import CASES

SYMBOLS = ("Bbm7b5/E", "F#7(b9, #11)", "CΔ9", "N.C.", "Gsus4add9", "C6/9", "A-(maj7)", "E7alt", "Do7", "(C+)")
SYMBOL_PIECES = (*"b#mM+-/(),245679ø°♭", "##", "maj", "dim", "aug", "sus", "add", "no3", "alt", "11", "13", "/G")
CHART = """Title: Blues
Key: Bb
Meter: 3/4
Tempo: 140
[A] bar 1
|: Bb7 | Eb7 / F |1. % :|2. (6/8) Fm7 Bb7 |  # the head
Verse: 7 |: (3/4) G7 (b9) | N.C. :| x2
"""
CHART_PIECES = (
    *("|:", ":|", "1.", "2.", "x0", "x9", "N.C.", "1/16", "99/2", "7/8", "2/2", "5/3", "0/4", "bar 9"),
    *("\nKey: Am\n", "\nTempo: 20\n", "\nMeter: 1/8\n", *"|%/.-[]()#:C\0\n"),
)
SCORE_PIECES = (
    *(OPEN, CLOSE, ending(1), ending(2), ending("1, 3"), chord("F#", "minor"), chord("C", "none"), note("C0", 1)),
    *(words(text) for text in ("D.C. al Fine", "D.S. al Coda", "Fine", "To Coda", "Coda")),
    *(opening(7, "7/8", "minor", -2), opening(0, "1/32"), opening(0, "12/1"), '<sound segno="a" tempo="10"/>'),
    *("<backup><duration>3</duration></backup>", "<forward><duration>5</duration></forward>"),
)
DEGREE = "<degree><degree-value>9</degree-value><degree-alter>-1</degree-alter><degree-type>add</degree-type></degree>"
BAND = musicxml(
    [
        opening(2, transpose=-2) + '<sound tempo="90"/>' + chord("D", "dominant", DEGREE + "<offset>1</offset>"),
        note("D5", 4, more="<staff>1</staff>") + note("A4", 4, more="<chord/>") + note("E5", 4),
    ],
    [
        "<direction><direction-type><metronome><beat-unit>half</beat-unit><per-minute>60</per-minute></metronome>"
        '<dynamics><p/></dynamics><pedal type="start"/></direction-type><offset>1</offset></direction>' + note("D3", 8),
        "<note><unpitched><display-step>F</display-step><display-octave>4</display-octave></unpitched>"
        "<duration>2</duration></note>",
    ],
).replace(
    b"<part-name/>",
    b'<part-name>Oboe</part-name><midi-instrument id="a"><midi-program>69</midi-program>'
    b"<midi-unpitched>36</midi-unpitched></midi-instrument>",
    1,
)
STYLE = (CASES / "styles" / "format-1.toml").read_text("utf-8")
STYLE_PIECES = (*'"[]{}=,.-|#xXow168\n', "x" * 12, "Drums", "Melody", "voice", "answers", "inf", "true")
ACTIONS = (
    {"do": "edit", "edit": {"do": "change", "start": 1, "end": 4, "symbol": "Db7"}},
    {"do": "edit", "edit": {"do": "split", "at": 5}},
    {"do": "edit", "edit": {"do": "tune", "notes": [1, 2], "isTune": False}},
    {"do": "edit", "edit": {"do": "chart", "text": "bar 3\n| Db |"}},
    {"do": "set", "settings": {"bars": [2, 5], "tracks": [["2", "keep"]], "strength": 1.5, "downbeat_shift": 0}},
    {"do": "transfer"},
    {"do": "set", "settings": {"engine": "re-arrange", "bars": None, "tracks": [], "tempo": 90, "melody": "auto"}},
    {"do": "transfer"},
    {"do": "touch", "touch": {"do": "section", "sections": [0], "style": "bossa"}},
    {"do": "touch", "touch": {"do": "redo", "player": "Bass", "bars": "2-5"}},
    {"do": "touch", "touch": {"do": "mute", "player": "Drums"}},
    {"do": "name", "take": 1, "name": "First"},
    {"do": "compare", "take": 1},
    {"do": "mix", "player": "Bass", "fader": {"level_db": -6, "is_solo": True}},
)


def fuzz(turns, attempt):
    """The damage must be mild enough for some inputs to pass, and bad enough for others not to."""
    turns, passed = turns * int(os.environ.get("FUZZ", 1)), 0
    for turn in range(turns):
        try:
            attempt(random.Random(seed := f"{os.environ.get('FUZZ_SEED', 0)}.{turn}"))
            passed += 1
        except CycleganError as error:
            refusal = str(error)
        except Exception as error:
            error.add_note(f"with the seed {seed}")
            raise
        else:
            continue
        assert 10 < len(refusal) < 500, seed
    assert 0 < passed < turns


def go_on_with(song, chance):
    """What was read can be heard, and now and then is played and written out."""
    json.dumps((analysis := analyse(song)).report(), allow_nan=False)
    if chance.random() < 0.2:
        take = transfer(analysis, "jazz", **chance.choice(({"style": "auto"}, {"source": "pop"})))
        assert take.midi.startswith(b"MThd")
        ElementTree.fromstring(documents.score(take.sheet).musicxml)


def show(opened):
    json.dumps([project_view(opened), pair_view(opened.pair(opened.project.compared, opened.project.shown))])


@pytest.fixture(scope="module")
def opened():
    opened = OpenProject.of(Project("waltz.musicxml", WALTZ), Library())
    for action in ACTIONS:
        opened = opened.after(action)
    return opened


def test_chord_symbols():
    def attempt(chance):
        read = read_symbol(damaged_text(chance, chance.choice(SYMBOLS), SYMBOL_PIECES))
        assert read_symbol(write_symbol(read, Key(0))) == read

    fuzz(3000, attempt)


def test_charts_alone():
    fuzz(150, lambda chance: go_on_with(read_song(damaged_text(chance, CHART, CHART_PIECES).encode(), "a.txt"), chance))


def test_charts_on_a_song():
    song = read_song(f"{CHART}| C | C | C |".encode(), "a.txt")
    fuzz(300, lambda chance: analyse(song, chords=damaged_text(chance, CHART, CHART_PIECES)).chart)


def test_scores():
    def attempt(chance):
        go_on_with(read_song(damaged_xml(chance, chance.choice((WALTZ, BAND)), SCORE_PIECES), "a.xml"), chance)

    fuzz(80, attempt)


def test_zipped_scores():
    fuzz(300, lambda chance: read_song(damaged_bytes(chance, zipped(WALTZ)), "a.mxl"))


def test_styles(tmp_path):
    song, path, values = analyse(WALTZ), tmp_path / "mine.toml", tomllib.loads(STYLE)

    def attempt(chance):
        text = damaged_text(chance, STYLE, STYLE_PIECES)
        if chance.random() < 0.3:
            text = tomlkit.dumps(json.loads(json.dumps(damaged_json(chance, values)).replace("null", "0")))
        path.write_bytes(text.encode(errors="replace"))
        read_style(path)
        assert transfer(song, "pop", style=path).midi.startswith(b"MThd")

    fuzz(150, attempt)


def test_projects(opened, tmp_path):
    (path := tmp_path / "a.cyclegan").write_bytes(whole := project_bytes(opened.project))
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def attempt(chance):
        with zipfile.ZipFile(path, "w") as archive:
            facts = json.dumps(damaged_json(chance, json.loads(members["project.json"])))
            for name, data in (members | {"project.json": facts}).items():
                archive.writestr(name, data)
        if chance.random() < 0.2:
            path.write_bytes(damaged_bytes(chance, whole))
        read = OpenProject.of(read_project(path), Library())
        project_bytes(read.project)
        for take in read.project.takes:
            if take != next((one for one in opened.project.takes if one.number == take.number), None):
                show(read.after({"do": "show", "take": take.number}))
        show(read.after({"do": "transfer"}))

    fuzz(30, attempt)


def test_actions_leave_a_project_that_opens(opened, tmp_path):
    def attempt(chance):
        show(after := opened.after(damaged_json(chance, chance.choice(ACTIONS))))
        (path := tmp_path / "a.cyclegan").write_bytes(project_bytes(after.project))
        try:
            assert read_project(path) == after.project
        except CycleganError as error:
            raise AssertionError("It was saved, and does not open.") from error

    fuzz(200, attempt)
