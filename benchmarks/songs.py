"""Corpus songs for the benchmarks, from the folder that `python -m cyclegan corpus` fills."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from cyclegan.data.corpus import CorpusSong, corpus_songs
from cyclegan.files import user_folder
from cyclegan.formats.midi import read_file
from cyclegan.song.song import Song


def corpus_parser(description: str | None, split: str = "val") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpus", type=Path, default=user_folder("corpus"))
    parser.add_argument("--split", default=split, choices=("train", "val", "test", "all"))
    return parser


def read_songs(
    arguments: argparse.Namespace, genre: str | None = None, every: int = 1
) -> Iterator[tuple[CorpusSong, Song]]:
    chosen = [one for one in corpus_songs() if arguments.split in ("all", one.split) and genre in (None, one.genre)]
    for listed in chosen[::every]:
        yield listed, read_file(listed.location(arguments.corpus))


def labelled_parser(description: str | None) -> argparse.ArgumentParser:
    parser = corpus_parser(description)
    parser.add_argument("labelled", type=Path, help="the folder of labelled sets that docs/analysis.md describes")
    return parser


def repeated(song: Song, times: int) -> Song:
    period = -(-song.end_tick // (4 * song.ticks_per_beat)) * 4 * song.ticks_per_beat
    notes = np.tile(song.notes, times)
    for edge in ("start", "end"):
        notes[edge] += np.repeat(np.arange(times) * period, len(song.notes))
    events = tuple(
        event._replace(tick=event.tick + turn * period)
        for turn in range(times)
        for event in song.events
        if event.tick < period
    )
    return replace(song, notes=notes, events=events)
