"""Operations on masks of (batch, steps, 84) that the rules are written in. They take probabilities too."""

from cyclegan.gan.generator import later
from cyclegan.gan.roll import MIDDLE_C, PITCHES
from cyclegan.networks.arrays import Array, cast, count_to, library, pad

MUDDY_BELOW = MIDDLE_C - 12


def columns(cells: Array) -> Array:
    return cast(count_to(PITCHES, cells), cells.dtype)


def near(cells: Array, reach: int = 1) -> Array:
    """The highest value within so many steps."""
    xp, padded, width = library(cells), pad(cells, (0, 0, reach, reach)), 1
    while width <= 2 * reach:  # Each round doubles the window.
        shift = min(width, 2 * reach + 1 - width)
        padded, width = xp.maximum(padded[:, :-shift], padded[:, shift:]), width + shift
    return padded


def beside(cells: Array, *intervals: int) -> Array:
    """Cells that are one of these intervals above or below."""
    shifted = [pad(cells, (way * interval, -way * interval)) for interval in intervals for way in (1, -1)]
    return sum(shifted[1:], shifted[0]).clip(max=1)


def highest(cells: Array) -> Array:
    """Each step's highest column, or -1, as (batch, steps, 1)."""
    return library(cells).amax(cells * (columns(cells) + 1), 2)[..., None] - 1


def lowest(cells: Array) -> Array:
    """Each step's lowest column, or 84."""
    return PITCHES - library(cells).amax(cells * (PITCHES - columns(cells)), 2)[..., None]


def any_pitch(cells: Array) -> Array:
    return library(cells).amax(cells, 2)[..., None]


def in_any_octave(cells: Array) -> Array:
    xp = library(cells)
    octaves = xp.stack([cells[..., low : low + 12] for low in range(0, PITCHES, 12)])  # NumPy is slow on short rows.
    return xp.tile(xp.amax(octaves, 0), (1, 1, PITCHES // 12))


def either(first: Array, second: Array) -> Array:
    return first + (1 - first) * second


def sustain(onsets: Array, holds: Array) -> Array:
    """What sounds: each onset, and from there on while `holds` lasts. A scan in log(steps) rounds, with gradients."""
    sounding, carries, reach = onsets, holds * (1 - onsets), 1
    while reach < onsets.shape[1] and (reach < 64 or carries.any()):
        sounding = sounding + carries * later(sounding, reach)
        carries = carries * later(carries, reach)
        reach *= 2
    return sounding


def clashes(sounding: Array) -> Array:
    """Cells a semitone from a sounding note, or in the bass as much as a major third."""
    return either(beside(sounding, 1), beside(sounding, 2, 3, 4) * (columns(sounding) < MUDDY_BELOW))
