"""A voice's bar as note values: tied so that the beat shows, with its tuplets and beams."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from cyclegan.notation.timeline import DOTTED_QUARTER, EIGHTH, QUARTER, SIXTEENTH, Bar
from cyclegan.notation.voices import Stack

# By length, longest first: the name, the dots and the beams.
VALUES = {
    144: ("whole", 1, 0),
    96: ("whole", 0, 0),
    72: ("half", 1, 0),
    48: ("half", 0, 0),
    36: ("quarter", 1, 0),
    24: ("quarter", 0, 0),
    18: ("eighth", 1, 1),
    12: ("eighth", 0, 1),
    9: ("16th", 1, 2),
    6: ("16th", 0, 2),
    3: ("32nd", 0, 3),
}
TRIPLET_LENGTHS = (32, 16, 12, 8, 4)

Span = tuple[int, int]


@dataclass
class Value:
    start: int
    end: int
    stack: Stack | None  # None is a rest
    tuplet: Span | None  # the one that it is in
    beams: list[str] = field(default_factory=list)

    @property
    def look(self) -> tuple[str, int, int]:
        return VALUES[(self.end - self.start) * (3 if self.tuplet else 2) // 2]


def bar_values(stacks: Sequence[Stack], bar: Bar) -> list[Value]:
    """`stacks` are those that sound in the bar."""
    spans: list[tuple[int, int, Stack | None]] = []
    at = bar.start
    for stack in stacks:
        spans.append((at, max(stack.start, at), None))
        spans.append((max(stack.start, at), at := min(stack.end, bar.end), stack))
    spans.append((at, bar.end, None))
    tuplets = _tuplets({start for start, _, _ in spans}, bar)
    values = [value for start, end, stack in spans for value in _split(start, end, stack, bar, tuplets)]
    _beam(values, bar)
    return values


def _tuplets(edges: set[int], bar: Bar) -> list[Span]:
    beats = [(start, end) for start, end in pairwise(bar.beats) if any(start < at < end and at % 3 for at in edges)]
    tuplets: list[Span] = []
    for start, end in beats:
        first = tuplets[-1][0] if tuplets else start
        if end - first == 2 * QUARTER and {at - first for at in edges if first < at < end} == {16, 32}:
            tuplets[-1] = first, end
        else:
            tuplets.append((start, end))
    return tuplets


def _split(start: int, end: int, stack: Stack | None, bar: Bar, tuplets: Sequence[Span]) -> Iterator[Value]:
    while start < end:
        tuplet = next((span for span in tuplets if span[0] <= start < span[1]), None)
        if tuplet:
            length = next(one for one in TRIPLET_LENGTHS if start + one <= min(end, tuplet[1]))
        else:
            limit = min([end, *(first for first, _ in tuplets if first > start)])
            length = next(one for one in VALUES if start + one <= limit and _reads_well(start, one, not stack, bar))
        yield Value(start, start + length, stack, tuplet)
        start += length


def _reads_well(start: int, length: int, is_rest: bool, bar: Bar) -> bool:
    end = start + length
    first, last = next((first, last) for first, last in pairwise(bar.beats) if start < last)
    is_compound = last - first == DOTTED_QUARTER
    if end <= last:
        if is_rest:
            return length == last - first or (length in (3, 6, 12, 24) and (start - first) % length == 0)
        return length < QUARTER or (start - first) % EIGHTH == 0 if (start - first) % SIXTEENTH == 0 else length <= 9
    # A pickup's beats count back from the bar line.
    count = round(4 * QUARTER * bar.meter.numerator / bar.meter.denominator / (last - first))
    origin = bar.end - 4 * QUARTER * bar.meter.numerator // bar.meter.denominator
    middle = (origin + bar.end) // 2 if count % 2 == 0 and count > 2 else origin
    hides_middle = origin < start < middle < end
    if start == first and end in bar.beats:
        if is_rest:
            return (
                count % 2 == 0
                and (start - origin) % length == 0
                and (start == origin or not hides_middle)
                and (end <= middle or start >= middle)
            )
        return not hides_middle or (count == 4 and not is_compound)
    if is_rest or is_compound or hides_middle or start == origin < middle < end:
        return False
    if start == first:
        return length == DOTTED_QUARTER
    return start - first == EIGHTH and length in (QUARTER, DOTTED_QUARTER)


def _beam(values: Sequence[Value], bar: Bar) -> None:
    """By the beat, but four plain eighths in half a bar of four beats share one."""
    groups = list(pairwise(bar.beats))
    if bar.meter in ((4, 4), (2, 2)) and not bar.is_short:
        for half in (1, 0):
            start, end = bar.beats[2 * half], bar.beats[2 * half + 2]
            inside = [value for value in values if start <= value.start < end]
            if len(inside) == 4 and all(value.stack and value.end - value.start == EIGHTH for value in inside):
                groups[2 * half : 2 * half + 2] = [(start, end)]
    for start, end in groups:
        inside = [value for value in values if start <= value.start < end]
        for is_beamed, run in groupby(inside, lambda value: bool(value.stack and value.look[2])):
            if is_beamed and len(beamed := list(run)) > 1:
                _join(beamed)


def _join(run: Sequence[Value]) -> None:
    counts = [0, *(value.look[2] for value in run), 0]
    for index, value in enumerate(run):
        before, own, after = counts[index : index + 3]
        hook = "backward hook" if before else "forward hook"
        names = {(True, True): "continue", (True, False): "end", (False, True): "begin", (False, False): hook}
        value.beams = [names[before >= level, after >= level] for level in range(1, own + 1)]
