"""Finding the config. Apart from reading it, so that a run with none imports nothing more."""

import os
from collections.abc import Sequence

from reslint.system_paths import common_folder, is_below, real_path

NAMES = (".reslint.yaml", ".reslint.yml")


def find_config(paths: Sequence[str], cwd: str | None = None) -> str | None:
    """Upwards from the working directory, as far as the repository's root.

    Where that finds none, or the paths lie elsewhere, upwards from the folder that holds them all.
    """
    cwd = cwd or real_path(".")
    named = [real_path(path) for path in paths if path != "-"]
    common = common_folder(named) or cwd
    found = _upwards(cwd)
    if found and is_below(common, os.path.dirname(found)):
        return found
    return _upwards(common)


def _upwards(folder: str) -> str | None:
    while True:
        for name in NAMES:
            if os.path.lexists(path := os.path.join(folder, name)):
                return path
        if os.path.lexists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
