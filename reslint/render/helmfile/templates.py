"""Reading a Go template of YAML without running it. Every line and column stays where it is."""

import re
from collections.abc import Sequence

from reslint.manifest.cursors import Cursor, root_cursors
from reslint.manifest.nodes import Scalar
from reslint.span import Span
from reslint.workspace.repository import Repository

# Between backticks, an action may hold the braces of another, which Helmfile fills in a second pass.
ACTION = re.compile(r"\{\{(?:`[^`]{0,2000}`|[^`]){0,2000}?\}\}")
# An action that prints nothing.
_SILENT = re.compile(r"\{\{-?\s*(?:/\*|(?:if|else|end|range|with|define)\b|\$\w+\s*:?=)")
# A value that has several branches on one line.
_CHOICE = re.compile(r"^([ -]*[\w./-]+: +)(\{\{-? *if\b.*\bend *-?\}\})(?= *$)", re.M)
_KEY = re.compile(r"[ -]*([\w./-]+):(?: |$)")


def template_roots(repository: Repository, path: str) -> list[Cursor]:
    """The documents that parse once each action is blanked out, or replaced by a word where it stands for a value."""
    text = repository.text_or_empty(path)
    if "{{" not in text:
        return repository.documents(path)
    return repository.parsed.get(("template", path), text, lambda: root_cursors(_without_actions(text), path))


def _without_actions(text: str) -> str:
    def blank(action: re.Match[str]) -> str:
        before = text[text.rfind("\n", 0, action.start()) + 1 : action.start()]
        after = text[action.end() : action.end() + 200].partition("\n")[0]
        stands_alone = not ACTION.sub("", before + after).strip()
        first, newline, rest = action[0].partition("\n")
        filling = " " if stands_alone or _SILENT.match(first) else "_"
        return filling * len(first) + newline + re.sub(r"[^\n]", " ", rest)

    return ACTION.sub(blank, _CHOICE.sub(lambda found: found[1] + "_" * len(found[2]), text))


def key_by_indentation(lines: Sequence[str], path: str, keys: Sequence[str | int]) -> tuple[Span | None, bool]:
    """For a template that does not parse: the last of these nested keys that is found, and whether it is the last."""
    found, start, above = None, 0, -1
    for key in (key for key in keys if isinstance(key, str)):
        depth = None
        for number in range(start, len(lines)):
            if not (written := _KEY.match(lines[number])):
                continue
            indent = written.start(1)
            depth = indent if depth is None else depth
            if indent <= above:
                return found, False
            if indent == depth and written[1] == key:
                found = Span(path, number + 1, indent + 1, number + 1, written.end(1) + 1)
                start, above = number + 1, indent
                break
        else:
            return found, False
    return found, True


def as_written(scalar: Scalar, repository: Repository) -> str:
    """The text of a scalar from `template_roots`, with its actions."""
    span = scalar.span
    if "__" not in scalar.text or span.line != span.end_line:
        return scalar.text
    line = repository.lines(span.path)[span.line - 1]
    quote = 1 if scalar.style in ("'", '"') else 0
    # An anchor may stand before the text.
    start = span.column - 1 + quote if line[span.column - 1] != "&" else span.end_column - 1 - quote - len(scalar.text)
    return line[start : span.end_column - 1 - quote]
