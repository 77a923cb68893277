"""Transfers every corpus song in both directions that apply, and checks that only pitched notes changed."""

import sys

import numpy as np

from benchmarks.songs import corpus_parser, read_songs
from cyclegan import transfer
from cyclegan.formats.midi import read_midi
from cyclegan.gan.roll import in_model_range
from cyclegan.models.catalogue import GENRES
from cyclegan.song.song import Song


def all_but_pitched_notes(song: Song) -> tuple[object, ...]:
    notes = song.notes[~in_model_range(song)]
    channels = np.array([part.channel for part in song.parts])[notes["part"]].tolist()
    others = sorted(zip(channels, notes[["start", "end", "pitch", "velocity"]].tolist(), strict=True))
    return (
        song.ticks_per_beat,
        others,
        [(event.track, event.tick, event.data) for event in song.events if event.data[0] >= 0xA0],
    )


def main() -> int:
    transfers, faults, ratios = 0, 0, []
    for listed, song in read_songs(corpus_parser(__doc__, "all").parse_args()):
        for target in sorted(set(GENRES) - {listed.genre}):
            written = read_midi(transfer(song, target, source=listed.genre, plain=True).midi)
            with_rules = read_midi(transfer(song, target, source=listed.genre, band="ensemble").midi)
            transfers += 1
            ratios.append(in_model_range(written).sum() / in_model_range(song).sum())
            if (
                all_but_pitched_notes(written) != all_but_pitched_notes(song)
                or not ratios[-1]
                or not in_model_range(with_rules).any()
            ):
                faults += 1
                print(f"FAULT: {listed.file} to {target}", flush=True)
    print(f"{transfers} transfers, {faults} faults; notes after over before: {min(ratios):.2f} to {max(ratios):.2f}")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
