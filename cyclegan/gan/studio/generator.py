"""The studio generator. Octaves are folded into features, and layers mix around the circle of pitch classes.

It is convolutional in time, so a whole song goes through without seams. Features are (batch, steps, 12, width).
"""

import math

import numpy as np

from cyclegan.gan.architecture import Architecture
from cyclegan.gan.generator import Generator
from cyclegan.gan.studio.cues import figure_cues, note_cues
from cyclegan.gan.studio.rules import Rules
from cyclegan.gan.studio.sheet_rules import SheetRules
from cyclegan.gan.studio.top_line_rules import TopLineRules
from cyclegan.gan.studio.view import View
from cyclegan.networks.arrays import Array, count_to, flags, floats, join_from, library, pad, permute, split_last
from cyclegan.networks.cores import across_cores, even_spans
from cyclegan.networks.layers import Layer, layer_norm, linear, look_up
from cyclegan.networks.trunk import trunk
from cyclegan.song.grid import STEPS_PER_BAR

OCTAVES = 7
PATTERN_GAIN = 5.0  # So that a pattern is learned sooner than any exception to it.
STEPS_AT_ONCE = 512  # Keeps the features in the CPU's cache, and memory flat for any length of song.
# Below strength 1, the first pass gets this much of the scale, since it makes most of the edits.
FIRST_PASS_STRENGTH = 0.7
# In logits: how sure an edit must be, per logarithm of a pass's share; and the push off the source at strength 2.
CAUTION, BOLDNESS = 0.35, 0.06
FIRMNESS = 5  # The logits of a generator with figures are so much further from the threshold.


def fold(roll: Array) -> Array:
    return join_from(permute(split_last(roll, OCTAVES, 12), 0, 2, 4, 1, 3), 3)


def unfold(features: Array) -> Array:
    return join_from(permute(split_last(features, -1, OCTAVES), 0, 3, 1, 4, 2), 3)


def read_rules(sizes: Architecture, source: Array, places: Array, sheet: Array, protect: bool = True) -> Rules:
    if sizes.lead_sheet:
        return SheetRules(source, places, sheet, protect)
    return TopLineRules(source, places, sizes.figures, protect)


class StudioGenerator(Generator):
    def __init__(self, weights: Layer, sizes: Architecture) -> None:
        self.weights, self.sizes = weights, sizes

    def logits(self, roll: Array, places: Array, view: View) -> Array:
        """Of "strike" and "hold", for every cell."""
        xp, weights, figures = library(roll), self.weights, self.sizes.figures
        lines = xp.stack([view.melody, *[flags(view.voice == 1)] * figures], 1)
        features = fold(xp.concatenate([roll, lines], 1))
        if self.sizes.lead_sheet:
            features = xp.concatenate([features, split_last(view.sheet, -1, 12).mT], 3)
        hidden = layer_norm(trunk(weights.trunk, self.sizes.dilations, floats(features), places))
        by_octave, by_cue = unfold(floats(linear(weights.by_octave, hidden))), floats(linear(weights.by_cue, hidden))
        plain = flags(roll > 0.5)  # No gradient passes through a cue.
        cues = note_cues(plain, view)
        if figures:
            cues += figure_cues(plain, view)
            pattern = weights.bar_pattern + xp.tile(weights.beat_pattern, (STEPS_PER_BAR // 4, 1))
            by_cue = by_cue + PATTERN_GAIN * look_up(pattern, places)[:, :, None]
        keep, add = by_octave[:, :2], by_octave[:, 2:]
        return add + (keep - add) * strikes_and_holds(roll) + _weighed(cues, by_cue)

    def rewrite(self, roll: Array, places: Array, sheet: Array, strength: float, protect: bool) -> Array:
        if not strength:
            return roll
        rules, firmness = read_rules(self.sizes, roll, places, sheet, protect), FIRMNESS if self.sizes.figures else 1
        push = firmness * BOLDNESS * max(strength - 1, 0) * floats(1 - 2 * strikes_and_holds(roll))
        push[:, 0] *= (places % 2 == 0)[..., None]  # Pushed on to sixteenths, notes would creep off the beat.
        for share in self._pass_shares(strength):
            logits = self._in_stretches(roll, places, rules.view)
            if share < 1:  # The surest edits come first.
                logits += firmness * CAUTION * math.log(share) * floats(1 - 2 * strikes_and_holds(roll))
            roll, _ = rules.decode(logits + push)
        return rules.finished(roll, logits)

    def _pass_shares(self, strength: float) -> list[float]:
        """How much of each pass is made: above strength 1 there are more."""
        passes = self.sizes.passes
        total = float(np.interp(strength, [0, FIRST_PASS_STRENGTH, 1, 2], [0, 1, passes, 2 * passes]))
        return [min(total - index, 1) for index in range(math.ceil(total))]

    def _in_stretches(self, roll: Array, places: Array, view: View) -> Array:
        """Each stretch brings all the context that the layers reach, so none shows a seam."""
        xp, steps, reach = library(roll), roll.shape[2], sum(self.sizes.dilations) + 2
        roll, *masks = (pad(cells, (0, 0, reach, reach)) for cells in (roll, *view))
        beyond = count_to(reach, places)
        places = xp.concatenate([places[:, :1] - reach + beyond, places, places[:, -1:] + 1 + beyond], 1)

        def stretch(inner: slice) -> Array:
            span = slice(inner.start, inner.stop + 2 * reach)
            view = View(*(mask[:, span] for mask in masks))
            return self.logits(roll[:, :, span], places[:, span] % STEPS_PER_BAR, view)[:, :, reach:-reach]

        if xp is not np:  # Training's phrases are short, and torch has threads of its own.
            return stretch(slice(0, steps))
        return np.concatenate(across_cores(stretch, even_spans(steps, STEPS_AT_ONCE)), 2)


def _weighed(cues: list[Array], by_cue: Array) -> Array:
    """Sums the cues, each by its two weights for the step and pitch class."""
    xp, (batch, steps) = library(by_cue), by_cue.shape[:2]
    # With steps and pitch classes as one long last axis, the products vectorise.
    cells = join_from(permute(split_last(xp.stack(cues, 1), OCTAVES, 12), 0, 1, 3, 2, 4), 3)
    weights = permute(by_cue, 0, 3, 1, 2).reshape(batch, -1).reshape(batch, 2, len(cues), 1, -1)
    summed = (weights * floats(cells)[:, None]).sum(2)
    return join_from(permute(split_last(summed, steps, 12), 0, 1, 3, 2, 4), 3)


def strikes_and_holds(roll: Array) -> Array:
    """The decisions that would write this roll."""
    return library(roll).stack([roll[:, 1], roll[:, 0] - roll[:, 1]], 1)
