"""What a file says outright about its tune: in a track's name, or by the timing of its lyrics."""

import re

import numpy as np

from cyclegan.song.song import Floats, Ints, Song

TUNE_NAME = re.compile(
    r"m[eé]lod|vocal|\bvox\b|\bcanto\b|\bgesang\b|\bsinger\b|\blead ?voc|^voice$|^soprano$", re.IGNORECASE
)
BACKING_NAME = re.compile(
    r"back|harm|bass|\bbg|\bbk|\bb\.? ?v|choir|chorus|echo|counter|contr|delay|\bsub|2nd|second|tom|melodica|ooh|aah",
    re.IGNORECASE,
)
LIKELY_NAME = re.compile(r"\blead\b|\bsolo\b|\bvoice\b|\btune\b|\btheme\b", re.IGNORECASE)
LYRICS = (b"\xff\x05", b"\xff\x01")  # Karaoke files put them in text events.
FEWEST_SYLLABLES, LEAST_AGREEMENT, SAME_TIME_BEATS = 30, 0.7, 0.1
SUGGESTED = 3.0  # by how much a suggestive name raises the odds
# The least chance of a part that is named or sung, and the most that the others then have.
CERTAIN, OUTVOTED = 0.85, 0.55


def with_hints(chances: Floats, parts: Ints, song: Song) -> Floats:
    """`chances` and `parts` are by note. A lone track's name is the song's title, and says nothing."""
    if len(np.unique(parts)) < 2:
        return chances
    odds = chances * np.where(np.isin(parts, _called(song, LIKELY_NAME)), SUGGESTED, 1)
    chances = odds / (odds + 1 - chances)
    is_certain = np.isin(parts, named_parts(song) or sung_parts(song))
    if not is_certain.any():
        return np.asarray(chances)
    return np.where(is_certain, CERTAIN + (1 - CERTAIN) * chances, OUTVOTED * chances)


def named_parts(song: Song) -> list[int]:
    return _called(song, TUNE_NAME)


def _called(song: Song, pattern: re.Pattern[str]) -> list[int]:
    return [
        index
        for index, part in enumerate(song.parts)
        if part.kind == "pitched" and pattern.search(part.name) and not BACKING_NAME.search(part.name)
    ]


def sung_parts(song: Song) -> list[int]:
    """The one whose notes start with the syllables, if there is one."""
    syllables = np.unique([event.tick for event in song.events if event.data[:2] in LYRICS and event.data[2:].strip()])
    if len(syllables) < FEWEST_SYLLABLES:
        return []
    agreement, slack = np.zeros(len(song.parts)), SAME_TIME_BEATS * song.ticks_per_beat
    for index, part in enumerate(song.parts):
        if part.kind == "pitched":
            starts = np.sort(song.notes["start"][song.instruments[song.notes["part"]] == index])
            met = np.searchsorted(starts, syllables + slack) > np.searchsorted(starts, syllables - slack)
            agreement[index] = 2 * met.sum() / (len(starts) + len(syllables))
    return [int(agreement.argmax())] if agreement.max() >= LEAST_AGREEMENT else []
