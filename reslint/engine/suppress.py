"""Dropping the findings that comments and annotations suppress, and reporting those that suppress nothing."""

from collections.abc import Iterator

from reslint.checks.registry import RULES
from reslint.engine.analysis import Analysis
from reslint.engine.rules import Found, Runner, Subject
from reslint.engine.selection import Selection, dormant
from reslint.finding import Finding
from reslint.kube.objects import Meta
from reslint.span import Span
from reslint.suggestions import nearest
from reslint.suppressions import ANNOTATION, Suppression, from_annotations, from_comments
from reslint.workspace.paths import STDIN

_UNUSED = "unused-suppression"


class Suppressor:
    def __init__(self, analysis: Analysis, selection: Selection, runner: Runner) -> None:
        self._analysis = analysis
        self._selection = selection
        self._runner = runner
        self._comments: dict[str, list[Suppression]] = {}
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

    def covers(self, found: Found) -> bool:
        subject, finding = found
        places = (finding.span, *finding.anchors, *(one.span for one in finding.related if one.interchangeable))
        covering = [one for span in places for one in self._comments_in(span.path) if span.line in one.lines]
        covering += (one for one in self._annotations_of(subject) if one.container in (None, finding.container))
        used = [(one.span, finding.rule) for one in covering if finding.rule in one.rules]
        self._used.update(used)
        return bool(used)

    def unused(self) -> Iterator[Finding]:
        """Ask only after every finding has been through `covers`."""
        analysis, repository = self._analysis, self._analysis.repository
        # What could not be checked may well need its suppressions.
        unchecked = analysis.unjudged
        named = [*repository.named_manifests, *repository.named_templates, *([STDIN] if repository.has_stdin else [])]
        paths = set(repository.mentioning(["reslint:"], named)) - unchecked
        for path in sorted(paths - {source.path for source in analysis.context}):
            chosen = self._selection.for_object([path], Meta("", ""), None, None)
            for comment in self._comments_in(repository.real(path)) if _UNUSED in chosen else ():
                for finding in self._idle(comment, comment.span, set(chosen), self._used):
                    yield finding._replace(severity=chosen[_UNUSED].level)
        annotated = [(s, one) for s in self._runner.subjects for one in self._annotations_of(s)]
        places = analysis.locate(one.span for _, one in annotated)
        # One annotation may serve any of the overlays that it is rendered in.
        used = {(places[span], rule) for span, rule in self._used if span in places}
        for subject, annotation in annotated:
            chosen = self._runner.chosen(subject)
            span = places[annotation.span]
            if _UNUSED in chosen and repository.is_named(span.path) and span.path not in unchecked:
                names = [c.name for workload in subject.manifest.workloads for c in workload.pod.containers]
                for finding in self._idle(annotation, span, set(chosen), used):
                    if annotation.container not in (None, *names) and names:
                        message = f"there is no container `{annotation.container}`"
                        finding = finding._replace(message=message + nearest(annotation.container or "", names))
                    yield finding._replace(severity=chosen[_UNUSED].level)

    def _idle(self, one: Suppression, span: Span, enabled: set[str], used: set[tuple[Span, str]]) -> Iterator[Finding]:
        enabled -= dormant(self._analysis.settings)
        if one.unknown_word:
            message = f"`{one.unknown_word}` means nothing to reslint, so this suppresses nothing"
            yield Finding(message, span, "write `# reslint: ignore[rule-id] reason`", rule=_UNUSED)
        elif not one.rules:
            form = "# reslint: ignore[rule-id] reason" if one.lines else f"{ANNOTATION}: rule-id"
            advice = f"name the rules: `{form}`"
            yield Finding("this suppression names no rule, so it suppresses nothing", span, advice, rule=_UNUSED)
        for rule in one.rules if _UNUSED not in one.rules else ():
            if rule not in RULES:
                message = f"there is no rule `{rule}`{nearest(rule, RULES)}"
                yield Finding(message, span, "`reslint rule` lists the rules", fields=(rule,), rule=_UNUSED)
            elif rule in enabled and (span, rule) not in used:
                message = f"{rule} finds nothing here, so this suppression is not needed"
                yield Finding(message, span, "remove it", fields=(rule,), rule=_UNUSED)
