"""Songs whose tune is known, laid out afresh in the many ways that files are."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from cyclegan.analysis.heard import SHORTEST_BEATS
from cyclegan.training.analysis.tune_songs import TuneSong


class Habits(NamedTuple):
    """How many notes of a song are usually taken, and how often it is changed in each way."""

    notes: int
    merged: float
    two_hands: float
    played: float
    thickened: float


HABITS = {
    "pop piano": Habits(3600, merged=0.9, two_hands=0.08, played=0.12, thickened=0.12),
    "band": Habits(1800, merged=0.1, two_hands=0.1, played=0.1, thickened=0.08),
    "score": Habits(900, merged=0.7, two_hands=0.3, played=0.45, thickened=0.05),
    "lead sheet": Habits(900, merged=0.75, two_hands=0.15, played=0.7, thickened=0.65),
    "solo": Habits(1100, merged=1, two_hands=0.1, played=0, thickened=0),
}
WITHOUT_INTRO, EXCERPT, NO_FILLS, THINNED, COMPED = 0.12, 0.08, 0.04, 0.4, 0.7
RUBATO, QUANTISED, NOTATED, NO_TEMPO = 0.35, 0.3, 0.06, 0.2
LEVELLED, LOWERED, HANDED_ON, RESCORED, ALL_PIANOS = 0.35, 0.08, 0.12, 0.2, 0.12


def relaid(song: TuneSong, random: Generator) -> TuneSong:
    song, habits = _cut(song, random), HABITS[song.kind]
    if song.kind == "lead sheet" and random.random() < COMPED:
        song = _comped(song, random)
    if thickened := random.random() < habits.thickened:
        song = _thickened(song, random)
    if random.random() < habits.played:
        song = _played(song, random)
    elif random.random() < NOTATED:
        song = _quantised(song, 12, 4)
    elif random.random() < QUANTISED:
        grids = (12, 24), (24, 24), (12, 480), (12, 12)
        song = _quantised(song, *grids[random.integers(len(grids))])
    heard, clock = song.heard, song.clock
    levelled, merged = random.random() < LEVELLED, random.random() < habits.merged
    beat_s = 0.5 if random.random() < NO_TEMPO else clock.beat_s * 2 ** random.uniform(-0.25, 0.25)
    # Inside one levelled track, nobody could tell a tune that lies among the chords.
    lowered = random.random() < LOWERED and not (merged and levelled) and not thickened and song.kind != "solo"
    balance = random.normal(0, 2, heard.instrument.max() + 1)[heard.instrument]
    velocity = np.rint(heard.velocity * random.uniform(0.75, 1.1) + balance * (heard.velocity.std() > 0))
    song = song.changed(
        pitch=(heard.pitch + random.integers(-5, 6) - 12 * lowered * song.is_tune).clip(1, 126),
        velocity=np.full(len(heard), 80) if levelled else velocity.clip(1, 127).astype(np.int64),
        level=np.ones(len(heard)) if levelled or merged else heard.level,
    )._replace(clock=clock._replace(beat_s=beat_s))
    return _on_a_piano(song, random) if merged else _rescored(song, random)


def _cut(song: TuneSong, random: Generator) -> TuneSong:
    """Nearly all pop songs have an intro, and the network must not count on one."""
    heard, tune_starts, draw = song.heard, song.heard.start[song.is_tune], random.random()
    kept = np.ones(len(heard), bool)
    if draw < WITHOUT_INTRO + EXCERPT:
        phrases = tune_starts[np.diff(tune_starts, prepend=-np.inf) > 2]
        begin = random.choice(phrases) if draw < EXCERPT / 2 else phrases[0]
        kept &= heard.start > begin - random.uniform(0.1, 1.5)
        kept &= heard.start < begin + (2 ** random.uniform(4, 7) if draw < EXCERPT else np.inf)
    if random.random() < NO_FILLS:
        kept &= ~song.is_fill
    if song.kind == "band" and random.random() < THINNED:
        kept &= song.is_tune | (random.random(heard.instrument.max() + 1) < 0.7)[heard.instrument]
    rows, most = np.flatnonzero(kept), int(HABITS[song.kind].notes * 2 ** random.uniform(-0.8, 0.9))
    spare = max(len(rows) - most, 0)
    return song.select(rows[int(np.clip(random.uniform(-0.4, 1.2) * spare, 0, spare)) :][:most])


def _comped(song: TuneSong, random: Generator) -> TuneSong:
    """A lead sheet's blocks as a jazz pianist's left hand: short, early or late, and apart from the bass."""
    heard, count = song.heard, len(song.heard)
    stroke = 2 * heard.attacks() + (heard.pitch < 48)
    moved = random.choice([0, -0.5, 0.5, 1, 1.5, 2], 2 * count, p=[0.45, 0.15, 0.1, 0.1, 0.1, 0.1])[stroke]
    start = np.where(song.is_tune, heard.start, (heard.start + moved).clip(0))
    length = (heard.end - heard.start) * np.where(song.is_tune, 1, random.uniform(0.1, 0.8, 2 * count)[stroke])
    swing = float(random.choice([0.5, 0.6, 2 / 3]))
    start, end = (beats // 1 + np.interp(beats % 1, [0, 0.5, 1], [0, swing, 1]) for beats in (start, start + length))
    lift = np.where(song.is_tune, random.integers(-2, 8), random.integers(0, 8) * (heard.pitch >= 48))
    song = song.changed(start=start, end=end, pitch=heard.pitch + lift)
    song = song._replace(clock=song.clock._replace(beat_s=2 ** random.uniform(-2, 0)))
    return song.select(song.is_tune | (random.random(count) < random.uniform(0.5, 1))).in_order()


def _thickened(song: TuneSong, random: Generator) -> TuneSong:
    """With octaves or chords under the tune, in its rhythm and mostly of the notes that accompany it."""
    heard, tune = song.heard, np.flatnonzero(song.is_tune)
    steps = np.arange(1, 16)
    cell = (heard.start // 2).astype(np.int64) * 12
    fits = np.isin(cell[tune, None] + (heard.pitch[tune, None] - steps) % 12, (cell + heard.pitch % 12)[~song.is_tune])
    chance = np.where(fits, random.uniform(0.3, 0.9), random.uniform(0.05, 0.3)) * np.where(steps < 3, 0.3, 1)
    chance[:, steps == 12] = random.choice([0.1, 0.4, 1])
    share = random.uniform(0.3, 1.5) * np.sqrt(heard.end - heard.start)[tune]
    rows, step = np.nonzero((random.random(chance.shape) < chance) & (random.random(len(tune)) < share)[:, None])
    song = song.select(np.concatenate([np.arange(len(heard)), tune[rows]]))
    drop = np.concatenate([np.zeros(len(heard), np.int64), steps[step]])
    softer = (drop > 0) * random.normal(random.uniform(0, 20), 6, len(drop)) * (heard.velocity.std() > 0)
    song = song.changed(pitch=song.heard.pitch - drop, velocity=song.heard.velocity - softer.astype(np.int64))
    return song._replace(is_tune=song.is_tune & (drop == 0)).in_order()


def _played(song: TuneSong, random: Generator) -> TuneSong:
    """With a player's loose timing and, where the notes have none, a touch that may bring out the tune."""
    heard, count = song.heard, len(song.heard)
    astray = random.normal(0, random.uniform(0, 0.04), count)[heard.attacks()]
    astray += random.normal(0, random.uniform(0, 0.025), count)
    if random.random() < RUBATO:
        astray += random.uniform(0.3, 1) * np.sin(heard.start / random.uniform(2, 6))
    start = (heard.start + astray * (random.random() < 0.8)).clip(0)
    held = random.uniform(0.6, 1.05) * 2 ** random.normal(0, random.uniform(0, 0.45), count)
    song = song.changed(start=start, end=start + ((heard.end - heard.start) * held).clip(SHORTEST_BEATS))
    if not heard.velocity.std():
        swell = random.uniform(0, 12) * np.sin(start / random.uniform(2, 12) + random.uniform(0, 7))
        touch = random.uniform(0, 22) * song.is_tune + random.normal(0, random.uniform(2, 10), count)
        song = song.changed(velocity=np.rint(60 + swell + touch).astype(np.int64))
    return song.in_order()


def _quantised(song: TuneSong, starts_per_beat: int, lengths_per_beat: int) -> TuneSong:
    start = np.rint(song.heard.start * starts_per_beat) / starts_per_beat
    length = np.rint((song.heard.end - song.heard.start) * lengths_per_beat).clip(1) / lengths_per_beat
    return song.changed(start=start, end=start + length)


def _on_a_piano(song: TuneSong, random: Generator) -> TuneSong:
    heard = song.heard
    split = np.median(heard.pitch) + random.integers(-5, 3)
    left_hand = (heard.pitch < split) & ~song.is_tune & (random.random() < HABITS[song.kind].two_hands)
    return song.changed(instrument=left_hand.astype(np.int64), program=0 * heard.program)


def _rescored(song: TuneSong, random: Generator) -> TuneSong:
    heard = song.heard
    instrument, program = heard.instrument, heard.program
    if song.kind != "band" and random.random() < 0.5:
        program = random.choice([0, 4, 11, 24, 25, 26, 48], instrument.max() + 1)[instrument]
    is_alone = not np.isin(instrument[~song.is_tune], instrument[song.is_tune]).any()
    if is_alone and random.random() < (RESCORED if song.kind == "band" else 0.7):
        program = np.where(song.is_tune, random.integers(88), program)
    if is_alone and random.random() < HANDED_ON:
        later = song.is_tune & (heard.start // random.choice([16, 32, 64]) % 2 == 1)
        instrument, program = (
            np.where(later, instrument.max() + 1, instrument),
            np.where(later, random.integers(80), program),
        )
    return song.changed(instrument=instrument, program=program * (random.random() > ALL_PIANOS))
