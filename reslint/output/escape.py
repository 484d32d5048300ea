"""Keeping text from a repository text, in a terminal, a CI log, Markdown and a spreadsheet."""

import re

# Control characters, line ends, and the marks that reorder what a terminal shows.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# No command's name starts with a colon, so `:::` is harmless.
_COMMAND_START = re.compile(r"^([^\S\n]*):(?=:(?!:))", re.M)
# GitHub's `##[`, Azure's `##vso[` and TeamCity's `##teamcity[` are obeyed anywhere in a line.
_INLINE_COMMAND = re.compile(r"(##[A-Za-z]*)\[")
_MARKDOWN = re.compile(r"[\\`*_{}\[\]()#!|~$]")
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
# A mention, a reference, an emoji code or a bare address would come alive.
_AUTOLINK = re.compile(r"(@|:(?=//|[\w+-]+:)|(?<=www)\.|(?:#|\bGH-)(?=\d))", re.I)


def printable(text: str) -> str:
    """One line, with no character that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def without_inline_commands(text: str, bracket: str = "\\[") -> str:
    """`bracket` is another way to write `[` in the text's own syntax."""
    return _INLINE_COMMAND.sub(lambda found: found[1] + bracket, text)


def without_commands(text: str) -> str:
    """For a CI log. GitHub's runner also obeys a line that starts with `::`."""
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
