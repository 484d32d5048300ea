"""Renders and reports, kept by content in the user's cache folder. Any fault here only costs time."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterable

from reslint import __version__
from reslint.workspace.folders import cache_folder

_KEPT_FOR = 30 * 24 * 3600  # seconds since an entry was written
_DIGEST_SIZE = hashlib.sha256().digest_size


def digest(parts: Iterable[str | bytes]) -> str:
    hashed = hashlib.sha256(__version__.encode())
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hashed.update(b"%d:" % len(data))
        hashed.update(data)
    return hashed.hexdigest()


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()


def recall(key: str, shelf: str = "renders") -> bytes | None:
    try:
        with open(os.path.join(cache_folder(), shelf, key), "rb") as file:
            checksum, data = file.read(_DIGEST_SIZE), file.read()
    except OSError:
        return None
    return data if checksum == _checksum(key, data) else None


def keep(key: str, data: bytes, shelf: str = "renders") -> None:
    folder = os.path.join(cache_folder(), shelf)
    with contextlib.suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        # A reader that meets a half-written entry sees a wrong checksum, and renders.
        with open(os.path.join(folder, key), "wb") as file:
            file.write(_checksum(key, data) + data)
        if key.startswith("00"):  # About one write in 256.
            for entry in os.scandir(folder):
                if entry.stat().st_mtime < time.time() - _KEPT_FOR:
                    os.unlink(entry.path)
