"""Computing the report of `diff`."""

import os
from collections.abc import Callable, Mapping

from reslint.changes.comparison import NamespaceChange, WorkloadChange, compare, difference
from reslint.changes.merge_base import MergeBase, merge_base
from reslint.kube.quantity import Quantity
from reslint.model.admitted import AdmittedWorkload
from reslint.project import Project
from reslint.reports.budget.build import namespace_ref
from reslint.reports.common import ref_of
from reslint.reports.diff.records import DiffReport, NamespaceDiff, QuotaDiff, QuotaFill, WorkloadDiff, WorkloadState
from reslint.reports.records import Coverage, NotChecked
from reslint.settings import UsageError
from reslint.workspace.paths import is_within
from reslint.workspace.repository import Repository


def diff_report(project: Project, ref: str) -> DiffReport:
    base, is_named = _base_and_selection(project, ref)
    # Both sides are analysed whole, since a file that is gone or new selects workloads on one side only.
    whole = project.of_paths([base.repository.root])
    comparison = compare(base.analyse(["."], project.progress), whole.analysis, is_named)
    not_checked = tuple(NotChecked(span, cause) for span, cause in comparison.unchecked)
    return DiffReport(
        base=base.commit,
        workloads=tuple(map(_workload, comparison.workloads)),
        namespaces=tuple(map(_namespace, comparison.namespaces)),
        total=comparison.total,
        has_alternatives=comparison.has_alternatives,
        coverage=Coverage(base.repository.root, whole.notices, not_checked),
    )


def _base_and_selection(project: Project, ref: str) -> tuple[MergeBase, Callable[[str], bool]]:
    """The merge base, and a test for the files that the user named. They may name one that has been deleted."""
    gone = [path for path in project.paths if path != "-" and not os.path.lexists(path)]
    present = [path for path in project.paths if path not in gone]
    stdin = b"" if "-" in project.paths else None
    named = Repository(present or [_nearest_folder(gone[0])], project.settings, stdin)
    base = merge_base(named, project.settings, ref)
    deleted = {path: named.relative(os.path.realpath(path)) for path in gone}
    for path, relative in deleted.items():
        if not any(is_within(old, relative) for old in base.paths):
            raise UsageError(f"{path}: no such file or folder, here or at the merge base")

    def is_named(path: str) -> bool:
        return (bool(present) and named.is_named(path)) or any(is_within(path, one) for one in deleted.values())

    return base, is_named


def _nearest_folder(path: str) -> str:
    parent = os.path.dirname(os.path.abspath(path))
    return parent if os.path.isdir(parent) else _nearest_folder(parent)


def _state(admitted: AdmittedWorkload | None) -> WorkloadState | None:
    if admitted is None:
        return None
    return WorkloadState(
        pods=admitted.counts,
        requests=admitted.requests,
        limits=admitted.limits,
        charge=admitted.charge,
        unknown=admitted.pod.unknown_fields(),
        qos=None if admitted.is_unknown else admitted.qos,
        is_refused=not admitted.creates_pods,
    )


def _workload(change: WorkloadChange) -> WorkloadDiff:
    return WorkloadDiff(ref_of(change.latest), _state(change.before), _state(change.after), change.delta)


def _fill(figures: Mapping[str, Quantity]) -> QuotaFill | None:
    return QuotaFill(figures["used"], figures["hard"]) if figures else None


def _namespace(change: NamespaceChange) -> NamespaceDiff:
    return NamespaceDiff(
        ref=namespace_ref(change.deployed),
        before=change.before,
        after=change.after,
        delta=difference(change.before, change.after),
        quotas=tuple(QuotaDiff(one.quota, one.key, _fill(one.before), _fill(one.after)) for one in change.quotas),
    )
