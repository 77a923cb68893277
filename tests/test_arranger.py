from collections import Counter
from dataclasses import replace

import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.arranger import as_analysed, checked, in_style
from cyclegan import CycleganError, analyse, transfer
from cyclegan.arranger.guitar import MOVABLE, OPEN, guitar_shapes
from cyclegan.arranger.styles import open_style
from cyclegan.cli import main
from cyclegan.formats.midi import read_midi
from cyclegan.models.style_names import style_files
from cyclegan.song.general_midi import note_range
from cyclegan.song.harmony import QUALITIES, Chord
from tests.songs import CASES, CLASSIC, JAZZ, POP, any_songs, events, load, midi_bytes, notes, played, players, programs

STYLES = list(style_files("shipped"))
BAR = 4 * 480


@pytest.fixture(scope="module")
def pop():
    return analyse(POP)


def swing(song, **options):
    return transfer(song, "jazz", style="swing", **options).midi


def sheet(meter=(4, 4), bpm=120, bars=16, steps=1, extra=()):
    """A tune on chord notes over I, IV, V, I, with `steps` notes to a beat."""
    length, beat = 1920 * meter[0] // meter[1], 720 if meter[1] == 8 and meter[0] % 3 == 0 else 1920 // max(meter[1], 4)
    tune, chords = [], []
    for bar in range(bars):
        root = (0, 5, 7, 0)[bar % 4]
        chords += [(bar * length, length, 48 + root + step) for step in (-12, 0, 4, 7)]
        starts = range(0, length, beat // steps)
        tune += [(bar * length + at, beat // steps, 67 + root + (0, 5, 9, 5)[i % 4]) for i, at in enumerate(starts)]
    setup = [
        (0, mido.MetaMessage("time_signature", numerator=meter[0], denominator=meter[1])),
        (0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(bpm))),
    ]
    named = [(0, mido.MetaMessage("track_name", name="Melody"))]
    return midi_bytes([*setup, *extra], [*named, *played(tune)], played(chords, 1))


def test_twelve_styles_in_three_genres():
    assert Counter(open_style(name).genre for name in STYLES) == {"jazz": 4, "classic": 4, "pop": 4}


@pytest.mark.parametrize("style", STYLES)
def test_every_style_passes_a_musicians_checks(style, pop):
    for analysis in (pop, analyse(CLASSIC)):
        midi = in_style(analysis, style).midi
        checks = checked(midi, as_analysed(analysis))
        for name in ("tune_intact", "third_heard", "playable"):
            assert np.subtract(*getattr(checks, name)()) == 0, name
        assert np.divide(*checks.bass_at_changes()) > 0.85
        assert np.divide(*checks.clashing()) < 0.003
        assert checks.tune_covered()[0] == 0
        for name, own in players(midi).items():
            lowest, highest = note_range(programs(midi)[name])
            assert all(lowest <= note.pitch <= highest for note in own), name


def test_the_checks_fail_what_they_should(pop):
    wrong = transfer(pop, "jazz", style="swing", chords="| " + "Db | Ebm | " * 8 + "Db |").midi
    checks = checked(wrong, as_analysed(pop))
    assert np.divide(*checks.bass_at_changes()) < 0.2
    assert np.divide(*checks.clashing()) > 0.02
    assert np.divide(*checked(swing(pop, transpose=1), as_analysed(pop)).tune_intact()) < 0.2
    assert np.divide(*checked(in_style(pop, "dance").midi, as_analysed(pop)).walks()) < 0.2
    in_octaves = sheet((5, 4))  # Each bar's tune starts and ends an octave over the chord's top note.
    blocks = checked(in_octaves, as_analysed(analyse(in_octaves)))
    assert blocks.double_stops()[0] > 0
    assert replace(blocks, notes=blocks.notes.select(blocks.notes.pitch < 48)).third_heard() == (0, 13)
    assert blocks.parallels()[0] > 0


def test_swing_walks_and_rides(pop):
    midi = swing(pop)
    assert np.divide(*checked(midi, as_analysed(pop)).walks()) > 0.8
    assert Counter(note.pitch for note in players(midi)["Drums"]).most_common(1)[0][0] == 51
    assert {note.start % 480 for note in players(midi)["Melody"]} == {0, 322}


@pytest.mark.parametrize("style", ["quartet", "chorale"])
def test_four_parts_are_single_lines_without_parallels(style, pop):
    checks = checked(in_style(pop, style).midi, as_analysed(pop))
    assert (checks.double_stops()[0], checks.parallels()[0]) == (0, 0)


@pytest.mark.parametrize("meter", [(2, 2), (3, 4), (6, 8), (2, 4), (5, 4), (7, 8), (9, 8), (12, 8), (3, 8)])
def test_every_style_keeps_time_in_any_meter(meter):
    analysis, length = analyse(sheet(meter)), 1920 * meter[0] // meter[1]
    for style in STYLES:
        midi = in_style(analysis, style).midi
        # This tune doubles the roots, so part-writing has to invert some chords to avoid parallel octaves.
        least = 0.5 if style in ("quartet", "chorale") else 0.9
        assert np.divide(*checked(midi, as_analysed(analysis)).bass_at_changes()) > least, style
        assert max(note.end for note in notes(midi)) <= 16 * length
        assert all(players(midi).values())


@pytest.mark.parametrize(("bpm", "kicks"), [(56, 8), (124, 4), (230, 2)])
def test_far_from_its_tempo_a_style_doubles_or_halves(bpm, kicks):
    drums = players(transfer(sheet(bpm=bpm), "pop", style="dance").midi)["Drums"]
    assert sum(note.pitch == 36 and note.start // BAR == 5 for note in drums) == kicks


def test_runs_stay_even_where_eighths_swing():
    assert {note.start % 480 for note in players(swing(sheet(steps=4)))["Melody"]} == {0, 120, 240, 360}
    assert {note.start % 480 for note in players(swing(sheet(steps=2)))["Melody"]} == {0, 322}


def test_a_swung_tune_is_straightened_for_a_straight_style():
    assert {note.start % 480 for note in players(transfer(JAZZ, "pop", style="pop-band").midi)["Melody"]} == {0, 240}


def test_a_take_repeats_and_another_differs(pop):
    assert swing(pop, take=2) == swing(POP, take=2)
    for style in STYLES:
        genre = open_style(style).genre
        first, second = (notes(transfer(pop, genre, style=style, take=take).midi) for take in (1, 2))
        assert first != second


def test_redoing_changes_only_what_is_named(pop):
    first, bass, bars = (players(swing(pop, redo=redo)) for redo in ([], ["Bass"], ["5-8"]))
    assert [name for name in first if first[name] != bass[name]] == ["Bass"]
    for name in first:
        changed = set(first[name]) ^ set(bars[name])
        assert all(4 * BAR - 200 < note.start < 8 * BAR for note in changed)
        assert bool(changed) == (name != "Melody")


def test_a_section_can_have_another_style(pop):
    second = pop.sections[1]
    guitar = players(swing(pop, sections={2: "bossa"}))["Guitar"]
    assert {(note.start + 30) // BAR for note in guitar} == set(range(second.first_bar, second.end_bar))
    names = [part.name for part in read_midi(swing(pop, sections={2: "bossa"})).parts]
    assert (names.count("Drums"), names.count("Bass")) == (1, 1)


def test_a_repeated_section_is_treated_alike_and_fills_lead_into_it():
    analysis = analyse(sheet(bars=32))
    band = players(transfer(analysis, "pop", style="pop-band").midi)

    def bar(name, number):
        return sorted((round(n.start / 120) % 16, n.pitch) for n in band[name] if (n.start + 30) // BAR == number)

    assert [section.first_bar for section in analysis.sections] == [0, 8, 16, 24]
    assert all(bar(name, 9) == bar(name, 17) != [] for name in ("Piano", "Bass", "Drums"))
    assert bar("Drums", 15) != bar("Drums", 11)
    assert len(bar("Drums", 1)) < len(bar("Drums", 25))
    assert {place for name in band.keys() - {"Melody"} for place, _ in bar(name, 31)} == {0}


def test_the_band_answers_in_the_tunes_rests():
    tune = [(bar * BAR + at, 440, 76) for bar in range(0, 32, 2) for at in (0, 480, 960)]
    chords = [(bar * BAR, BAR, pitch) for bar in range(32) for pitch in (36, 48, 52, 55)]
    piano = players(swing(midi_bytes(played(tune), played(chords, 1)), melody=1))["Piano"]
    alone = [note for note in piano if sum(abs(other.start - note.start) < 30 for other in piano) == 1]
    assert len(alone) > 10
    assert all(note.start % (2 * BAR) > 1400 for note in alone)


def test_the_dial_adds_chords_that_agree_with_the_tune(pop):
    takes = [transfer(pop, "jazz", style="swing", reharmonise=dial) for dial in (0, 0.5, 1)]
    plain, some, most = ({span.value for span in take.draft.chords} for take in takes)
    assert plain != some != most
    assert len(takes[0].draft.chords) < len(takes[2].draft.chords)
    assert all(len(chord.intervals) > 3 for chord in plain if chord)


def test_tempo_key_lyrics_and_markers_come_through():
    extra = [(240, mido.MetaMessage("lyrics", text="la")), (BAR, mido.MetaMessage("marker", text="A"))]
    extra += [(8 * BAR, mido.MetaMessage("set_tempo", tempo=550_000)), (0, mido.MetaMessage("key_signature", key="C"))]
    song = sheet(steps=2, extra=extra)
    same, moved = swing(song), swing(song, tempo=180, transpose=3)
    metas = {(tick, bytes(data[1:2])) for tick, data in events(same)[0]}
    assert metas >= {(322, b"\x05"), (BAR, b"\x06"), (8 * BAR, b"\x51")}
    tempos = [message.tempo for message in load(moved).tracks[0] if message.type == "set_tempo"]
    assert tempos[1] / tempos[0] == pytest.approx(1.1)
    assert 180 in [pytest.approx(6e7 / tempo, abs=0.01) for tempo in tempos]
    assert [message.key for message in load(moved).tracks[0] if message.type == "key_signature"] == ["Eb"]
    assert {(b.pitch - a.pitch) % 12 for a, b in zip(*(players(m)["Melody"] for m in (same, moved)), strict=True)} == {
        3
    }


def test_own_tracks_can_be_kept_and_players_muted(pop):
    band = players(swing(pop, tracks={"Guitar": "keep", "Bass": "keep", "Piano": "mute"}))
    assert band.keys() == {"Melody", "Guitar", "Bass", "Drums"}
    for name in ("Guitar", "Bass"):
        assert [note[:5] for note in band[name]] == [note[:5] for note in players(POP)[name]]
    assert "Melody" not in players(swing(pop, tracks={"Melody": "mute"}))


def test_a_song_on_all_sixteen_channels_lends_some_for_a_few_bars():
    tracks = [
        [
            (0, mido.Message("program_change", channel=channel, program=channel + 1)),
            (0, mido.Message("control_change", channel=channel, control=7, value=20 + channel)),
            *played([(bar * BAR, BAR - 9, (48, 55, 64, 72)[channel % 4]) for bar in range(12)], channel),
        ]
        for channel in range(16)
    ]
    midi = swing(song := midi_bytes(*tracks), bars=(5, 8))
    outside = [[note[:5] for note in notes(one) if not 4 * BAR <= note.start < 8 * BAR] for one in (song, midi)]
    assert outside[0] == outside[1]
    bass = players(midi)["Bass"][0].channel
    state, seen, tick = {}, {}, 0
    for message in mido.merge_tracks(load(midi).tracks):
        tick += message.time
        if getattr(message, "channel", None) == bass:
            state[message.type, getattr(message, "control", 0)] = getattr(
                message, "program", getattr(message, "value", 0)
            )
            if message.type == "note_on":
                seen[tick // BAR] = state["program_change", 0], state["control_change", 7]
    assert [seen[bar] for bar in (3, 5, 8)] == [
        (bass + 1, 20 + bass),
        (32, open_style("swing").players["Bass"].level),
        (bass + 1, 20 + bass),
    ]


@pytest.mark.parametrize(
    ("song", "genre", "style"),
    [
        (sheet(bpm=60), "jazz", "jazz-ballad"),
        (sheet(bpm=140), "jazz", "swing"),
        (sheet(bpm=100, steps=4), "jazz", "bossa"),
        (sheet(bpm=60, steps=2), "classic", "nocturne"),
        (POP, "classic", "quartet"),
        (sheet((3, 4)), "pop", "strummed"),
    ],
    ids=range(6),
)
def test_auto_goes_by_tempo_meter_and_source(song, genre, style):
    assert transfer(song, genre, style="auto").report()["style"] == style


@settings(max_examples=60)
@given(any_songs(), st.sampled_from(STYLES), st.sampled_from([0, 1]), st.sampled_from([None, (1, 1)]))
def test_any_song_in_any_style_gives_a_whole_file(data, style, dial, bars):
    result = transfer(data, open_style(style).genre, style=style, reharmonise=dial, bars=bars)
    assert len(notes(result.midi)) == len(result.song.notes) > 0
    assert 0 <= result.report()["melody_kept"] <= 1


SYMBOLS = (
    "C Cm C5 C6/9 Cm6 C7sus4 Csus2 C13 C7alt C7b5 C7#9 Cm11 Cmaj7#11 Cm(maj7) C+ Cdim Cdim7 Cm7b5 C/D C7/Bb Cm/F# N.C."
)


@settings(max_examples=80)
@given(
    st.lists(st.tuples(st.sampled_from("CDEFGAB"), st.sampled_from(SYMBOLS.split())), min_size=12, max_size=12),
    st.sampled_from(STYLES),
    st.sampled_from([0, 1]),
)
def test_any_chart_is_played_in_range(pop, chords, style, dial):
    a, b, c, d, *rest = (symbol if symbol == "N.C." else root + symbol[1:] for root, symbol in chords)
    chart = f"| {a} | {b} {c} | {d} {a} {b} {c} | {' | '.join(rest)} |"
    midi = transfer(pop, open_style(style).genre, style=style, chords=chart, reharmonise=dial).midi
    for name, own in players(midi).items():
        lowest, highest = note_range(programs(midi)[name])
        assert all(lowest <= note.pitch <= highest for note in own), name


def test_a_corrected_chord_and_tune_are_followed(pop):
    def bar_three(midi, name):
        return [note.pitch % 12 for note in players(midi)[name] if (note.start + 30) // BAR == 2]

    corrected = swing(
        pop, chords=pop.chart.replace("| C |", "| Am7 |", 1), melody_remove=[pop.report()["melody_notes"][5]]
    )
    assert (bar_three(swing(pop), "Bass")[0], bar_three(corrected, "Bass")[0]) == (0, 9)
    assert bar_three(corrected, "Melody") == bar_three(swing(pop), "Melody")[1:]


def test_every_guitar_shape_is_its_chord_and_fits_a_hand():
    for shape in (shape for table in (MOVABLE, OPEN) for shapes in table.values() for shape in shapes):
        frets = [int(fret) for fret in shape if fret != "x"]
        assert max(frets) - min(frets) <= 3
        assert sum(fret > min(frets) for fret in frets) <= 4
    chords = [Chord(root, quality, root) for root in range(12) for quality in QUALITIES]
    for chord in [*chords, Chord(0, "maj", 0, (9,)), Chord(0, "min", 0, (9,)), Chord(0, "sus4", 0, (10,))]:
        shapes = [{pitch % 12 for pitch in shape} for shape, _ in guitar_shapes(chord, with_ninths=False)]
        assert shapes
        assert all(set(chord.tones) - {chord.tones[2]} <= shape <= set(chord.tones) for shape in shapes), chord


def test_flags_reach_the_arranger(tmp_path):
    flags = "--style swing --take 3 --tempo 150 --transpose -2 --reharmonise 0.5 --section 2=bossa --redo Bass:2-4"
    assert main(["transfer", str(POP), "--to", "jazz", *flags.split(), "-o", str(tmp_path / "x.mid")]) == 0
    options = {"take": 3, "tempo": 150, "transpose": -2, "reharmonise": 0.5}
    assert (tmp_path / "x.mid").read_bytes() == swing(POP, sections={2: "bossa"}, redo=[("Bass", (2, 4))], **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"style": "polka"}, "no style polka; the styles are auto, bossa"),
        ({"style": "chorale"}, "chorale is a classic style"),
        ({"take": 2}, "take option needs a style"),
        ({"style": "swing", "band": "piano"}, "band option does not go with a style"),
        ({"style": "swing", "redo": "Tuba"}, "no player Tuba to redo"),
        ({"style": "swing", "sections": {"Z": "bossa"}}, "no section Z"),
        ({"style": "swing", "sections": {"A": "../x.toml"}}, "a style's name"),
        (
            {"style": "swing", "tracks": dict.fromkeys(["Melody", "Piano", "Bass", "Drums"], "mute")},
            "every track is muted",
        ),
    ],
)
def test_bad_choices_are_refused(options, cause, pop):
    with pytest.raises(CycleganError, match=cause):
        transfer(pop, "jazz", **options)


NEW_PLAYERS = pytest.mark.parametrize("engine", [{"style": "swing"}, {"band": "ensemble"}], ids=["arranger", "band"])


def sounding(name, engine, **options):
    return transfer(CASES / "sounding" / f"{name}.mid", "jazz", **engine, **options).midi


@NEW_PLAYERS
@pytest.mark.parametrize(
    "name",
    [
        "cc7_silent_track",
        "keyswitch_below_c1",
        "rpn_coarse_tuning",
        "unused_drum_part",
        "omni_off",
        "drums_named_channel_16",
    ],
)
def test_new_players_play_what_the_file_sounds_like(name, engine):
    ours, plain = (read_midi(sounding(one, engine)) for one in (name, "plain"))
    assert [(part.name, part.kind) for part in ours.parts] == [(part.name, part.kind) for part in plain.parts]
    heard = [analyse(song).heard for song in (ours, plain)]
    assert len(heard[0]) == ours.of_kind("pitched").sum()
    tunes = [one.pitch[one.instrument == 0].tolist() for one in heard]
    assert tunes[0] == tunes[1]
    assert len(heard[0]) == pytest.approx(len(heard[1]), rel=0.1)


@NEW_PLAYERS
def test_new_players_keep_off_drum_parts_that_kept_tracks_bring_along(engine):
    song = read_midi(sounding("unused_drum_part", engine, tracks={"Keys": "keep"}))
    assert [part.name for part in song.parts if part.kind == "drums"] == ["Drums"]


@NEW_PLAYERS
def test_new_players_fade_with_the_song(engine):
    heard = analyse(sounding("cc7_fade_out", engine)).heard
    for instrument in np.unique(heard.instrument):
        level = heard.level[heard.instrument == instrument]
        assert level[-1] < level[0] / 2


@NEW_PLAYERS
def test_a_loop_keeps_its_length_and_a_count_in_stays(engine):
    loop = sounding("loop_pedalled", engine)
    assert max(tick for track in events(loop) for tick, _ in track) <= 4 * BAR
    clicks = [
        [note[:3] for note in notes(midi) if note.start < BAR - 30]
        for midi in (CASES / "sounding/count_in.mid", sounding("count_in", engine))
    ]
    assert clicks[0] == clicks[1] != []


@NEW_PLAYERS
@pytest.mark.parametrize(
    ("name", "track"), [("low_melody", "Melody"), ("bare_melody", "Melody"), ("guitar_six_channels", "Flute")]
)
def test_the_tune_comes_whole_with_a_band_under_it(name, track, engine):
    band, tune = players(sounding(name, engine)), players(CASES / "sounding" / f"{name}.mid")[track]
    assert len({new.pitch - old.pitch for new, old in zip(band["Melody"], tune, strict=True)}) == 1
    assert band.keys() == {"Melody", "Piano", "Bass", "Drums"}


@NEW_PLAYERS
def test_a_kept_track_on_a_shared_channel_is_exactly_as_it_was(engine):
    before, after = (
        players(midi)["Strings"]
        for midi in (
            CASES / "sounding/all_on_channel_1.mid",
            sounding("all_on_channel_1", engine, tracks={"Strings": "keep"}),
        )
    )
    assert [note[:5] for note in before] == [note[:5] for note in after]


@NEW_PLAYERS
def test_an_mpe_keyboard_is_one_instrument_and_its_zone_is_not_inherited(engine):
    song = read_midi(sounding("mpe_zone", engine))
    assert [part.kind for part in song.parts if part.name != "Drums"] == ["pitched"] * (len(song.parts) - 1)
    assert len(song.parts) <= 4


def test_a_section_does_not_open_on_a_substitute_for_a_held_chord(pop):
    bass = players(swing(pop, reharmonise=1))["Bass"]
    assert [note.pitch % 12 for note in bass if abs(note.start - BAR) < 30] == [5]


def test_a_prelude_gets_the_line_that_its_figures_imply():
    tops = [76, 77, 77, 76] * 6
    chords = {76: (48, 60, 67, 72), 77: (50, 62, 69, 74)}
    figures = [
        (bar * BAR + step * 120, 120, (*chords[top], top, *chords[top][2:], top)[step % 8])
        for bar, top in enumerate(tops)
        for step in range(16)
    ]
    prelude = analyse(midi_bytes(played(figures)))
    prelude = analyse(prelude, melody_remove=prelude.report()["melody_notes"])
    melody = players(in_style(prelude, "sonata").midi)["Melody"]
    assert [(round(note.start / BAR, 1), note.pitch) for note in melody] == list(enumerate(tops))
