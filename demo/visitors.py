"""Whose shelf a request reaches: the user's on their own machine, and on a shared server one for each browser."""

import hashlib
import re
import secrets
import shutil
import threading
import time
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from cyclegan.errors import CycleganError
from cyclegan.files import user_folder
from cyclegan.project.library import Library

from .shelf import OpenWork, Shelf

COOKIE = "cyclegan-visitor"
DAYS_KEPT, MOST_SHELF_BYTES = 7, 500_000_000
DAY_S, SWEPT_EVERY_S = 24 * 3600, 3600
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Visitors:
    def __init__(self, library: Library, is_shared: bool) -> None:
        self._open_work, self._is_shared = OpenWork(library), is_shared

    def shelf(self, request: Request) -> Shelf:
        """Someone who comes through a proxy is a visitor, even to an app on loopback."""
        if not (self._is_shared or any(header in request.headers for header in PROXY_HEADERS)):
            return Shelf(user_folder("projects"), self._open_work)
        if not re.fullmatch("[0-9a-f]{32}", secret := request.cookies.get(COOKIE, "")):
            secret = secrets.token_hex(16)
        request.state.visitor = secret
        folder = user_folder("visitors") / hashlib.sha256(secret.encode()).hexdigest()[:32]
        with suppress(OSError):
            if folder.exists():
                folder.touch()  # Its time is that of the last visit.
        return Shelf(folder, self._open_work, DAYS_KEPT)

    def remember(self, request: Request, response: Response) -> None:
        if secret := getattr(request.state, "visitor", None):
            response.set_cookie(COOKIE, secret, max_age=DAYS_KEPT * DAY_S, httponly=True, samesite="lax")


def check_room(shelf: Shelf, new_bytes: int) -> None:
    if shelf.days_kept and shelf.size + new_bytes > MOST_SHELF_BYTES:
        raise CycleganError(f"This server keeps {MOST_SHELF_BYTES // 10**6} MB for each visitor; delete some songs.")


def keep_sweeping() -> None:
    _sweep()
    timer = threading.Timer(SWEPT_EVERY_S, keep_sweeping)
    timer.daemon = True
    timer.start()


def _sweep() -> None:
    """Visitors who have stayed away, and the halves of files that a kill left behind."""
    for folder in user_folder("visitors").glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > DAYS_KEPT * DAY_S:
                shutil.rmtree(folder)
    for half in (half for name in ("projects", "visitors") for half in user_folder(name).rglob(".*.part")):
        with suppress(OSError):
            if time.time() - half.stat().st_mtime > SWEPT_EVERY_S:
                half.unlink()
