import struct
import sys
import zipfile

import numpy as np
import pyloudnorm
import pytest
import soundfile
from playwright.sync_api import expect

from cyclegan.cli import main
from tests.page.app import DESK, PHONE, App, button, download, example, level, panel, player, press, settle, shoot
from tests.test_soundfonts import FONT, serving

PLAYERS = ["Melody", "Piano", "Bass", "Drums"]


def swing(page):
    example(page, "Swing Low")
    page.locator("#engine").get_by_label("Re-arrange").check()
    page.locator("#styles").get_by_label("Swing", exact=True).check()
    press(page)


def as_heard(page, blocks):
    """Both sides, at the gains that the last block brings."""
    url, sides, gains = page.url + player(page, "player.sound.url"), ([], []), [0, 0]
    for index in blocks:
        body = page.request.get(f"{url}/{index}").body()
        for side in (0, 1):
            gains[side], peak, frames = struct.unpack_from("<ffI", body)
            sides[side].append(np.frombuffer(body, "<i2", 2 * frames, 12).reshape(-1, 2) * (peak / 32767))
            body = body[12 + 4 * frames :]
    return [np.concatenate(pieces) * gain for pieces, gain in zip(sides, gains, strict=True)]


def test_the_mix_is_heard_kept_and_downloaded(app, visit, tmp_path):
    swing(page := visit(app.url, **DESK))
    whole = as_heard(page, range(int(player(page, "player.view.duration") // 2000) + 1))
    assert list(map(pyloudnorm.Meter(32_000).integrated_loudness, whole)) == pytest.approx([-21, -21], abs=0.6)
    panel(page, "Mix")
    expect(page.locator("#mixer li .words")).to_have_text(PLAYERS)
    with zipfile.ZipFile(download(page, "Stems").path()) as archive:
        stems = {name: soundfile.read(archive.open(f"stem-{name}.flac"))[0] for name in PLAYERS}

    def is_heard_as(*shares):
        wanted = sum(share * stems[name] for name, share in zip(PLAYERS, shares, strict=True))[128_000:256_000]
        return np.linalg.norm(as_heard(page, (2, 3))[1] - wanted) < 0.03 * np.linalg.norm(wanted)

    press(page, "Play")
    assert level(page, 1) > 0.02
    press(page, "Mute Melody in the mix")
    page.get_by_label("Level of Bass").fill("-6")
    settle(page)
    assert is_heard_as(0, 1, 0.5, 1)
    shoot(page, "mixer")
    press(page, "Solo Drums in the mix")
    assert is_heard_as(0, 0, 0, 1)
    page.get_by_label("Level of Drums").fill("-30")
    settle(page)
    page.wait_for_function(
        "(({ output, run }) => output.run === run)(document.querySelector('transfer-tab').player.sound)"
    )
    page.wait_for_timeout(200)
    assert 0 < level(page, 1) < 0.02 < player(page, "player.sound.playing")
    assert player(page, "player.sound.position") > 1000
    press(page, "Solo Drums in the mix")
    page.get_by_label("Level of Drums").fill("0")
    settle(page)

    page.reload()
    settle(page)
    panel(page, "Mix")
    expect(button(page, "Mute Melody in the mix")).to_have_attribute("aria-pressed", "true")
    backing = stems["Piano"] + stems["Bass"] * 10 ** (-6 / 20) + stems["Drums"]
    assert main(["project", str(download(page, "Project").path()), "-o", str(tmp_path / "a.wav")]) == 0
    for path in (download(page, "WAV").path(), tmp_path / "a.wav"):
        assert np.abs(soundfile.read(path)[0] - backing).max() < 0.002
    page.set_viewport_size(PHONE["viewport"])
    shoot(page, "mixer-phone")
    press(page, "Reset the mix")
    assert is_heard_as(1, 1, 1, 1)
    press(page, "Before")
    expect(page.locator("#mixer li .words")).not_to_have_text(PLAYERS)


def test_a_machine_without_the_good_soundfont_gets_it_in_one_click(visit, tmp_path):
    with serving(FONT) as pinned:
        bare = f"""
from cyclegan.render import soundfont_download as download, soundfonts
soundfonts.FOLDERS, download.MUSESCORE_GENERAL = (), download.Pinned{tuple(pinned)}
__import__("runpy").run_path("app.py", run_name="__main__")"""
        app = App(tmp_path, command=(sys.executable, "-c", bare))
        app.environment = {"XDG_CACHE_HOME": str(tmp_path), "no_proxy": "*"}
        with app:
            example(page := visit(app.url, **DESK), "Swing Low")
            panel(page, "Sound")
            expect(page.locator("#sounds").get_by_label("TimGM6mb")).to_be_checked()
            shoot(page, "sound-to-get")
            press(page, "Get MuseScore General (6 MB)")
            expect(page.locator("#sounds").get_by_label("MuseScore General")).to_be_checked()
            expect(button(page, "Get MuseScore General (6 MB)")).to_be_hidden()
            press(page, "Play")
            assert level(page, 1) > 0.02
