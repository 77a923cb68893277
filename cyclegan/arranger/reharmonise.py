"""Substitutions and approach chords, as many as the dial asks for and the tune agrees with."""

from collections.abc import Iterator

from cyclegan.arranger.chance import share
from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.scales import suits
from cyclegan.song.harmony import Chord, Key, Span

ChordSpan = Span[Chord | None]
# The dial's setting from which each device may appear.
TWO_FIVE, APPROACH, RELATIVE, TRITONE = 0.0, 0.1, 0.3, 0.5


def reharmonised(spans: list[ChordSpan], dial: float, is_jazz: bool, sheet: LeadSheet) -> list[ChordSpan]:
    """Turning the dial up keeps what it had and adds more. A progression that comes again is treated alike."""
    if not dial:
        return spans
    result: list[ChordSpan] = []
    for index, span in enumerate(spans):
        following = spans[index + 1].value if index + 1 < len(spans) else None
        if span.value is None or following is None:
            result.append(span)
            continue
        key = sheet.key_at(span.start)
        reach = dial * (1.6 - 0.6 * share(span.value.transposed(-key.tonic), following.transposed(-key.tonic)))
        options = (
            option
            for threshold, option in _substitutes(span, span.value, following, key, is_jazz, sheet)
            if reach > threshold + 0.3
            and all(
                chord == span.value or suits(chord, sheet.stressed_classes(start, end)) for start, end, chord in option
            )
        )
        result += [Span[Chord | None](*piece) for piece in next(options, [span])]
    return result


def _substitutes(
    span: ChordSpan, chord: Chord, following: Chord, key: Key, is_jazz: bool, sheet: LeadSheet
) -> Iterator[tuple[float, list[tuple[float, float, Chord]]]]:
    """The boldest first."""
    start, end, _ = span
    bar = sheet.grid.beats_per_bar
    unit = bar if end - start >= 2 * bar else bar / 2 if bar % 2 == 0 else 0

    def ending_in(*last: Chord) -> list[tuple[float, float, Chord]]:
        length = unit / len(last) if bar % 2 == 0 and unit == bar else unit
        first = end - length * len(last)
        pieces = [(first + index * length, first + (index + 1) * length, one) for index, one in enumerate(last)]
        return [(start, first, chord), *pieces]

    def on(step: int, quality: str) -> Chord:
        return Chord((following.root + step) % 12, quality, (following.root + step) % 12)

    two = on(2, "hdim7" if following.quality.startswith("min") and key.is_minor else "min7")
    five, tritone = on(7, "7"), on(1, "7")
    can_split = unit and end - start >= 2 * unit
    if chord.root == five.root and chord.quality in ("7", "maj") and (chord.root - key.tonic) % 12:
        if is_jazz and can_split:
            yield TRITONE, [(start, end - unit, two), (end - unit, end, tritone)]
        if is_jazz:
            yield TRITONE + 0.2, [(start, end, tritone)]
        if can_split:
            yield TWO_FIVE, [(start, end - unit, two), (end - unit, end, chord)]
    elif can_split and following.quality in ("maj", "min", "7", "maj7", "min7") and following.root != chord.root:
        if is_jazz and end - start > 2 * unit - 1 and unit == bar and bar % 2 == 0:
            yield APPROACH + 0.1, ending_in(two, five)
        if is_jazz:
            yield TRITONE + 0.1, ending_in(tritone)
        yield APPROACH + 0.3 * (not is_jazz), ending_in(five)
        if (
            chord.quality in ("maj", "maj7")
            and (relative := (chord.root + 9) % 12) in key.scale
            and relative != following.root
        ):
            yield RELATIVE - 0.2 * (not is_jazz), ending_in(Chord(relative, "min", relative))
