"""Where the bars, beats and sixteenths of a song are."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cyclegan.song.song import METER, Floats, Ints, Mask, Song

STEPS_PER_BEAT, STEPS_PER_BAR, COMPOUND_BEAT_STEPS = 4, 16, 6

Origin = Literal["file", "shifted", "tracked", "adjusted"]
ORIGINS = {
    "file": "The grid is the file's own.",
    "shifted": "The grid is a guess: the file's bar lines did not fit the music, so they were moved.",
    "tracked": "The grid is a guess: the file's tempo does not fit the music, so the beat was tracked.",
    "adjusted": "The grid is as you corrected it.",
}


class Meter(NamedTuple):
    numerator: int
    denominator: int

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"

    @classmethod
    def of_steps(cls, steps: int, denominator: int) -> "Meter":
        """A bar of so many sixteenths, counted in a shorter note if `denominator` does not go into it."""
        while steps * denominator % STEPS_PER_BAR:
            denominator *= 2
        return cls(steps * denominator // STEPS_PER_BAR, denominator)


@dataclass(frozen=True, eq=False)
class Grid:
    """Beats from the first note or before it to past the last. They are quarter notes, even in 2/2, or dotted ones."""

    beat_ticks: Floats  # one more than there are beats
    beat_steps: Ints  # sixteenths in each beat
    is_downbeat: Mask
    origin: Origin = "file"
    denominators: Ints | int = 4  # of the time signature, at each beat or throughout

    @property
    def steps(self) -> int:
        return int(self.first_steps[-1])

    @property
    def is_guess(self) -> bool:
        return self.origin in ("shifted", "tracked")

    @cached_property
    def first_steps(self) -> Ints:
        """Each beat's first step, and the number of steps."""
        return np.concatenate([[0], np.cumsum(self.beat_steps)])

    @cached_property
    def step_ticks(self) -> Floats:
        return np.interp(np.arange(self.steps + 1), self.first_steps, self.beat_ticks)

    @cached_property
    def bar_beats(self) -> Ints:
        """Each bar's first beat, and the number of beats. A pickup counts as bar 1."""
        return np.unique(np.concatenate([[0], np.flatnonzero(self.is_downbeat), [len(self.beat_steps)]]))

    @property
    def bar_ticks(self) -> Floats:
        return self.beat_ticks[self.bar_beats]

    @property
    def beats_per_bar(self) -> int:
        """The commonest length of a bar."""
        lengths = np.diff(self.bar_beats)
        return int(np.bincount(lengths, weights=lengths).argmax())

    @cached_property
    def meters(self) -> tuple[Meter, ...]:
        """Of each bar. A pickup, and a last bar that the grid's end cuts short, have their neighbour's."""
        first_beats = self.bar_beats[:-1]
        compound = np.logical_or.reduceat(self.beat_steps == COMPOUND_BEAT_STEPS, first_beats)
        units = np.where(compound, 8, np.broadcast_to(self.denominators, self.beat_steps.shape)[first_beats])
        meters = list(map(Meter.of_steps, np.diff(self.first_steps[self.bar_beats]).tolist(), units.tolist()))
        whole = self.whole_bars
        return tuple(meters[min(max(bar, whole[0]), whole[-1])] for bar in range(len(meters)))

    @property
    def meter(self) -> Meter:
        """The one that most of the song is in."""
        beats_in: Counter[Meter] = Counter(self.meters[bar] for bar in self.bar_of_beat)
        return beats_in.most_common(1)[0][0]

    @cached_property
    def bar_of_beat(self) -> Ints:
        return np.repeat(np.arange(len(self.bar_beats) - 1), np.diff(self.bar_beats))

    @property
    def whole_bars(self) -> range:
        """All but a pickup, and a last bar that is cut short. A file's own bars always run to their end."""
        lengths, first = np.diff(self.bar_beats), int(self.pickup_beats > 0)
        is_cut = self.origin != "file" and len(lengths) > first + 1 and lengths[-1] < lengths[-2]
        return range(first, len(lengths) - int(is_cut))

    @property
    def pickup_beats(self) -> int:
        """A short first bar is a pickup, unless the song goes on in that meter."""
        first, second = np.resize(np.diff(self.bar_beats[:3]), 2)
        full = self.beats_per_bar if self.origin == "file" else second
        return int(first) if first < full and first != second else 0

    @property
    def first_full_bar_step(self) -> int:
        return int(self.first_steps[self.pickup_beats])

    def in_beats(self, ticks: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(ticks), self.beat_ticks, np.arange(len(self.beat_ticks))))

    def in_ticks(self, beats: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(beats), np.arange(len(self.beat_ticks)), self.beat_ticks))

    def nearest_step(self, ticks: ArrayLike) -> Ints:
        exact = np.interp(np.asarray(ticks), self.beat_ticks, self.first_steps)
        return np.asarray(exact + 0.5 + 1e-9).astype(np.int64)

    def downbeats_s(self, song: Song) -> Floats:
        ticks = self.beat_ticks[:-1][self.is_downbeat]
        return song.seconds(ticks[(ticks > -song.ticks_per_beat / 16) & (ticks < max(song.end_tick, 1))].clip(0))

    def bars_in(self, song: Song) -> int:
        return max(int(np.searchsorted(self.bar_ticks[:-1], song.end_tick)), 1)

    def describe(self, song: Song) -> str:
        bpm = 60 / np.median(self.beat_lengths_s(song))
        return f"{self.bars_in(song)} bars, {self.meter}, {bpm:.0f} bpm. {ORIGINS[self.origin]}"

    def beat_lengths_s(self, song: Song) -> Floats:
        return np.diff(song.seconds(self.beat_ticks))


def written_grid(song: Song) -> Grid:
    """The grid that the file's time signatures give."""
    step_ticks = song.ticks_per_beat / STEPS_PER_BEAT
    meters = {0: (4, 2)}
    for event in song.meta_events(METER):
        if event.tick < song.end_tick:
            meters[event.tick] = event.data[2], event.data[3]
    ticks: list[float] = []
    steps: list[int] = []
    downbeats: list[bool] = []
    denominators: list[int] = []
    changes = [*meters, None]
    for (start, meter), until in zip(meters.items(), changes[1:], strict=True):
        bar, tick = beat_steps(Meter(meter[0], 2 ** meter[1])), float(start)
        while tick < (song.end_tick + step_ticks / 2 if until is None else until - step_ticks / 2):
            for index, count in enumerate(bar):
                if until is not None:
                    count = min(count, round((until - tick) / step_ticks))
                if count > 0:
                    ticks.append(tick)
                    steps.append(count)
                    downbeats.append(index == 0)
                    denominators.append(min(2 ** meter[1], STEPS_PER_BAR))
                    tick += count * step_ticks
    ticks.append(ticks[-1] + steps[-1] * step_ticks)
    return Grid(np.array(ticks), np.array(steps), np.array(downbeats), "file", np.array(denominators))


def beat_steps(meter: Meter) -> list[int]:
    """The sixteenths in each beat of a bar. Beats are quarter notes, dotted in 3/8, 6/8, 9/8 and 12/8."""
    total = max(round(meter.numerator * STEPS_PER_BAR / meter.denominator), 1)
    beat = COMPOUND_BEAT_STEPS if meter.denominator == 8 and meter.numerator % 3 == 0 else STEPS_PER_BEAT
    return [min(beat, total - start) for start in range(0, total, beat)]


def steady_grid(song: Song, downbeat_tick: float, beats_per_bar: int = 4, origin: Origin = "shifted") -> Grid:
    """The file's beats, moved so that a bar starts on `downbeat_tick`."""
    first = int(np.floor(-downbeat_tick / song.ticks_per_beat))
    last = int((song.end_tick - downbeat_tick) // song.ticks_per_beat) + 2
    beats = np.arange(first, last + 1)
    ticks = downbeat_tick + beats * float(song.ticks_per_beat)
    return Grid(ticks, np.full(len(beats) - 1, STEPS_PER_BEAT), beats[:-1] % beats_per_bar == 0, origin)
