"""How loud each style's players are beside its melody, and the `level`s that would meet our aims."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from cyclegan import Analysis, analyse, transfer
from cyclegan.arranger.style import DRUM, Style
from cyclegan.arranger.styles import open_style
from cyclegan.data.labelled_sets import lead_sheets
from cyclegan.evaluation.tables import text_table
from cyclegan.formats.midi import write_midi
from cyclegan.models.style_names import style_files
from cyclegan.render.loudness import gated_power, lufs, window_powers
from cyclegan.render.performance import Performance
from cyclegan.render.soundfonts import playing_soundfont
from cyclegan.render.tone_cache import ToneCache
from cyclegan.song.played import MELODY
from cyclegan.song.players import player_parts

# In loudness units beside the melody, while each plays. Those between bass and melody share theirs.
BASS_AIM, INNER_AIM = -4.0, -3.5
DRUM_AIMS = {"jazz": -11.0, "pop": -6.0}
USUAL_LEVEL, HIGHEST_LEVEL, BLOCKS = 100, 127, 32


def aims(style: Style) -> dict[str, float]:
    others = [name for name in style.players if name != MELODY]
    drums = {name: DRUM_AIMS[style.genre] for name in others if style.players[name].is_drums}
    bass = min((line for line in style.lines.values() if line.plays != DRUM), key=lambda line: line.lowest).player
    inner = [name for name in others if name not in {*drums, bass}]
    shared = dict.fromkeys(inner, INNER_AIM - 10 * np.log10(len(inner) or 1))
    return {MELODY: 0.0} | shared | {bass: BASS_AIM} | drums


def measured(style: Style, songs: Sequence[Analysis]) -> dict[str, float]:
    """Medians over the songs' first minute."""
    found, tones = defaultdict(list), ToneCache()
    for song in (transfer(one, style.genre, style=style.name).song for one in songs):
        performance, loudness = Performance(song, playing_soundfont(None), tones), {}
        for name, parts in player_parts(song).items():
            levels = [float(part in parts) for part in range(len(song.parts))]
            if (samples := performance.sound(range(min(performance.blocks, BLOCKS)), levels)).any():
                loudness[name] = lufs(gated_power(window_powers(samples)))
        for name, value in loudness.items():
            found[name].append(value - loudness[MELODY])
    return {name: float(np.median(values)) for name, values in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--split", choices=("train", "val"), default="val")
    parser.add_argument("--songs", type=int, default=10)
    arguments = parser.parse_args()
    sheets = islice(lead_sheets(arguments.labelled, arguments.split), 0, 3 * arguments.songs, 3)
    songs = [analyse(write_midi(sheet.song)) for sheet in sheets]
    rows = [["Style", "Player", "Measured", "Aim", "Level", "Level for the aim"]]
    for style in map(open_style, style_files("shipped")):
        heard, wanted = measured(style, songs), aims(style)
        # A level counts twice, as loudness goes by its square.
        levels = {name: style.players[name].level * 10 ** ((aim - heard[name]) / 40) for name, aim in wanted.items()}
        scale = min(USUAL_LEVEL / levels[MELODY], HIGHEST_LEVEL / max(levels.values()))
        rows += [
            [
                style.name,
                name,
                f"{heard[name]:+.1f}",
                f"{aim:+.1f}",
                f"{style.players[name].level}",
                f"{levels[name] * scale:.0f}",
            ]
            for name, aim in wanted.items()
        ]
    print(text_table(rows))


if __name__ == "__main__":
    main()
