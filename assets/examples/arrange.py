"""Writes the example songs: our arrangements of public-domain tunes. Run it from the repository's root."""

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


def pitch_of(name: str) -> int:
    return LETTERS[name[0]] + name.count("#") - name.count("b") + 12 * (int(name[-1]) + 1)


def tune(text: str, velocity: int, usual_beats: float = 1, stressed_every: int = 2) -> list[Note]:
    """Words like `Bb4:1.5`: a pitch, or r for a rest, and its beats if they are not the usual."""
    notes, beat = [], 0.0
    for word in text.replace("|", " ").split():
        name, _, beats = word.partition(":")
        length = float(beats or usual_beats)
        if name != "r":
            notes.append((beat, length * 0.95, pitch_of(name), velocity + 6 * (beat % stressed_every == 0)))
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


def figured(
    shapes: dict[str, str], bars: str, figure: list[tuple[float, float, list[int], int]], beats: int
) -> list[Note]:
    """A word of `bars` names the shape of each stretch of `beats`, or is r for a rest.

    A shape is pitches, from the bottom up. The figure strikes them: start, length, which of them, velocity.
    """
    return [
        (beats * index + start, length, pitch_of(shapes[word].split()[which]), velocity)
        for index, word in enumerate(bars.split())
        if word != "r"
        for start, length, struck, velocity in figure
        for which in struck
    ]


def held(pitches: str, start: float, length: float, velocity: int) -> list[Note]:
    return [(start, length, pitch_of(name), velocity) for name in pitches.split()]


def save(name: str, bpm: int, tracks: list[tuple[str, int | None, list[Note]]], beats_in_bar: int = 4) -> None:
    """A program of None is the drum kit."""
    events = [
        Event(0, FIRST, 0, TEMPO + round(6e7 / bpm).to_bytes(3)),
        Event(0, FIRST, 0, METER + bytes((beats_in_bar, 2, 24, 8))),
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


def daisy_bell() -> None:
    """A parlour waltz. The bass goes between root and fifth."""
    melody = tune(
        "C6:3 | A5:3 | F5:3 | C5:3 | D5 E5 F5 | D5:2 F5 | C5:5 r |"
        "G5:3 | C6:3 | A5:3 | F5:3 | D5 E5 F5 | G5:2 A5 | G5:4 r A5 |"
        "Bb5 A5 G5 | C6:2 A5 | G5 F5:3 r G5 | A5:2 F5 | D5:2 F5 | D5 C5:3 r C5 |"
        "F5:2 A5 | G5:2 C5 | F5:2 A5 | G5 A5 Bb5 | C6 A5 F5 | G5:2 C5 | F5:6",
        86,
        stressed_every=3,
    )
    shapes = {
        "F": "F2 A3 C4 F4",
        "F/C": "C3 A3 C4 F4",
        "F7/A": "A2 C4 Eb4 F4",
        "Bb": "Bb2 Bb3 D4 F4",
        "Bb/F": "F2 Bb3 D4 F4",
        "C7": "C3 Bb3 C4 E4",
        "C7/G": "G2 Bb3 C4 E4",
        "Dm": "D3 A3 D4 F4",
        "G7": "G2 B3 D4 F4",
        "G7/D": "D3 G3 B3 F4",
    }
    bars = "F F/C F F7/A Bb Bb/F F F/C  C7/G C7 F Dm G7 G7/D C7 C7/G C7 C7/G F F/C Dm Bb F/C C7  F C7 F C7/G F/C C7 F"
    oom_pah_pah = [(0.0, 0.95, [0], 72), (1, 0.6, [1, 2, 3], 54), (2, 0.6, [1, 2, 3], 48)]
    left = figured(shapes, bars, oom_pah_pah, 3) + held("F2 C3 A3", 93, 2.7, 60)
    save("daisy-bell.mid", 156, [("Piano", 0, melody + left)], beats_in_bar=3)


def londonderry_air() -> None:
    """The tune alone: the chords are left to whoever takes it up."""
    opening = "B4 C5 D5 | E5:1.5 D5 E5 A5 G5 E5 | D5 C5 A4:1 r"
    melody = tune(
        f"r:2.5 {opening} C5 E5 F5 | G5:1.5 A5 G5 E5 C5 E5 | D5:2 r"
        f" {opening} B4 C5 D5 | E5:1.5 F5 E5 D5 C5 D5 | C5:2 r"
        " G5 A5 B5 | C6:1.5 B5 B5 A5 G5 A5 | G5 E5 C5:1 r G5 A5 B5 | C6:1.5 B5 B5 A5 G5 E5 | D5:2 r"
        " G5 G5 G5 | E6:1.5 D6 D6 C6 A5 C6 | G5 E5 C5:1 r B4 C5 D5 | E5 A5 G5 E5 D5 C5 A4 B4 | C5:4",
        88,
        usual_beats=0.5,
    )
    save("londonderry-air.mid", 66, [("Melody", 73, melody)])


def greensleeves() -> None:
    """In the minor, for flute over a harp's broken chords."""
    start, turn = "C5:2 D5 | E5:1.5 F5:0.5 E5 |", "D5:2 B4 | G4:1.5 A4:0.5 B4 |"
    high = "G5:3 | G5:1.5 F#5:0.5 E5 |"
    half_close, close = "C5:2 A4 | A4:1.5 G#4:0.5 A4 | B4:2 G#4 |", "C5:1.5 B4:0.5 A4 | G#4:1.5 F#4:0.5 G#4 |"
    melody = tune(
        f"r:2 A4 | {start} {turn} {half_close} E4:2 A4 | {start} {turn} {close} A4:6 |"
        f"{high} {turn} {half_close} E4:3 | {high} {turn} {close} A4:6",
        92,
        stressed_every=3,
    )
    shapes = {"Am": "A2 E3 A3 C4 E4", "C": "C3 G3 C4 E4 G4", "G": "G2 D3 G3 B3 D4", "Em": "E2 E3 G3 B3 E4"}
    shapes |= {"F": "F2 C3 A3 C4 F4", "E": "E2 E3 G#3 B3 E4"}
    bars = "r Am Am G Em F F E E  Am Am G Em F E Am Am  C C G Em F F E E  C C G Em F E Am"
    rising = [
        (place / 2, 3 - place / 2 if place < 2 else 0.5, [which], 68 - 12 * (place > 0))
        for place, which in enumerate((0, 1, 2, 3, 4, 3))
    ]
    harp = figured(shapes, bars, rising, 3) + held("A2 E3 A3 C4 E4", 96, 2.7, 60)
    save("greensleeves.mid", 120, [("Flute", 73, melody), ("Harp", 46, harp)], beats_in_bar=3)


def swing_low() -> None:
    """A pop ballad: the piano has pulsing chords over an octave in the bass."""
    call = "A5:1 F5:2 A5:1 | F5:1.5 F5 D5 C5:1.5 |"
    home, stay = "F5 F5 F5 F5 A5:1 C6:1 | C6:3 r:1 |", "F5 F5 F5 F5 A5:1 G5:1 | F5:3"
    refrain = f"{call} {home} D6 C6 A5:2 C6:1 | F5:1.5 F5 D5 C5:1.5 | {stay}"
    verse = (
        f"r A5 | C6:1 F5 D5 F5:1 F5 F5 | F5 F5 F5:1 D5 C5:1.5 | {home}"
        f"D6 C6 A5:1 A5:1 F5:1 | F5 F5 F5 F5 D5 C5:1.5 | {stay} r:1 |"
    )
    melody = tune(f"{refrain} {verse} {refrain}", 90, usual_beats=0.5)
    shapes = {
        "F": "F2 F3 A3 C4 F4",
        "F/A": "A1 A2 A3 C4 F4",
        "F/C": "C2 C3 A3 C4 F4",
        "Dm": "D2 D3 A3 D4 F4",
        "Bb": "Bb1 Bb2 Bb3 D4 F4",
        "Csus": "C2 C3 G3 C4 F4",
        "C": "C2 C3 G3 C4 E4",
    }
    eight_bars = "F F Bb F/A Dm Dm Csus C F Dm Bb F/A Dm C F F "
    pulse = [(0, 1.45, [0, 1], 74), (1.5, 0.45, [1], 60), (0, 0.95, [2, 3, 4], 60), (1, 0.95, [2, 3, 4], 54)]
    piano = figured(shapes, (3 * eight_bars).removesuffix("F F "), pulse, 2) + held(shapes["F"], 92, 3.8, 64)
    save("swing-low.mid", 92, [("Melody", 71, melody), ("Piano", 0, piano)])


if __name__ == "__main__":
    auld_lang_syne()
    when_the_saints()
    ode_to_joy()
    daisy_bell()
    londonderry_air()
    greensleeves()
    swing_low()
