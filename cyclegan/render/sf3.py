"""Turns a SoundFont whose samples are Ogg Vorbis into one whose samples are plain."""

import io
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from cyclegan.errors import CycleganError
from cyclegan.files import replacing

HEADER = np.dtype([("name", "S20"), ("span", "<u4", 2), ("loop", "<u4", 2), ("sound", "V8"), ("kind", "<u2")])
VORBIS, VERSION = 0x10, struct.pack("<HH", 2, 4)
GAP = 46  # silent frames after each sample, as the format asks


def write_unpacked(packed: Path, path: Path) -> None:
    import soundfile

    def decoded(header: np.void) -> bytes:
        start, end = header["span"].tolist()
        samples, _ = soundfile.read(io.BytesIO(sound[start : end + 1]), dtype="float32")
        return bytes((samples.clip(-1, 1) * 32767).round().astype("<i2").tobytes())

    try:
        lists = {data[:4]: dict(_chunks(data[4:])) for _, data in _chunks(packed.read_bytes()[12:])}
        info, sound, tables = lists[b"INFO"] | {b"ifil": VERSION}, lists[b"sdta"][b"smpl"], lists[b"pdta"]
        headers = np.frombuffer(tables[b"shdr"], HEADER).copy()
        with replacing(path) as scratch, scratch.open("wb") as file, ThreadPoolExecutor() as pool:
            start = file.seek(len(_start(info, 0, 0)))
            for header, samples in zip(headers[:-1], pool.map(decoded, headers[:-1].copy()), strict=True):
                first = (file.tell() - start) // 2
                header["span"], header["kind"] = (first, first + len(samples) // 2), header["kind"] ^ VORBIS
                header["loop"] += first
                file.write(samples + bytes(2 * GAP))
            size = file.tell() - start
            file.write(_list(b"pdta", tables | {b"shdr": headers.tobytes()}))
            whole = file.tell()
            file.seek(0)
            file.write(_start(info, size, whole - 8))
    except (KeyError, ValueError, struct.error, soundfile.SoundFileError) as error:
        raise CycleganError(f"{packed.name}: this SoundFont cannot be unpacked.") from error


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """An sf3 does not pad them to even lengths."""
    at = 0
    while at < len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        yield name, data[at + 8 : at + 8 + size]
        at += 8 + size


def _list(name: bytes, chunks: dict[bytes, bytes]) -> bytes:
    body = name + b"".join(struct.pack("<4sI", one, len(data)) + data for one, data in chunks.items())
    return struct.pack("<4sI", b"LIST", len(body)) + body


def _start(info: dict[bytes, bytes], sound_bytes: int, riff_bytes: int) -> bytes:
    """All that comes before the first sample."""
    sound = struct.pack("<4sI4s4sI", b"LIST", sound_bytes + 12, b"sdta", b"smpl", sound_bytes)
    return struct.pack("<4sI4s", b"RIFF", riff_bytes, b"sfbk") + _list(b"INFO", info) + sound
