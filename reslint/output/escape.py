"""Keeping text from a repository text, in a terminal, a CI log, Markdown and a spreadsheet."""

import re

from reslint.output.printout import Printout

# Control characters, and the marks that reorder what a terminal shows; without tabs, line ends and escape.
_ACTIVE = (
    r"\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f"
    r"\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
)
# These are slow to compile, so they stay text until some output has such a character.
_UNPRINTABLE = rf"[\t\n\r\x1b{_ACTIVE}]"
_CONTROLS = rf"[\r\x1b{_ACTIVE}](?<!\r(?=\n))"
_CONTROLS_BUT_COLOUR = rf"[\r\x1b{_ACTIVE}](?<!\x1b(?=\[[0-9;]{{0,20}}m))"
# How each syntax can write the `[` that would end a command's name. None of them starts a line with a name.
_BRACKETS = {"json": "\\u005b", "yaml": "\\u005b", "xml": "&#91;", "workflow": "\\["}
# GitHub's runner obeys a line that starts with `::`. No command's name starts with a colon, so `:::` is harmless.
_COMMAND_START = re.compile(r"^([^\S\n]*):(?=:(?!:))", re.M)
# GitHub's `##[`, Azure's `##vso[` and TeamCity's `##teamcity[` are obeyed anywhere in a line.
_INLINE_COMMAND = re.compile(r"(##[A-Za-z]*)\[")
_MARKDOWN = re.compile(r"[\\`*_{}\[\]()#!|~$]")
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
# A mention, a reference, an emoji code or a bare address would come alive.
_AUTOLINK = re.compile(r"(@|:(?=//|[\w+-]+:)|(?<=www)\.|(?:#|\bGH-)(?=\d))", re.I)


def _escaped(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()


def printable(text: str) -> str:
    """One line, with no character that a terminal would act on."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, _escaped, text)


def without_inline_commands(text: str, bracket: str = "\\[") -> str:
    """`bracket` is another way to write `[` in the text's own syntax."""
    return _INLINE_COMMAND.sub(lambda found: found[1] + bracket, text)


def harmless(printout: Printout) -> str:
    """A whole output, with nothing left in it that a terminal or a CI runner would obey.

    Everything that reslint prints passes through here. JSON, YAML and XML keep their meaning.
    """
    text, syntax = printout
    if not text.replace("\n", "").isprintable():
        text = re.sub(_CONTROLS_BUT_COLOUR if syntax == "coloured" else _CONTROLS, _escaped, text)
    if syntax in _BRACKETS:
        return without_inline_commands(text, _BRACKETS[syntax])
    return _without_commands(text)


def _without_commands(text: str) -> str:
    if "::" not in text and "##" not in text:
        return text
    return without_inline_commands(_COMMAND_START.sub(r"\1\\:", text))


def markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)
    return _AUTOLINK.sub("\\1\u200b", escaped)


def spreadsheet(text: str) -> str:
    """A cell that starts like a formula gets a leading apostrophe."""
    text = printable(text)
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text
