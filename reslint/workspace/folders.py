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


def store_folder() -> str:
    """Where `reslint fetch` puts what it downloads. Unlike the cached renders beside it, nothing there expires."""
    chosen = os.environ.get("RESLINT_STORE_DIR")
    return os.path.abspath(chosen) if chosen else os.path.join(cache_folder(), "store")
