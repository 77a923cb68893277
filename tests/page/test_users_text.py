"""Titles, lyrics, names and chord symbols stay text: in the page, in scores and in files' names."""

import re
import shutil
import subprocess
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from cyclegan import transfer
from cyclegan.cli import main
from cyclegan.files import safe_stem
from cyclegan.notation import documents
from cyclegan.notation.engraving import pages
from tests.page.app import HOSTILE, download, drop, press, problem
from tests.page.test_projects import name_take
from tests.scores import chord, musicxml, note, opening

# Each would do something in one of HTML, SVG, CSS, Typst, a pattern's replacement or a path.
TITLE = '@font-face { font-family: a } body { display: none } "Times, serif" \\1 #panic("x") $x$ &amp;'
COMPOSER = "</text><script>alert(1)</script> ]]> <!-- &lt;b&gt;"
PLAYER = "../<a>&amp; Oboe"
LYRICS = ("<image/>", "&lt;i&gt;", "@font-face{", "}#x", "می\u200cخوام")
BARS = [
    chord("C", "major").replace("<kind>", f'<kind text="{escape(HOSTILE)}">') + note("C5", 8, escape(word))
    for word in LYRICS
]
SCORE = (
    musicxml([opening() + BARS[0], *BARS[1:]], [note("C3") + note("G3", more="<chord/>")] * 5, title=escape(TITLE))
    .replace(
        b"</work>",
        f'</work><identification><creator type="composer">{escape(COMPOSER)}</creator></identification>'.encode(),
    )
    .replace(b"<part-name/>", f"<part-name>{escape(PLAYER)}</part-name>".encode(), 1)
)
ENGRAVED = {
    "svg",
    "desc",
    "defs",
    "style",
    "g",
    "path",
    "use",
    "text",
    "tspan",
    "title",
    "rect",
    "polygon",
    "polyline",
    "ellipse",
}


def test_they_are_text_in_every_document(tmp_path):
    take = transfer(SCORE, "jazz", source="pop", strength=0)
    score = documents.score(take.sheet)
    for document in (score.musicxml, *pages(score.musicxml, score.staves)):
        written = {text.strip() for text in ElementTree.fromstring(document).itertext()}
        assert {TITLE, COMPOSER, PLAYER, *LYRICS} - written == set()
    assert {one.tag.partition("}")[2] for one in ElementTree.fromstring(document).iter()} <= ENGRAVED
    take.save_parts(tmp_path / "parts", "pdf")
    assert sorted(path.name for path in tmp_path.rglob("*.pdf")) == ["Piano.pdf", "_a_&amp;-Oboe.pdf"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_they_are_text_in_a_pdf(tmp_path):
    transfer(SCORE, "jazz", source="pop", strength=0).save(path := tmp_path / "score.pdf")
    printed = subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")
    assert [text for text in (TITLE, COMPOSER, PLAYER, *LYRICS[:-1]) if text not in printed] == []


def test_they_are_text_in_the_page(page, tmp_path):
    (path := tmp_path / f"{HOSTILE}.musicxml").write_bytes(SCORE)
    drop(page, path)
    press(page, "Score")
    for text in (TITLE, COMPOSER, PLAYER, *LYRICS):
        expect(page.locator("#score")).to_contain_text(text)
    expect(page.locator("#score :is(script, a, image, img)")).to_have_count(0)
    assert "font-family: a }" not in page.locator("head").text_content()
    expect(page.locator("#tracks .words bdi").first).to_have_text(PLAYER)
    press(page)
    name_take(page, 1, "../../a\u202egpj.exe")
    assert re.fullmatch(r"_img src=x [^/<>]*_a-gpj\.exe\.mid", download(page).suggested_filename)

    (chart := tmp_path / "chart.txt").write_text("| C | <b>G7</b> |")
    drop(page, chart)
    expect(problem(page)).to_contain_text("'<b>G7</b>' is not a chord")


@pytest.mark.parametrize(
    ("text", "stem"),
    [
        ("../up", "_up"),
        ("-rf", "rf"),
        ("a\u202egpj\x9b", "a_gpj_"),
        ("Aux", "Aux_"),
        ("nul.1", "nul_.1"),
        ("Conga", "Conga"),
    ],
)
def test_a_file_name_is_only_a_name(text, stem):
    assert safe_stem(text) == stem


def test_a_terminal_gets_no_commands(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("CYCLEGAN_HOME", str(tmp_path))
    (song := tmp_path / "a\x1b[2J.xml").write_bytes(SCORE)
    assert main(["chart", str(song)]) == main(["styles", "swing", "--save", "mine"]) == 0
    style = Path(tmp_path, "styles", "mine.toml")
    style.write_text(style.read_text().replace('about = "', 'about = "\\u001b[2J'))
    assert main(["styles"]) == 0
    assert "\x1b" not in (printed := capsys.readouterr().out)
    assert printed.count("[2J") == 2
