import json
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from cyclegan import CycleganError, transfer
from cyclegan.evaluation.judge import SecondJudge
from cyclegan.evaluation.metrics import content_scores, melody_kept, note_agreement, transfer_strength
from cyclegan.files import bundled
from cyclegan.formats.midi import read_file, read_midi
from cyclegan.gan.generator import to_cells, to_channels
from cyclegan.gan.paper import PaperDiscriminator, PaperGenerator, TrainableClassifier
from cyclegan.gan.places import step_places
from cyclegan.gan.recipe import Recipe
from cyclegan.gan.roll import MIDDLE_C, cut_phrases, song_roll
from cyclegan.gan.sheet import guessed_sheets
from cyclegan.gan.studio import generator as studio
from cyclegan.gan.studio.modules import TrainableGenerator
from cyclegan.gan.studio.top_line_rules import TopLineRules
from cyclegan.models.catalogue import shipped_model, shipped_models, user_models
from cyclegan.models.exchange import export_model, import_model
from cyclegan.models.store import load_generator
from cyclegan.networks.cores import across_cores, even_spans
from cyclegan.song.grid import written_grid
from tests.songs import CLASSIC, POP, ROOT, made_up_song

SIZES = shipped_model("jazz", "pop", "base").card.as_json()["architecture"]


def roll_of(song):
    grid = written_grid(song)
    return song_roll(song, grid)[None], step_places(grid)[None]


@pytest.mark.parametrize(
    ("network", "shapes"),
    [
        (PaperDiscriminator, [(64, 32, 42), (256, 16, 21), (1, 16, 21)]),
        (
            PaperGenerator,
            [(64, 64, 84), (128, 32, 42), *[(256, 16, 21)] * 11, (128, 32, 42), (64, 64, 84), (1, 64, 84)],
        ),
        (TrainableClassifier, [(64, 64, 7), (128, 16, 7), (256, 8, 7), (512, 1, 7), (2, 1, 1)]),
    ],
)
def test_each_layer_has_the_shape_of_the_papers_table(network, shapes):
    features, seen = torch.zeros(2, 1, 64, 84), []
    for layer in network().layers:
        features = layer(features)
        seen.append(tuple(features.shape[1:]))
    assert seen == shapes


def test_paper_generator_has_its_published_size():
    assert sum(weights.numel() for weights in PaperGenerator().parameters()) == pytest.approx(12.6e6, rel=0.01)


def test_studio_generator_starts_near_the_identity():
    torch.manual_seed(0)
    roll, places = roll_of(read_file(POP))
    untrained = [TrainableGenerator(Recipe().generator) for _ in range(6)]
    assert np.mean([note_agreement(generator.transfer(roll, places), roll) for generator in untrained]) > 0.9


def test_stretches_leave_no_seams(monkeypatch):
    generator, (roll, places) = load_generator(shipped_model("pop", "jazz", "full"), 1), roll_of(read_file(POP))
    monkeypatch.setattr(studio, "STEPS_AT_ONCE", 40)
    pieced = generator.transfer(roll, places)
    monkeypatch.setattr(studio, "even_spans", lambda steps, _: [slice(0, steps)])
    whole = generator.transfer(roll, places)
    assert (pieced != whole).sum() <= 2 < (whole != roll).sum()  # Rounding may flip a cell.


def test_strength_zero_returns_the_roll():
    generator, (roll, places) = load_generator(shipped_model("pop", "jazz", "full"), 1), roll_of(read_file(POP))
    assert np.array_equal(generator.transfer(roll, places, strength=0), roll)


def test_ten_different_models_fit_the_box():
    models = shipped_models()
    assert len({(frozenset(model.card.genres), model.variant) for model in models}) == 10
    assert [model.card.architecture.lead_sheet for model in models].count(True) == 9
    assert len({(model.folder / f"{model.stem}.safetensors").read_bytes() for model in models}) == 10
    assert all(model.card.recipe and model.card.data and model.card.scores["directions"] for model in models)
    assert sum(path.stat().st_size for path in bundled("checkpoints").rglob("*")) < 30e6


def test_the_papers_own_networks_ship_small_and_keep_the_song():
    model = shipped_model("classic", "jazz", "paper")
    assert model.card.architecture.network == "paper"
    assert model.weights_file.stat().st_size < 5e6
    take = transfer(CLASSIC, "jazz", variant="paper")
    assert take.title == "classic → jazz, paper"
    assert take.counts["added"] + take.counts["removed"] > 10
    assert take.content["chroma"] > 0.85
    with pytest.raises(CycleganError, match="it knows jazz and classic"):
        transfer(CLASSIC, "pop", variant="paper")


def test_metrics_on_a_worked_example():
    before = np.zeros((1, 8, 84), np.uint8)
    before[0, :4, 48] = before[0, 4:, 52] = [2, 1, 1, 1]
    after = np.zeros_like(before)
    after[0, 1:5, 48], after[0, 6, 10] = [2, 1, 1, 1], 2  # one melody note a step late, the other gone, and a blip
    expected = {"chroma": 16 / np.sqrt(32 * 17), "stray_notes": 0.5, "note_ratio": 1}
    assert content_scores(before, after) == pytest.approx(expected)
    assert melody_kept(guessed_sheets(before), after) == 0.5
    assert transfer_strength(0.8809, 0.2062, 0.8818) / 2 + transfer_strength(
        0.9253, 0.2071, 0.9253
    ) / 2 == pytest.approx(0.697, abs=1e-3)


def test_second_judge_tells_styles_apart():
    def phrases(style, seed):
        return cut_phrases(roll_of(read_midi(made_up_song(style, seed, bars=200)))[0][0])[:50]

    judge, march = SecondJudge(phrases(0, 0), phrases(1, 0)), phrases(0, 1)
    assert not judge.heard_as(march).any()
    assert judge.distance(march, 0) < judge.distance(march, 1) / 2


@pytest.fixture
def exported(tmp_path):
    export_model(shipped_model("jazz", "pop", "base"), path := tmp_path / "mine.zip")
    return path


def test_export_and_import_give_the_same_transfer(exported, tmp_path, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(tmp_path / "home"))
    assert [import_model(exported).name for _ in range(2)] == ["mine", "mine"]
    assert (
        transfer(POP, "jazz", model=user_models()[0].path).midi
        == transfer(POP, "jazz", source="pop", variant="base").midi
    )


def with_weights(change):
    return lambda data: safetensors.numpy.save(change(safetensors.numpy.load(data)))


def with_card(**changes):
    return lambda data: json.dumps(json.loads(data) | changes).encode()


@pytest.mark.parametrize(
    ("member", "damage", "cause"),
    [
        ("model.safetensors", lambda data: data[:1000], "weights are damaged"),
        ("model.safetensors", lambda data: data[:-64] + b"\xff" * 64, "not numbers"),
        ("model.safetensors", lambda data: pickle.dumps({"weights": 1}), "weights are damaged"),
        ("model.safetensors", with_weights(lambda held: held | {"b_to_a.bar_pattern": np.ones(3)}), "do not match"),
        ("model.safetensors", with_weights(lambda held: dict(sorted(held.items())[:-1])), "do not match"),
        ("classifier-jazz-pop.safetensors", with_weights(lambda held: dict(sorted(held.items())[1:])), "do not match"),
        ("model.json", with_card(architecture=SIZES | {"width": 40}), "do not match"),
        ("model.json", with_card(architecture=SIZES | {"dilations": [1, 2]}), "do not match"),
        ("model.json", with_card(architecture=SIZES | {"figures": False}), "do not match"),
        ("model.json", lambda data: b"[]", "not a model card"),
        ("model.json", lambda data: b" " * 2_000_000, "larger than 1 MB"),
        ("model.json", with_card(format=4), "has format 4"),
        ("model.json", with_card(classifier="../../secret"), "not a model card"),
        ("model.json", with_card(genres=["a", "A"]), "different names"),
        (
            "model.json",
            with_card(architecture={"network": "folded", "width": 10**6, "dilations": []}),
            "not a model card",
        ),
        (
            "model.json",
            with_card(architecture={"network": "paper", "width": 8, "dilations": []}),
            "do not match their card",
        ),
    ],
)
def test_a_damaged_model_is_refused(member, damage, cause, exported, tmp_path, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(tmp_path / "home"))
    with zipfile.ZipFile(exported) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, damage(good.read(name)) if name == member else good.read(name))
    with pytest.raises(CycleganError, match=cause):
        import_model(tmp_path / "bad.zip")
    assert user_models() == []


def test_a_half_bar_that_lost_its_bass_gets_it_back_in_the_likeliest_octave():
    source = np.zeros((1, 16, 84), np.uint8)
    source[0, :, 5], source[0, :, 48] = 1, 1
    result = source.copy()
    result[0, 6:, 5] = 0
    logits = np.zeros((1, 2, 16, 84))
    logits[..., 17] = 1
    source, places = to_channels(source), np.arange(16)[None]
    mended = to_cells(TopLineRules(source, places, True, True).finished(to_channels(result), logits))
    assert mended[0, :, 17].tolist() == [0] * 8 + [2] + [1] * 7
    mended[0, :, 17] = 0
    assert np.array_equal(mended, to_cells(to_channels(result)))


@pytest.mark.parametrize("target", ["jazz", "classic"])
def test_the_shipped_models_leave_no_half_bar_without_its_bass(target):
    model, (roll, places) = shipped_model("pop", target, "full"), roll_of(read_file(POP))
    result = load_generator(model, model.genre_index("pop")).transfer(roll, places)
    before, after = ((cells > 0)[..., :MIDDLE_C].reshape(-1, MIDDLE_C // 12, 12) for cells in (roll, result))
    starts = [step for step in range(8, len(before) - 1, 8) if before[step].any()]
    assert len(starts) > 20
    for step in starts:
        octave, pitch_class = divmod(before[step].argmax(), 12)
        assert after[step : step + 2, : octave + 2, pitch_class].any()


@given(st.integers(0, 5000), st.integers(1, 600))
def test_spans_cover_everything_once_and_none_is_too_long(count, longest):
    pieces = [range(count)[span] for span in even_spans(count, longest)]
    assert [index for piece in pieces for index in piece] == list(range(count))
    assert all(0 < len(piece) <= longest for piece in pieces)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_process_can_still_work_across_cores():
    script = """
import multiprocessing
from cyclegan.networks.cores import across_cores
across_cores(str, range(3))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.apply_async(across_cores, (str, range(3))).get(30))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "0 1 2\n"


def test_work_across_cores_keeps_its_order_and_gives_blas_its_threads_back():
    def blas_threads(*_):
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    before = blas_threads()
    with ThreadPoolExecutor(4) as users:
        assert list(users.map(lambda _: across_cores(blas_threads, range(3)), range(8))) == [[{1}] * 3] * 8
    assert blas_threads() == before
    assert across_cores(str, range(20)) == [str(number) for number in range(20)]
