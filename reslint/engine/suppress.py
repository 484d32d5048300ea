"""Dropping the findings that comments and annotations suppress, and reporting those that suppress nothing."""

from collections.abc import Iterator, Mapping, Sequence

from reslint.checks.registry import RULES
from reslint.checks.subjects import SuppressionInUse
from reslint.engine.analysis import Analysis
from reslint.engine.former_places import FormerPlaces
from reslint.engine.selection import Chosen, Selection
from reslint.engine.subjects import Subject
from reslint.finding import Finding
from reslint.manifest.nodes import Mapping as MappingNode
from reslint.span import Span
from reslint.suppressions import ANNOTATION, Suppression, from_annotations, from_comments
from reslint.workspace.paths import STDIN


class Suppressor:
    def __init__(self, analysis: Analysis, selection: Selection, subjects: Sequence[Subject]) -> None:
        self._analysis = analysis
        self._selection = selection
        self._subjects = subjects
        self._comments: dict[str, list[Suppression]] = {}
        self._former = FormerPlaces(analysis.repository)
        self._used: set[tuple[Span, str]] = set()

    def _comments_in(self, path: str) -> list[Suppression]:
        if path not in self._comments:
            self._comments[path] = from_comments(self._analysis.repository.text_or_empty(path), path)
        return self._comments[path]

    @staticmethod
    def _annotations_of(subject: Subject) -> Iterator[Suppression]:
        yield from from_annotations(subject.manifest.meta.annotations)
        for workload in subject.manifest.workloads if subject.manifest.meta.kind != "Pod" else ():
            yield from from_annotations(workload.pod.annotations)

    def covers(self, subject: Subject, finding: Finding) -> bool:
        places = (finding.span, *finding.anchors, *(one.span for one in finding.related if one.interchangeable))
        covering = [one for span in places for one in self._comments_in(span.path) if span.line in one.lines]
        covering += (one for one in self._annotations_of(subject) if one.container in (None, finding.container))
        covering += self._at_declarations(subject, finding)
        covering += self._at_former_places(subject, finding)
        used = [(one.span, finding.rule) for one in covering if finding.rule in one.rules]
        self._used.update(used)
        return bool(used)

    def _at_declarations(self, subject: Subject, finding: Finding) -> Iterator[Suppression]:
        """An annotation on a HelmRelease or an Application covers what that deploys."""
        deployer = subject.source.deployer
        for excerpt in deployer.spec.made_from[:1] if deployer else ():
            if deployer and ANNOTATION in deployer.renderer.bench.text(excerpt.file):
                cursor = excerpt.cursor(deployer.renderer.bench.text)
                if cursor and isinstance(cursor.node, MappingNode):
                    found = from_annotations(cursor.node.mapping("metadata", "annotations").entries())
                    yield from (one for one in found if one.container in (None, finding.container))

    def _at_former_places(self, subject: Subject, finding: Finding) -> Iterator[Suppression]:
        for path in sorted(finding.provenance.files) if finding.provenance else ():
            if comments := [one for one in self._comments_in(path) if finding.rule in one.rules]:
                lines = [span.line for span in self._former.in_file(path, subject, finding)]
                yield from (one for one in comments if any(line in one.lines for line in lines))

    def unused(self) -> Iterator[Finding]:
        """The findings on suppressions themselves. Ask only after every other finding has been through `covers`."""
        analysis, repository = self._analysis, self._analysis.repository
        # What could not be checked may well need its suppressions.
        unchecked = analysis.unjudged
        named = [*repository.named_manifests, *repository.named_templates, *([STDIN] if repository.has_stdin else [])]
        paths = set(repository.mentioning(["reslint:"], named)) - unchecked
        for path in sorted(paths - {source.path for source in analysis.context}):
            for comment in self._comments_in(repository.real(path)):
                yield from self._judge(comment, self._selection.for_file(path), self._used)
        annotated = [(subject, one) for subject in self._subjects for one in self._annotations_of(subject)]
        places = analysis.locate(one.span for _, one in annotated)
        # One annotation may serve any of the overlays that it is rendered in.
        used = {(places[span], rule) for span, rule in self._used if span in places}
        for subject, annotation in annotated:
            span = places[annotation.span]
            if repository.is_named(span.path) and span.path not in unchecked:
                names = [one.name for workload in subject.manifest.workloads for one in workload.pod.containers]
                yield from self._judge(
                    annotation._replace(span=span), self._selection.for_subject(subject), used, names
                )

    def _judge(
        self,
        suppression: Suppression,
        chosen: Mapping[str, Chosen],
        used: set[tuple[Span, str]],
        containers: Sequence[str] = (),
    ) -> Iterator[Finding]:
        conclusive = self._selection.conclusive(chosen)
        idle = [rule for rule in suppression.rules if rule in conclusive and (suppression.span, rule) not in used]
        subject = SuppressionInUse(suppression, idle, RULES, containers)
        for rule, level, options in chosen.values():
            for finding in rule.on_suppression(subject, **options) if rule.on_suppression else ():
                yield finding._replace(rule=rule.id, severity=level)
