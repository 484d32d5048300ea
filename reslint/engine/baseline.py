"""The findings that a repository already had, so that only new ones are reported."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from reslint.engine.folding import fold, place_key
from reslint.engine.result import CheckResult
from reslint.finding import RANK, Finding, ObjectRef
from reslint.workspace.paths import folder_of


class Entry(NamedTuple):
    """A known finding. It holds no line, message or value, so it outlives edits around the finding."""

    path: str
    rule: str
    kind: str = ""
    namespace: str = ""
    name: str = ""
    container: str = ""
    fields: tuple[str, ...] = ()
    level: str = "error"
    # How many places have this finding. One more is new.
    places: int = 1
    # For an error that depends on what else is applied: the overlay, values file or environment that has it.
    unit: str = ""

    @property
    def about(self) -> tuple[str, ...]:
        """The file, the rule and the object."""
        return self.path, self.rule, self.kind, self.namespace, self.name, self.container

    def __str__(self) -> str:
        about = ObjectRef(self.kind, self.namespace, self.name, self.container)
        return f"{self.rule} in {self.path}" + (f" ({about})" if self.kind else "")


def _entry(finding: Finding) -> Entry:
    kind, namespace, name, container = finding.object or ObjectRef("", None, "")
    path = finding.span.path
    if finding.sum_of:
        kind, name, path = finding.sum_of.kind, finding.sum_of.name, finding.sum_of.span.path
    entry = Entry(path, finding.rule, kind, namespace or "", name, container or "", finding.fields, finding.severity)
    is_own_to_unit = finding.severity == "error" and finding.related and finding.units != (folder_of(path),)
    return entry._replace(unit=",".join(finding.units)) if is_own_to_unit else entry


def entries_of(findings: Iterable[Finding]) -> list[Entry]:
    places: dict[Entry, set[object]] = defaultdict(set)
    for finding in findings:
        places[_entry(finding)].add(place_key(finding))
    return sorted(entry._replace(places=len(found)) for entry, found in places.items())


def _covers(entry: Entry, finding: Finding) -> bool:
    """A finding that has got worse is new. An absence that has been half mended is not."""
    is_same = set(finding.fields) <= set(entry.fields) if finding.absent else finding.fields == entry.fields
    return is_same and entry.unit in ("", *finding.units) and RANK[finding.severity] <= RANK[entry.level]


def subtract(result: CheckResult, entries: Iterable[Entry]) -> tuple[CheckResult, list[Entry]]:
    """The result without what the entries list, and the entries that matched nothing or too little."""
    index: dict[object, list[Entry]] = defaultdict(list)
    taken: dict[Entry, set[object]] = {}
    for entry in entries:
        index[entry.about].append(entry)
        taken[entry] = set()
    new: list[Finding] = []
    known: list[Finding] = []
    for finding in result.occurrences:
        key, place = _entry(finding).about, place_key(finding)
        fitting = [entry for entry in index.get(key, ()) if _covers(entry, finding)]
        fitting.sort(key=lambda entry: (len(entry.fields), RANK[entry.level]))
        match = next((entry for entry in fitting if place in taken[entry] or len(taken[entry]) < entry.places), None)
        if match:
            taken[match].add(place)
        (known if match else new).append(finding)
    unused = [entry for entry, places in taken.items() if len(places) < entry.places]
    return result._replace(occurrences=new, baselined=result.baselined + len(fold(known))), unused
