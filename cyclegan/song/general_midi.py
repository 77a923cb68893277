"""General MIDI's instruments and drums, as far as an arranger needs to know them."""

from cyclegan.quiet_import import quiet_import

PIANOS, KEYBOARDS, GUITARS, BASSES = range(4), range(8), range(24, 32), range(32, 40)
BASS_LINES = [*BASSES, 43, 58]  # with the double bass and the tuba
ONE_AT_A_TIME = {*BASS_LINES, *range(56, 61), *range(64, 80)}  # and the winds
SINGLE_LINES = {*ONE_AT_A_TIME, 40, 41, 42, 110}

# Lowest and highest sounding note. The rest can play anything on a piano.
RANGES = (
    dict.fromkeys(GUITARS, (40, 86))
    | dict.fromkeys(BASSES, (28, 67))
    | dict.fromkeys(range(72, 80), (60, 96))
    | {11: (53, 89), 22: (60, 96), 40: (55, 100), 41: (48, 88), 42: (36, 81), 43: (28, 67), 52: (40, 84)}
    | {53: (40, 84), 56: (54, 84), 57: (40, 74), 59: (54, 84), 60: (35, 77), 110: (55, 96)}
    | {64: (56, 88), 65: (49, 81), 66: (44, 76), 67: (36, 69), 68: (58, 91), 69: (52, 81), 70: (34, 72), 71: (50, 91)}
)
ANY_NOTE = (21, 108)

DRUMS = {
    "kick": 36,
    "rim": 37,
    "snare": 38,
    "clap": 39,
    "hat": 42,
    "floor-tom": 43,
    "foot-hat": 44,
    "low-tom": 45,
    "open-hat": 46,
    "high-tom": 48,
    "crash": 49,
    "ride": 51,
    "bell": 53,
    "tambourine": 54,
    "cowbell": 56,
    "high-conga": 63,
    "low-conga": 64,
    "shaker": 70,
    "claves": 75,
}


def note_range(program: int) -> tuple[int, int]:
    return RANGES.get(program, ANY_NOTE)


def instrument_names() -> list[str]:
    """By program."""
    return list(quiet_import("pretty_midi").constants.INSTRUMENT_MAP)
