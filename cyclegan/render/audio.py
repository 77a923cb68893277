"""A Song as sound: rendered to disk in the background, block by block, so that it can play before it is finished."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cyclegan.errors import CycleganError, explaining
from cyclegan.files import FileSet, file_kind
from cyclegan.render.messages import SET_DRUMS, synth_messages
from cyclegan.render.synth import SAMPLE_RATE, Synth, open_synth
from cyclegan.song.song import Ints, Song

FORMATS = ("wav", "flac", "mp3")
BLOCK_FRAMES = 2 * SAMPLE_RATE
BLOCK_BYTES = BLOCK_FRAMES * 2 * 2
TAIL_S = 1.5
LOUDEST, MOST_GAIN = 0.9, 30.0
FULL_SCALE = 32767


class Rendering:
    """Each block is stored as 16-bit samples scaled to its own peak, so the gain can be chosen afterwards."""

    def __init__(self, song: Song, soundfont: Path | None = None) -> None:
        self.frames = int((song.duration_s + TAIL_S) * SAMPLE_RATE)
        self.blocks = -(-self.frames // BLOCK_FRAMES)
        self._peaks: list[float] = []
        self._progress = threading.Condition()
        self._error: Exception | None = None
        with explaining("store the audio"):
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it has no name, so even a kill leaves nothing.
        threading.Thread(target=self._run, args=(song, soundfont), daemon=True).start()

    @property
    def peak(self) -> float:
        """Of what is rendered so far."""
        return max(self._peaks, default=0.0)

    @property
    def has_failed(self) -> bool:
        return self._error is not None

    def block(self, index: int) -> tuple[NDArray[np.int16], float]:
        """Waits for a block; returns its (frames, 2) samples and the level that their full scale stands for."""
        with self._progress:
            self._progress.wait_for(lambda: len(self._peaks) > index or self._error is not None)
            if self._error is not None:
                raise self._error
            self._file.seek(index * BLOCK_BYTES)
            return np.frombuffer(self._file.read(BLOCK_BYTES), np.int16).reshape(-1, 2), self._peaks[index]

    def close(self) -> None:
        with self._progress:
            self._error = self._error or CycleganError("This audio is no longer kept.")
            self._file.close()
            self._progress.notify_all()

    def save(self, path: Path, gain: float, files: FileSet, on_block: Callable[[], None] = lambda: None) -> None:
        import soundfile

        kind = file_kind(path)
        with files.writing(path) as scratch:
            scratch.touch()
            try:
                with soundfile.SoundFile(scratch, "w", SAMPLE_RATE, 2, format=kind.upper()) as file:
                    for index in range(self.blocks):
                        samples, level = self.block(index)
                        scaled = samples * np.float32(level * gain)
                        # libsndfile garbles stereo MP3 that is given as integers.
                        file.write(scaled / FULL_SCALE if kind == "mp3" else scaled.astype(np.int16))
                        on_block()
            except (soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts on a short write.
                raise CycleganError(f"Cannot write {path}: the disk is full or refuses the write.") from error

    def _run(self, song: Song, soundfont: Path | None) -> None:
        try:
            messages = synth_messages(song)
            synth = open_synth(soundfont, 16 * (int(messages[:, 1].max(initial=0)) // 16 + 1))
            try:
                for samples in _play(synth, messages, self.frames):
                    peak = max(float(samples.max()), -float(samples.min()), 1e-6)
                    stored = (samples * np.float32(FULL_SCALE / peak)).astype(np.int16)
                    with self._progress, explaining("store the audio"):
                        if self._error is not None:
                            return
                        self._file.seek(len(self._peaks) * BLOCK_BYTES)
                        unwritten = stored.data.cast("B")
                        while unwritten:
                            unwritten = unwritten[self._file.write(unwritten) :]
                        self._peaks.append(peak)
                        self._progress.notify_all()
            finally:
                synth.close()
        except Exception as error:  # Handed to whoever waits for a block.
            with self._progress:
                self._error = error
                self._progress.notify_all()


def shared_gain(renderings: Sequence[Rendering]) -> float:
    """One gain for before and after, so that a difference in loudness is the transfer's."""
    return min(LOUDEST / max(1e-6, *(rendering.peak for rendering in renderings)), MOST_GAIN)


def final_gain(renderings: Sequence[Rendering]) -> float:
    for rendering in renderings:
        rendering.block(rendering.blocks - 1)
    return shared_gain(renderings)


def save_together(songs: Mapping[Path, Song], files: FileSet, soundfont: Path | None) -> None:
    # The renderings close before the pool is waited for, which ends its encoders at their next block after Ctrl-C.
    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        renderings = {song: stack.enter_context(closing(Rendering(song, soundfont))) for song in set(songs.values())}
        gain = final_gain(list(renderings.values()))
        list(pool.map(lambda path: renderings[songs[path]].save(path, gain, files), songs))


def _play(synth: Synth, messages: Ints, frames: int) -> Iterator[NDArray[np.float32]]:
    starts = range(0, frames, BLOCK_FRAMES)
    bounds = np.searchsorted(messages[:, 0], [*starts, frames])
    for index, start in enumerate(starts):
        samples = np.empty((min(BLOCK_FRAMES, frames - start), 2), np.float32)
        done = 0
        for frame, channel, kind, first, second in messages[bounds[index] : bounds[index + 1]].tolist():
            if frame - start > done:
                synth.render(samples, done, frame - start)
                done = frame - start
            if kind == SET_DRUMS:
                synth.set_drums(channel, bool(first))
            else:
                synth.send(channel, kind, first, second)
        synth.render(samples, done, len(samples))
        yield samples
