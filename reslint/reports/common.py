"""Building the records that several reports share, and choosing workloads by name."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from reslint.finding import ObjectRef
from reslint.model.admitted import AdmittedWorkload
from reslint.project import Project
from reslint.reports.records import Coverage, NotChecked, WorkloadRef
from reslint.settings import UsageError
from reslint.suggestions import nearest
from reslint.workspace.paths import folder_of


def coverage_of(project: Project, *notices: str) -> Coverage:
    """`notices` are the report's own, and follow those of the project."""
    analysis = project.analysis
    return Coverage(
        root=analysis.repository.root,
        notices=(*project.notices, *notices),
        not_checked=tuple(NotChecked(span, cause) for span, cause in analysis.unchecked()),
        without_pods=tuple(ObjectRef(meta.kind, meta.namespace, meta.name) for meta in analysis.without_pods()),
    )


def ref_of(admitted: AdmittedWorkload) -> WorkloadRef:
    is_plain = (
        admitted.source.render is None
        and admitted.environment is None
        and admitted.unit.name in ("-", folder_of(admitted.source.path))
    )
    return WorkloadRef(
        admitted.meta.kind, admitted.namespace, admitted.meta.name, admitted.unit.name, is_plain, admitted.environment
    )


def has_name(admitted: AdmittedWorkload, pattern: str) -> bool:
    name = admitted.meta.name
    spellings = (name, f"{admitted.meta.kind}/{name}", f"{admitted.namespace}/{name}")
    return any(fnmatchcase(spelling.lower(), pattern.lower()) for spelling in spellings)


def with_names(workloads: Sequence[AdmittedWorkload], names: Sequence[str]) -> list[AdmittedWorkload]:
    """With no names, all of them. A name that matches nothing is a mistake."""
    for name in names:
        if not any(has_name(admitted, name) for admitted in workloads):
            raise UsageError(f"no workload is named `{name}`{nearest(name, (a.meta.name for a in workloads))}")
    return [admitted for admitted in workloads if not names or any(has_name(admitted, name) for name in names)]
