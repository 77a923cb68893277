import json

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyclegan import CycleganError, analyse, transfer
from cyclegan.cli import main
from cyclegan.formats.chart_reader import read_chart
from cyclegan.formats.chart_writer import write_chart
from cyclegan.formats.midi import read_midi
from cyclegan.formats.symbols import write_symbol
from cyclegan.song.grid import written_grid
from cyclegan.song.harmony import Key, Section, Span, by_beat
from tests.songs import CASES, CLASSIC, JAZZ, POP, any_songs, midi_bytes, played


def song_in(*bars):
    """A song with so many quarter notes in each bar, and its grid."""
    starts = [480 * sum(bars[:index]) for index in range(len(bars))]
    meters = [(at, mido.MetaMessage("time_signature", numerator=n)) for at, n in zip(starts, bars, strict=True)]
    song = read_midi(midi_bytes(meters, played([(480 * beat, 400, 60) for beat in range(sum(bars))])), "tiny.mid")
    return song, written_grid(song)


def beats(text, *bars):
    return " ".join(write_symbol(chord, Key(0)) for chord in by_beat(read_chart(text, *song_in(*bars)).chords))


def run(*arguments):
    return main(list(map(str, arguments)))


@pytest.mark.parametrize(
    "text",
    [
        "| C | Am7 G7b9 | C | Am7 G7b9 |",
        "C | Am7 G7b9 | C | Am7 G7b9",
        "||C|Am7 G7b9||C|Am7 G7b9|]",
        "|: C | Am7 G7b9 :|",
        "||: C | A-7 G7 (b9) :|| x2",
        "|: C |1. Am7 G7b9 :|2. Am7 G7b9 |",
        "\ufeffMy Song\r\nKey: C\r\nTime: 2/4\r\n\r\nVerse 1:\r\n| C / | Am7, G7b9 |\r\n\r\nB\r\n| C. | Am7 G7b9 |\r\n",
        "# a | comment\n[A] | C | Am7 G7b9 | # again\n// too\nChorus: C | Am7\tG7b9 |",
        "1 | 2/4 C | Am7 G7b9 |\n3 | C - | Am7 / G7b9 / |",
        "｜ Ｃ – | A–7 G7♭9 |\r| C … | Am7 G7b9 |",
        "Intro:| C |\n| Am7\u00a0G7b9 |\nCM\n| Am7 G7b9",
    ],
)
def test_charts_are_read_as_people_type_them(text):
    assert beats(text, 2, 2, 2, 2) == "C C Am7 G7b9 C C Am7 G7b9"


def test_how_chords_share_a_bar():
    assert beats("| C / / G | / F | C F G | % |", 4, 4, 4, 4) == "C C C G G G F F C C F G C C F G"
    assert beats("| C G | N.C. . F | |", 3, 3, 3) == "C C G N.C. N.C. F F F F"
    assert beats("| G |: C :| x3 |: F :|: D :|", *[1] * 8) == "G C C C F F D D"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("| C | F |\n| Hm | C |", "in bar 3 of the chart, 'Hm' is not a chord"),
        ("| C | C D E F G |", "bar 2 of the chart, 5 chords and slashes do not fit its 4 beats"),
        ("| C / G |", "bar 1 of the chart, 3 chords and slashes"),
        ("| % | C |", "no chord before it"),
        ("| C | C | C | C | C |", "longer than the song, which has 4 bars"),
        ("| C | C | Fine\n| C | C |", "bar 3 of the chart, 'Fine'"),
        ("|: C :| x99", "longer than the song"),
        ("| C | F | G |\n[B] bar 3\n| C |", "mark for bar 3 after 3 bars"),
        ("bar 9\n| C |", "names bar 9, and the song has 4"),
        ("Meter: 3/4\n| C |", "the song is in 4/4 here"),
        ("| C |\nC Am Fx G", "line 2 of the chart has no bar lines"),
        pytest.param("| C | C" + "." * 400_000 + "x |", "bar 2 of the chart is longer than 500 characters", id="long"),
        ("chart.txt", "has no bars"),
    ],
)
def test_a_chart_that_cannot_be_followed_is_refused_with_its_place(text, cause):
    with pytest.raises(CycleganError, match=cause):
        beats(text, 4, 4, 4, 4)


def test_a_shorter_chart_says_which_bars_it_leaves():
    found, short = analyse(POP), analyse(POP, chords="bar 3\n| Db | E7 |\nbar 9\n| Db |")
    changed = {
        bar
        for bar, a, b in zip(found.grid.bar_of_beat, *map(by_beat, (found.chords, short.chords)), strict=True)
        if a != b
    }
    assert changed == {2, 3, 8}
    assert "leaves out bars 1-2, 5-8, 10-17 of 17" in transfer(short, "jazz").warnings[0]


def test_a_pickup_may_be_left_out():
    song = song_in(1, 4, 4)
    assert [span.start for span in read_chart("| C | G |", *song).chords] == [1, 5]
    assert [span.start for span in read_chart("| G | C | G |", *song).chords] == [0, 1, 5]


def test_a_chart_shows_pickups_and_changes_of_meter_and_key():
    song, grid = song_in(1, 4, 4, 3, 4, 4, 4)
    chords = read_chart("| N.C. | A# | Gm7 C7 | F / C | F / / C7 | E | G#m |", song, grid).chords
    sections = [Section(0, 7, "A", (0,), 0.5)]
    assert write_chart(song, grid, chords, (Span(0, 16, Key(5)), Span(16, 24, Key(4))), sections) == (
        "Title: tiny\nKey: F major\nMeter: 4/4\nTempo: 120 bpm\n\n[A] bar 1\n| N.C. |  # pickup\n"
        "| Bb | Gm7 C7 | (3/4) F / C | (4/4) F / / C7 |\nKey: E major\n| E | G#m |\n"
    )


def assert_unedited_chart_changes_nothing(found):
    again = found.corrected(chords=found.chart)
    assert (again.chords, again.warnings) == (found.chords, found.warnings)
    assert found.corrected(chords=found.chart, harmony="rich").chart == found.chart


@pytest.mark.parametrize("song", [POP, JAZZ, CLASSIC, CASES / "drums_only.mid"])
@pytest.mark.parametrize("grid", [{}, {"downbeat_shift": 1.5}, {"tempo_factor": 0.5}])
def test_an_unedited_chart_gives_the_same_chords(song, grid):
    assert_unedited_chart_changes_nothing(analyse(song, **grid))


@settings(max_examples=40)
@given(any_songs())
def test_so_it_does_in_any_meter(song):
    assert_unedited_chart_changes_nothing(analyse(song))


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"|||:/.%[]()#\n 12CGx", "bar 2", "x3", "3/4", "N.C.", "1."]), max_size=14))
def test_any_text_is_a_chart_or_is_refused(pieces):
    try:
        chords = read_chart("".join(pieces), *song_in(4, 4, 4)).chords
    except CycleganError:
        return
    assert all(0 <= start < end <= 12 for start, end, _ in chords)


def test_a_chart_goes_out_is_edited_and_comes_back(tmp_path, capsys):
    chart = tmp_path / "chart.txt"
    assert run("chart", POP, "-o", chart) == run("chart", POP) == 0
    assert capsys.readouterr().out == chart.read_text() == analyse(POP).chart
    chart.write_bytes(chart.read_text().replace("| Bb |", "| B♭Δ/D |", 1).replace("\n", "\r\n").encode("utf-8-sig"))
    assert run("inspect", POP, "--json", "--chords", chart) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts == {"file": str(POP), **analyse(POP, chords=chart).report()}
    (edited,) = (chord for chord in facts["chords"] if chord["symbol"] == "Bbmaj7/D")
    assert (facts["key"], edited["root"], edited["bass"], edited["quality"]) == ("F major", 10, 2, "maj7")
    assert {edited["start_s"], edited["end_s"], facts["sections"][-1]["start_s"]} <= set(facts["downbeats_s"])
    assert facts["melody_notes"] == sorted(facts["melody_notes"]) != []

    assert run("chart", POP, "-o", chart) == run("chart", POP, "--chords", chart, "-o", chart, "--force") == 1
    assert "B♭Δ/D" in chart.read_text("utf-8")
    assert run("inspect", POP) == 0
    assert "Key: F major\n  Form: " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"| C | Q |", "bar 2"),
        ("| C |".encode("utf-16"), "UTF-8"),
        ("| C |\nG°".encode("cp1252"), "UTF-8"),
        (b"", "no chart"),
        (b"#" * 600_000, "500,000"),
    ],
    ids=["symbol", "utf-16", "ansi", "empty", "huge"],
)
def test_a_bad_chart_stops_a_transfer(tmp_path, capsys, contents, cause):
    (chart := tmp_path / "chart.txt").write_bytes(contents)
    assert run("transfer", POP, "--to", "jazz", "--chords", chart, "-o", tmp_path / "out.mid") == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out.mid").exists()


def test_a_string_is_never_a_path(tmp_path):
    (chart := tmp_path / "chart.txt").write_text("| C |")
    with pytest.raises(CycleganError, match="has no bars"):
        analyse(POP, chords=str(chart))
