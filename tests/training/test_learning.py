import json
import operator
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from cyclegan import CycleganError, transfer
from cyclegan.cli import main
from cyclegan.data.dataset import load_genre
from cyclegan.data.prepare import prepare
from cyclegan.evaluation.scores import merit
from cyclegan.gan.objectives import GeneratorObjective, _ask
from cyclegan.gan.recipe import PRESETS, make_recipe, read_recipe_file
from cyclegan.gan.trainable import Batch
from cyclegan.models.catalogue import open_model
from cyclegan.training import side_by_side
from cyclegan.training.gan.batches import Pool
from cyclegan.training.gan.trainer import Trainer
from cyclegan.training.loop import has_converged
from cyclegan.training.processes import Processes
from cyclegan.training.run import Run
from tests.songs import POP, ROOT, made_up_song, notes


def trainer_for(recipe, genres):
    return Trainer(
        recipe, [load_genre(prepare(genre)).splits["train"] for genre in genres], torch.device("cpu"), Processes()
    )


def test_paper_preset_has_the_papers_settings(genres):
    paper = PRESETS["paper"]
    assert (paper.cycle_weight, paper.gamma, paper.batch, paper.epochs, paper.bars) == (10, 1, 16, 30, 4)
    trainer = trainer_for(replace(paper, batch=2), genres[:2])
    for step, copying in ((paper.copy_steps - 1, 10), (paper.copy_steps, 0)):
        terms = trainer.step(step, 0)
        expected = terms["adversarial"] + 10 * terms["cycle"] + copying * terms["copy"]
        assert float(terms["generators"]) == pytest.approx(float(expected), rel=1e-3)
    for name in ("generators", "discriminators"):
        group = trainer.optimisers[name].param_groups[0]
        assert (group["lr"], group["betas"]) == (2e-4, (0.5, 0.999))


@pytest.mark.parametrize(("kind", "shared"), [("absolute", True), ("normal", False)])
def test_the_discriminators_noise_is_of_the_chosen_kind(kind, shared):
    silence, recipe = Batch(torch.zeros(2, 1, 64, 84), None, None), replace(PRESETS["paper"], noise=kind)
    first, second = _ask(
        lambda asked: [batch.roll for batch, _ in asked], [(silence, [])] * 2, replace(recipe, shared_noise=shared)
    )
    assert float(first.square().mean().sqrt()) == pytest.approx(recipe.sigma_d, rel=0.05)
    assert (bool((first >= 0).all()), torch.equal(first, second)) == (kind == "absolute", shared)


def test_generators_wait_out_the_discriminators_head_start(genres):
    trainer = trainer_for(replace(PRESETS["studio"], batch=2, head_start=1), genres[:2])

    def changed(step):
        before = [next(network.parameters()).clone() for network in (trainer.generators, trainer.discriminators)]
        trainer.step(step, 0)
        after = [next(network.parameters()) for network in (trainer.generators, trainer.discriminators)]
        return [not torch.equal(*pair) for pair in zip(before, after, strict=True)]

    assert (changed(0), changed(1)) == ([False, True], [True, True])


def test_genres_are_balanced_by_down_sampling(genres):
    phrases = load_genre(prepare(genres[0])).splits["train"]
    recipe = replace(PRESETS["studio"], balance=True)
    assert list(
        map(len, Trainer(recipe, [phrases, phrases.spread(20)], torch.device("cpu"), Processes())._batches)
    ) == [
        20,
        20,
    ]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_extra_discriminators_gradient_reaches_the_generators(preset, genres):
    recipe = replace(PRESETS[preset], variant="partial", batch=2, sigma_d=0.0, logit_noise=0.0)
    trainer = trainer_for(recipe, genres[:2])
    real = [trainer._take(genre, 0, 2, recipe.bars) for genre in (0, 1)]

    def gradients(gamma):
        loss, _, _ = GeneratorObjective(
            trainer.generators,
            trainer.discriminators,
            trainer.feature_matching,
            trainer.adaptive_weights,
            replace(recipe, gamma=gamma),
        )(real)
        return torch.autograd.grad(loss, [next(trainer.generators.away_from(genre).parameters()) for genre in (0, 1)])

    for without, again, with_extra in zip(gradients(0.0), gradients(0.0), gradients(1.0), strict=True):
        assert torch.equal(without, again)
        assert not torch.allclose(without, with_extra)


def test_three_variants_train_to_different_weights_and_a_seed_repeats(train, genres):
    variants = {"base": [], "again": [], "partial": ["--variant", "partial"], "full": ["--extra", genres[2]]}
    weights = {
        name: (train(name, "--steps", 8, *flags)[1] / "model.safetensors").read_bytes()
        for name, flags in variants.items()
    }
    assert weights["base"] == weights["again"]
    assert len(set(weights.values())) == 3


def test_training_really_learns_to_swing(genres, tmp_path):
    (recipe := tmp_path / "small.toml").write_text(
        "width = 24\npitch_width = 8\ndilations = [1, 2]\nclassifier_steps = 40\nbars = 1\nlearning_rate = 0.003"
    )
    assert (
        main(
            ["train", *map(str, genres[:2]), "--recipe", str(recipe), "--steps", "300", "--out", str(tmp_path / "run")]
        )
        == 0
    )
    validations = [row["validation"] for row in Run(tmp_path / "run").metrics() if "validation" in row]
    scores = open_model(tmp_path / "run").card.scores
    assert merit(scores) == max(row["merit"] for row in validations)
    assert scores["strength_total"] > 0.5
    result = transfer(made_up_song(0, 50), "shuffle", model=tmp_path / "run")
    assert sum(note.start % 480 == 360 for note in notes(result.midi)) > 40


def test_paper_preset_runs_through_the_same_command(genres, tmp_path):
    flags = ["--preset", "paper", "--steps", "1", "--batch", "2", "--extra", str(genres[2]), "--names", "a", "b", "c"]
    assert main(["train", *map(str, genres[:2]), *flags, "--out", str(tmp_path / "run")]) == 0
    assert {
        key.split(".")[3]
        for key in load_file(tmp_path / "run/checkpoint.safetensors")
        if key.startswith("networks.disc")
    } == {"a", "b", "a_mixed", "b_mixed"}
    assert (
        main(["transfer", str(POP), "--model", str(tmp_path / "run"), "--to", "b", "-o", str(tmp_path / "out.mid")])
        == 0
    )
    assert notes(tmp_path / "out.mid")


def test_objectives_compile_to_one_graph_each(genres, monkeypatch):
    """A break in the graph, or a value read on the host, would defeat CUDA graphs."""
    compile_graph = torch.compile
    monkeypatch.setattr(torch, "compile", lambda module, **_: compile_graph(module, backend="eager", fullgraph=True))
    recipe = replace(PRESETS["studio"], variant="full", dilations=(1,), discriminator_dilations=(1,))
    eager, trainer = trainer_for(recipe, genres).step(0, 0), trainer_for(recipe, genres)
    trainer.compile()
    compiled = trainer.step(0, 0)
    assert float(compiled["generators"]) == pytest.approx(float(eager["generators"]), rel=0.02)


def test_pool_returns_new_fakes_until_it_has_old_ones():
    torch.manual_seed(0)
    pool = Pool(4, (1, 1, 1))
    batches = [pool(torch.full((4, 1, 1, 1), float(step))).flatten() for step in range(1, 100)]
    assert batches[0].tolist() == [1] * 4
    assert 0.4 < torch.cat([batch < step for step, batch in enumerate(batches, 1)]).float().mean() < 0.6


def test_convergence_needs_three_flat_epochs():
    assert [has_converged(losses) for losses in ([1, 1, 1], [1, 0.9, 0.8, 0.7], [1, 0.5, 0.5, 0.6, 0.499])] == [
        False,
        False,
        True,
    ]


def test_a_run_can_start_from_another(train, capsys):
    _, first = train("first", "--steps", 5)
    status, second = train("second", "--steps", 1, "--variant", "partial", "--init", first, "--learning-rate", 1e-9)
    assert status == 0
    assert open_model(second).card.training["continues"] == "first"
    assert (first / "classifier.safetensors").read_bytes() == (second / "classifier.safetensors").read_bytes()
    assert train("third", "--init", first, "--names", "x", "y")[0] == 1


def test_evaluate_prints_the_papers_tables_and_figures(train, tmp_path, capsys):
    runs = [str(train(name, "--steps", 2, "--variant", name)[1]) for name in ("base", "partial")]
    assert main(["evaluate", *runs, "--figures", str(tmp_path / "figures")]) == 0
    printed = capsys.readouterr().out
    assert all(label in printed for label in ("A → B → A", "S_tot", "Second judge", "Distance left", "Accuracy"))
    assert sorted(path.name for path in (tmp_path / "figures").iterdir()) == ["a-to-b.png", "b-to-a.png"]
    (tmp_path / "figures/a-to-b.png").unlink()
    (tmp_path / "figures/b-to-a.png").write_bytes(b"mine")
    assert main(["evaluate", runs[0], "--figures", str(tmp_path / "figures")]) == 1
    assert [path.read_bytes() for path in (tmp_path / "figures").iterdir()] == [b"mine"]
    capsys.readouterr()
    assert main(["evaluate", runs[0], "--json", "--figures", str(tmp_path / "figures"), "--force"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert list(report["classifier_accuracy"]) == ["0", "0.01", "0.1", "0.2", "0.3", "0.5"]
    assert report["models"][runs[0]]["directions"][0]["phrases"] == 8


def test_sweep_picks_on_validation_and_resumes(genres, tiny, tmp_path, capsys):
    arguments = ["sweep", *map(str, genres[:2]), *tiny, "--steps", "2", "--out", str(tmp_path), "--sigmas", "0"]
    assert main(arguments) == 0
    written = (tmp_path / "sigma-0/checkpoint.safetensors").stat().st_mtime_ns
    assert (main(arguments), main([*arguments, "1"])) == (0, 1)
    assert not (tmp_path / "sigma-1").exists()
    assert main([*arguments, "1", "--force"]) == 0
    assert (tmp_path / "sigma-0/checkpoint.safetensors").stat().st_mtime_ns == written
    result = json.loads((tmp_path / "sweep.json").read_text())
    assert result["best"] == "sigma-" + max(result["scores"], key=lambda sigma: merit(result["scores"][sigma]))
    assert result["scores"]["1"]["method"] == "validation phrases"
    assert "L_c" in capsys.readouterr().out
    assert main([*arguments, "--seed", "5", "--force"]) == 1


def test_a_sweep_runs_variants_side_by_side_and_stops_in_time(genres, tiny, tmp_path, capsys, monkeypatch):
    folders = [tmp_path / f"{variant}-sigma-1" for variant in ("base", "full")]
    arguments = ["sweep", *map(str, genres[:2]), "--extra", str(genres[2]), *tiny, "--steps", "100000", "--sigmas", "1"]
    arguments += ["--variants", "base", "full", "--jobs", "2", "--time-limit", "9", "--out", str(tmp_path)]

    def steps():
        return [Run(folder).recorded_status().step for folder in folders]

    for _ in range(2):  # The time is up as soon as both runs have got further.
        clock, earlier = time.monotonic, steps()
        late = SimpleNamespace(monotonic=lambda c=clock, e=earlier: c() + 600 * all(map(operator.gt, steps(), e)))
        monkeypatch.setattr(side_by_side, "time", late)
        assert main(arguments) == 0
        assert "Run the same command to go on" in capsys.readouterr().out
        assert [Run(folder).recorded_status().state for folder in folders] == ["stopped"] * 2
        assert all(map(operator.gt, steps(), earlier))
    assert [len(Run(folder).settings.genres) for folder in folders] == [2, 3]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"batch": 0}, "batch must be from 2"),
        ({"sigma_d": float("nan")}, "sigma_d must be a number"),
        ({"steps": "many"}, "whole number"),
        ({"dilations": [0]}, "from 1 to 512"),
        ({"lerning_rate": 1}, "no setting lerning_rate"),
        ({"minutes": 0}, "above 0"),
    ],
)
def test_bad_settings_are_named(values, cause):
    with pytest.raises(CycleganError, match=cause):
        make_recipe(values)


def test_recipe_files_read_as_windows_saves_them_and_flags_win(tmp_path):
    (tmp_path / "r.toml").write_bytes(b"\xef\xbb\xbfsteps = 7\r\ngamma = 2\r\n")
    recipe = make_recipe(read_recipe_file(tmp_path / "r.toml"), {"minutes": 3.0, "gamma": None})
    assert (recipe.steps, recipe.minutes, recipe.gamma) == (0, 3, 2)
    shipped = [*(ROOT / "checkpoints/recipes").glob("*.toml"), ROOT / "benchmarks/paper-sweep.toml"]
    assert {make_recipe(read_recipe_file(path)).steps > 0 for path in shipped} == {True}
