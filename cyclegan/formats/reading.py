"""Any file that can be a song: MIDI, a MusicXML score, or a text chart."""

from pathlib import Path, PurePath

from cyclegan.errors import CycleganError
from cyclegan.formats import chart_song, midi, score_file
from cyclegan.formats.score_song import read_score
from cyclegan.song.song import Song

SUFFIXES = (*midi.SUFFIXES, *score_file.SUFFIXES)  # of the files that count in a folder or zip
NOT_A_SONG = "not a MIDI file or a MusicXML score"
AUDIO = (".wav", ".mp3", ".flac", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff", ".wma")
TO_EXPORT = {
    **dict.fromkeys((".mscz", ".mscx"), score_file.FROM_MUSESCORE),
    **dict.fromkeys(
        (".sib", ".mus", ".musx", ".dorico", ".gp", ".gp5", ".gpx"),
        "this is a notation program's own format; export it from there as MusicXML",
    ),
    ".pdf": "a PDF is only a picture of the notes; export MusicXML or MIDI from the program that made it",
    **dict.fromkeys(AUDIO, "this is audio, which has no notes to read; export MIDI or MusicXML from where it was made"),
}


def is_song_name(name: str) -> bool:
    """Leaves out hidden files, such as the `._song.mid` that macOS puts beside each file of a zip."""
    return name.lower().endswith(SUFFIXES) and not Path(name).name.startswith(".")


def read_song_file(path: Path) -> Song:
    return read_song(midi.file_bytes(path), path.name)


def read_song(data: bytes, name: str = "song.mid") -> Song:
    """MIDI and MusicXML are known by their contents too, and a chart by its name alone."""
    suffix = PurePath(name).suffix.lower()
    with midi.naming(name):
        if data.startswith(b"MThd") or not data:
            return midi.song_of_midi(data, name)
        if advice := TO_EXPORT.get(".pdf" if data.startswith(b"%PDF") else suffix):
            raise CycleganError(advice)
        midi.check_size(data)
        if suffix in score_file.SUFFIXES or score_file.looks_like_score(data):
            return read_score(data, name)
        if suffix in chart_song.SUFFIXES:
            return chart_song.read_chart_alone(data, name)
        return midi.song_of_midi(data, name)


def song_bytes(song: Song) -> bytes:
    """What `read_song` makes the same song of."""
    return song.stated.file if song.stated else midi.write_midi(song)
