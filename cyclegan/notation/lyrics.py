"""A song's lyrics, from its events to the notes that they are sung on."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from cyclegan.analysis.tune_hints import FEWEST_SYLLABLES
from cyclegan.notation.timeline import EIGHTH, Timeline
from cyclegan.song.grid import Grid
from cyclegan.song.song import LYRIC, TEXT, Song, decoded


class Syllable(NamedTuple):
    time: float
    text: str
    runs_on: bool  # into the next


def syllables(song: Song, grid: Grid, timeline: Timeline) -> list[Syllable]:
    """A file marks the ends of its words with spaces, or their insides with hyphens."""
    events = song.meta_events(LYRIC)
    if not events:  # Karaoke files have them as text, with headings after an @.
        events = [event for event in song.meta_events(TEXT) if event.tick and event.data[2:3] not in b"@%"]
        if len({event.tick for event in events}) < FEWEST_SYLLABLES:
            return []
    joined = decoded(b"\n".join(re.sub(rb"[\r\n]", b" ", event.data[2:]) for event in events))
    texts = re.sub(r"(?m)^ *[/\\]+|[/\\]+ *$", " ", joined).split("\n")  # which are karaoke's line ends
    has_spaces = sum(text != text.strip() for text in texts) > len(texts) / 3
    times = map(timeline.time_of, grid.in_beats([event.tick for event in events]).tolist())
    return [
        Syllable(time, word, text.rstrip().endswith("-") or (has_spaces and " " not in text[-1:] + following[:1]))
        for time, text, following in zip(times, texts, [*texts[1:], " "], strict=False)
        if (word := text.strip(" -_"))
    ]


def sung(words: Sequence[Syllable], starts: Sequence[int]) -> dict[int, tuple[str, str]]:
    """By the start of its note: each syllable, and its place in its word as MusicXML calls it."""
    on_notes: dict[int, Syllable] = {}
    for word in words:
        after = bisect_left(starts, word.time)
        # Swing plays an eighth later than it is written.
        near = [(abs(start + 1 - word.time), start) for start in starts[max(after - 1, 0) : after + 1]]
        if near and min(near)[0] <= EIGHTH:
            before = on_notes.get(start := min(near)[1])
            on_notes[start] = (
                word._replace(text=before.text + " " * (not before.runs_on) + word.text) if before else word
            )
    places = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}
    follows = [False, *(word.runs_on for word in on_notes.values())]
    return {
        start: (word.text, places[is_inside, word.runs_on])
        for (start, word), is_inside in zip(on_notes.items(), follows, strict=False)
    }
