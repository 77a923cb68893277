import re
import tomllib
from dataclasses import replace

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from cyclegan import CycleganError, analyse, transfer
from cyclegan.arranger.other_meters import groove_in
from cyclegan.arranger.style import DRUM, LEVELS, METERS, SIGNS, Line
from cyclegan.arranger.style_file import TOP_KEYS, parse_style, read_style
from cyclegan.arranger.style_writer import style_text
from cyclegan.arranger.styles import open_style
from cyclegan.cli import main
from cyclegan.models.style_names import style_files
from cyclegan.song.general_midi import DRUMS
from cyclegan.song.played import Player
from tests.songs import CASES, POP, ROOT, players
from tests.test_arranger import sheet

MANUAL = (ROOT / "docs" / "styles.md").read_text("utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
SHIPPED = {name: path.read_text("utf-8") for name, path in style_files("shipped").items()}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("styles") / "mine.toml"


@pytest.fixture(scope="module")
def songs():
    return [analyse(sheet(meter, bars=8)) for meter in ((4, 4), (3, 4), (6, 8), (7, 8))] + [analyse(POP)]


def places(midi, player, bar_ticks, pitch=None):
    """In eighths from the bar line, less the ending."""
    own = [note for note in players(midi)[player] if pitch in (None, note.pitch) and note.start < 2.9 * bar_ticks]
    return {round(note.start / 240) % (bar_ticks // 240) for note in own}


def test_the_manuals_example_plays(file):
    file.write_text(EXAMPLE)
    assert set(players(transfer(POP, "pop", style=file).midi)) == {"Melody", "Piano", "Bass", "Drums"}


def test_the_manual_has_every_key_kind_and_drum():
    words = {*TOP_KEYS, *SIGNS, *DRUMS} - {DRUM}
    assert not [word for word in words if not re.search(rf'[`\["]{word}[`\]"]', MANUAL)]


def test_a_style_of_format_1_reads_as_it_always_has():
    style = read_style(CASES / "styles" / "format-1.toml")
    assert (style.genre, style.tempo, style.swing, style.harmony) == ("pop", (68, 172), False, "as written")
    assert style.players["Melody"] == Player("Melody", (65, 1), level=96)
    assert style.lines["guitar"] == Line("guitar", "Guitar", "guitar", 40, 69, 0.95)
    assert style.grooves["4/4", "medium"]["kick"][1] == (("X", ".x", "X", ".o"), ("X", ".x", "X", "."))
    assert len(players(transfer(POP, "pop", style=CASES / "styles" / "format-1.toml").midi)) >= 5


@pytest.mark.parametrize("name", SHIPPED)
def test_a_written_style_reads_back_equal(name):
    assert parse_style(style_text(open_style(name)), name) == open_style(name)


def test_a_style_may_be_saved_by_windows_and_typed_in_any_case(file):
    typed = EXAMPLE.replace('"close"', '"Close"').replace('player = "Bass"', 'player = "bass"').replace("pop", "Pop")
    for line_end in ("\r\n", "\r"):
        file.write_bytes(typed.replace("\n", line_end).replace("Flute", "flute").encode("utf-8-sig"))
        assert read_style(file) == parse_style(EXAMPLE, "mine")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "has format 2"),
        ("format = 1", "format = " + "9" * 5000, "line 1 is longer than 2,000 characters"),
        ("format = 1", "a." * 45_000 + "a = 1", "line 1 is longer"),
        ("format = 1", "format =\u00a01", "not TOML.*line 1.*no-break space"),
        ('"1 -1 5 -"', '"1 -1 5"', "bass in 4/4 medium needs 4 beats"),
        ('"1 -1 5 -"', '"1 -1 5 –"', r"bass in 4/4 medium has the sign – \(en dash\)"),
        ('"1 -1 5 -"', "“1 -1 5 -”", "not TOML.*line 21.*left double quotation mark"),
        ("hat =", "hats =", "4/4 full has no hats; perhaps hat"),
        ("hat =", '"a\\nb" =', "4/4 full has no a b"),
        ("Flute", "Flue", "no Flue; perhaps Flute"),
        ("E1-E3", "E1-G1", "range of the line bass must span an octave"),
        ('"4/4".calm', '"3/4".calm', "4/4 needs calm"),
        ("[70, 160]", "[160, 70]", "tempo must be"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_refused_with_its_place(old, new, cause, file):
    file.write_text(EXAMPLE.replace(old, new), "utf-8")
    with pytest.raises(CycleganError, match=f"^mine.toml: .*{cause}"):
        read_style(file)


def test_a_style_in_common_time_plays_waltzes_and_six_eight(file):
    file.write_text(re.sub(r"(?s)calm\].*?\n\n", 'calm]\nbass = "1 -1 5 -"\nsnare = ". x . x"\n\n', EXAMPLE))
    waltz, jig = (transfer(sheet(meter, bars=4), "pop", style=file).midi for meter in ((3, 4), (6, 8)))
    assert places(waltz, "Drums", 1440, DRUMS["snare"]) == {2, 4}
    assert places(jig, "Drums", 1440, DRUMS["snare"]) == {3}
    assert 0 in places(waltz, "Bass", 1440) & places(jig, "Bass", 1440)


@pytest.mark.parametrize(
    ("line", "own", "pattern", "meter", "expected"),
    [
        ("chords", "4/4", "13 23 13 23", "3/4", "13 23 23"),
        ("chords", "4/4", "13 23 13 23", "6/8", "132 132"),
        ("chords", "4/4", "x - - -", "6/8", "x - | x -"),
        ("hat", "4/4", "xo xo xo xo", "6/8", "xoo xoo | xoo xoo"),
        ("snare", "4/4", ". . X .", "3/4", ". . X"),
        ("bass", "4/4", "1 -1 5 -", "6/8", "1 --1 | 5 -"),
        ("chords", "3/4", "12 34 54", "4/4", "12 34 54 34"),
        ("chords", "6/8", "123 123", "4/4", "12 32 12 32"),
        ("kick", "6/8", "x.x .", "4/4", "xx . xx ."),
    ],
)
def test_a_missing_meter_is_derived(line, own, pattern, meter, expected):
    groove = {line: ((tuple(pattern.split()),),)}
    style = replace(parse_style(EXAMPLE, "mine"), grooves={(own, "calm"): groove})
    assert " | ".join(map(" ".join, groove_in(style, meter, "calm")[line][0])) == expected


@pytest.mark.parametrize("own", METERS)
@pytest.mark.parametrize("name", SHIPPED)
def test_any_one_meter_of_a_style_gives_whole_bars_in_the_others(name, own):
    style = open_style(name)
    style = replace(style, grooves={key: groove for key, groove in style.grooves.items() if key[0] == own})
    for meter, beats in METERS.items():
        for level in LEVELS:
            for patterns in groove_in(style, meter, level).values():
                assert {len(bar) for pattern in patterns for bar in pattern} == {beats}


def plays_or_is_refused(text, file, song):
    file.write_text(text, "utf-8")
    try:
        read_style(file)
    except CycleganError as error:
        message = str(error)
    else:
        assert players(transfer(song, "pop", style=file).midi)["Melody"]
        return
    assert re.fullmatch(r"mine\.toml: .{5,300}\.", message)


def every_place(table):
    for key, value in table.items():
        yield table, key
        if isinstance(value, dict):
            yield from every_place(value)


@st.composite
def edited_styles(draw):
    """Mostly edits of the right kind, so that many of them get as far as being played."""
    values = tomllib.loads(SHIPPED[draw(st.sampled_from(sorted(SHIPPED)))])
    note = st.from_regex(r"[A-G][b#]?[0-9]", fullmatch=True)
    junk = st.one_of(st.text(max_size=8), st.integers(), st.floats(), st.booleans(), st.just([]), st.just({}))
    fitting = {
        "instrument": st.sampled_from(["Drums", "Piccolo", "Tuba", "Cello", "Vibraphone", "Gunshot", "Fretless Bass"]),
        "plays": st.sampled_from(sorted(SIGNS)),
        "range": st.builds("{}-{}".format, note, note),
        "tempo": st.sampled_from([[1, 2], [400, 500], [0.5, float("inf")]]),
        "swing": st.booleans(),
        "harmony": st.sampled_from(["triads", "sevenths"]),
    }
    for _ in range(draw(st.integers(1, 4))):
        table, key = draw(st.sampled_from(list(every_place(values))))
        old, choice = table[key], draw(st.integers(0, 9))
        old = old[0] if isinstance(old, list) and old else old
        if choice == 0:
            del table[key]
        elif choice == 1:
            table[key] = draw(junk)
        elif key in fitting:
            table[key] = draw(fitting[key])
        elif isinstance(old, str) and key not in ("about", "player") and (beats := len(old.split("|")[0].split())):
            word = st.text(sorted({*old, "-", "."} - {" ", "|"}), min_size=1, max_size=12)
            table[key] = " ".join(draw(st.lists(word, min_size=beats, max_size=beats)))
    return tomlkit.dumps(values)


@settings(max_examples=60)
@given(text=edited_styles(), song=st.integers(0, 4))
def test_any_edit_of_a_style_plays_or_is_refused_in_a_sentence(text, song, file, songs):
    plays_or_is_refused(text, file, songs[song])


@given(text=st.text(), start=st.integers(0, len(EXAMPLE)), length=st.integers(0, 2000))
def test_any_text_plays_or_is_refused_in_a_sentence(text, start, length, file, songs):
    plays_or_is_refused(EXAMPLE[:start] + text + EXAMPLE[start + length :], file, songs[0])


def test_styles_are_listed_printed_copied_and_kept(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(tmp_path))
    copy = tmp_path / "copy.toml"
    assert main(["styles", "swing"]) == 0
    assert capsys.readouterr().out == SHIPPED["swing"]
    assert main(["styles", "swing", "-o", str(copy)]) == main(["styles", str(copy), "--save", "Mein Stück"]) == 0
    assert transfer(POP, "jazz", style="mein stück").midi == transfer(POP, "jazz", style=copy).midi
    (tmp_path / "styles" / "broken.toml").write_text("format = 1")
    assert main(["styles"]) == 0
    listed = capsys.readouterr().out
    assert all(f"\n{name} " in listed for name in (*SHIPPED, "mein stück"))
    assert "broken.toml: the style needs players." in listed

    assert main(["styles", "bossa", "-o", str(copy)]) == main(["styles", "bossa", "--save", "MEIN STÜCK"]) == 1
    assert capsys.readouterr().err.count("give --force") == 2
    assert main(["styles", "bossa", "-o", str(copy), "--force"]) == 0
    assert copy.read_text("utf-8") == SHIPPED["bossa"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["swing", "--save", "Bossa"], "a style in the box"),
        (["swing", "--save", "auto"], "a style in the box"),
        (["swing", "--save", "../up"], "cannot name a style"),
        (["swing", "--save", ""], "cannot name a style"),
        (["swing", "-o", "swing.mid"], "must end in .toml"),
        (["--save", "mine"], "Name a style"),
        (["swung"], "There is no style swung"),
    ],
)
def test_the_command_refuses(arguments, cause, capsys):
    assert main(["styles", *arguments]) == 1
    assert cause in capsys.readouterr().err
