"""Which rules hold for an object, at which level, with which options."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from reslint.checks.registry import EXCLUSIVE, RULES, Rule
from reslint.finding import Level
from reslint.kube.objects import Meta
from reslint.kube.pod import Pod
from reslint.settings import Override, RuleChoice, Settings, UsageError
from reslint.suggestions import nearest
from reslint.workspace.repository import Repository


class Chosen(NamedTuple):
    rule: Rule
    level: Level
    options: Mapping[str, float]


def choose(choices: Iterable[RuleChoice]) -> dict[str, Chosen]:
    """Each choice refines those before it."""
    enabled = {rule.id for rule in RULES.values() if not rule.opt_in}
    levels: dict[str, Level] = {}
    options: dict[str, dict[str, float]] = {}
    for choice in choices:
        added = {*(choice.select or ()), *choice.extend_select} - set(choice.ignore)
        for name in (*added, *choice.ignore):
            if name not in RULES:
                raise UsageError(f"there is no rule `{name}`{nearest(name, RULES)}")
        if added.issuperset(EXCLUSIVE):
            raise UsageError("{} and {} exclude each other: choose one".format(*EXCLUSIVE))
        if not added.isdisjoint(EXCLUSIVE):
            enabled -= set(EXCLUSIVE)
        enabled = ((enabled if choice.select is None else set()) | added) - set(choice.ignore)
        levels |= choice.levels
        for name, values in choice.options.items():
            options.setdefault(name, {}).update({key.replace("-", "_"): value for key, value in values.items()})
    return {
        name: Chosen(rule, levels.get(name, rule.level), options.get(name, {}))
        for name, rule in RULES.items()
        if name in enabled
    }


def dormant(settings: Settings) -> set[str]:
    """Rules that lack their input in this run, so that their silence proves nothing."""
    need_usage = ("under-provisioned", "over-provisioned", "cpu-throttling")
    return {*(() if settings.usage else need_usage), *(() if settings.nodes else ("does-not-fit-node",))}


class Selection:
    def __init__(self, settings: Settings, repository: Repository) -> None:
        self._settings = settings
        self._repository = repository
        self._chosen: dict[tuple[int, ...], dict[str, Chosen]] = {}
        self.general = self._with(())

    def _with(self, overrides: tuple[int, ...]) -> dict[str, Chosen]:
        if overrides not in self._chosen:
            settings = self._settings
            refinements = (settings.overrides[index].rules for index in overrides)
            self._chosen[overrides] = choose((settings.rules, *refinements, settings.rule_flags))
        return self._chosen[overrides]

    def for_object(self, paths: Iterable[str], meta: Meta, namespace: str | None, pod: Pod | None) -> dict[str, Chosen]:
        if not self._settings.overrides:
            return self.general
        paths = list(paths)
        labels = {key: text.value for key, text in {**(pod.labels if pod else {}), **meta.labels}.items()}

        def holds(override: Override) -> bool:
            return (
                (not override.paths or any(self._repository.matches(override.paths, path) for path in paths))
                and _is_among(namespace, override.namespaces)
                and _is_among(meta.kind, override.kinds)
                and _is_among(pod.priority_class if pod else None, override.priority_classes)
                and all(_is_among(labels.get(key), (value,)) for key, value in override.labels.items())
            )

        return self._with(tuple(index for index, override in enumerate(self._settings.overrides) if holds(override)))


def _is_among(name: str | None, patterns: tuple[str, ...]) -> bool:
    return not patterns or (name is not None and any(fnmatchcase(name, pattern) for pattern in patterns))
