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
from reslint.sources.applied import Applied
from reslint.sources.namespaces import Account
from reslint.sources.units import Source, Unit


class Subject(NamedTuple):
    """What a finding is about."""

    unit: Unit
    source: Source
    manifest: Manifest
    applied: Applied | None = None


Found = tuple[Subject, Finding]


class Runner:
    def __init__(self, analysis: Analysis, selection: Selection) -> None:
        self._analysis = analysis
        self._selection = selection
        # Everything that rules were run on, whatever they found.
        self.subjects: list[Subject] = []

    def run(self) -> list[Found]:
        analysis = self._analysis
        workloads: dict[tuple[Unit, int], list[Applied]] = defaultdict(list)
        for applied in analysis.workloads:
            workloads[applied.unit, id(applied.manifest)].append(applied)
        found: list[Found] = []
        for unit, source, manifest in analysis.manifests():
            own = workloads.get((unit, id(manifest)), [])
            if own or analysis.is_named(source, manifest.meta):
                found += self._on_manifest(Subject(unit, source, manifest, own[0] if own else None), own)
        if any(applied.quotas for applied in analysis.all_workloads):
            named = set(analysis.workloads)
            for tenancy in analysis.tenancies:
                for account in tenancy.accounts:
                    found += self._on_account(account, named)
        return found

    def chosen(self, subject: Subject) -> dict[str, Chosen]:
        if not self._analysis.settings.overrides:
            return self._selection.general
        unit, source, manifest, applied = subject
        paths = (source.file_of(manifest.meta), *([source.render.entry] if source.render else []))
        namespace = unit.namespace_of(source, manifest.meta)
        return self._selection.for_object(paths, manifest.meta, namespace, applied.pod if applied else None)

    def _on_manifest(self, subject: Subject, workloads: list[Applied]) -> list[Found]:
        unit, source, manifest, _ = subject
        self.subjects.append(subject)
        found: list[Found] = []
        for chosen in self.chosen(subject).values():
            rule = chosen.rule
            if rule.on_manifest and (findings := _guarded(subject, chosen, rule.on_manifest, manifest)):
                found += _stated(subject, chosen, findings)
            if rule.on_policy and isinstance(manifest.context, LimitRange):
                scope = self._analysis.matcher.policies(unit, source, unit.namespace_of(source, manifest.meta))
                found += _stated(subject, chosen, _guarded(subject, chosen, rule.on_policy, manifest, scope))
        for applied in workloads:
            subject = subject._replace(applied=applied)
            doubts: list[tuple[str, Applied]] | None = None
            for chosen in self.chosen(subject).values():
                check = chosen.rule.on_workload
                if check and (findings := _guarded(subject, chosen, check, applied, **chosen.options)):
                    doubts = list(applied.doubts()) if doubts is None else doubts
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

    def _on_account(self, account: Account, named: set[Applied]) -> Iterator[Found]:
        quota = account.quota
        owners = (
            Subject(unit, account.match.source, manifest)
            for unit in (*(applied.unit for applied in account.members[:1]), *self._analysis.units)
            if account.match.source in unit.sources
            for manifest in account.match.source.manifests
            if manifest.context is quota
        )
        if not account.members:
            return
        first = account.members[0]
        owner = next(owners, Subject(first.unit, account.match.source, Manifest(quota.meta, context=quota)))
        for rule in RULES.values():
            if rule.on_account is None:
                continue
            try:
                charged = list(rule.on_account(account))
            except Exception as error:
                yield from _stated(owner, Chosen(rule, rule.level, {}), [_fault(owner, rule.id, error)])
                continue
            for applied, finding in charged:
                subject = Subject(applied.unit, applied.source, applied.manifest, applied) if applied else owner
                # Any of the workloads may be the one that tips a sum over.
                is_named = applied in named or (rule.id == "quota-exceeded" and not named.isdisjoint(account.members))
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
    doubts: list[tuple[str, Applied]],
) -> list[Finding]:
    """A finding depends on an assumption if, without that, the rule would not report it."""
    if not doubts or subject.applied is None:
        return findings

    def key(finding: Finding) -> object:
        return finding.container, () if finding.absent else finding.fields

    def reported(applied: Applied) -> set[object]:
        return set(map(key, _guarded(subject, chosen, check, applied, **chosen.options)))

    otherwise = [(assumption, reported(applied)) for assumption, applied in doubts]
    certain = reported(subject.applied.certain)
    qualified = []
    for finding in findings:
        assumes = [assumption for assumption, keys in otherwise if key(finding) not in keys]
        if not assumes and key(finding) not in certain:
            assumes = subject.applied.assumptions
        qualified.append(finding._replace(assumes=tuple(dict.fromkeys((*finding.assumes, *assumes)))))
    return qualified


def _stated(subject: Subject, chosen: Chosen, findings: Iterable[Finding]) -> Iterator[Found]:
    unit, source, manifest, applied = subject
    for finding in findings:
        meta = applied.meta if applied else manifest.meta
        if source.render and source.render.assumes and (finding.absent or finding.related):
            finding = finding._replace(assumes=(*finding.assumes, *source.render.assumes))
        level = RULES[finding.rule].level if finding.rule else chosen.level
        container = applied.pod.container(finding.container) if applied and finding.container else None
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
