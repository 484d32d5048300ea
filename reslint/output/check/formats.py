"""The formats of `check`. Each module is imported only when it is used."""

from importlib import import_module

from reslint.engine.report import Report
from reslint.output.printout import Printout

_MODULES = {
    "text": "text",
    "concise": "concise",
    "json": "json",
    "sarif": "sarif",
    "github": "github",
    "gitlab": "gitlab",
    "junit": "junit",
    "markdown": "markdown",
}
FORMATS = tuple(_MODULES)


def render(report: Report, format: str, *, colour: bool = False) -> Printout:
    module = import_module(f"reslint.output.check.{_MODULES[format]}")
    printout: Printout = module.render(report, colour) if format in ("text", "concise") else module.render(report)
    return printout
