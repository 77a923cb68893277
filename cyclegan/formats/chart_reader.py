"""A text chart, laid on a song's bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from cyclegan.errors import CycleganError
from cyclegan.formats.chart_text import HOLD, SAME_BAR, Bar, ChartBars
from cyclegan.formats.symbols import read_symbol
from cyclegan.song.grid import Grid
from cyclegan.song.harmony import Chord, Span
from cyclegan.song.song import Song

MOST_GAPS_NAMED = 6


@dataclass(frozen=True)
class Chart:
    chords: tuple[Span[Chord | None], ...]  # with gaps, where it leaves bars out
    warnings: tuple[str, ...]


def read_chart(text: str, song: Song, grid: Grid) -> Chart:
    try:
        return laid_on(text, grid, grid.bars_in(song))
    except CycleganError as error:
        raise CycleganError(f"{song.name}: {error}") from None


def laid_on(text: str, grid: Grid, count: int) -> Chart:
    written = ChartBars(count)
    try:
        written.read(text)
    except CycleganError:
        _spans(written.bars[:count], grid)  # A stray word that was counted as a bar is the better thing to name.
        raise
    if not any(bars := written.bars):
        raise CycleganError("the chart has no bars; write them like | C | Am7 | Dm7 G7 |.")
    if grid.pickup_beats and not written.is_numbered and len(bars) < count:
        bars = [None, *bars]
    skipped = [index + 1 for index in range(count) if index >= len(bars) or bars[index] is None]
    warning = f"The chart leaves out {_bar_names(skipped)} of {count}; the chords found there stay."
    return Chart(_spans(bars, grid), (warning,) * bool(skipped))


def _spans(bars: Sequence[Bar | None], grid: Grid) -> tuple[Span[Chord | None], ...]:
    spans: list[Span[Chord | None]] = []
    before: tuple[str, ...] = ()
    for index, bar in enumerate(bars):
        if bar is None:
            before = ()
            continue
        start, end = grid.bar_beats[index : index + 2].tolist()
        words = before if bar.words == (SAME_BAR,) else bar.words
        try:
            if bar.meter and Fraction(*bar.meter) != Fraction(*grid.meters[index]):
                raise CycleganError(f"the song is in {grid.meters[index]} here; correct the chart's meter or the grid.")
            if not before and (not words or words[0] in (HOLD, SAME_BAR)):
                raise CycleganError("there is no chord before it to repeat.")
            changes = _changes(words, end - start, spans[-1].value if spans else None)
        except CycleganError as error:
            raise CycleganError(f"in bar {index + 1} of the chart, {error}") from None
        ends = [*list(changes)[1:], end - start]
        spans += [Span(start + at, start + until, changes[at]) for at, until in zip(changes, ends, strict=True)]
        before = words
    return tuple(spans)


def _changes(words: Sequence[str], beats: int, held: Chord | None) -> dict[int, Chord | None]:
    """By beat of the bar. Words share it evenly; where bare chords cannot, the first ones get the spare beats."""
    chords = {index: read_symbol(word) for index, word in enumerate(words) if word not in (HOLD, SAME_BAR)}
    if all(index * beats % len(words) == 0 for index in chords):
        return {0: held} | {index * beats // len(words): chord for index, chord in chords.items()}
    if len(chords) == len(words) < beats:
        each, spare = divmod(beats, len(words))
        return {index * each + min(index, spare): chord for index, chord in chords.items()}
    room = "1 beat" if beats == 1 else f"{beats} beats"
    raise CycleganError(f"{len(words)} chords and slashes do not fit its {room}; chords change on beats.")


def _bar_names(numbers: Sequence[int]) -> str:
    runs = [[bar for _, bar in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MOST_GAPS_NAMED]]
    return f"bar{'s' * (len(numbers) > 1)} {', '.join(names)}{' and more' * (len(runs) > MOST_GAPS_NAMED)}"
