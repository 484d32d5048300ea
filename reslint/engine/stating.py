"""Completing what a check found: its rule, its level, its object, and what it assumes."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from reslint.engine.choice import Chosen
from reslint.engine.subjects import Subject, SubjectFinding
from reslint.finding import Finding, ObjectRef, lowest
from reslint.model.admitted import AdmittedWorkload

# Something that is assumed of a workload, and the workload as it would be otherwise.
Doubt = tuple[str, AdmittedWorkload]


def with_assumptions(
    findings: list[Finding],
    admitted: AdmittedWorkload,
    doubts: Sequence[Doubt],
    check_again: Callable[[AdmittedWorkload], Iterable[Finding]],
) -> list[Finding]:
    """A finding depends on an assumption if, without that, the rule would not report it."""
    if not doubts:
        return findings

    def key(finding: Finding) -> object:
        return finding.container, () if finding.absent else finding.fields

    otherwise = [(assumption, set(map(key, check_again(other)))) for assumption, other in doubts]
    certain = set(map(key, check_again(admitted.certain)))
    qualified = []
    for finding in findings:
        assumes = [assumption for assumption, keys in otherwise if key(finding) not in keys]
        # No one assumption decides it, but together they do.
        if not assumes and key(finding) not in certain:
            assumes = admitted.assumptions
        qualified.append(finding._replace(assumes=tuple(dict.fromkeys((*finding.assumes, *assumes)))))
    return qualified


def stated(subject: Subject, chosen: Chosen, findings: Iterable[Finding]) -> Iterator[SubjectFinding]:
    unit, source, manifest, admitted = subject
    meta = admitted.meta if admitted else manifest.meta
    for finding in findings:
        if source.deployer and source.deployer.assumes and (finding.absent or finding.related):
            finding = finding._replace(assumes=(*finding.assumes, *source.deployer.assumes))
        if admitted and finding.absent and admitted.unseen_defaults:
            finding = finding._replace(assumes=(*finding.assumes, admitted.unseen_defaults))
        container = admitted.pod.container(finding.container) if admitted and finding.container else None
        anchors = [container.span if container and not container.injected_by else meta.span, *finding.anchors]
        # Release 0.1 put every finding on an injected container here, so suppressions and baselines name this place.
        if container and container.asked_at and finding.span == container.span != container.asked_at:
            anchors.append(container.asked_at)
        if container and finding.absent and container.resources.span:
            anchors.append(container.resources.span)
        ref = ObjectRef(meta.kind, unit.namespace_of(source, meta), meta.name, finding.container or None)
        # A finding that names its rule already is the report of a fault in the chosen one, and has its own level.
        level = finding.severity if finding.rule else chosen.level
        complete = finding._replace(
            rule=finding.rule or chosen.rule.id,
            severity=lowest(level, finding.at_most, "warning" if finding.assumes else "error"),
            object=ref if meta.kind or finding.container else None,
            units=(unit.name,),
            environments=(unit.environment.name,) if unit.environment else (),
            anchors=tuple(anchors),
            origin=finding.span,
            help=finding.help if finding.rule else chosen.help_for(finding),
            is_locked=chosen.lock is not None and not finding.rule,
            template=None if source.render else meta.source,
        )
        yield subject, complete
