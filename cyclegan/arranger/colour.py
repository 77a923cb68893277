"""Gives the chords the genre's accent: sevenths for jazz, plain triads for classical music."""

from dataclasses import replace

from cyclegan.arranger.lead_sheet import LeadSheet
from cyclegan.arranger.scales import suits
from cyclegan.song.harmony import NINE, SEVENTH, SIXTH, Chord, Key, Span

AS_TRIADS = {"maj7": "maj", "min7": "min", "minmaj7": "min", "aug7": "aug"}
FIFTH_DOWN = 5


def coloured(spans: list[Span[Chord | None]], harmony: str, sheet: LeadSheet) -> list[Span[Chord | None]]:
    result = []
    for index, (start, end, chord) in enumerate(spans):
        following = spans[index + 1].value if index + 1 < len(spans) else None
        if chord and harmony == "sevenths":
            chord = _with_seventh(chord, following, sheet.key_at(start), sheet.stressed_classes(start, end))
        elif chord and harmony == "triads":
            chord = _plain(chord, sheet.key_at(start), sheet.stressed_classes(start, end))
        result.append(Span(start, end, chord))
    return result


def _with_seventh(chord: Chord, following: Chord | None, key: Key, tune: frozenset[int]) -> Chord:
    """By the chord's place in the key and where it goes, unless the tune rules that out."""
    if chord.added:
        return chord
    degree = (chord.root - key.tonic) % 12
    falls_a_fifth = following is not None and (following.root - chord.root) % 12 == FIFTH_DOWN
    sixth = replace(chord, added=(SIXTH,))

    def as_a(quality: str) -> Chord:
        return replace(chord, quality=quality)

    match chord.quality:
        case "maj":
            is_dominant = (chord.root + 10) % 12 in key.scale and (degree == 7 or falls_a_fifth or not key.is_minor)
            options = [as_a("7"), sixth] if is_dominant else [as_a("maj7"), sixth, as_a("7")]
            if (chord.bass - chord.root) % 12 in (9, 10, 11):
                options = []
        case "min":
            is_at_rest = (degree == 0 or (degree == 5 and not key.is_minor)) and not falls_a_fifth
            options = [replace(chord, added=(NINE,)), sixth] if is_at_rest else [as_a("min7"), sixth]
            options = options[::-1] if is_at_rest and (chord.root + SIXTH) % 12 in key.scale else options
        case "dim":
            options = [as_a("hdim7"), as_a("dim7")][:: 1 if falls_a_fifth else -1]
        case "aug":
            options = [as_a("aug7")] * falls_a_fifth
        case "sus4":
            options = [replace(chord, added=(SEVENTH,))]
        case "sus2":
            options = [replace(chord, quality="maj" if (chord.root + 4) % 12 in key.scale else "min", added=(NINE,))]
        case _:
            options = []
    # Only the new note is on trial: the tune may well lean on the triad itself.
    leaning = frozenset(tone for tone in tune if not suits(chord, frozenset([tone])))
    return next((option for option in options if suits(option, tune - leaning)), chord)


def _plain(chord: Chord, key: Key, tune: frozenset[int]) -> Chord:
    """Dominant and diminished sevenths are classical too. A suspension is left for the tune to make."""
    quality = AS_TRIADS.get(chord.quality, chord.quality)
    if quality == "sus2" or (quality == "sus4" and (chord.root + 5) % 12 not in tune):
        quality = "maj" if (chord.root + 4) % 12 in key.scale or (chord.root - key.tonic) % 12 == 7 else "min"
    return Chord(chord.root, quality, chord.bass, tuple(step for step in chord.added if step < SIXTH))
