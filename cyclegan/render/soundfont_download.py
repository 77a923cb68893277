"""Fetches MuseScore General from its makers' mirror, where the system has no package of it."""

import hashlib
import http.client
import urllib.request
from collections.abc import Callable
from typing import NamedTuple

from cyclegan.errors import CycleganError
from cyclegan.files import write_bytes
from cyclegan.render.soundfonts import downloaded_soundfont, playing_soundfont

TIMEOUT_S, PIECE_BYTES = 20, 2**18


class Pinned(NamedTuple):
    address: str
    size: int
    sha256: str


MUSESCORE_GENERAL = Pinned(
    "https://ftp.osuosl.org/pub/musescore/soundfont/MuseScore_General/MuseScore_General.sf3",
    39_900_972,
    "5b85b6c2c61d10b2b91cddd41efcce7b25cd31c8271d511c73afafbef20b6fa3",
)


def download_soundfont(on_progress: Callable[[float], None]) -> None:
    """Only the very file is kept. `on_progress` gets the share of each piece, and may raise to cancel."""
    wanted, data = MUSESCORE_GENERAL, bytearray()
    try:
        with urllib.request.urlopen(wanted.address, timeout=TIMEOUT_S) as response:
            while len(data) <= wanted.size and (piece := response.read1(PIECE_BYTES)):
                data += piece
                on_progress(len(piece) / wanted.size)
    except (OSError, http.client.HTTPException) as error:
        raise CycleganError(f"The SoundFont could not be downloaded: {getattr(error, 'reason', error)}.") from error
    if hashlib.sha256(data).hexdigest() != wanted.sha256:
        raise CycleganError("What came is not the SoundFont that was asked for, so it was not kept. Try again later.")
    write_bytes(downloaded_soundfont(), bytes(data))
    playing_soundfont(None)  # which unpacks it
