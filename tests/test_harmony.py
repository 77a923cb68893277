"""Chords, keys, form and harmonising."""

from itertools import product

import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.harmony import agreement, analysed, bare, three_chord_trick
from cyclegan import analyse
from cyclegan.analysis import chord_network
from cyclegan.analysis.key import main_key
from cyclegan.analysis.search import steadiest
from cyclegan.data.pop909 import read_chord_song
from cyclegan.data.scores import read_analysed_score, read_lead_sheet
from cyclegan.song.harmony import QUALITIES, Key, by_beat
from tests.songs import CLASSIC, JAZZ, POP, any_songs, midi_bytes, on_channel, played

BAR = 4 * 480
TURNAROUND = [(0, "maj7"), (9, "min7"), (2, "min7"), (7, "7")]
VERSE = [(0, "maj"), (5, "maj"), (7, "maj"), (0, "maj"), (9, "min"), (2, "min"), (7, "7"), (0, "maj")]
CHORUS = [(5, "maj"), (7, "maj"), (4, "min"), (9, "min"), (5, "maj"), (0, "maj"), (7, "maj"), (7, "7")]


def moved(chords, semitones):
    return [((root + semitones) % 12, quality) for root, quality in chords]


def song_of(chords, bar=BAR, setup=(), tuneless=0):
    """A chord a bar, under a tune on its notes that starts after `tuneless` bars."""
    blocks, tune = [], []
    for index, (root, quality) in enumerate(chords):
        steps = QUALITIES[quality]
        blocks += [(index * bar, bar, pitch) for pitch in (36 + root, *(48 + root + step for step in steps))]
        shape = (1, 2, 0, 1) if quality == "maj" else (2, 1, 1, 0)
        tune += [(index * bar + at, 400, 72 + root + steps[shape[at // 480 % 4]]) for at in range(0, bar, 480)]
    named = [(0, mido.MetaMessage("track_name", name="Melody"))]
    return midi_bytes(
        [*setup, *named, *played([note for note in tune if note[0] >= tuneless * bar])], played(blocks, 1)
    )


def by_bar(analysis):
    beats = by_beat(analysis.chords)
    firsts = analysis.grid.bar_beats[: analysis.grid.bars_in(analysis.song)]
    return [beats[beat] and (beats[beat].root, beats[beat].quality) for beat in firsts]


@pytest.mark.parametrize("tonic", range(12))
def test_sevenths_and_the_key_are_found_in_every_key(tonic):
    chords = moved([*TURNAROUND * 3, (0, "maj7")], tonic)
    analysis = analyse(song_of(chords))
    assert (by_bar(analysis), analysis.key) == (chords, Key(tonic))


@pytest.mark.parametrize("meter", [(3, 4), (6, 8), (5, 4), (2, 2)])
def test_chords_in_any_meter(meter):
    setup = [(0, mido.MetaMessage("time_signature", numerator=meter[0], denominator=meter[1]))]
    assert by_bar(analyse(song_of(VERSE * 2, 1920 * meter[0] // meter[1], setup))) == VERSE * 2


def test_the_pedal_holds_a_chord_whose_keys_are_let_go():
    rows = [
        (2 * BAR * index + 120 * voice, 100, 48 + root + step)
        for index, (root, quality) in enumerate(VERSE)
        for voice, step in enumerate((-12, *QUALITIES[quality]))
    ]
    pedal = [
        (2 * BAR * index + at, mido.Message("control_change", control=64, value=value))
        for index in range(8)
        for at, value in ((5, 127), (2 * BAR - 5, 0))
    ]
    assert by_bar(analyse(midi_bytes([*pedal, *played(rows)])))[:14] == [chord for chord in VERSE[:7] for _ in range(2)]
    assert None in by_bar(analyse(midi_bytes(played([(start, 400, pitch) for start, _, pitch in rows]))))


def test_a_walking_bass_is_not_a_chord_a_beat():
    roots = [root for root, _ in by_bar(analyse(JAZZ))]
    written = [5, 5, 5, 7, 5, 9, 7, 0, 5, 5, 10, 10, 9, 7, 5, 5]
    assert sum(found == root for found, root in zip(roots, written, strict=True)) >= 12
    assert len(analyse(JAZZ).chords) < 28


def test_a_lasting_modulation_is_a_new_key_and_a_transposed_repeat():
    analysis = analyse(song_of([*VERSE, *CHORUS, *VERSE, *moved([*VERSE, *CHORUS, *VERSE], 3)]))
    assert [(span.start, span.value) for span in analysis.keys] == [(0, Key(0)), (96, Key(3))]
    form = [(section.first_bar, section.label, section.transposition) for section in analysis.sections]
    assert form == [(0, "A", 0), (8, "B", 0), (16, "A", 0), (24, "A", 3), (32, "B", 3), (40, "A", 3)]
    assert analysis.sections[1].phrase_bars == (8, 12)


def test_an_intro_has_no_tune_and_is_calmer():
    intro, *sung = analyse(song_of([*TURNAROUND, *VERSE, *CHORUS], tuneless=4)).sections
    assert [(section.label, section.end_bar) for section in (intro, *sung)] == [("intro", 4), ("A", 12), ("B", 20)]
    assert intro.energy < min(section.energy for section in sung)


def test_a_bare_tune_is_harmonised_with_a_cadence_simply_or_richly():
    tune = midi_bytes(played([(note.start, note.end - note.start, note.pitch) for note in on_channel(POP, 0)]))
    simple, rich = ([span.value for span in analyse(tune, harmony=choice).chords] for choice in ("simple", "rich"))
    assert simple[0] is None  # The pickup.
    assert [chord.root for chord in simple[-2:]] == [chord.root for chord in rich[-2:]] == [0, 5]
    assert all(set(chord.tones) <= set(Key(5).scale) for chord in simple[1:])
    assert len(simple) > 12
    assert sum(len(chord.tones) for chord in rich[1:]) > sum(len(chord.tones) for chord in simple[1:])


def test_stretches_leave_no_seams(monkeypatch):
    whole = analyse(POP)._chord_logits.chord
    monkeypatch.setattr(chord_network, "BEATS_AT_ONCE", 7)
    assert analyse(POP)._chord_logits.chord == pytest.approx(whole, abs=1e-3)


@given(st.integers(0, 10**6))
def test_the_search_finds_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    scores, costs = random.normal(size=(5, 3)), random.uniform(0, 2, 5)

    def worth(path):
        return scores[np.arange(5), path].sum() - costs[1:] @ (np.diff(path) != 0)

    assert worth(steadiest(scores, costs)) == pytest.approx(max(map(worth, product(range(3), repeat=5))))


@settings(max_examples=80)
@given(any_songs())
def test_any_song_has_chords_keys_and_sections_from_end_to_end(data):
    analysis = analyse(data)
    for spans in (analysis.chords, analysis.keys):
        assert [0, *(span.end for span in spans)] == [*(span.start for span in spans), len(analysis.grid.beat_steps)]
    bounds = [*(section.first_bar for section in analysis.sections), analysis.grid.bars_in(analysis.song)]
    assert [0, *(section.end_bar for section in analysis.sections)] == bounds == sorted(set(bounds))


def test_real_validation_songs(labelled):
    def scores(songs):
        return np.mean([agreement(song, analysed(song).chords) for song in songs], 0)

    assert scores(map(read_chord_song, sorted(labelled.glob("pop909-cl/val/*.mid"))))[3] > 0.875
    assert scores(map(read_analysed_score, sorted(labelled.glob("when-in-rome/val/reichardt*.mxl"))))[3] > 0.7
    sheets = [sheet for sheet in map(read_lead_sheet, sorted(labelled.glob("openewld/val/*.mxl"))) if sheet.keys]
    assert scores(sheets)[0] > 0.96
    assert np.mean([analysed(sheet).key == main_key(sheet.keys) for sheet in sheets]) > 0.9
    tunes = list(map(bare, sheets))
    assert scores(tunes)[0] > np.mean([agreement(tune, three_chord_trick(tune))[0] for tune in tunes]) + 0.1


def test_the_ode_to_joy_is_a_a_b_a():
    assert [(section.label, section.end_bar) for section in analyse(CLASSIC).sections] == [
        *zip("AABA", (4, 8, 12, 16), strict=True)
    ]
