"""Which rules run on an object, at what level and with what options."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import NamedTuple

from reslint.checks.registry import RULES, contradiction, opposite_pairs
from reslint.checks.rule import IsReported, Need, OptionValue, Rule
from reslint.engine.analysis import Analysis
from reslint.engine.subjects import Subject
from reslint.finding import Level
from reslint.kube.objects import Meta
from reslint.kube.pod import Pod
from reslint.kube.quantity import parse_quantity
from reslint.settings import Override, RuleChoice, UsageError
from reslint.span import Span
from reslint.suggestions import nearest


class Chosen(NamedTuple):
    """A rule as the config sets it."""

    rule: Rule
    level: Level
    # Every option of the rule, by the name of its keyword argument.
    options: Mapping[str, OptionValue]


def configured(rule: Rule, level: Level | None = None, values: Mapping[str, float | str] = {}) -> Chosen:
    """The rule with this level and these options, and its defaults for the rest."""
    options: dict[str, OptionValue] = {}
    for option in rule.options:
        keyword, value = option.name.replace("-", "_"), values.get(option.name)
        if value is None:
            options[keyword] = option.default
        else:
            options[keyword] = parse_quantity(str(value)) if option.type == "quantity" else float(value)
    return Chosen(rule, level or rule.level, options)


def choose(choices: Iterable[RuleChoice]) -> dict[str, Chosen]:
    """The rules that are on, by id. Each choice refines those before it."""
    enabled = {rule.id for rule in RULES.values() if not rule.opt_in}
    levels: dict[str, Level] = {}
    options: dict[str, dict[str, float | str]] = defaultdict(dict)
    for choice in choices:
        added = {*(choice.select or ()), *choice.extend_select} - set(choice.ignore)
        for name in (*added, *choice.ignore):
            if name not in RULES:
                raise UsageError(f"there is no rule `{name}`{nearest(name, RULES)}")
        if problem := contradiction(added):
            raise UsageError(problem)
        if choice.select is not None:
            enabled.clear()
        for pair in opposite_pairs():
            if not added.isdisjoint(pair):
                enabled -= set(pair)
        enabled = (enabled | added) - set(choice.ignore)
        levels |= choice.levels
        for name, values in choice.options.items():
            options[name].update(values)
    return {name: configured(rule, levels.get(name), options[name]) for name, rule in RULES.items() if name in enabled}


def _given(analysis: Analysis) -> Iterator[Need]:
    if analysis.settings.usage:
        yield "usage"
    if analysis.has_pools:
        yield "nodes"


class Selection:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._settings = analysis.settings
        self._given = {None, *_given(analysis)}
        self._by_overrides: dict[tuple[int, ...], dict[str, Chosen]] = {}
        self._general = self._with(())
        self._questions: dict[str, IsReported] = {name: partial(self._is_reported, name) for name in RULES}

    def _with(self, overrides: tuple[int, ...]) -> dict[str, Chosen]:
        """The rules under the overrides at these positions of the config."""
        if overrides not in self._by_overrides:
            settings = self._settings
            refinements = (settings.overrides[index].rules for index in overrides)
            chosen = choose((settings.rules, *refinements, settings.rule_flags))
            self._by_overrides[overrides] = {name: one for name, one in chosen.items() if self.can_run(one.rule)}
        return self._by_overrides[overrides]

    def can_run(self, rule: Rule) -> bool:
        return rule.needs in self._given

    def conclusive(self, chosen: Mapping[str, Chosen]) -> set[str]:
        """Those of these rules that have all their inputs, so that their silence means that nothing is there."""
        return {name for name, one in chosen.items() if one.rule.finds_more_with in self._given}

    def anywhere(self) -> dict[str, Chosen]:
        """The rules that are on in general, or under any one override."""
        found = dict(self._general)
        for index in range(len(self._settings.overrides)):
            found = self._with((index,)) | found
        return found

    def for_subject(self, subject: Subject) -> dict[str, Chosen]:
        if not self._settings.overrides:
            return self._general
        source, meta = subject.source, subject.manifest.meta
        paths = [source.file_of(meta), *([source.render.entry] if source.render else [])]
        return self._for_object(paths, meta, subject.namespace, subject.admitted.pod if subject.admitted else None)

    def for_file(self, path: str) -> dict[str, Chosen]:
        return self._for_object([path], Meta("", ""), None, None)

    def _for_object(self, paths: list[str], meta: Meta, namespace: str | None, pod: Pod | None) -> dict[str, Chosen]:
        repository = self._analysis.repository
        labels = {key: text.value for key, text in {**(pod.labels if pod else {}), **meta.labels}.items()}

        def holds(override: Override) -> bool:
            return (
                (not override.paths or any(repository.matches(override.paths, path) for path in paths))
                and _is_among(namespace, override.namespaces)
                and _is_among(meta.kind, override.kinds)
                and _is_among(pod.priority_class if pod else None, override.priority_classes)
                and all(_is_among(labels.get(key), (value,)) for key, value in override.labels.items())
            )

        return self._with(tuple(index for index, override in enumerate(self._settings.overrides) if holds(override)))

    def arguments(self, chosen: Chosen) -> Mapping[str, object]:
        """The keyword arguments of a check that looks beyond one object."""
        if chosen.rule.defers_to is None:
            return chosen.options
        return {**chosen.options, "is_reported": self._questions[chosen.rule.defers_to]}

    def _is_reported(self, rule_id: str, span: Span) -> bool:
        """Whether the rule is on for the object that has a quantity at this place."""
        # Nothing is ever reported on the config's `context`.
        if any(source.path == span.path for source in self._analysis.context):
            return False
        if not self._settings.overrides:
            return rule_id in self._general
        holders = self._holders_of_quantities.get(span)
        if not holders:
            return rule_id in self.for_file(span.path)
        return any(rule_id in self.for_subject(subject) for subject in holders)

    @cached_property
    def _holders_of_quantities(self) -> dict[Span, list[Subject]]:
        pods = {(one.unit, id(one.manifest)): one for one in reversed(self._analysis.all_workloads)}
        holders = defaultdict(list)
        for unit, source, manifest in self._analysis.manifests():
            subject = Subject(unit, source, manifest, pods.get((unit, id(manifest))))
            for block in manifest.blocks:
                for written in block.quantities:
                    holders[written.span].append(subject)
        return holders


def _is_among(name: str | None, patterns: tuple[str, ...]) -> bool:
    return not patterns or (name is not None and any(fnmatchcase(name, pattern) for pattern in patterns))
