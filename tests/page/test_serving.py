import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest
import soundfile
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from cyclegan import transfer
from cyclegan.files import bundled
from cyclegan.options import Options
from demo.access import is_loopback
from tests.page.app import App, download, drop, example, transferred
from tests.page.workshop import tab_call
from tests.songs import CASES, CLASSIC, JAZZ, POP, ROOT

# Serves on loopback, as every test must, but believes that it does not.
AS_IF_PUBLIC = (
    sys.executable,
    "-c",
    "import sys, demo.server as s, cyclegan.cli as c; s.is_loopback = lambda host: False; "
    "c.main(['app', *sys.argv[1:]])",
)


def client_of(app, **options):
    return Client(
        app.url, verbose=False, analytics_enabled=False, download_files=app.home.parent / "downloads", **options
    )


def test_the_api_has_one_documented_endpoint(app):
    client = client_of(app)
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/transfer"]
    midi, report, before, after = client.predict(
        handle_file(POP), to="classic", strength=0.8, audio=True, api_name="/transfer"
    )
    assert Path(midi).read_bytes() == transfer(POP, "classic", strength=0.8).midi
    assert (report["source"], soundfile.info(before).channels, soundfile.info(after).channels) == ("pop", 2, 2)
    with pytest.raises(AppError, match="truncated.mid: the file is truncated"):
        client.predict(handle_file(CASES / "truncated.mid"), api_name="/transfer")
    with pytest.raises(AppError, match="There is no style <b>rock & 'roll'; the"):
        client.predict(handle_file(POP), style="<b>rock & 'roll'", api_name="/transfer")


def test_the_api_takes_every_option_after_those_that_it_began_with(app):
    client = client_of(app)
    names = [
        one["parameter_name"]
        for one in client.view_api(return_format="dict")["named_endpoints"]["/transfer"]["parameters"]
    ]
    assert names[:8] == ["song", "to", "source", "variant", "strength", "plain", "band", "audio"]
    assert set(names) == {"song", "audio", "like", "sound", *Options.declared()}
    later = {
        "feel": 0.5,
        "bars": [2, 9],
        "tracks": {"Bass": "mute"},
        "melody": 3,
        "downbeat_shift": 1,
        "tempo_factor": 2,
    }
    midi = client.predict(handle_file(POP), "jazz", "classic", "base", **later, api_name="/transfer")[0]
    assert Path(midi).read_bytes() == transfer(POP, "jazz", source="classic", variant="base", **later).midi


def test_the_api_takes_a_song_to_be_like_as_an_upload_and_never_as_a_path(app):
    send = partial(client_of(app).predict, handle_file(POP), to="jazz", api_name="/transfer")
    assert Path(send(like=handle_file(JAZZ))[0]).read_bytes() == transfer(POP, "jazz", like=JAZZ).midi
    with pytest.raises(AppError):
        send(like=str(JAZZ))


def test_the_api_re_arranges_and_what_is_left_out_has_its_default(app):
    def sent(**options):
        midi, report = client.predict(handle_file(POP), **options, api_name="/transfer")[:2]
        return Path(midi).read_bytes(), report["style"]

    client = client_of(app)
    assert sent() == (transfer(POP, "jazz").midi, None)
    assert sent(style="auto") == (transfer(POP, "jazz", style="auto").midi, "swing")
    options = {"to": "pop", "style": "dance", "take": 3, "reharmonise": 0.7, "tempo": 126, "transpose": -3}
    options |= {"sections": {"2": "strummed"}, "redo": ["Bass:5-8"], "tracks": {"Drums": "mute"}, "bars": [2, 15]}
    assert sent(**options) == (transfer(POP, **options).midi, "dance")
    assert sent(like=handle_file(JAZZ), take=2)[0] == transfer(POP, "jazz", like=JAZZ, take=2).midi
    with pytest.raises(AppError, match="The tempo option needs a style"):
        sent(tempo=90)


@pytest.mark.parametrize("is_trusted", [True, False])
def test_the_api_takes_styles_by_name_and_reads_no_path(own_app, is_trusted):
    (folder := own_app.home / "styles").mkdir(parents=True)
    mine = str(shutil.copy(bundled("assets") / "styles" / "bossa.toml", folder / "mine.toml"))
    donor = str(shutil.copy(JAZZ, folder / "donor.mid"))
    own_app.command = own_app.command if is_trusted else AS_IF_PUBLIC
    send = partial(client_of(own_app.start()).predict, handle_file(POP), api_name="/transfer")
    for path in (mine, mine.removesuffix(".toml"), "../styles/mine.toml"):
        for options in ({"style": path}, {"style": "swing", "sections": {"1": path}}):
            with pytest.raises(AppError, match="There is no style|The style of a section must be"):
                send(**options)
    for like in (donor, {"path": donor}):
        with pytest.raises(AppError):
            send(like=like)
    # The client uploads whatever it sees marked as a file, so a marked path has to be sent without it.
    song = httpx.post(own_app.url + "gradio_api/upload", files={"files": ("song.mid", POP.read_bytes())}).json()[0]
    for like, works in ((song, True), (donor, False)):
        files = {
            name: {"path": path, "meta": {"_type": "gradio.FileData"}}
            for name, path in (("song", song), ("like", like))
        }
        assert ('"success":true' in call(own_app, "transfer", **files)) == works
    for options in ({"style": "mine"}, {"style": "swing", "sections": ["1=mine"]}):
        if is_trusted:
            assert send(**options)[1]["style"] == options["style"]
        else:
            with pytest.raises(AppError, match="There is no style mine; the styles are bossa, .*, swing.$"):
                send(**options)


def test_eight_users_each_get_their_own_result(app, tmp_path):
    def user(index):
        (tmp_path / str(index)).mkdir()
        song = shutil.copy((POP, JAZZ)[index % 2], tmp_path / str(index) / "song.mid")
        return Path(
            client_of(app).predict(handle_file(song), to="classic", strength=(index + 1) / 4, api_name="/transfer")[0]
        ).read_bytes()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(user, range(8))) == [
            transfer((POP, JAZZ)[i % 2], "classic", strength=(i + 1) / 4).midi for i in range(8)
        ]


def test_only_its_own_assets_and_outputs_are_served(app):
    (app.home / "runs").mkdir(parents=True, exist_ok=True)
    (secret := app.home / "runs" / "secret.txt").write_text("secret")
    paths = [
        f"gradio_api/file={path}" for path in (secret, ROOT / "app.py", "app.py", bundled("checkpoints") / "beats.json")
    ]
    statuses = [
        httpx.get(app.url + path).status_code for path in (*paths, "page/%2e%2e/corpus.csv", "projects/guess/file")
    ]
    assert set(statuses) <= {403, 404}
    assert httpx.get(app.url + "page/player.js").status_code == 200
    assert httpx.get(app.url, headers={"Host": "elsewhere.example"}).status_code == 400
    assert {link.laddr.ip for link in psutil.Process(app.process.pid).net_connections()} == {"127.0.0.1"}


def test_temporary_files_go_even_after_a_kill(own_app):
    def folders():
        return set(own_app.temporary.glob("music-cyclegan-*"))

    client_of(own_app.start()).predict(handle_file(POP), api_name="/transfer")
    own_app.stop(kill=True)
    assert list((left := folders().pop()).rglob("*.mid"))
    own_app.start()
    assert not left.exists()
    own_app.stop()
    assert not folders()
    assert not list(own_app.temporary.rglob("*.mid"))


def test_what_counts_as_loopback():
    assert [is_loopback(host) for host in ("127.0.0.1", "localhost", "[::1]", "0.0.0.0", "", "music.example")] == [
        True
    ] * 3 + [False] * 3


def call(app, name, **labelled):
    """A handler by its name, as a script could call it without the page."""
    config = httpx.get(app.url + "config").json()
    handler = next(one for one in config["dependencies"] if one["api_name"] == name)
    values = {
        one["id"]: labelled.get(one["props"].get("label"), one["props"].get("value")) for one in config["components"]
    }
    body = {
        "data": [values[key] for key in handler["inputs"]],
        "fn_index": handler["id"],
        "session_hash": name,
    }
    httpx.post(app.url + "gradio_api/queue/join", json=body).raise_for_status()
    return httpx.get(app.url + "gradio_api/queue/data", params={"session_hash": name}, timeout=30).text


def test_beyond_loopback_the_handlers_refuse_training_and_management(own_app, visit):
    own_app.command = AS_IF_PUBLIC
    page = visit(own_app.start().url)
    drop(page, CLASSIC)
    assert transferred(page)
    expect(page.get_by_role("tab", name="Train")).to_have_count(0)
    for name in ("fields", "device", "songs", "add_songs", "prepare", "runs", "stop", "resume", "retry", "sample"):
        assert "without --login" in tab_call(own_app, "train-tab", name).json()["error"], name
    for name in ("export", "take_in", "delete"):
        assert "without --login" in tab_call(own_app, "models-tab", name).json()["error"], name
    assert [path.name for path in own_app.home.iterdir()] == ["visitors"]


def test_a_login_opens_them_again(own_app, visit):
    own_app.command, own_app.flags = AS_IF_PUBLIC, ("--login", "ada:secret")
    assert httpx.get(own_app.start().url + "config").status_code == 401
    assert httpx.post(own_app.url + "gradio_api/component_server/", json={}).status_code == 401
    assert httpx.get(own_app.url + "offers").status_code == 401
    assert httpx.post(own_app.url + "examples/ode-to-joy", json={}).status_code == 401
    page = visit(own_app.url)
    page.get_by_label("username").fill("ada")
    page.get_by_label("password").fill("secret")
    page.get_by_role("button", name="Login").click()
    example(page, "Ode to Joy")
    assert download(page).path().read_bytes() == transfer(CLASSIC, "pop", style="auto").midi
    page.get_by_role("tab", name="Train").click()
    expect(page.get_by_text("Device found")).to_be_visible()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_outside_the_checkout(route, tmp_path, visit):
    def run(*arguments):
        subprocess.run(list(map(str, arguments)), check=True, cwd=tmp_path, capture_output=True)

    run(sys.executable, "-m", "venv", "--without-pip", venv := tmp_path / "venv")
    layout = {"vars": {"base": venv, "platbase": venv}, "scheme": "venv"}
    # The heavy dependencies are borrowed from this environment; the package itself is really installed.
    (Path(sysconfig.get_path("purelib", **layout)) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    scripts = Path(sysconfig.get_path("scripts", **layout))
    if route == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    run(scripts / "python", "-m", "pip", "install", "--no-deps", next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"))
    run(scripts / "cyclegan", "transfer", POP, "--to", "jazz", "--style", "auto", "-o", "out.mid")
    with App(tmp_path, command=(scripts / "cyclegan", "app"), cwd=tmp_path) as installed:
        page = visit(installed.url)
        example(page, "Auld Lang Syne")
        assert download(page).path().read_bytes() == (tmp_path / "out.mid").read_bytes()
