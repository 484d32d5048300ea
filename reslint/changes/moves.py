"""Following a finding when its object moves to another file, or its unit is renamed. A copy has not moved."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache

from reslint.engine.analysis import Analysis
from reslint.finding import Finding
from reslint.manifest.read import ManifestReader
from reslint.workspace.paths import folder_of
from reslint.workspace.repository import Repository


def as_of_today(earlier: Sequence[Finding], current: Sequence[Finding], then: Analysis, now: Analysis) -> list[Finding]:
    """The earlier findings, each in the file and the units that it would have today."""
    moved = _in_todays_files(earlier, current, then.repository, now.repository)
    return _in_todays_units(moved, current, _units_only_in(then, now), _units_only_in(now, then))


def _home(finding: Finding) -> str:
    """The file that a finding is known by. A sum is known by its bound, such as a quota."""
    return finding.sum_of.span.path if finding.sum_of else finding.span.path


def _kind_and_name(finding: Finding) -> tuple[str, str] | None:
    about = finding.sum_of or finding.object
    return (about.kind, about.name) if about else None


def _in_todays_files(
    earlier: Sequence[Finding], current: Sequence[Finding], then: Repository, now: Repository
) -> list[Finding]:
    reader = ManifestReader(now.settings.workload_kinds)

    @cache
    def objects(repository: Repository, path: str) -> set[object]:
        return {(one.meta.kind, one.meta.name) for one in reader.read(repository.text_or_empty(path), path)}

    def is_only_in(one: Repository, other: Repository, finding: Finding) -> bool:
        path = _home(finding)
        return other.is_deleted(path) or _kind_and_name(finding) in objects(one, path) - objects(other, path)

    def problem(finding: Finding, repository: Repository) -> Hashable:
        # With no name to know it by, it is the same only in the same text.
        text = "" if finding.object and finding.object.name else repository.text_or_empty(_home(finding))
        about = _kind_and_name(finding) if finding.sum_of else finding.object
        return finding.rule, about, text, () if finding.absent else finding.fields

    departures = _grouped((problem(one, then), _home(one)) for one in earlier if is_only_in(then, now, one))
    if not departures:
        return list(earlier)
    arrived = (one for one in current if problem(one, now) in departures and is_only_in(now, then, one))
    moves = _paired(departures, _grouped((problem(one, now), _home(one)) for one in arrived))
    return [_moved_to(one, moves.get((problem(one, then), _home(one)), _home(one))) for one in earlier]


def _moved_to(finding: Finding, path: str) -> Finding:
    # The plain files of a folder are a unit of that name.
    units = tuple(folder_of(path) if unit == folder_of(_home(finding)) else unit for unit in finding.units)
    if finding.sum_of:
        bound = finding.sum_of._replace(span=finding.sum_of.span._replace(path=path))
        return finding._replace(sum_of=bound, units=units)
    return finding._replace(span=finding.span._replace(path=path), units=units)


def _units_only_in(one: Analysis, other: Analysis) -> set[str]:
    """The names of the units none of whose own files the other side has."""
    return {
        unit.name
        for unit in one.units
        if all(other.repository.is_deleted(s.render.entry if s.render else s.path) for s in unit.sources)
    }


def _in_todays_units(
    earlier: Sequence[Finding], current: Sequence[Finding], gone: set[str], new: set[str]
) -> list[Finding]:
    def problem(finding: Finding) -> Hashable:
        return finding.rule, _home(finding), _kind_and_name(finding)

    departures = _grouped((problem(one), unit) for one in earlier for unit in one.units if unit in gone)
    arrivals = _grouped((problem(one), unit) for one in current for unit in one.units if unit in new)
    renamed = _paired(departures, arrivals)
    return [
        one._replace(units=tuple(sorted(renamed.get((problem(one), unit), unit) for unit in one.units)))
        for one in earlier
    ]


def _grouped(pairs: Iterable[tuple[Hashable, str]]) -> dict[Hashable, set[str]]:
    groups = defaultdict(set)
    for key, name in pairs:
        groups[key].add(name)
    return dict(groups)


def _paired(
    departures: Mapping[Hashable, set[str]], arrivals: Mapping[Hashable, set[str]]
) -> dict[tuple[Hashable, str], str]:
    """For each problem and each name that it has left, the name that it has come to. None is taken twice."""
    pairs = {}
    for problem, old_names in departures.items():
        free = sorted(arrivals.get(problem, ()))
        for old in sorted(old_names)[: len(free)]:
            pairs[problem, old] = max(free, key=lambda new: _likeness(old, new))
            free.remove(pairs[problem, old])
    return pairs


def _likeness(path: str, other: str) -> int:
    """How far the two end alike, as the files of a renamed folder do."""
    return len(posixpath.commonprefix([path[::-1], other[::-1]]))
