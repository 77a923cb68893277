import re

from playwright.sync_api import expect

from tests.page.app import (
    arranging,
    button,
    chords,
    drag,
    drop,
    enter,
    example,
    level,
    panel,
    player,
    press,
    restyled,
    settle,
    shoot,
)
from tests.songs import POP, midi_bytes, played

VOICES = ((36, 9), (72, 0), (48, 1))  # a pitch and a channel


def at_bar(page, bar):
    """As a share of the roll's width, with the whole song in view."""
    width = page.locator("#player canvas").first.bounding_box()["width"]
    return (34 + (width - 34) * (bar - 0.5) * player(page, "player.view.bars[1] / player.view.duration")) / width, 0.4


def test_a_loop_outlasts_arrows_flips_and_a_new_grid_and_the_sound_goes_on(page):
    example(page, "Auld Lang Syne")
    press(page, "Fit")
    time = page.locator("#player .time")
    drag(page, *[at_bar(page, 9)] * 2, side=1)
    page.keyboard.press("ArrowRight")
    expect(time).to_contain_text("bar 10")
    drag(page, at_bar(page, 3), at_bar(page, 4), side=1)
    for key, bar in (("ArrowRight", 4), ("ArrowRight", 3), ("ArrowLeft", 4), ("Home", 3)):
        page.keyboard.press(key)
        expect(time).to_contain_text(f"bar {bar}")
    drag(page, *[at_bar(page, 12)] * 2)
    expect(button(page, "Before")).to_have_attribute("aria-pressed", "true")
    expect(button(page, "Loop 3–4")).to_be_visible()

    loop = player(page, "player.sound.loop")
    page.keyboard.press("Space")
    panel(page, "Bars")
    for _ in range(2):
        press(page, "Shift downbeat: more")
    assert level(page, 0) > 0.01
    moved = player(page, "player.sound.loop")
    assert set(moved) <= set(player(page, "player.view.bars"))
    assert [round((new - old) / (60_000 / 104)) for new, old in zip(moved, loop, strict=True)] == [2, 2]
    page.keyboard.press("Escape")
    assert player(page, "player.sound.loop") is None


def test_space_plays_after_any_control_and_the_music_stops_elsewhere(page):
    def is_playing():
        return player(page, "player.sound.playing")

    example(page, "Auld Lang Syne")
    for control in (page.get_by_label("Scroll"), page.get_by_label("Reharmonise"), page.locator("#styles input").first):
        control.click()
        page.keyboard.press("Space")
        assert is_playing()
        page.keyboard.press("Space")
        assert not is_playing()
    press(page, "Zoom in")
    page.keyboard.press("Space")
    assert is_playing()
    page.get_by_role("tab", name="Models").click()
    page.wait_for_function("!document.querySelector('transfer-tab').player.sound.playing")
    page.get_by_role("tab", name="Transfer").click()
    press(page, "Play")
    (window := page.context.new_page()).goto(page.url)
    settle(window)
    press(window, "Play")
    expect(button(page, "Play")).to_be_visible()


def test_zooming_and_the_changes(page):
    def pictures():
        page.wait_for_function("!document.querySelector('transfer-tab').player.stage.drawPending")
        return page.locator("#player canvas").evaluate_all("canvases => canvases.map(canvas => canvas.toDataURL())")

    drop(page, POP)
    press(page)
    page.keyboard.press("0")
    seen = [pictures()]
    for act in (
        button(page, "Show changes").click,
        button(page, "Zoom in").click,
        lambda: enter(page, "Scroll", "9000"),
    ):
        act()
        seen.append(pictures())
        assert all(new != old for new, old in zip(seen[-1], seen[-2], strict=True))
    shoot(page, "changes")
    press(page, "Fit")
    assert pictures() == seen[1]
    counts = restyled(POP, "jazz").counts
    expect(page.locator("#player .count")).to_have_text([f"{count} {name}" for name, count in counts.items()])


def test_after_has_its_own_key_chords_and_clock_and_both_stay_on_one_bar(page):
    time = page.locator("#player .time")
    arranging(page, POP)
    enter(page, "Tempo", "208")
    enter(page, "Transpose", "2")
    press(page)
    expect(page.locator("#player .key")).to_have_text(["F major", "104 bpm", "G major", "208 bpm"])
    expect(chords(page).nth(3)).to_have_accessible_name("B♭")
    expect(chords(page, 1).nth(3)).to_have_accessible_name("Cmaj7")

    press(page, "Fit")
    drag(page, at_bar(page, 8.7), at_bar(page, 9.3))
    expect(button(page, "Loop 9")).to_be_visible()
    expect(time).to_have_text(re.compile(r"0:18 .* bar 9"))
    page.keyboard.press("f")
    expect(time).to_have_text(re.compile(r"0:09 .* bar 9"))
    page.keyboard.press("Space")
    bar_s = 4 * 60 / 104
    for side, speed in ((1, 2), (0, 1)):
        assert level(page, side) > 0.01
        frames = player(page, "player.sound.pieces.flatMap(({ frame, end }) => [frame, end])")
        assert all(7.99 < frame / player(page, "player.sound.rate") * speed / bar_s < 9.01 for frame in frames)
        page.keyboard.press("f")


def test_a_song_opens_on_its_first_notes_and_tracks_keep_their_colours(page, tmp_path):
    lines = [played([(480 * beat, 400, pitch) for beat in range(12, 44)], channel) for pitch, channel in VOICES]
    (song := tmp_path / "late.mid").write_bytes(midi_bytes(*lines))
    drop(page, song)
    expect(page.locator("#player .time")).to_contain_text("bar 4")
    press(page)  # The new drummer's track comes last.
    before, after = player(page, "player.view.sides.map(({ colours, drums }) => colours.filter((_, at) => !drums[at]))")
    assert before == after
