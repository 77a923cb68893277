"""How the paper's generator takes a song: four bars at a time, and only what sounds."""

from abc import abstractmethod

from cyclegan.gan.generator import Generator, later
from cyclegan.gan.roll import PHRASE_STEPS, PITCHES
from cyclegan.networks.arrays import Array, flags, library, pad


class PhraseGenerator(Generator):
    @abstractmethod
    def probabilities(self, phrases: Array) -> Array:
        """(phrases, 64, 84) in and out."""

    def rewrite(self, roll: Array, places: Array, sheet: Array, strength: float, protect: bool) -> Array:
        xp, steps = library(roll), roll.shape[2]
        phrases = pad(roll[:, 0], (0, 0, 0, -steps % PHRASE_STEPS)).reshape(-1, PHRASE_STEPS, PITCHES)
        for amount in (min(strength, 1), strength - 1)[: 1 + (strength > 1)]:
            phrases = flags((1 - amount) * phrases + amount * self.probabilities(phrases) > 0.5)
        sounding = phrases.reshape(len(roll), -1, PITCHES)[:, :steps]
        # The network knows nothing of onsets, so repeated notes that it keeps are struck where they were.
        return xp.stack([sounding, sounding * xp.maximum(roll[:, 1], 1 - later(sounding))], 1)
