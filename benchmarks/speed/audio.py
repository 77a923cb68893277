"""From a song to sound, with the same SoundFont on both sides."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from benchmarks import baseline
from benchmarks.app import time_change, time_to_rolls, time_transfer
from benchmarks.speed.bench import ENGINES, EXAMPLE, Bench
from benchmarks.speed.timing import Rows, Timing, timed
from cyclegan import analyse, transfer
from cyclegan.render.soundfonts import default_soundfont, good_soundfont, small_soundfont

STYLE = ENGINES["Re-arrange"]


def soundfonts() -> list[tuple[str, Path, str | None]]:
    """Each with its name in the tables, and in the app."""
    if (good := good_soundfont()) is None:
        raise SystemExit("Audio is timed with MuseScore General too; install it first.")
    fonts = {"small": small_soundfont(), "default": good}
    return [(label, path, None if path == default_soundfont() else path.stem) for label, path in fonts.items()]


def audio(bench: Bench) -> Rows:
    def both_sides(style: str | None, font: Path) -> None:
        bench.take(style).save_audio(bench.out("before.wav"), bench.out("after.wav"), font)

    def stems(font: Path) -> None:
        bench.take(STYLE).save_stems(bench.out("stems"), soundfont=font)

    their_midi, their_command = bench.baseline_s, bench.baseline_command_s
    for label, font, sound in soundfonts():
        # The SoundFont is unpacked once.
        transfer(EXAMPLE, "jazz").save_audio(bench.out("before.wav"), bench.out("after.wav"), font)
        played = timed(partial(baseline.make_audio, [bench.song, bench.out("baseline.mid")], font))
        theirs = their_midi + played
        yield f"Baseline, {label} SoundFont: MIDI and audio", Timing(theirs)
        for name, style in ENGINES.items():
            row, command = f"{name}, {label} SoundFont", bench.command(style, "--audio", "--soundfont", font)
            yield f"{row}: Python", Timing(timed(partial(both_sides, style, font)), theirs)
            yield f"{row}: command line", Timing(timed(command), their_command + played)
            yield f"{row}: API", Timing(bench.api_s(style, audio=True, sound=sound), theirs)
            bench.visit(style, sound)
            bench.open()
            yield f"{row}: page, from the click to sound", Timing(time_transfer(bench.app.page)[1], theirs)
            bench.app.leave()
        yield f"Stems of an arrangement, {label} SoundFont: Python", Timing(timed(partial(stems, font)))


def changes(bench: Bench) -> Rows:
    """While the middle of an arrangement plays: from the action until its sound takes over."""
    grid, take = analyse(bench.song).grid, {"do": "transfer"}
    beat = int(grid.bar_beats[len(grid.bar_beats) // 2])
    actions: dict[str, list[Mapping[str, object]]] = {
        "chord": [{"do": "edit", "edit": {"do": "change", "start": beat, "end": beat + 4, "symbol": "Dbm7"}}, take],
        "style": [{"do": "set", "settings": {"style": "bossa"}}, take],
        "take": [{"do": "touch", "touch": {"do": "another"}}],
        "player left out": [{"do": "touch", "touch": {"do": "mute", "player": "Bass"}}],
        "player muted in the mix": [{"do": "mix", "player": "Drums", "fader": {"is_muted": True}}],
    }
    for label, _, sound in soundfonts():
        bench.visit(STYLE, sound)
        bench.open()
        time_to_rolls(bench.app.page)
        for name, asked in actions.items():
            yield f"Another {name} while playing, {label} SoundFont", Timing(time_change(bench.app.page, asked))
        bench.app.leave()
