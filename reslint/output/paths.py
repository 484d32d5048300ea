"""Paths as people see them. In a report they are relative to its root."""

import os

from reslint.span import STDIN, Span


def shown(root: str, path: str) -> str:
    """Relative to the working directory."""
    return path if path == STDIN else os.path.relpath(os.path.join(root, path))


def place(root: str, span: Span) -> str:
    return f"{'near ' if span.approximate else ''}{shown(root, span.path)}:{span.line}"
