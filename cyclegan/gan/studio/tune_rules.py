"""How a generator may rephrase the tune: each note a sixteenth early or late, and never into another."""

from cyclegan.gan.generator import later
from cyclegan.gan.sheet import read_tune, with_tune
from cyclegan.gan.studio.cells import any_pitch, either, near, sustain
from cyclegan.networks.arrays import Array, cast, flags, library

SPARES_TWO_STEPS = 8  # A shorter note cannot both come late and be cut short, and keep three quarters of its length.


class TuneRules:
    def __init__(self, sounding: Array, places: Array, sheet: Array, protect: bool) -> None:
        self.cells, self.onsets = (mask * sounding * protect for mask in read_tune(sheet))
        self.accompaniment = sounding * (1 - self.cells)
        self.zone = near(self.cells) * (1 - self.accompaniment)  # Nothing else is struck here.
        self._struck = any_pitch(self.onsets)
        # A note on a beat's second sixteenth would drag.
        free = self.zone * (1 - self._struck) * (places[..., None] % 4 != 1)
        self._may_come_early, self._may_come_late = (self.onsets * later(free, way) for way in (1, -1))
        self._follows_closely = later(near(self._struck, SPARES_TWO_STEPS // 2 - 1), SPARES_TWO_STEPS // 2)

    def phrased(self, strikes: Array, holds: Array) -> tuple[Array, Array]:
        """The tune's onsets and holds. A note that the generator leaves out stays where it was."""
        early = self._may_come_early * later(strikes)
        late = self._may_come_late * (1 - early) * (1 - strikes) * later(strikes, -1)
        last_was_late = later(sustain(any_pitch(late), 1 - self._struck))
        early = early * (1 - last_was_late * self._follows_closely)
        onsets = self.onsets - early - late + later(early, -1) + later(late)
        # A late note leaves a gap, which the note before it may fill.
        struck = cast(onsets.sum(2)[..., None].clip(max=1), onsets.dtype)  # NumPy's sums are eight times as wide.
        return onsets, either(self.cells, holds * self.zone) * (1 - struck)


def sheet_after(sheet: Array, before: Array, after: Array) -> Array:
    """The lead sheet of `after`, which a generator made of `before`."""
    sounding, cells = flags(before[:, 0] > 0.5), read_tune(sheet)[0]
    zone = library(cells).maximum(cells, near(cells) * (1 - sounding))
    return with_tune(sheet, *(flags(after > 0.5) * zone[:, None]).swapaxes(0, 1))
