"""A project's audio for the player: any block at once, at gains that make the two sides equally loud."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from pathlib import Path

from cyclegan.project.mixer import Fader, mixed
from cyclegan.project.version import Pair
from cyclegan.render.performance import Performance
from cyclegan.render.soundfonts import playing_soundfont
from cyclegan.render.tone import Samples
from cyclegan.render.tone_cache import ToneCache

from .meter import Meter, Metering, matched_gains

MOST_KEPT = 8

_tones, metering = ToneCache(), Metering()  # the whole app's, so that memory does not grow with its visitors


class Renderings:
    def __init__(self) -> None:
        self._meters: OrderedDict[Hashable, Meter] = OrderedDict()
        self._lock = threading.Lock()

    def block(
        self, pair: Pair, soundfont: Path | None, faders: Mapping[str, Fader], index: int
    ) -> list[tuple[float, Samples]]:
        """The gain and the samples of before, and of after. Past a side's end it has none."""
        meters = self._meters_of(pair, soundfont)
        sounds = {meter: meter.block(index, mixed(meter.performance.song, faders).levels) for meter in set(meters)}
        metering.add(meters)
        return [(gain, sounds[meter]) for gain, meter in zip(matched_gains(*meters), meters, strict=True)]

    def _meters_of(self, pair: Pair, soundfont: Path | None) -> list[Meter]:
        font, meters = playing_soundfont(soundfont), []
        with self._lock:
            for version in (pair.before, pair.after):
                key = version.take and version.take.number, font
                if key not in self._meters:
                    self._meters[key] = Meter(Performance(version.song, font, _tones))
                self._meters.move_to_end(key)
                meters.append(self._meters[key])
            while len(self._meters) > MOST_KEPT:
                self._meters.popitem(last=False)
        return meters
