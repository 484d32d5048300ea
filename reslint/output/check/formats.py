"""The formats of `check`. Each is the module of its name, which is imported only when it is used."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from reslint.output.printout import Printout
from reslint.reports.check.records import CheckReport

if TYPE_CHECKING:
    from reslint.reports.rules.records import RuleDescription

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown")


class Presentation(NamedTuple):
    """What a format may need besides the report."""

    # Gives every rule. It reads their pages, which most formats do without.
    rules: "Callable[[], Sequence[RuleDescription]]"
    colour: bool = False
    verbose: bool = False
    # Of the terminal. With None, no line is wrapped.
    width: int | None = None


def render(report: CheckReport, format: str, presentation: Presentation) -> Printout:
    printout: Printout = import_module(f"reslint.output.check.{format}").render(report, presentation)
    return printout
