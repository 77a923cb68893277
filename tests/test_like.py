import mido
import numpy as np
import pytest
from hypothesis import given, settings

from benchmarks.arranger import as_analysed, checked
from cyclegan import CycleganError, analyse, transfer
from cyclegan.arranger.style_file import parse_style
from cyclegan.arranger.style_writer import style_text
from cyclegan.cli import main
from cyclegan.pipeline import style_like
from tests.songs import CLASSIC, JAZZ, POP, any_songs, midi_bytes, played, players, programs
from tests.test_arranger import sheet

ROOTS = (0, 5, 7, 0)
TUNE = [(0, 1.5, 76), (1.5, 0.5, 79), (2, 1, 84)]
BASS = [(0, 1.5, 36), (1.5, 0.5, 36), (2, 2, 43)]
STABS = [(beat, 0.4, pitch) for beat in (1, 3) for pitch in (55, 60, 64)]
ROCK = [(0, 0.1, 36), (2, 0.1, 36), (1, 0.1, 40), (3, 0.1, 40), *((eighth / 2, 0.1, 42) for eighth in range(8))]


def donor(*parts, meter=(4, 4), bars=16, jitter=0, lead=73):
    """Each part is a program (None for drums), a pan, and a bar in C or a function that gives one, in quarter notes."""
    random, length = np.random.default_rng(0), 4 * meter[0] / meter[1]
    tracks = [[(0, mido.MetaMessage("time_signature", numerator=meter[0], denominator=meter[1]))]]
    for index, (program, pan, notes) in enumerate(((lead, 0, [one for one in TUNE if one[0] < length]), *parts)):
        channel, timed = 9 if program is None else index, []
        for bar in range(bars):
            for start, held, pitch in notes(bar) if callable(notes) else notes:
                tick = max(round((bar * length + start) * 480 + random.normal(0, jitter)), 0)
                timed.append((tick, round(held * 480), pitch + (program is not None) * ROOTS[bar % 4]))
        setup = [
            mido.MetaMessage("track_name", name="Part" if index else "Melody"),
            mido.Message("program_change", channel=channel, program=program or 0),
            mido.Message("control_change", channel=channel, control=10, value=64 + pan),
        ]
        tracks.append([*((0, message) for message in setup), *played(timed, channel)])
    return midi_bytes(*tracks)


def patterns(style, level="medium"):
    (groove,) = (groove for (_, own), groove in style.grooves.items() if own == level)
    return {name: " / ".join(" | ".join(map(" ".join, one)) for one in some) for name, some in groove.items()}


def kinds(style):
    return {line.plays for name, line in style.lines.items() if name in patterns(style)}


@pytest.mark.parametrize("jitter", [0, 14])
def test_a_band_gives_its_players_and_their_bars(jitter):
    style = style_like(donor((33, 0, BASS), (4, -30, STABS), (None, 0, ROCK), jitter=jitter))
    assert patterns(style) == {
        "bass": "1 -1 5 -",
        "piano": ". x. . x.",
        "kick": "x . x .",
        "snare": ". x . x",
        "hat": "xx xx xx xx",
    }
    assert {name: (one.programs[0], one.pan) for name, one in style.players.items()} == {
        "Melody": (73, 0),
        "Bass": (33, 0),
        "Piano": (4, -30),
        "Drums": (0, 0),
    }
    assert (style.swing, patterns(style, "fill")) == (False, {})
    assert style.tempo[0] < 120 < style.tempo[1]


def test_runs_drop_out_and_a_fill_that_returns_is_kept():
    def bass(bar):
        return [(step / 4, 0.25, 36 + step % 5) for step in range(bar % 3, 16)] if bar in (2, 5, 13) else BASS

    def drums(bar):
        return ROCK + [(3 + step / 4, 0.1, 45) for step in range(4)] * (bar % 8 == 7)

    style = style_like(donor((33, 0, bass), (4, 0, STABS), (None, 0, drums)))
    assert {patterns(style, level)["bass"] for level in ("calm", "medium", "full")} == {"1 -1 5 -"}
    assert "low-tom" not in patterns(style)
    assert patterns(style, "fill")["low-tom"] == ". . . .xxx"


def test_a_player_who_repeats_nothing_gives_no_bar_of_their_own():
    def comping(bar):
        steps = [0, *np.random.default_rng(bar).choice(np.arange(1, 16), 4, replace=False)]
        return [(step / 4, 0.2, pitch) for step in steps for pitch in (55, 60, 64)]

    words = patterns(style_like(donor((33, 0, BASS), (0, 0, comping), bars=32)))["piano"].split()
    assert (len(words), words[0][0], max(map(len, words))) == (4, "x", 2)


def test_a_walking_bass_walks_and_a_late_ride_swings():
    def walk(bar):
        return [(beat, 1, 36 + step) for beat, step in enumerate(((0, 2, 4, 7), (0, 4, 7, 9), (0, 7, 4, 1))[bar % 3])]

    ride = [(beat, 0.1, 51) for beat in (0, 1, 5 / 3, 2, 3, 11 / 3)]
    shells = [(beat, 0.3, pitch) for beat in (0, 5 / 3) for pitch in (52, 59, 62)]
    style = style_like(analyse(donor((32, 0, walk), (0, 0, shells), (None, 0, ride))))
    assert style.swing
    assert (patterns(style)["bass"], patterns(style)["ride"]) == ("1 w w w", "x xx x xx")


@pytest.mark.parametrize(
    ("meter", "pitches", "kind", "expected"),
    [
        ((4, 4), (48, 55, 52, 55) * 2, "figure", "13 23 13 23"),
        ((2, 4), (48, 55, 52, 55), "figure", "13 23 13 23"),
        ((6, 8), (36, 43, 52, 55, 60, 55), "spread", "123 454"),
        ((5, 4), (48, 52, 55, 52, 55, 52, 48, 52, 55, 52), "figure", "12 32 32"),
    ],
)
def test_a_lone_piano_gives_its_figure(meter, pitches, kind, expected):
    style = style_like(donor((0, 0, [(index / 2, 0.5, pitch) for index, pitch in enumerate(pitches)]), meter=meter))
    assert (kinds(style), *patterns(style).values()) == ({kind}, expected)


def test_a_waltz_is_split_into_hands_and_plays_in_any_meter():
    waltz = donor(
        (0, 0, [(0, 1, 36), *((beat, 0.4, pitch) for beat in (1, 2) for pitch in (52, 55, 60))]), meter=(3, 4)
    )
    assert patterns(style_like(waltz)) == {"piano-bass": "1 . .", "piano": ". x. x."}
    for meter in ((3, 4), (4, 4), (6, 8), (5, 4)):
        song = analyse(sheet(meter))
        checks = checked(transfer(song, "classic", like=waltz).midi, as_analysed(song))
        assert np.divide(*checks.bass_at_changes()) == np.divide(*checks.third_heard()) == 1


def test_the_lowest_of_several_single_lines_becomes_a_bass_that_can_go_low():
    low, middle = ([(beat, 1, pitch) for beat in range(4)] for pitch in (48, 64))
    style = style_like(donor((71, 0, low), (40, 0, middle), (41, 0, [(0, 2, 55), (2, 2, 55)])))
    (bass,) = (line for line in style.lines.values() if line.plays == "bass")
    assert (style.players[bass.player].programs, bass.lowest < 41) == ((70,), True)
    assert {"3 3 3 3", "2 - 2 -"} <= set(patterns(style).values())


def test_a_baritone_lead_hands_over_to_an_alto_to_leave_the_band_room():
    take = transfer(POP, "jazz", like=donor((33, 0, BASS), (4, 0, STABS), lead=67))
    assert programs(take.midi)["Melody"] == 65


def test_where_nobody_can_play_a_chord_a_piano_holds_them():
    assert patterns(style_like(donor((33, 0, BASS), (None, 0, ROCK))))["keys"] == "x - - -"


@pytest.mark.parametrize(("song", "like"), [(CLASSIC, POP), (POP, JAZZ), (POP, CLASSIC)])
def test_a_take_like_a_song_passes_a_musicians_checks(song, like):
    take = transfer(song, "jazz", like=like)
    checks = checked(take.midi, as_analysed(take.analysis))
    assert np.divide(*checks.tune_intact()) == np.divide(*checks.playable()) == 1
    assert min(np.divide(*checks.bass_at_changes()), np.divide(*checks.third_heard())) > 0.9
    assert max(np.divide(*checks.clashing()), np.divide(*checks.tune_covered())) < 0.01
    assert programs(take.midi).items() >= {("Melody", style_like(like).players["Melody"].programs[0])}
    assert take.report()["style"] == f"like {like.stem}"


@pytest.mark.parametrize(
    ("like", "options", "cause"),
    [
        (donor(), {}, "only a tune"),
        (midi_bytes(played([(480 * beat, 60, 36) for beat in range(64)], 9)), {}, "no pitched notes"),
        (donor((0, 0, STABS), bars=2), {}, "too short"),
        (donor((0, 0, lambda bar: STABS * (bar < 5)), bars=32), {}, "no accompaniment|too little"),
        (POP, {"style": "swing"}, "takes the place of a style"),
        (POP, {"band": "piano"}, "does not go with a style"),
        (POP, {"model": "mine"}, "choose one of them"),
        (7, {}, "must be a path"),
    ],
    ids=range(8),
)
def test_what_has_nothing_to_give_is_refused(like, options, cause):
    with pytest.raises(CycleganError, match=cause):
        transfer(POP, "jazz", like=like, **options)


@settings(max_examples=40)
@given(any_songs())
def test_any_song_gives_a_style_that_can_be_saved_and_played_or_is_refused(data):
    try:
        style = style_like(data)
    except CycleganError:
        return
    assert parse_style(style_text(style), style.name) == style
    assert len(players(transfer(sheet(bars=4), "pop", like=data).midi)) > 1


def test_a_saved_style_plays_as_the_song_does_and_the_song_is_never_overwritten(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CYCLEGAN_HOME", str(tmp_path))
    (like := tmp_path / "like.mid").write_bytes(POP.read_bytes())
    command = ["transfer", str(CLASSIC), "--to", "pop", "--take", "2", "--force", "-o"]
    assert main(["styles", "--like", str(like), "--save", "mine"]) == 0
    assert main([*command, str(tmp_path / "a.mid"), "--like", str(like)]) == 0
    assert main([*command, str(tmp_path / "b.mid"), "--style", "mine"]) == 0
    assert (tmp_path / "a.mid").read_bytes() == (tmp_path / "b.mid").read_bytes()
    assert main([*command, str(like), "--like", str(like)]) == 1
    assert "inputs are never overwritten" in capsys.readouterr().err
