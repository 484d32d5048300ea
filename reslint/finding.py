"""What a check reports."""

from typing import Literal, NamedTuple

from reslint.span import Span

Level = Literal["error", "warning", "note"]
RANK: dict[str, int] = {"note": 0, "warning": 1, "error": 2}


class Related(NamedTuple):
    message: str
    span: Span
    # Changing this place would mend the problem just as well, so it can take the primary's role.
    interchangeable: bool = False


class Fix(NamedTuple):
    """Replace `old`, which stands once within the finding's span, by `new`."""

    old: str
    new: str
    safe: bool


class ObjectRef(NamedTuple):
    kind: str
    namespace: str | None
    name: str
    container: str | None = None

    def __str__(self) -> str:
        title = f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"
        return ", ".join(filter(None, (title.strip(), self.container and f"container {self.container}")))


class Finding(NamedTuple):
    # A check states these.
    message: str
    span: Span
    help: str = ""
    container: str | None = None
    # The fields at issue, such as "requests.cpu". They identify the finding, and tell a problem
    # from its consequences.
    fields: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    # What the primary place is, for when it trades roles with an interchangeable related place.
    label: str = ""
    # Narrows `span` to this text, where it stands once in a long string.
    word: str = ""
    fix: Fix | None = None
    # The finding is about something not written; `span` is then where it belongs.
    absent: bool = False
    # What has to be true for the finding to hold. With any, it is at most a warning.
    assumes: tuple[str, ...] = ()

    # The engine adds these.
    rule: str = ""
    severity: Level = "warning"
    object: ObjectRef | None = None
    units: tuple[str, ...] = ()
    # Other places, such as the container's name, where a suppression comment covers the finding too.
    anchors: tuple[Span, ...] = ()
    # The template that a `# Source:` comment names, in output that Helm has already rendered.
    template: str | None = None

    @property
    def notes(self) -> list[str]:
        """What a reader has to know besides the message."""
        notes = [f"this assumes that {' and that '.join(self.assumes)}"] if self.assumes else []
        if self.template:
            notes.append(f"rendered from {self.template}")
        if self.span.approximate:
            notes.append("the place is approximate")
        return notes

    @property
    def full_message(self) -> str:
        return f"{self.message} ({'; '.join(self.notes)})" if self.notes else self.message

    @property
    def identity(self) -> tuple[str, ...]:
        """What stays the same while lines shift and values change."""
        kind, namespace, name, container = self.object or ObjectRef("", None, "")
        # An absence is one problem, however many of its values are still missing.
        field = "" if self.absent else ",".join(self.fields)
        return self.rule, self.span.path, kind, namespace or "", name, container or "", field
