"""The obvious pipeline: pretty_midi, the paper's generator in eager PyTorch, and the `fluidsynth` command twice.

Run as a script, it is the baseline for the command line: `python -m benchmarks.baseline SONG OUT.mid`.
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pretty_midi
import torch
from numpy.typing import NDArray

from cyclegan.gan.paper import PaperGenerator
from cyclegan.gan.roll import roll_notes, with_onsets


def make_midi(generator: PaperGenerator, song: Path, out: Path) -> None:
    midi = pretty_midi.PrettyMIDI(str(song))
    beats = midi.get_beats()
    times = np.interp(np.arange(4 * len(beats) - 3) / 4, np.arange(len(beats)), beats)
    roll = np.zeros((-(-len(times) // 64) * 64, 84), np.float32)
    for instrument in (instrument for instrument in midi.instruments if not instrument.is_drum):
        for note in (note for note in instrument.notes if 24 <= note.pitch < 108):
            start, end = np.searchsorted(times, (note.start, note.end))
            roll[start : max(end, start + 1), note.pitch - 24] = 1
    run_model(generator, roll)
    # Untrained weights cost the same time but give noise, which would be unfairly slow to play. So the input stands in.
    result, piano = pretty_midi.PrettyMIDI(), pretty_midi.Instrument(0)
    for first, last, column in zip(*roll_notes(with_onsets(roll[: len(times) - 1] > 0)), strict=True):
        piano.notes.append(pretty_midi.Note(100, int(column) + 24, times[first], times[last]))
    result.instruments.append(piano)
    result.write(str(out))


@torch.no_grad()
def run_model(generator: PaperGenerator, roll: NDArray[np.float32]) -> None:
    for phrases in torch.from_numpy(roll).view(-1, 1, 64, 84).split(16):
        generator(phrases)


def make_audio(songs: Sequence[Path], soundfont: Path) -> None:
    for song in songs:
        command = ["fluidsynth", "-niq", "-F", str(song.with_suffix(".wav")), str(soundfont), str(song)]
        subprocess.run(command, check=True, capture_output=True)


if __name__ == "__main__":
    make_midi(PaperGenerator().eval(), *map(Path, sys.argv[1:3]))
