"""Which channel a message reaches, and whether that channel plays drums."""

import mido
import pytest

from cyclegan.formats.midi import read_midi
from tests.songs import midi_bytes, played


def sysex(text):
    return mido.Message("sysex", data=bytes.fromhex(text))


def port(number):
    return 0, mido.MetaMessage("midi_port", port=number)


def device(name):
    return 0, mido.MetaMessage("device_name", name=name)


def parts(*tracks):
    return [(part.channel, part.kind) for part in read_midi(midi_bytes(*tracks)).parts]


GS_RESET, XG_ON = sysex("41 10 42 12 40 00 7F 00 41"), sysex("43 10 4C 00 00 7E 00")
DRUMS_ON_1, NO_DRUMS_ON_10 = sysex("41 10 42 12 40 11 15 02 18"), sysex("41 10 42 12 40 10 15 00 1B")
NOTE = [(960, 100, 60)]


@pytest.mark.parametrize("reset", [GS_RESET, XG_ON, sysex("7E 7F 09 01"), sysex("41 10 42 12 00 00 7F 00 01")])
@pytest.mark.parametrize("tick", [0, 480])
def test_a_reset_puts_drum_parts_back(reset, tick):
    setup = [(0, DRUMS_ON_1), (0, NO_DRUMS_ON_10), (0, mido.Message("control_change", channel=1, value=120))]
    tracks = [played(NOTE, channel) for channel in (0, 1, 9)]
    assert parts(setup, *tracks) == [(0, "drums"), (1, "drums"), (9, "pitched")]
    assert parts([*setup, (tick, reset)], *tracks) == [(0, "pitched"), (1, "pitched"), (9, "drums")]


def test_a_reset_spares_other_ports_and_the_setup_that_goes_with_it():
    late_in_its_track = [*[(0, mido.MetaMessage("marker"))] * 3, (0, GS_RESET)]
    assert parts(late_in_its_track, [(0, DRUMS_ON_1), *played(NOTE)]) == [(0, "drums")]
    assert parts([(0, GS_RESET), (0, DRUMS_ON_1), *played(NOTE)]) == [(0, "drums")]
    assert parts([(480, GS_RESET)], [port(1), (0, DRUMS_ON_1), *played(NOTE)]) == [(16, "drums")]


@pytest.mark.parametrize("sent_on", [0, 1])
def test_xg_part_17_is_the_first_channel_of_the_second_port(sent_on):
    setup = [port(sent_on), (0, XG_ON), (0, sysex("43 10 4C 08 10 07 02"))]
    tracks = played(NOTE), [port(1), *played(NOTE)]
    assert parts(setup, *tracks) == [(0, "pitched"), (16, "drums")]
    assert parts([*setup, (480, XG_ON)], *tracks) == [(0, "pitched"), (16, "pitched")]


def test_named_ports_keep_their_channels_apart():
    def track(*setup, program):
        return [*setup, (0, mido.Message("program_change", program=program)), *played(NOTE)]

    song = read_midi(midi_bytes(track(device("A"), program=40), track(device("B"), program=73)))
    assert [(part.channel, part.program) for part in song.parts] == [(0, 40), (16, 73)]
    mixed = [[device("A")], [device("B"), port(0)], [device("B")], [device("A")]]
    assert [channel for channel, _ in parts(*([*setup, *played(NOTE)] for setup in mixed))] == [16, 0, 0, 16]
