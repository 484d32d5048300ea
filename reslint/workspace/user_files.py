"""Files that configure a run or feed it, as opposed to those that it checks."""

import os

from reslint.manifest.encoding import decode
from reslint.manifest.limits import MAX_FILE_BYTES
from reslint.settings import UsageError


def read_user_file(path: str) -> str:
    """With newlines as `\\n`. Raises `UsageError`."""
    try:
        if not os.path.isfile(path):
            raise UsageError(f"{path}: no such file")
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise UsageError(f"{path}: the file is too large")
        return decode(data)
    except OSError as error:
        raise UsageError(f"{path}: {(error.strerror or '').lower()}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: this is not UTF-8 or UTF-16 text") from None
