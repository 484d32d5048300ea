"""The folders in which reslint keeps things between runs."""

import os


def cache_folder() -> str:
    if chosen := os.environ.get("RESLINT_CACHE_DIR"):
        return os.path.abspath(chosen)
    # On macOS, only recent versions of platformdirs follow this variable.
    if home := os.environ.get("XDG_CACHE_HOME"):
        return os.path.abspath(os.path.join(home, "reslint"))
    from platformdirs import user_cache_dir

    return user_cache_dir("reslint", appauthor=False, opinion=False)
