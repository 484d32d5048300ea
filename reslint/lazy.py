"""Modules that are loaded when they are first used. Importing is most of what a run on one file costs."""

from importlib import import_module
from typing import Any


class LazyModule:
    """Stands for a module that most runs have no use for. The type checker and `lint-imports` see a plain import:

    if TYPE_CHECKING:
        from reslint.changes import mending
    else:
        mending = LazyModule("reslint.changes.mending")

    An annotation that names something in the module needs quotes, or it would load the module.
    """

    # Unlike `importlib.util.LazyLoader` before Python 3.12, this is safe to use from several threads.

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)
