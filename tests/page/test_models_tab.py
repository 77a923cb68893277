import json
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from cyclegan import transfer
from cyclegan.cli import main
from cyclegan.evaluation.tables import MEASURES
from cyclegan.files import bundled
from cyclegan.models.catalogue import DEFAULT_VARIANT, GENRES, open_model, shipped_model, shipped_models
from cyclegan.models.exchange import export_model
from cyclegan.models.style_names import style_files
from demo.model_card import MEANINGS, card_view
from tests.page.app import DESK, HOSTILE, App, drag_in, example, midi, restyled, shoot
from tests.page.test_serving import AS_IF_PUBLIC
from tests.page.workshop import (
    DARK_PHONE,
    assert_fits_and_is_operable,
    button,
    clear_home,
    open_tab,
    sample_level,
    tab_call,
    trained,
)
from tests.songs import CASES, POP


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with App(tmp_path_factory.mktemp("models")) as running:
        yield running


@pytest.fixture
def app(started):
    yield started
    clear_home(started)


def show(page, key):
    page.locator(f"#list [data-key={json.dumps(key)}]").click()
    page.wait_for_function("key => document.querySelector('models-tab').card.entry.key === key", arg=key)
    return page.locator("#card")


def exported(page, folder):
    with page.expect_download() as started:
        button(page, "Export").click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def released_run(app, version):
    shutil.unpack_archive(CASES / f"run-format-{version}.zip", unpacked := app.temporary / f"format-{version}")
    (app.home / "runs").mkdir(parents=True, exist_ok=True)
    return (unpacked / "run").rename(app.home / "runs" / f"format-{version}")


def assert_reads_well(card):
    expect(card.locator(".roll svg")).to_have_count(2)
    assert not re.search(
        r"undefined|null|None|NaN|false|\[object|[{}]|\d{7}\.\d|/tmp", card.inner_text().replace(HOSTILE, "")
    )


def test_every_measure_is_explained():
    assert MEANINGS.keys() == MEASURES.keys()


@pytest.mark.parametrize("screen", [DESK, DARK_PHONE], ids=["laptop", "phone"])
def test_a_card_says_what_how_well_on_what_and_under_which_terms(app, visit, screen):
    page = open_tab(visit, app, "Models", screen)
    expect(page.locator("#card h2")).to_contain_text("Default")
    marked = page.locator("#list button").filter(has_text="Default")
    pairs = ((first, second) for first in GENRES for second in GENRES if first != second)
    defaults = {f"shipped:{shipped_model(*pair, DEFAULT_VARIANT).name}" for pair in pairs}
    assert {one.get_attribute("data-key") for one in marked.all()} == defaults

    model = shipped_model("jazz", "pop", DEFAULT_VARIANT)
    card = show(page, f"shipped:{model.name}")
    expect(card.locator("h2")).to_be_in_viewport(ratio=1)
    expect(card).to_contain_text("Restyles songs from jazz to pop, and from pop to jazz.")
    heard = [f"{one['heard_as_target']:.1%}" for one in model.card.scores["directions"]]
    expect(card.get_by_role("row", name="Heard as target").get_by_role("cell")).to_contain_text([*heard, "80% or more"])
    expect(card).to_contain_text(MEANINGS["chroma"][0])
    expect(card).to_contain_text("jazz: 671 songs")
    expect(card).to_contain_text("POP909, Wang et al. 2020; MIT")
    expect(card).to_contain_text("rule out commercial use")
    expect(button(page, "Delete")).to_have_count(0)
    assert_reads_well(card)
    assert_fits_and_is_operable(page, "models-tab")
    shoot(page, f"models-{screen['viewport']['width']}")


def test_a_sample_plays_both_sides_and_both_ways_by_keyboard(app, visit):
    page = open_tab(visit, app, "Models")
    expect(page.locator(".sample")).to_contain_text("When the Saints, taken as jazz")
    button(page, "Play the sample").press("Enter")
    assert sample_level(page, "models-tab", "card") > 0.01
    page.get_by_role("radio", name="After").press("ArrowLeft")
    expect(page.locator(".roll.heard")).to_contain_text("Before")
    assert float(page.get_by_label("Place in the sample").input_value()) > 1
    assert sample_level(page, "models-tab", "card") > 0.01
    page.get_by_role("radio", name="jazz → classic").press("ArrowRight")
    expect(page.locator(".sample")).to_contain_text("Ode to Joy, taken as classic")
    assert sample_level(page, "models-tab", "card") > 0.01
    show(page, f"shipped:{shipped_model('jazz', 'pop', DEFAULT_VARIANT).name}")
    expect(button(page, "Play the sample")).to_be_visible()


def test_every_shipped_card_and_those_of_earlier_releases_read_well(app, visit):
    runs = [released_run(app, version).name for version in (1, 2)]
    page = open_tab(visit, app, "Models")
    for model in shipped_models():
        assert_reads_well(show(page, f"shipped:{model.name}"))
    for name in runs:
        assert_reads_well(card := show(page, f"run:{name}"))
        expect(card).to_contain_text("So few give only a rough idea")
        expect(card).to_contain_text("Not measured: second judge")
        expect(card).to_contain_text("It learned from your own songs")
        shoot(page, f"models-{name}")


def test_a_model_of_the_papers_networks_says_so_and_is_no_default(app, visit, genres, tmp_path):
    (recipe := tmp_path / "paper.toml").write_text(
        'preset = "paper"\nwidth = 4\nresidual_blocks = 1\ndiscriminator_width = 4'
    )
    run = trained(app, "paper", genres, "--recipe", recipe, "--steps", 1, "--batch", 2, "--extra", genres[2])
    assert_reads_well(card := show(page := open_tab(visit, app, "Models"), "run:paper"))
    expect(card).to_contain_text("the paper's own networks")
    shoot(page, "models-paper")
    as_if_shipped = card_view(open_model(run.folder, "shipped"), [])
    assert (as_if_shipped["variant"], as_if_shipped["isDefault"]) == (DEFAULT_VARIANT, False)
    assert "chance" not in str(as_if_shipped["does"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"scores": {}, "data": {}, "training": {}, "recipe": {}}, "It has no scores"),
        ({"scores": {"directions": [{"chroma": 0.5}, {"chroma": "high"}, 3]}}, "not measured"),
        ({"scores": {"directions": 7}, "data": {"a": 1, "b": {"songs": [], "terms": 3}}}, "names no sources"),
        ({"genres": [HOSTILE, "b"], "data": {HOSTILE: {"terms": [HOSTILE]}}, "training": {"step": "x"}}, HOSTILE),
    ],
    ids=["bare", "partly-scored", "garbled", "hostile"],
)
def test_a_strangers_card_reads_well_whatever_it_lacks(app, visit, tmp_path, changes, words):
    export_model(shipped_model("jazz", "pop", DEFAULT_VARIANT), tmp_path / "whole.zip")
    with zipfile.ZipFile(tmp_path / "whole.zip") as whole, zipfile.ZipFile(tmp_path / "odd.zip", "w") as odd:
        for name in whole.namelist():
            data = whole.read(name)
            odd.writestr(name, json.dumps(json.loads(data) | changes) if name == "model.json" else data)
    page = open_tab(visit, app, "Models")
    drag_in(page, tmp_path / "odd.zip", onto="#card h2")
    expect(page.locator("#card h2")).to_contain_text("odd")
    expect(page.locator("#card")).to_contain_text(words)
    assert_reads_well(page.locator("#card"))


def test_export_then_delete_loses_nothing(app, visit, genres, tmp_path, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(app.home))
    run = trained(app, "mine", genres, "--steps", 2)
    expected = transfer(POP, "shuffle", model=run.folder).midi
    page = open_tab(visit, app, "Models")
    expect(show(page, "run:mine")).to_contain_text("It changed no note")
    button(page, "Delete").click()
    shoot(page, "models-deleting")
    expect(button(page, "Keep it")).to_be_focused()
    page.keyboard.press("Tab")
    expect(button(page, "Yes, delete it")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Delete")).to_be_focused()
    assert list((app.home / "cache").iterdir())

    with page.expect_download() as started:
        for name in ("Export", "Delete", "Yes, delete it"):
            button(page, name).click()
    expect(page.locator("#message")).to_have_text("mine is deleted.")
    assert not run.folder.exists()
    assert not list((app.home / "cache").iterdir())
    started.value.save_as(path := tmp_path / started.value.suggested_filename)
    with page.expect_file_chooser() as chooser:
        button(page, "Import").click()
    chooser.value.set_files(path)
    expect(page.locator("#imported")).to_have_text("Imported as mine-step-2.")
    assert transfer(POP, "shuffle", model=app.home / "models" / "mine-step-2.zip").midi == expected
    for name in ("Delete", "Yes, delete it"):
        button(page, name).click()
    expect(page.locator("#list")).to_contain_text("None yet")


def test_a_card_and_an_export_follow_more_training_and_a_twin_is_told_apart(app, visit, genres, tmp_path):
    run = trained(app, "mine", genres, "--steps", 2)
    page = open_tab(visit, app, "Models")
    card = show(page, "run:mine")
    first = exported(page, tmp_path).rename(tmp_path / "mine.zip")
    drag_in(page, first, onto="#list")
    expect(card.locator("h2")).to_have_text(re.compile("^mine-imported.*Imported"))
    expect(card).to_contain_text("It is an exact copy of your run mine.")
    drag_in(page, first, onto="#list")
    expect(page.locator("#imported")).to_have_text("mine.zip is already here, as mine-imported.")
    shoot(page, "models-twin")

    show(page, "run:mine")
    shutil.copytree(trained(app, ".longer", genres, "--steps", 4).folder, run.folder, dirs_exist_ok=True)
    expect(card).to_contain_text("Kept at step4")
    assert (second := exported(page, tmp_path)).name == "mine-step-4.zip"
    assert open_model(second).card == open_model(run.folder).card
    expect(show(page, "imported:mine-imported")).to_contain_text("your run mine, but not its present weights")


def test_what_cannot_be_imported_is_named_without_a_path(app, visit, tmp_path):
    (tmp_path / "text.zip").write_text("no zip")
    zipfile.ZipFile(tmp_path / "empty one.zip", "w").close()
    (tmp_path / "bad.toml").write_text("format = 1")
    page = open_tab(visit, app, "Models")
    drag_in(page, POP, *(tmp_path / name for name in ("text.zip", "empty one.zip", "bad.toml")), onto="#card h2")
    expect(page.locator("#imported .problem")).to_have_text(
        [
            "auld-lang-syne.mid is neither an exported model (.zip) nor a style (.toml).",
            "text.zip: this is not an exported model.",
            "empty one.zip/model.json: this part of the model is missing or cannot be read.",
            re.compile(r"^bad\.toml: .*players"),
        ]
    )
    shoot(page, "models-refused")
    assert not (app.home / "models").exists()


def test_a_listing_from_before_an_import_does_not_take_its_card_away(app, visit, tmp_path):
    page = open_tab(visit, app, "Models")
    expect(page.locator("#list button").first).to_be_visible()
    page.evaluate("""() => new Promise((held) => {
        const tab = document.querySelector("models-tab"), ask = tab.ask;
        tab.ask = async (name, ...rest) => {
            const answer = await ask.call(tab, name, ...rest);
            if (name === "listing" && !window.deliver) await new Promise((go) => held(void (window.deliver = go)));
            return answer;
        };
        tab.update();
    })""")
    (file := tmp_path / "late.toml").write_bytes((bundled("assets") / "styles" / "bossa.toml").read_bytes())
    drag_in(page, file, onto="#list")
    expect(page.locator("#imported")).to_have_text("Imported as late.")
    page.evaluate("window.deliver()")
    expect(page.locator("#card h2")).to_contain_text("late")


def test_styles_are_listed_played_exported_imported_and_deleted(app, visit, tmp_path, monkeypatch, capsys):
    (app.home / "styles").mkdir(parents=True)
    (app.home / "styles" / "broken.toml").write_text("format = ")
    page = open_tab(visit, app, "Models")
    page.get_by_role("radio", name="Styles").check()
    expect(page.locator("#list button")).to_have_count(len(style_files("shipped")) + 1)
    expect(show(page, "style:broken")).to_contain_text("broken.toml: this is not TOML")
    assert_reads_well(card := show(page, "style:bossa"))
    expect(card).to_contain_text("Acoustic Guitar (nylon)")
    button(page, "Play the sample").click()
    assert sample_level(page, "models-tab", "card") > 0.01
    shoot(page, "models-style")
    file = exported(page, tmp_path)
    assert file.read_bytes() == (bundled("assets") / "styles" / "bossa.toml").read_bytes()

    for about, name in (("Mine", "my-bossa"), ("Another", "my-bossa-2")):
        file.write_text(re.sub("(?m)^about = .*", f'about = "{about}"', file.read_text()))
        drag_in(page, file, onto="#list")
        expect(page.locator("#imported")).to_have_text(f"Imported as {name}.")
        expect(card).to_contain_text(about)
    assert_reads_well(card)
    for name in ("Delete", "Yes, delete it"):
        button(page, name).click()
    expect(page.locator("#message")).to_have_text("my-bossa-2 is deleted.")
    monkeypatch.setenv("CYCLEGAN_HOME", str(app.home))
    assert main(["styles"]) == 0
    assert re.findall(r"my-bossa\S*", capsys.readouterr().out) == ["my-bossa"]


def test_a_visitor_sees_only_what_is_shipped(own_app, visit):
    own_app.command = AS_IF_PUBLIC
    released_run(own_app, 2)
    (own_app.home / "styles").mkdir()
    shutil.copy(bundled("assets") / "styles" / "bossa.toml", own_app.home / "styles" / "mine.toml")
    page = open_tab(visit, own_app.start(), "Models")
    expect(page.locator("#list button")).to_have_count(len(shipped_models()))
    assert_reads_well(page.locator("#card"))
    expect(page.get_by_role("button", name=re.compile("Import|Export|Delete"))).to_have_count(0)
    for key in ("run:format-2", "style:mine"):
        assert "error" in tab_call(own_app, "models-tab", "card", key).json()
        assert "error" in tab_call(own_app, "models-tab", "sample", key, 0, False).json()


def test_an_example_is_played_by_the_model_that_was_just_chosen(app, visit):
    run = released_run(app, 2)
    example(page := visit(app.url), "Swing Low")  # It has a take already when it is opened again.
    for title, name in (("Ode to Joy", "ode-to-joy"), ("Swing Low", "swing-low")):
        page.get_by_role("tab", name="Models").click()
        show(page, f"run:{run.name}")
        button(page, "Use in Transfer").click()
        expect(page.locator("transfer-tab")).to_be_visible()
        example(page, title)
        assert midi(page) == restyled(POP.with_stem(name), "shuffle", model=run).midi
