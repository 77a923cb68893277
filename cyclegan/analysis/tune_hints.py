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
# By how much the odds rise for a part that is named or sung, for one whose name is suggestive, and for the others.
CERTAIN, SUGGESTED, OUTVOTED = 200.0, 3.0, 0.2


def with_hints(chances: Floats, parts: Ints, song: Song) -> Floats:
    """`chances` and `parts` are by note. A lone track's name is the song's title, and says nothing."""
    if len(np.unique(parts)) < 2:
        return chances
    certain = named_parts(song) or sung_parts(song)
    factors = np.full(len(song.parts), OUTVOTED if certain else 1.0)
    factors[_called(song, LIKELY_NAME)] *= SUGGESTED
    factors[certain] = CERTAIN
    odds = chances * factors[parts]
    return np.asarray(odds / (odds + 1 - chances))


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
