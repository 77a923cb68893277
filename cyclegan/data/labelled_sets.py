"""The labelled sets, from a folder laid out as docs/analysis.md describes. Roman numerals need music21."""

from pathlib import Path

from cyclegan.data.corpus import corpus_songs
from cyclegan.data.labelled import Labelled
from cyclegan.data.pop909 import read_chord_song
from cyclegan.data.scores import read_analysed_score, read_lead_sheet
from cyclegan.formats.midi import read_file

TERMS = {
    "pop909-cl": "POP909-CL, Yao, Chen, Dubnov and Berg-Kirkpatrick 2025; MIT",
    "pop909-melody": "POP909, Wang et al. 2020; MIT",
    "when-in-rome": "When in Rome, Gotham et al.; CC BY-SA 4.0, with some analyses for non-commercial use only",
    "openewld": "OpenEWLD, Simonetta 2018; MIT",
}


def lead_sheets(folder: Path, split: str) -> list[Labelled]:
    return [read_lead_sheet(path) for path in sorted((folder / "openewld" / split).glob("*.mxl"))]


def analysed_scores(folder: Path, split: str) -> list[Labelled]:
    return [read_analysed_score(path) for path in sorted((folder / "when-in-rome" / split).glob("*.mxl"))]


def pop_piano_songs(folder: Path, corpus: Path, split: str) -> list[Labelled]:
    originals = {path.name: path for path in (folder / "pop909-melody").glob("*/*.mid")}
    originals |= {Path(song.path).name: song.location(corpus) for song in corpus_songs() if "POP909" in song.repo}
    return [
        read_chord_song(path, read_file(originals[path.name]) if path.name in originals else None)
        for path in sorted((folder / "pop909-cl" / split).glob("*.mid"))
    ]
