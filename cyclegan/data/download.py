"""Downloads from one host by several threads, which all hold back when it asks them to or falters."""

import http.client
import threading
import time
import urllib.error
import urllib.request
from contextlib import suppress
from email.utils import parsedate_to_datetime

TIMEOUT_S = 20
FIRST_PAUSE_S, LONGEST_PAUSE_S, LONGEST_ASKED_PAUSE_S = 1.0, 60.0, 3600.0
# Pauses with no file between them: half a minute in all for a host that fails, and five for one that limits us.
PAUSES_WHEN_FAILING, PAUSES_WHEN_LIMITED = 5, 10


class Host:
    def __init__(self, address: str) -> None:
        self._address = address.rstrip("/")
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._pauses, self._paused_until = 0, 0.0

    def pause_left_s(self) -> float:
        return max(self._paused_until - time.monotonic(), 0)

    def close(self) -> None:
        """Every download, waiting or still to come, returns None."""
        self._closed.set()

    def get(self, path: str, most_bytes: int) -> bytes | None:
        """Raises the last error once there is no point in trying again."""
        failures = 0
        while not self._closed.wait(self.pause_left_s()):
            if self.pause_left_s():  # Another thread has lengthened the pause.
                continue
            try:
                with urllib.request.urlopen(f"{self._address}/{path}", timeout=TIMEOUT_S) as response:
                    data: bytes = response.read(most_bytes)
                    if len(data) < most_bytes and response.length:
                        raise http.client.IncompleteRead(data, response.length)
            except (OSError, http.client.HTTPException) as error:
                reply = error if isinstance(error, urllib.error.HTTPError) else None
                asked_s = _retry_after_s(reply.headers.get("Retry-After", "")) if reply else 0
                limited = bool(reply and (reply.code == 429 or asked_s))
                if reply and not limited and reply.code < 500 and reply.code != 408:
                    raise
                if asked_s > LONGEST_ASKED_PAUSE_S:
                    self.close()
                    raise OSError(f"the host asks for a pause of {asked_s / 60:,.0f} minutes") from error
                failures += not limited
                if failures > PAUSES_WHEN_FAILING or not self._pause(asked_s, limited):
                    raise
            else:
                self._pauses = 0
                return data
        return None

    def _pause(self, asked_s: float, limited: bool) -> bool:
        """False if the host has had its last chance. Threads that fail together share one pause."""
        with self._lock:
            if not self.pause_left_s():
                if self._pauses >= (PAUSES_WHEN_LIMITED if limited else PAUSES_WHEN_FAILING):
                    self.close()
                    return False
                asked_s = max(asked_s, min(FIRST_PAUSE_S * 2**self._pauses, LONGEST_PAUSE_S))
                self._pauses += 1
            self._paused_until = max(self._paused_until, time.monotonic() + asked_s)
            return True


def _retry_after_s(header: str) -> float:
    """It holds seconds or a date."""
    with suppress(ValueError):
        return max(float(header) if header.isdigit() else parsedate_to_datetime(header).timestamp() - time.time(), 0)
    return 0
