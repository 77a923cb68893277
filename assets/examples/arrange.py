"""Writes the example songs: our arrangements of three public-domain tunes. Run it from the repository's root."""

from pathlib import Path

import numpy as np

from cyclegan.formats.midi import write_midi
from cyclegan.song.song import FIRST, METER, TEMPO, TRACK_NAME, Event, Part, Song, new_notes

TICKS = 480
LETTERS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
QUALITIES = {
    "": (0, 4, 7),
    "m": (0, 3, 7),
    "7": (0, 4, 7, 10, 14),
    "m7": (0, 3, 7, 10, 14),
    "6": (0, 4, 7, 9, 14),
    "m6": (0, 3, 7, 9, 14),
}

Note = tuple[float, float, int, int]  # start and length in beats, pitch, velocity
Chord = tuple[float, int, tuple[int, ...]]  # start in beats, root's pitch class, intervals


def tune(text: str, velocity: int) -> list[Note]:
    """Words like `Bb4:1.5`: a pitch, or r for a rest, and its beats if they are not one."""
    notes, beat = [], 0.0
    for word in text.replace("|", " ").split():
        name, _, beats = word.partition(":")
        length = float(beats or 1)
        if name != "r":
            pitch = LETTERS[name[0]] + name.count("#") - name.count("b") + 12 * (int(name[-1]) + 1)
            notes.append((beat, length * 0.95, pitch, velocity + 6 * (beat % 2 == 0)))
        beat += length
    return notes


def harmony(text: str) -> list[Chord]:
    """A word a bar, with a comma where the chord changes half-way. Returns a chord for each half bar."""
    halves = [name for bar in text.split() for name in (bar.split(",") * 2)[:2]]
    return [
        (2.0 * index, (LETTERS[name[0]] - name.count("b")) % 12, QUALITIES[name[1:].lstrip("b")])
        for index, name in enumerate(halves)
    ]


def above(lowest: int, pitch_class: int) -> int:
    return lowest + (pitch_class - lowest) % 12


def save(name: str, bpm: int, tracks: list[tuple[str, int | None, list[Note]]]) -> None:
    """A program of None is the drum kit."""
    events = [
        Event(0, FIRST, 0, TEMPO + round(6e7 / bpm).to_bytes(3)),
        Event(0, FIRST, 0, METER + bytes((4, 2, 24, 8))),
    ]
    parts, groups = [], []
    for index, (label, program, notes) in enumerate(tracks):
        channel = 9 if program is None else index
        parts.append(Part(index + 1, channel, program or 0, "drums" if program is None else "pitched"))
        events += [
            Event(0, FIRST, index + 1, data)
            for data in (TRACK_NAME + label.encode(), bytes((0xC0 + channel, program or 0)))
        ]
        start, length, pitch, velocity = np.array(notes).T
        groups.append(new_notes((start * TICKS).round(), ((start + length) * TICKS).round(), pitch, velocity, index))
    song = Song(name, TICKS, np.concatenate(groups), tuple(parts), tuple(events), (0,) * (len(tracks) + 1))
    Path(__file__).with_name(name).write_bytes(write_midi(song))


def auld_lang_syne() -> None:
    line = "F5:1.5 E5:0.5 F5 A5 | G5:1.5 F5:0.5 G5 A5 |"
    refrain = "C6:1.5 A5:0.5 A5 F5 | G5:1.5 F5:0.5 G5 A5:0.5 G5:0.5 | F5:1.5 D5:0.5 D5 C5 |"
    rise = "F5:1.5 F5:0.5 A5 C6 | D6:3 D6 |"
    melody = tune(
        f"r:3 C5 | {line} {rise} {refrain} F5:3 D6 | C6:1.5 A5:0.5 A5 F5 |"
        f"G5:1.5 F5:0.5 G5 D6 | C6:1.5 A5:0.5 A5 C6 | D6:3 D6 | {refrain} F5:4",
        96,
    )
    chords = harmony("F " + "F C F Bb F C Dm,Bb F " * 2)
    piano = [
        (at + beat, 0.95, above(57, root + step), 66 - 8 * beat)
        for at, root, steps in chords
        for beat in (0, 1)
        for step in steps
    ]
    guitar = [
        (at + i / 2, 0.5, above(48, root) + steps[pick], 58)
        for at, root, steps in chords
        for i, pick in enumerate((0, 2, 1, 2))
    ]
    bass = [
        (at + beat, length, above(33, root), 92)
        for at, root, _ in chords[2:]
        for beat, length in ((0, 1.45), (1.5, 0.45))
    ]
    drums = [(i / 2, 0.2, 42, 72 - 18 * (i % 2)) for i in range(8, 136)] + [
        (float(i), 0.2, (36, 38)[i % 2], 96) for i in range(4, 68)
    ]
    save(
        "auld-lang-syne.mid",
        104,
        [
            ("Melody", 73, melody),
            ("Piano", 0, piano),
            ("Guitar", 25, guitar),
            ("Bass", 33, bass),
            ("Drums", None, drums),
        ],
    )


def when_the_saints() -> None:
    call = "r:0.667 F5:1 A5:1 Bb5:1 C6:4.333 |"
    melody = tune(
        f"{call} {call} r:0.667 F5:1 A5:1 Bb5:1 C6:2.333 A5:1.667 F5:2.333 A5:1.667 G5:4.333 |"
        "r A5:0.667 A5:1.333 G5:0.667 F5:3.333 F5:0.667 A5:2.333 C6:1 C6:0.667 C6:1.333 Bb5:3 |"
        "r:2 A5:0.667 Bb5:1 C6:2.333 A5:1.667 F5:2.333 G5:1.667 F5:4.333",
        92,
    )
    chords = harmony("F6 F6,Bb7 F6 Gm7,C7 F6 Am7,D7 Gm7 C7 F6 F7 Bb6 Bbm6 Am7,D7 Gm7,C7 F6 F6")
    hits = (((0, 0.6), (5 / 3, 0.33)), ((2 / 3, 0.9),), ((0, 1.3),), ((1, 0.4), (5 / 3, 0.33)))
    piano = [
        (at + beat, length, above(55, root + step), 62)
        for i, (at, root, steps) in enumerate(chords[:-1])
        for beat, length in hits[i % 4]
        for step in steps[1:]
    ]
    bass: list[Note] = []
    for (at, root, steps), (_, next_root, _) in zip(chords, chords[1:], strict=False):
        first = above(36, root + steps[2] * (at % 4 == 2 and chords[int(at) // 2 - 1][1] == root))
        bass += [
            (at, 0.9, first, 94),
            (at + 1, 0.9, above(36, root + steps[1]) if next_root == root else above(36, next_root) + 1, 86),
        ]
    drums = [(float(i), 0.2, 51, 70) for i in range(63)] + [
        (i + late, 0.2, drum, 56) for i in range(1, 62, 2) for late, drum in ((0, 44), (2 / 3, 51))
    ]
    save(
        "when-the-saints.mid",
        152,
        [("Melody", 11, melody), ("Piano", 0, piano), ("Bass", 32, [*bass, (62, 2, 41, 90)]), ("Drums", None, drums)],
    )


def ode_to_joy() -> None:
    opening = "F#5 F#5 G5 A5 | A5 G5 F#5 E5 | D5 D5 E5 F#5 |"
    close = f"{opening} E5:1.5 D5:0.5 D5:2 |"
    middle = "E5 E5 F#5 D5 | E5 F#5:0.5 G5:0.5 F#5 D5 | E5 F#5:0.5 G5:0.5 F#5 E5 | D5 E5 A4:2 |"
    melody = tune(f"{opening} F#5:1.5 E5:0.5 E5:2 | {close} {middle} {close}", 80)
    chords = harmony("D D,A Bm,D A D D,A Bm,D A,D A,D A,D A,D Bm,A D D,A Bm,D A,D")
    shapes = ((0, 7, 12, -1, 12, 7, -1, 7), (0, 7, -1, 7, 12, 7, -1, 7))  # -1 is the tenth
    left = [
        (at + i / 4, 0.25, above(45, root) + (steps[1] + 12 if step < 0 else step), 60 - 10 * (i > 0))
        for at, root, steps in chords[:-1]
        for i, step in enumerate(shapes[at % 4 == 2])
    ]
    save(
        "ode-to-joy.mid", 100, [("Piano", 0, [*melody, *left, *((62.0, 2.0, pitch, 62) for pitch in (38, 50, 57, 66))])]
    )


if __name__ == "__main__":
    auld_lang_syne()
    when_the_saints()
    ode_to_joy()
