"""Why a render gave no text."""

from reslint.manifest.flaws import NotReadReason
from reslint.span import Span

BY_HAND = "render it yourself, and pipe the result to `reslint check -`"


class RenderError(Exception):
    def __init__(self, span: Span, cause: str, remedy: str = "", reason: NotReadReason = "input") -> None:
        super().__init__(span, cause, remedy, reason)
        self.span = span
        self.cause = cause
        self.remedy = remedy
        self.reason = reason
