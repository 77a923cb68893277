"""Cues: masks of (batch, steps, 84) that say what a cell is, musically.

The generator weighs them, so that one weight says "strike where a note began a step ago" in every octave at once.
"""

from cyclegan.gan.generator import later
from cyclegan.gan.roll import PITCHES
from cyclegan.gan.studio.view import View
from cyclegan.networks.arrays import Array, flags, library, pad

# Each cue's weight for "strike" and for "hold" before training. A cue that starts near the threshold is tried early.
NOTE_CUES_START = ((1.0, 1, 1, 0, 1, 0), (0.0, 0, 0, 0, 0, -1))
FIGURE_CUES = 9


def note_cues(roll: Array, view: View) -> list[Array]:
    """Move, strike again, lengthen, or keep to the source's pitches."""
    sounding, onsets = roll.swapaxes(0, 1)
    return [
        later(onsets),
        later(onsets, -1),
        sounding - onsets,
        view.melody,
        1 - view.foreign,
        later(sounding) * (1 - sounding),
    ]


def figure_cues(roll: Array, view: View) -> list[Array]:
    """The voices of the source's chord, to break it; and pitches a tone or less from a note, to connect a line."""
    xp, voice = library(roll), view.voice
    lowest = [flags(voice == number) for number in (1, 2, 3, 4)]
    under_the_top = (1 - view.silent) * (voice == xp.amax(voice, 2)[..., None] - 1)
    bass_an_octave_up = pad(lowest[0], (12, -12))
    padded = pad(roll[:, 1], (2, 2))
    beside = xp.amax(xp.stack([padded[..., shift : shift + PITCHES] for shift in (0, 1, 3, 4)]), 0)
    leaving, arriving = (xp.maximum(later(beside, way), later(beside, 2 * way)) for way in (1, -1))
    return [*lowest, under_the_top, bass_an_octave_up, leaving, arriving, leaving * arriving]
