"""Songs as audio files that are equally loud. They are rendered to the disk first, as the gain comes last."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import FileSet, file_kind
from cyclegan.render.loudness import equal_gains, gated_power, peak_of, window_powers
from cyclegan.render.performance import Performance
from cyclegan.render.room import BLOCK_FRAMES
from cyclegan.render.soundfonts import playing_soundfont
from cyclegan.render.tone import SAMPLE_RATE, Samples
from cyclegan.render.tone_cache import FULL_SCALE, ToneCache
from cyclegan.song.song import Floats, Song

FORMATS = ("wav", "flac", "mp3")
SPAN_BLOCKS, FRAME_BYTES = 4, 4
MOST_THREADS = 4  # They share Python's lock between two tones.


class Mix(NamedTuple):
    """It gets the gain of its whole song, so that stems add up and muting one player makes no other louder."""

    song: Song
    levels: tuple[float, ...] | None = None  # a gain for each part


class _Recording:
    """Each span is stored as 16-bit samples scaled to its own peak."""

    def __init__(self, performance: Performance, levels: tuple[float, ...] | None) -> None:
        self._performance, self._levels = performance, levels
        self.spans = range(0, performance.blocks, SPAN_BLOCKS)
        self.peaks: dict[int, float] = {}
        self._powers: dict[int, Floats] = {}
        self._lock = threading.Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it has no name, so even a kill leaves nothing.

    def record(self, span: int) -> None:
        blocks = range(span, min(span + SPAN_BLOCKS, self._performance.blocks))
        samples = self._performance.sound(blocks, self._levels)
        self.peaks[span] = peak_of(samples)
        if self._levels is None:
            self._powers[span] = window_powers(samples)
        samples *= np.float32(FULL_SCALE / self.peaks[span])
        stored = samples[: self._performance.frames - span * BLOCK_FRAMES].round().astype(np.int16)
        with self._lock:
            self._file.seek(span * BLOCK_FRAMES * FRAME_BYTES)
            self._file.write(stored.data)
            self._file.flush()

    @property
    def power(self) -> float:
        return gated_power(np.concatenate([self._powers[span] for span in self.spans]))

    def played(self, gain: float) -> Iterator[Samples]:
        """Full scale is FULL_SCALE."""
        for span in self.spans:
            with self._lock:
                self._file.seek(span * BLOCK_FRAMES * FRAME_BYTES)
                stored = self._file.read(SPAN_BLOCKS * BLOCK_FRAMES * FRAME_BYTES)
            yield np.frombuffer(stored, np.int16).reshape(-1, 2) * np.float32(gain * self.peaks[span])

    def close(self) -> None:
        with self._lock:
            self._file.close()


def save_together(
    mixes: Mapping[Path, Mix],
    files: FileSet,
    soundfont: Path | None,
    beside: Sequence[Song] = (),
    on_progress: Callable[[float], None] = lambda share: None,
) -> None:
    """beside: songs that are not saved now, but will be heard beside these. on_progress may raise to cancel."""
    font, tones = playing_soundfont(soundfont), ToneCache()
    songs = {song: Performance(song, font, tones) for song in {*beside, *(mix.song for mix in mixes.values())}}
    # The recordings close before the pool is waited for, which ends its encoders at their next span after Ctrl-C.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool, ExitStack() as stack:
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        with explaining("store the audio"):
            recordings = {
                mix: stack.enter_context(closing(_Recording(songs[mix.song], mix.levels)))
                for mix in {*map(Mix, songs), *mixes.values()}
            }
            # In the order of the music, so that all of them find a tone while it is still kept.
            work = sorted(((one, span) for one in recordings.values() for span in one.spans), key=lambda job: job[1])
            step = partial(on_progress, 1 / (len(work) + sum(len(recordings[mix].spans) for mix in mixes.values())))
            for _ in pool.map(lambda job: job[0].record(job[1]), work):
                step()
        powers = {song: recordings[Mix(song)].power for song in songs}
        peaks = [max(recording.peaks.values()) for recording in recordings.values()]
        gains = dict(zip(recordings, equal_gains([powers[mix.song] for mix in recordings], peaks), strict=True))
        list(
            pool.map(lambda path: _write(path, recordings[mixes[path]].played(gains[mixes[path]]), files, step), mixes)
        )


def _write(path: Path, sound: Iterator[Samples], files: FileSet, on_span: Callable[[], None]) -> None:
    import soundfile

    kind = file_kind(path)
    with files.writing(path) as scratch:
        scratch.touch()
        try:
            with soundfile.SoundFile(scratch, "w", SAMPLE_RATE, 2, format=kind.upper()) as file:
                for samples in sound:
                    # libsndfile garbles stereo MP3 that is given as integers.
                    file.write(samples / FULL_SCALE if kind == "mp3" else samples.round().astype(np.int16))
                    on_span()
        except (soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts on a short write.
            raise CycleganError(f"Cannot write {path}: the disk is full or refuses the write.") from error
