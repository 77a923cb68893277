"""Songs for tests. They are written and read with mido, so that our own reader is not its own witness."""

import io
import subprocess
import sys
from collections import defaultdict, deque, namedtuple
from pathlib import Path

import mido
import numpy as np
from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent
CASES, SHARED = ROOT / "tests" / "cases", ROOT.parent / "shared"
POP, JAZZ, CLASSIC = (
    ROOT / "assets" / "examples" / f"{name}.mid" for name in ("auld-lang-syne", "when-the-saints", "ode-to-joy")
)

Note = namedtuple("Note", "start end pitch velocity channel track")


def midi_bytes(*tracks, ticks_per_beat=480):
    """Each track is a list of (tick, message)."""
    file = mido.MidiFile(ticks_per_beat=ticks_per_beat, charset="utf-8")
    for timed in tracks:
        file.tracks.append(track := mido.MidiTrack())
        now = 0
        for tick, message in sorted(timed, key=lambda pair: pair[0]):
            track.append(message.copy(time=tick - now))
            now = tick
    file.save(file=(buffer := io.BytesIO()))
    return buffer.getvalue()


def played(notes, channel=0):
    """(start, length, pitch) or (start, length, pitch, velocity), as timed messages."""
    ons = [(n[0], mido.Message("note_on", note=n[2], velocity=(*n, 80)[3], channel=channel)) for n in notes]
    return [(n[0] + n[1], mido.Message("note_off", note=n[2], channel=channel)) for n in notes] + ons


def load(data):
    return mido.MidiFile(file=io.BytesIO(data if isinstance(data, bytes) else Path(data).read_bytes()), clip=True)


def events(data):
    """For each track, (tick, bytes) of every message."""
    return [
        [
            (tick, tuple(message.bytes()))
            for tick, message in zip(np.cumsum([m.time for m in track]).tolist(), track, strict=True)
        ]
        for track in load(data).tracks
    ]


def other_events(data):
    """Everything but notes and the ends of tracks."""
    return [
        [event for event in track if event[1][0] >= 0xA0 and event[1][:2] != (0xFF, 0x2F)] for track in events(data)
    ]


def notes(data):
    """Fails on a note that never ends."""
    found = []
    for index, track in enumerate(events(data)):
        held = defaultdict(deque)
        for tick, (status, *values) in track:
            if status >> 4 == 9 and values[1]:
                held[status % 16, values[0]].append((tick, values[1]))
            elif status < 0xA0 and held[status % 16, values[0]]:
                start, velocity = held[status % 16, values[0]].popleft()
                found.append(Note(start, tick, values[0], velocity, status % 16, index))
        assert not any(held.values()), "a note hangs"
    return sorted(found)


def on_channel(data, channel):
    return [note for note in notes(data) if note.channel == channel]


def players(data):
    """Each named track's notes."""
    names = [track.name for track in load(data).tracks]
    found = defaultdict(list)
    for note in notes(data):
        found[names[note.track]].append(note)
    return dict(found)


def programs(data):
    tracks = load(data).tracks
    return {track.name: message.program for track in tracks for message in track if message.type == "program_change"}


def made_up_song(style, seed, bars=32, beats=4):
    random = np.random.default_rng([style, seed])
    rhythm = ((0, 240), (0, 320), (0,))[style]
    rows = []
    for bar in range(bars):
        root = 48 + int(random.choice([0, 5, 7, 9]))
        rows += [(bar * beats * 480, beats * 480 - 20, root + step) for step in (-12, 0, 7)]
        for beat in range(beats):
            rows += [
                ((bar * beats + beat) * 480 + at, 150, root + 24 + int(random.choice([0, 2, 4, 7]))) for at in rhythm
            ]
    setup = [
        (0, mido.MetaMessage("time_signature", numerator=beats)),
        (0, mido.MetaMessage("set_tempo", tempo=550_000)),
    ]
    return midi_bytes(setup, played(rows))


def write_genre(folder, style, songs=10):
    folder.mkdir(parents=True)
    for seed in range(songs):
        (folder / f"song-{seed}.mid").write_bytes(made_up_song(style, seed))
    return folder


@st.composite
def any_songs(draw):
    """Valid files with every kind of event, in any meter, with overlapping and zero-length notes."""
    ticks_per_beat = draw(st.sampled_from([24, 96, 480, 1000]))
    tick, byte = st.integers(0, 24 * ticks_per_beat), st.integers(0, 127)
    text = st.text("abc <>&", max_size=6)
    anywhere = st.one_of(
        st.builds(mido.MetaMessage, st.just("set_tempo"), tempo=st.integers(200_000, 1_500_000)),
        st.builds(
            mido.MetaMessage,
            st.just("time_signature"),
            numerator=st.integers(1, 13),
            denominator=st.sampled_from([2, 4, 8, 16]),
        ),
        st.builds(mido.MetaMessage, st.sampled_from(["lyrics", "marker", "text"]), text=text),
        st.builds(mido.Message, st.just("sysex"), data=st.lists(byte, max_size=5)),
    )
    tracks = []
    for channel in draw(st.lists(st.sampled_from([0, 1, 2, 9, 15]), min_size=1, max_size=4, unique=True)):
        on_this = st.one_of(
            st.builds(mido.Message, st.just("control_change"), channel=st.just(channel), control=byte, value=byte),
            st.builds(mido.Message, st.just("program_change"), channel=st.just(channel), program=byte),
            st.builds(mido.Message, st.just("pitchwheel"), channel=st.just(channel), pitch=st.integers(-8192, 8191)),
        )
        length, pitch = st.integers(0, 4 * ticks_per_beat), st.one_of(st.integers(55, 67), byte)
        timed = draw(st.lists(st.tuples(tick, st.one_of(anywhere, on_this)), max_size=6))
        for start, held, key, velocity, as_on in draw(
            st.lists(st.tuples(tick, length, pitch, st.integers(1, 127), st.booleans()), min_size=1, max_size=30)
        ):
            off = mido.Message(
                "note_on" if as_on else "note_off", note=key, channel=channel, velocity=0 if as_on else velocity
            )
            timed += [
                (start, mido.Message("note_on", note=key, velocity=velocity, channel=channel)),
                (start + held, off),
            ]
        tracks.append(timed)
    return midi_bytes(*tracks, ticks_per_beat=ticks_per_beat)


def command(*arguments, **options):
    """The command line in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "cyclegan", *map(str, arguments)], capture_output=True, text=True, cwd=ROOT, **options
    )
