"""The command lines of `reslint check` that hooks use. Importing `click` for them would add a third to the run."""

import os
from typing import Any

from reslint.commands.checking import CheckRequest, split_rules
from reslint.commands.inputs import Inputs
from reslint.output.check.formats import FORMATS
from reslint.settings import FAIL_ON

_FLAGS = ("--fix", "--unsafe-fixes", "--no-cache", "--no-config", "--no-baseline")
_TEXTS = ("--config", "--baseline", "--namespace")
_CHOICES = {"--format": FORMATS, "--fail-on": FAIL_ON}
_RULE_LISTS = ("--select", "--extend-select", "--ignore")


def as_plain_path(word: str) -> str:
    """pre-commit puts the names of files where options can stand, so one named `--config=a.yaml` could act as that."""
    is_file = word[:1] == "-" and ("." in word or "/" in word) and os.path.lexists(word)
    return f"./{word}" if is_file else word


def quick_request(words: list[str]) -> CheckRequest | None:
    """None where `click` is needed, for another option or to say what is wrong."""
    paths: list[str] = []
    given: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        option, equals, value = word.partition("=")
        field = option.removeprefix("--").replace("-", "_")
        if word == "-" or not word.startswith("-"):
            paths.append(word)
        elif word in _FLAGS:
            given[field] = True
        elif not (value := value if equals else next(rest, "")):
            return None
        elif option in _RULE_LISTS:
            given[field] = given.get(field, ()) + split_rules([value])
        elif option in _TEXTS or value in _CHOICES.get(option, ()):
            given[field] = value
        else:
            return None
    shared = {field: given.pop(field) for field in Inputs._fields if field in given}
    return CheckRequest(Inputs(tuple(paths), **shared), **given)
