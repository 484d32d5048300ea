"""Text that some tool will replace before Kubernetes sees it."""

import re

_PLACEHOLDER = re.compile(
    r"\$[{(A-Za-z_]|\{\{|\{%|<%|#\{|\(\(|\[\[|^<.+>$|^\{.+\}$|%\(?\w+[%)]|__\w+__|@\w+@"
    r"|^[A-Z][A-Z0-9]*[_-][A-Z0-9_-]+(?:[a-z]{1,2})?$|^[A-Z]{4,}$"
)
# Go, Jinja, ERB and ytt.
_TEMPLATE_SYNTAX = re.compile(r"\{\{|\{%|<%|#@")
_YTT = re.compile(r"(?:^|\s)#@(?: |data/|overlay/|yaml/)", re.M)
_SUBSTITUTION = re.compile(r"\$[{(A-Z_]|%\(?\w+[%)]|@\w+@|<<?[\w. -]+>|\[\[|\{[\w.-]+\}[\w/:.@-]")
_TEMPLATE_NAME = re.compile(
    r"\.(?:ya?ml\.(?:(?:go)?tm?pl|tftpl|templ(?:ate)?|erb|in|envsubst)|j2|jinja2?|(?:go)?tmpl)\Z", re.I
)


def is_template_name(path: str) -> bool:
    """Whether a file's name says that some tool makes a manifest of it, as `api.yaml.j2` does."""
    return _TEMPLATE_NAME.search(path[-20:]) is not None


def is_placeholder(text: str) -> bool:
    return len(text) < 1000 and _PLACEHOLDER.search(text) is not None


def ytt_annotation(text: str) -> int | None:
    """The index of the first ytt annotation. These are comments, so the text parses, to the wrong thing."""
    found = _YTT.search(text) if "#@" in text else None
    return text.index("#@", found.start()) if found else None


def template_syntax(text: str, error_line: int) -> int | None:
    """The index of the template syntax that explains a parse error at this line, counted from 0."""
    offset = 0
    for number, line in enumerate(text.split("\n")):
        # An action in quotes is a string to YAML, and breaks nothing unless it holds quotes itself.
        near = error_line - 1 <= number <= error_line
        found = _TEMPLATE_SYNTAX.search(line) or (_SUBSTITUTION.search(line, 0, 1000) if near else None)
        if found and not line.lstrip().startswith("#"):
            before = line[: found.start()].rstrip()
            if near or not before or before.endswith((":", "-")):
                return offset + found.start()
        offset += len(line) + 1
    return None
