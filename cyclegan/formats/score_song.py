"""A written score as a song: repeats played, ties joined, and each verse sung in its turn."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from cyclegan.errors import CycleganError
from cyclegan.formats.assembly import Track, assembled, block_chords
from cyclegan.formats.midi import MOST_BEATS, TOO_LONG
from cyclegan.formats.repeats import playing_order
from cyclegan.formats.score_reader import TICKS, VELOCITIES, Written, WrittenBar, WrittenNote, read_written
from cyclegan.formats.smf import MOST_NOTES
from cyclegan.song.grid import STEPS_PER_BAR, Meter, beat_steps
from cyclegan.song.harmony import Chord, Key
from cyclegan.song.song import LYRIC, Song
from cyclegan.song.sounding import SUSTAIN
from cyclegan.song.stated import Stated

STEP = TICKS // 4
USUAL_BPM, LONGEST_BAR_STEPS = 110, 255
ONE_LINE_SHARE = 0.7  # of notes that are struck alone, in a lead sheet's tune


class Placed(NamedTuple):
    """A bar, at one of the times that it is played."""

    index_written: int
    bar: WrittenBar
    start: int
    end: int
    meter: Meter


def read_score(data: bytes, name: str) -> Song:
    written = read_written(data)
    short = [_length(bar, meter) < _full(meter) for bar, meter in zip(written.bars, _meters(written), strict=True)]
    placed = laid_out(written, playing_order([bar.signs for bar in written.bars], short))
    notes, chords = tied_notes(placed), chord_changes(placed)
    tracks = _tracks(written, placed, notes)
    pitched = [number for number, track in enumerate(tracks, 1) if not track.is_drums]
    tune: tuple[int, ...] | None = None
    if chords and len(pitched) <= 1 and all(_is_one_line(tracks[number - 1]) for number in pitched):
        tracks.append(block_chords(chords, [*(one.start for one in placed), placed[-1].end]))
        tune = tuple(pitched)
    keys = key_changes(written, placed, notes, chords)
    stated = Stated(data, written.title, written.composer, tuple(chords.items()), tuple(keys.items()), tune)
    return assembled(name, tracks, time_signatures(placed), tempo_changes(written, placed), stated)


def laid_out(written: Written, order: Iterable[int]) -> list[Placed]:
    """A pickup starts late by as much as makes it whole beats."""
    placed: list[Placed] = []
    meters, tick, events = _meters(written), 0, 0
    for index in order:
        bar, meter = written.bars[index], meters[index]
        length = _length(bar, meter)
        if not placed and length < _full(meter):
            tick = -length % (beat_steps(meter)[0] * STEP)
        placed.append(Placed(index, bar, tick, tick + length, meter))
        tick += length
        marks = bar.notes, bar.chords, bar.tempos, bar.pedals, *bar.velocities.values(), *bar.lyrics.values()
        events += len(written.parts) + sum(map(len, marks))
        if tick > MOST_BEATS * TICKS or events > MOST_NOTES:
            raise CycleganError(TOO_LONG)
    if not placed:
        raise CycleganError("the score has no bars")
    return placed


def time_signatures(placed: Sequence[Placed]) -> dict[int, Meter]:
    """A bar that a repeat sign cuts in two is one. Any other of an odd length, but the last, has its own meter."""
    bars: list[tuple[int, int, Meter]] = []
    for one in placed:
        if len(bars) > 1 and bars[-1][2] == one.meter and one.end - bars[-1][0] <= _full(one.meter):
            bars[-1] = bars[-1][0], one.end, one.meter
        else:
            bars.append((one.start if bars else 0, one.end, one.meter))
    signatures: dict[int, Meter] = {}
    for start, end, meter in bars:
        steps = max(end - start, _full(meter) * (end == placed[-1].end)) // STEP
        if steps > LONGEST_BAR_STEPS:
            raise CycleganError(f"a bar of the score is longer than {LONGEST_BAR_STEPS // 4} beats")
        actual = Meter.of_steps(steps, meter.denominator if meter.denominator in (1, 2, 4, 8, 16) else 4)
        if actual != next(reversed(signatures.values()), None):
            signatures[start] = actual
    return signatures


def tied_notes(placed: Sequence[Placed]) -> list[WrittenNote]:
    notes: list[WrittenNote] = []
    tied: dict[tuple[int, int, int], int] = {}
    for one in placed:
        for note in sorted(one.bar.notes):
            start, end = one.start + note.start, one.start + note.end
            index = tied.pop((start, note.pitch, note.part), len(notes))
            if index < len(notes):
                notes[index] = notes[index]._replace(end=end)
            else:
                notes.append(note._replace(start=start, end=end))
            if note.is_tied:
                tied[end, note.pitch, note.part] = index
    return notes


def chord_changes(placed: Sequence[Placed]) -> dict[int, Chord | None]:
    if not any(chord for one in placed for chord in one.bar.chords.values()):
        return {}
    bars = {one.index_written: one.bar for one in placed}
    written = [bars[index].chords if index in bars else {} for index in range(max(bars) + 1)]
    return _in_force(written, placed, None)


def tempo_changes(written: Written, placed: Sequence[Placed]) -> dict[int, float]:
    first = next((bpm for bar in written.bars for bpm in bar.tempos.values()), USUAL_BPM)
    return _in_force([bar.tempos for bar in written.bars], placed, first)


def key_changes(
    written: Written, placed: Sequence[Placed], notes: Sequence[WrittenNote], chords: Mapping[int, Chord | None]
) -> dict[int, Key]:
    """Programs call every signature major, so how a passage ends says which of its two keys it is in."""
    first = next((bar.signature for bar in written.bars if bar.signature), None)
    if first is None:
        return {}
    signatures = _in_force([{0: bar.signature} if bar.signature else {} for bar in written.bars], placed, first)
    roots = [(tick, chord.root) for tick, chord in chords.items() if chord] or _bass_line(placed, notes)
    keys = {}
    for start, end in pairwise([*signatures, placed[-1].end]):
        sharps, is_minor = signatures[start]
        last = bisect_left(roots, (end,)) - 1
        is_minor |= last >= 0 and roots[last][1] == Key.of_signature(sharps, True).tonic
        keys[start] = Key.of_signature(sharps, is_minor)
    return keys


def _bass_line(placed: Sequence[Placed], notes: Sequence[WrittenNote]) -> list[tuple[int, int]]:
    """Each bar's lowest note or, of a single line, every note."""
    pitched, starts = [note for note in notes if not note.is_drum], [one.start for one in placed]
    if all(earlier.end <= later.start for earlier, later in pairwise(pitched)):
        return [(note.start, note.pitch % 12) for note in pitched]
    by_height = sorted(pitched, key=lambda note: -note.pitch)
    return sorted({starts[bisect_right(starts, note.start) - 1]: note.pitch % 12 for note in by_height}.items())


def _in_force[Value](marks: Sequence[Mapping[int, Value]], placed: Sequence[Placed], first: Value) -> dict[int, Value]:
    """The changes of something that holds until its next mark. After a jump it is what it was at that place."""
    at_start = [first]
    for bar in marks:
        at_start.append(bar[max(bar)] if bar else at_start[-1])
    changes: dict[int, Value] = {}
    for one in placed:
        for tick, value in sorted({0: at_start[one.index_written], **marks[one.index_written]}.items()):
            if not changes:
                changes[0] = value
            elif value != next(reversed(changes.values())) and one.start + tick < one.end:
                changes[one.start + tick] = value
    return changes


def _tracks(written: Written, placed: Sequence[Placed], notes: Sequence[WrittenNote]) -> list[Track]:
    by_player: dict[tuple[int, bool], list[WrittenNote]] = {}
    for note in notes:
        by_player.setdefault((note.part, note.is_drum), []).append(note)
    singer = Counter(part for bar in written.bars for part in bar.lyrics).most_common(1)
    tracks = []
    for (part, is_drums), own in sorted(by_player.items()):
        name, program = written.parts[part]
        track = Track(name, 0 if is_drums else program, is_drums)
        levels = _in_force([bar.velocities.get(part, {}) for bar in written.bars], placed, VELOCITIES["mf"])
        track.notes = list(_struck(own, _lookup(levels)))
        track.events = [
            (one.start + tick, bytes((0xB0, SUSTAIN, 127 * is_down)))
            for one in placed
            for pedalled, tick, is_down in one.bar.pedals
            if pedalled == part and one.start + tick <= one.end
        ]
        if singer and singer[0][0] == part:
            track.events += _lyrics(placed, part)
        tracks.append(track)
    return tracks


def _lookup(changes: Mapping[int, int]) -> Callable[[int], int]:
    ticks = list(changes)
    return lambda tick: changes[ticks[bisect_right(ticks, tick) - 1]]


def _struck(notes: Sequence[WrittenNote], velocity: Callable[[int], int]) -> Iterator[tuple[int, int, int, int]]:
    """Two voices on one key are one note, which ends when it is struck again."""
    ordered = sorted(notes, key=lambda note: (note.pitch, note.start, note.end))
    for note, following in zip(ordered, [*ordered[1:], None], strict=True):
        end = min(note.end, following.start) if following and following.pitch == note.pitch else note.end
        if end > note.start:
            yield note.start, end, note.pitch, velocity(note.start)


def _lyrics(placed: Sequence[Placed], part: int) -> Iterator[tuple[int, bytes]]:
    turns: Counter[int] = Counter()
    for one in placed:
        if verses := one.bar.lyrics.get(part):
            verse = verses[sorted(verses)[turns[one.index_written] % len(verses)]]
            yield from ((one.start + tick, LYRIC + text.encode()) for tick, text in verse.items())
        turns[one.index_written] += 1


def _is_one_line(track: Track) -> bool:
    starts = Counter(note[0] for note in track.notes)
    overlaps = sum(earlier[1] > later[0] > earlier[0] for earlier, later in pairwise(sorted(track.notes)))
    return sum(count == 1 for count in starts.values()) - overlaps >= ONE_LINE_SHARE * len(starts)


def _meters(written: Written) -> list[Meter]:
    meters = [Meter(4, 4)]
    for bar in written.bars:
        meters.append(bar.meter or meters[-1])
    return meters[1:]


def _full(meter: Meter) -> int:
    return max(round(meter.numerator * STEPS_PER_BAR / meter.denominator), 1) * STEP


def _length(bar: WrittenBar, meter: Meter) -> int:
    """In whole sixteenths. Tuplets that were rounded make no odd bar."""
    if not bar.filled or abs(bar.filled - _full(meter)) < STEP:
        return _full(meter)
    return -(-bar.filled // STEP) * STEP
