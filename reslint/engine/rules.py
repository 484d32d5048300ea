"""Running the rules, and deciding which of their findings stand and how sure each is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reslint.checks.registry import RULES
from reslint.engine.analysis import Analysis
from reslint.engine.selection import Chosen, Selection
from reslint.finding import RANK, Finding, ObjectRef
from reslint.kube.limitrange import LimitRange
from reslint.manifest.records import Manifest
from reslint.model.admitted import AdmittedWorkload
from reslint.model.namespaces import QuotaCharges
from reslint.model.units import Source, Unit


class Subject(NamedTuple):
    """What a finding is about."""

    unit: Unit
    source: Source
    manifest: Manifest
    admitted: AdmittedWorkload | None = None


Found = tuple[Subject, Finding]


class Runner:
    def __init__(self, analysis: Analysis, selection: Selection) -> None:
        self._analysis = analysis
        self._selection = selection
        # Everything that rules were run on, whatever they found.
        self.subjects: list[Subject] = []

    def run(self) -> list[Found]:
        analysis = self._analysis
        workloads: dict[tuple[Unit, int], list[AdmittedWorkload]] = defaultdict(list)
        for admitted in analysis.workloads:
            workloads[admitted.unit, id(admitted.manifest)].append(admitted)
        found: list[Found] = []
        for unit, source, manifest in analysis.manifests():
            own = workloads.get((unit, id(manifest)), [])
            if own or analysis.is_named(source, manifest.meta):
                found += self._on_manifest(Subject(unit, source, manifest, own[0] if own else None), own)
        if any(admitted.quotas for admitted in analysis.all_workloads):
            named = set(analysis.workloads)
            for deployed in analysis.deployed_namespaces:
                for charges in deployed.quota_charges:
                    found += self._on_quota(charges, named)
        return found

    def chosen(self, subject: Subject) -> dict[str, Chosen]:
        if not self._analysis.settings.overrides:
            return self._selection.general
        unit, source, manifest, admitted = subject
        paths = (source.file_of(manifest.meta), *([source.render.entry] if source.render else []))
        namespace = unit.namespace_of(source, manifest.meta)
        return self._selection.for_object(paths, manifest.meta, namespace, admitted.pod if admitted else None)

    def _on_manifest(self, subject: Subject, workloads: list[AdmittedWorkload]) -> list[Found]:
        unit, source, manifest, _ = subject
        self.subjects.append(subject)
        found: list[Found] = []
        for chosen in self.chosen(subject).values():
            rule = chosen.rule
            if rule.on_manifest and (findings := _guarded(subject, chosen, rule.on_manifest, manifest)):
                found += _stated(subject, chosen, findings)
            if rule.on_policy and isinstance(manifest.supporting, LimitRange):
                scope = self._analysis.matcher.policies(unit, source, unit.namespace_of(source, manifest.meta))
                found += _stated(subject, chosen, _guarded(subject, chosen, rule.on_policy, manifest, scope))
        for admitted in workloads:
            subject = subject._replace(admitted=admitted)
            doubts: list[tuple[str, AdmittedWorkload]] | None = None
            for chosen in self.chosen(subject).values():
                check = chosen.rule.on_workload
                if check and (findings := _guarded(subject, chosen, check, admitted, **chosen.options)):
                    doubts = list(admitted.doubts()) if doubts is None else doubts
                    found += _stated(subject, chosen, _with_assumptions(findings, subject, chosen, check, doubts))
        by_rule: dict[str, list[Finding]] = defaultdict(list)
        for _, finding in found:
            by_rule[finding.rule].append(finding)
        return [
            (about, finding)
            for about, finding in found
            if not any(
                _owns(owner, finding) for rule in RULES[finding.rule].yields_to for owner in by_rule.get(rule, ())
            )
        ]

    def _on_quota(self, charges: QuotaCharges, named: set[AdmittedWorkload]) -> Iterator[Found]:
        quota = charges.quota
        owners = (
            Subject(unit, charges.match.source, manifest)
            for unit in (*(admitted.unit for admitted in charges.members[:1]), *self._analysis.units)
            if charges.match.source in unit.sources
            for manifest in charges.match.source.manifests
            if manifest.supporting is quota
        )
        if not charges.members:
            return
        first = charges.members[0]
        owner = next(owners, Subject(first.unit, charges.match.source, Manifest(quota.meta, supporting=quota)))
        for rule in RULES.values():
            if rule.on_quota is None:
                continue
            try:
                charged = list(rule.on_quota(charges))
            except Exception as error:
                yield from _stated(owner, Chosen(rule, rule.level, {}), [_fault(owner, rule.id, error)])
                continue
            for admitted, finding in charged:
                subject = Subject(admitted.unit, admitted.source, admitted.manifest, admitted) if admitted else owner
                # Any of the workloads may be the one that tips a sum over.
                is_named = admitted in named or (rule.id == "quota-exceeded" and not named.isdisjoint(charges.members))
                if is_named and (chosen := self.chosen(subject).get(rule.id)):
                    yield from _stated(subject, chosen, [finding])


def _guarded(
    subject: Subject, chosen: Chosen, check: Callable[..., Iterable[Finding]], *arguments: object, **options: float
) -> list[Finding]:
    try:
        return list(check(*arguments, **options))
    except Exception as error:  # A fault in one rule must not cost the others their findings.
        return [_fault(subject, chosen.rule.id, error)]


def _fault(subject: Subject, rule: str, error: Exception) -> Finding:
    message = f"reslint failed in the rule {rule} ({type(error).__name__}: {error})"
    return Finding(message, subject.manifest.meta.span, "please report this", fields=(rule,), rule="not-checked")


def _with_assumptions(
    findings: list[Finding],
    subject: Subject,
    chosen: Chosen,
    check: Callable[..., Iterable[Finding]],
    doubts: list[tuple[str, AdmittedWorkload]],
) -> list[Finding]:
    """A finding depends on an assumption if, without that, the rule would not report it."""
    if not doubts or subject.admitted is None:
        return findings

    def key(finding: Finding) -> object:
        return finding.container, () if finding.absent else finding.fields

    def reported(admitted: AdmittedWorkload) -> set[object]:
        return set(map(key, _guarded(subject, chosen, check, admitted, **chosen.options)))

    otherwise = [(assumption, reported(admitted)) for assumption, admitted in doubts]
    certain = reported(subject.admitted.certain)
    qualified = []
    for finding in findings:
        assumes = [assumption for assumption, keys in otherwise if key(finding) not in keys]
        if not assumes and key(finding) not in certain:
            assumes = subject.admitted.assumptions
        qualified.append(finding._replace(assumes=tuple(dict.fromkeys((*finding.assumes, *assumes)))))
    return qualified


def _stated(subject: Subject, chosen: Chosen, findings: Iterable[Finding]) -> Iterator[Found]:
    unit, source, manifest, admitted = subject
    for finding in findings:
        meta = admitted.meta if admitted else manifest.meta
        if source.render and source.render.assumes and (finding.absent or finding.related):
            finding = finding._replace(assumes=(*finding.assumes, *source.render.assumes))
        level = RULES[finding.rule].level if finding.rule else chosen.level
        container = admitted.pod.container(finding.container) if admitted and finding.container else None
        anchors = [container.span if container and not container.injected_by else meta.span]
        if container and finding.absent and container.resources.span:
            anchors.append(container.resources.span)
        ref = ObjectRef(meta.kind, unit.namespace_of(source, meta), meta.name, finding.container or None)
        stated = finding._replace(
            rule=finding.rule or chosen.rule.id,
            severity="warning" if level == "error" and finding.assumes else level,
            object=ref if meta.kind or finding.container else None,
            units=(unit.name,),
            anchors=tuple(anchors),
            template=None if source.render else meta.source,
        )
        yield subject, stated


def _owns(owner: Finding, other: Finding) -> bool:
    """One problem, one finding: whether `other` only follows from `owner`."""
    if RANK[owner.severity] < RANK[other.severity]:
        return False
    if owner.rule == "duplicate-key":
        return other.absent
    if owner.container != other.container:
        return False
    if owner.absent or other.absent:
        return (owner.absent and other.absent) or not set(owner.fields).isdisjoint(other.fields)
    return owner.span == other.span or not set(owner.fields).isdisjoint(other.fields)
