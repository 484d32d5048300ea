"""The findings that a repository already had, so that only new ones are reported."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from reslint.engine.report import Report, fold, place_key
from reslint.finding import RANK, Finding, ObjectRef
from reslint.settings import UsageError
from reslint.workspace.repository import STDIN, folder_of
from reslint.workspace.user_files import read_user_file

VERSION = 1
_HEADER = '"tool": "reslint"'


class Entry(NamedTuple):
    """It holds no line, message or value, so it outlives edits around the finding."""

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


def subtract(report: Report, entries: Iterable[Entry]) -> tuple[Report, list[Entry]]:
    """The report without what the entries list, and the entries that matched nothing or too little."""
    index: dict[object, list[Entry]] = defaultdict(list)
    taken: dict[Entry, set[object]] = {}
    for entry in entries:
        index[entry[:6]].append(entry)
        taken[entry] = set()
    new: list[Finding] = []
    known: list[Finding] = []
    for finding in report.occurrences:
        key, place = _entry(finding)[:6], place_key(finding)
        fitting = [entry for entry in index.get(key, ()) if _covers(entry, finding)]
        fitting.sort(key=lambda entry: (len(entry.fields), RANK[entry.level]))
        match = next((entry for entry in fitting if place in taken[entry] or len(taken[entry]) < entry.places), None)
        if match:
            taken[match].add(place)
        (known if match else new).append(finding)
    unused = [entry for entry, places in taken.items() if len(places) < entry.places]
    return report._replace(occurrences=new, baselined=report.baselined + len(fold(known))), unused


def was_judged(report: Report, rules: set[str]) -> Callable[[Entry], bool]:
    """Tells whether this run would have found an entry's finding, if it were still there."""
    repository = report.repository

    def is_judged(entry: Entry) -> bool:
        if not (repository.has_stdin if entry.path == STDIN else repository.is_named(entry.path)):
            return False
        if not repository.exists(entry.path):
            return repository.is_deleted(entry.path)
        return entry.rule in rules and entry.path not in report.unjudged

    return is_judged


def dump(entries: Iterable[Entry]) -> str:
    """One sorted line for each entry, so that a review shows what came and went."""
    lines = (
        "\n    "
        + json.dumps({key: value for key, value in entry._asdict().items() if value and (key, value) != ("places", 1)})
        for entry in sorted(entries)
    )
    return f'{{\n  {_HEADER},\n  "version": {VERSION},\n  "findings": [{",".join(lines)}\n  ]\n}}\n'


def read(path: str) -> list[Entry]:
    if not os.path.exists(path):
        raise UsageError(f"{path}: no such file; `reslint check --write-baseline {path}` makes it")
    try:
        data = json.loads(read_user_file(path))
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: this baseline is not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or data.get("tool") != "reslint":
        raise UsageError(f"{path}: this is not a baseline of reslint")
    if data.get("version") != VERSION:
        raise UsageError(
            f"{path}: this baseline has version {data.get('version')}, and this reslint reads version {VERSION}"
        )
    if not isinstance(data.get("findings"), list):
        raise UsageError(f"{path}: this baseline has no list of findings")
    return [_parse(item, f"{path}: entry {number}") for number, item in enumerate(data["findings"], 1)]


def _parse(item: object, where: str) -> Entry:
    if isinstance(item, dict) and {"path", "rule"} <= item.keys() <= set(Entry._fields):
        entry = Entry(**item)
        texts = (
            *entry[:6],
            entry.level,
            entry.unit,
            *(entry.fields if isinstance(entry.fields, list | tuple) else [None]),
        )
        is_counted = type(entry.places) is int and entry.places > 0
        if all(isinstance(text, str) and "\0" not in text for text in texts) and entry.level in RANK and is_counted:
            return entry._replace(fields=tuple(entry.fields))
    raise UsageError(f"{where} is not a valid entry of a baseline")


def read_for_update(path: str) -> list[Entry]:
    """What is there already. A baseline with a merge conflict is written anew; any other file is protected."""
    text = read_user_file(path) if os.path.isfile(path) else ""
    return [] if not text.strip() or (_HEADER in text and "\n<<<<<<< " in text) else read(path)
