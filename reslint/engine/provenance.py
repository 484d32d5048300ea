"""Noting on each finding which GitOps object, if any, deploys what it is about."""

from reslint.engine.subjects import Subject, SubjectFinding
from reslint.finding import Provenance


def with_provenance(found: list[SubjectFinding]) -> list[SubjectFinding]:
    """Before tracing, since the object that asks for a render becomes one more place for a suppression."""
    known: dict[tuple[object, int], Provenance | None] = {}
    noted = []
    for subject, finding in found:
        key = subject.unit, id(subject.manifest)
        if key not in known:
            known[key] = _provenance(subject)
        deployer = subject.source.deployer
        declared_at = [deployer.spec.declared_at] if deployer and deployer.spec.declared_at else []
        noted.append((subject, finding._replace(provenance=known[key], anchors=(*finding.anchors, *declared_at))))
    return noted


def _provenance(subject: Subject) -> Provenance | None:
    deployer, environment = subject.source.deployer, subject.unit.environment
    tools = (deployer.spec.tool if deployer else None, environment.origin if environment else None)
    tool = next((tool for tool in tools if tool not in (None, "helm", "kustomize", "config")), None)
    # A render that fails may stop at another of its files from one run to the next, and is still the same problem.
    if tool is None and not subject.source.failed:
        return None
    files = frozenset(subject.source.inputs_of(subject.manifest.meta))
    return Provenance(tool or "", files)
