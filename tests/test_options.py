import inspect
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from cyclegan import CycleganError, transfer
from cyclegan.cli import main
from cyclegan.formats.midi import read_midi
from cyclegan.options import Options
from tests.songs import POP, made_up_song

SHORT = read_midi(made_up_song(0, 0, bars=3))
ATOMS = st.one_of(
    st.none(),
    st.integers(-3, 5),
    st.integers(),
    st.floats(),
    st.text(max_size=4),
    st.binary(max_size=2),
    st.sampled_from(["Bass", "mute", "pop", "piano", "top", "1", "²", "9" * 5000, True, 1j, Decimal("nan"), Path()]),
    st.sampled_from([np.float32(0.5), np.int8(2), np.True_, np.str_("keep"), np.datetime64(1, "s"), object(), int]),
)
JUNK = st.recursive(
    ATOMS | st.sampled_from([np.array([1, 2]), np.zeros((2, 2)), np.array(1), np.array([]), {1, 2}, range(1, 3)]),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(ATOMS, inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize("name", [*Options.declared(), "model"])
@seed(0)
@settings(max_examples=150)
@given(value=JUNK)
def test_junk_is_either_understood_or_refused_in_a_sentence(name, value):
    try:
        result = transfer(SHORT, **{"to": "jazz", "source": "classic", name: value})
    except CycleganError as error:
        sentence = str(error)
    else:
        sentence = f"{result.title}."
        assert Options(**json.loads(json.dumps(result.options.as_keywords(), allow_nan=False))) == result.options
    assert sentence.endswith(".")


def test_numpy_numbers_are_numbers():
    numpy = {"strength": np.float32(0.5), "bars": np.array([2, 9]), "tempo_factor": np.float64(2), "plain": np.True_}
    result = transfer(POP, "jazz", tracks={np.int64(2): "mute"}, melody=np.uint8(1), **numpy)
    expected = transfer(
        POP, "jazz", tracks={2: "mute"}, melody=1, strength=0.5, bars=(2, 9), tempo_factor=2, plain=True
    )
    assert result.midi == expected.midi
    assert result.title == "pop → jazz, full, strength 0.5, plain, bars 2-9, mute Piano, melody Melody, tempo x2"


def test_every_option_is_a_keyword_and_a_flag(capsys):
    with pytest.raises(SystemExit):
        main(["transfer", "--help"])
    flags = {word.removeprefix("--").replace("-", "_") for word in capsys.readouterr().out.split()}
    assert set(Options.declared()) - flags == {"source", "tracks", "sections"}
    assert {"from", "keep", "mute", "section"} <= flags
    assert set(inspect.signature(transfer).parameters) == {"song", "model", "like", *Options.declared()}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "polka"}, "not polka"),
        ({"to": None}, "target must be the name of a genre, not None"),
        ({"source": "jazz"}, "both jazz"),
        ({"strength": float("nan")}, "from 0 to 2"),
        ({"strength": "0.5"}, "a number from 0 to 2, not '0.5'"),
        ({"strenght": 1}, "no option strenght"),
        ({"plain": "no"}, "True or False"),
        ({"variant": "huge"}, "base, partial, full"),
        ({"bars": 5}, "a first and a last bar"),
        ({"bars": (40, 50)}, "no bar 40; the song has 17"),
        ({"bars": (5, 2)}, "no range"),
        ({"tracks": ["Bass"]}, "a mapping"),
        ({"tracks": {9: "mute"}}, "no track 9"),
        ({"tracks": dict.fromkeys(range(1, 6), "mute")}, "every track is muted"),
        ({"melody": "Drums"}, "cannot be the melody"),
        ({"model": "nowhere"}, "no such model"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(CycleganError, match=cause):
        transfer(POP, **{"to": "jazz"} | options)
