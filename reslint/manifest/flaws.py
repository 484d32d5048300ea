"""What can keep a document, or a part of it, from being read as its author meant it."""

from typing import Literal, NamedTuple

from reslint.span import Span

# Why something was not read.
NotReadReason = Literal[
    "input",  # something is wrong with it
    "fetched-input",  # something is wrong with a chart or a base from elsewhere, which many releases may share
    "missing-tool",  # the machine lacks a program
    "fault",  # reslint has failed
    "not-fetched",  # it lies elsewhere, and `reslint fetch` gets it
    "elsewhere",  # it lies elsewhere, and reslint cannot get it
    "not-allowed",  # only a program that the repository controls could render it, and no flag has allowed that
]
# Nothing is wrong with what was left out for these reasons. It is `not-rendered`, and the rest is `not-checked`.
NOT_RENDERED: tuple[NotReadReason, ...] = ("not-fetched", "elsewhere", "not-allowed")


class NotRead(NamedTuple):
    """A file, a document or a render that reslint could not get at. Kubernetes may well accept it."""

    span: Span
    problem: str
    remedy: str = ""
    reason: NotReadReason = "input"


class BadSyntax(NamedTuple):
    """A document that kubectl cannot parse."""

    span: Span
    problem: str


class WrongShape(NamedTuple):
    """A list where a mapping belongs, or the like."""

    span: Span
    problem: str
    container: str | None = None


class Unfilled(NamedTuple):
    """A template or a placeholder, which some tool has yet to fill in."""

    span: Span
    problem: str
    container: str | None = None


class RepeatedKey(NamedTuple):
    """The last of two equal keys, where what stands under the first is lost."""

    span: Span
    key: str
    # "value", "containers", "requests" or "limits".
    lost: str
    first: Span


class MisplacedField(NamedTuple):
    """A key that is misspelt, or stands at a level where Kubernetes has no such field."""

    span: Span
    key: str
    # What it stands in: "resources", "requests", "limits", "container", "pod", or the name of another field.
    parent: str
    container: str | None = None
    # The right spelling, if it is misspelt.
    spelling: str | None = None


class FieldOfOtherVersion(NamedTuple):
    """A key that is right in another API version of the object's kind."""

    span: Span
    key: str
    api_version: str
    # The name of the field in this version, and whether that is written too.
    spelling: str
    container: str | None
    is_taken: bool


class UnmergedContainer(NamedTuple):
    """A container without an image, which a patch added because no container had the name that it gives."""

    span: Span
    container: str


class SuspectKey(NamedTuple):
    """A key in Helm values that is most likely misspelt or misplaced. Only the chart could say for sure."""

    span: Span
    key: str
    # The dotted path of the mapping that it stands in.
    path: str
    # The right spelling, or None if the key is at the wrong level.
    spelling: str | None = None
    # The right spelling stands beside it too.
    is_taken: bool = False


# These may keep a workload from being seen at all.
Omission = NotRead | BadSyntax | WrongShape | Unfilled
Flaw = Omission | RepeatedKey | MisplacedField | FieldOfOtherVersion | UnmergedContainer | SuspectKey


def fault(span: Span, where: str, error: Exception) -> NotRead:
    """For an exception in reslint itself. `where` is a phrase such as "on this document"."""
    return NotRead(span, f"reslint failed {where} ({type(error).__name__}: {error})", "please report this", "fault")
