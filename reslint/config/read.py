"""From the config file to settings."""

import os
from collections.abc import Iterator
from typing import cast

from reslint.checks.registry import RULES, contradiction
from reslint.checks.rule import Rule
from reslint.config.find import NAMES
from reslint.config.nodes import configured_file, configured_pool, parse_version
from reslint.config.paths import ConfigPaths, fail, where
from reslint.config.schema import schema
from reslint.finding import Level
from reslint.manifest.nodes import Mapping, Node
from reslint.manifest.parse import ParseError, parse_file
from reslint.manifest.quantities import read_quantity
from reslint.phrases import listing
from reslint.pools.described import POOL_KEYS
from reslint.render import cache
from reslint.settings import (
    CgroupOptions,
    ChartConfig,
    ClusterConfig,
    EnvironmentConfig,
    KubernetesVersion,
    NodeSpec,
    Override,
    RuleChoice,
    Settings,
    TemplatePath,
    UsageError,
    WorkloadKind,
)
from reslint.span import Text
from reslint.suggestions import nearest
from reslint.system_paths import real_path, relative_path
from reslint.workspace.paths import KUSTOMIZATION_NAMES
from reslint.workspace.patterns import is_valid
from reslint.workspace.user_files import is_stream, read_user_file


def read_config(path: str, *, cached: bool = True) -> Settings:
    shown = path if is_stream(path) else relative_path(path)
    text = read_user_file(shown)
    try:
        documents = parse_file(text, shown)
    except ParseError as error:
        fail(error.span, error.problem)
    for duplicate in (duplicate for parsed in documents for duplicate in parsed.duplicates):
        fail(duplicate.key.span, f"`{duplicate.key.text}` is written twice")
    roots = [parsed.root for parsed in documents if parsed.root and not parsed.root.is_null]
    if len(roots) > 1:
        fail(roots[1].span, "the config must be one document")
    # A config of another name, such as ci/reslint.yaml, is not at the top of what it describes.
    folder = real_path(os.path.dirname(os.path.abspath(path)) if os.path.basename(path) in NAMES else ".")
    if not roots:
        return Settings(config_folder=folder, read_from=(path,))
    version = roots[0].located("version") if isinstance(roots[0], Mapping) else None
    if version and version.value.isdigit() and version.value != "1":
        fail(version.span, f"this config has version {version.value}, and this reslint reads version 1")
    _validate(roots[0], text, cached)
    assert isinstance(roots[0], Mapping)
    return _Reader(folder, path, cached=cached).settings(roots[0])


def _validate(root: Node, text: str, cached: bool) -> None:
    # Importing jsonschema takes longer than checking a file, so a pass is remembered.
    rules = schema()
    key = cache.digest(("config", text, repr(rules)))
    if cached and cache.recall(key) is not None:
        return
    from reslint.config.validate import mistakes

    if found := mistakes(root, rules):
        raise UsageError("\n".join(f"{where(span)}: {message}" for span, message in found))
    if cached:
        cache.keep(key, b"")


def _words(node: Mapping, key: str) -> tuple[str, ...]:
    return tuple(text.value for text in node.texts(key))


def _texts_by_key(node: Mapping) -> list[tuple[str, Text]]:
    return [(key, text) for key, text in node.entries().items() if node.get(key)]


def _labels(node: Mapping) -> dict[str, str]:
    return {key: text.value for key, text in node.mapping("labels").entries().items()}


def _patterns(node: Mapping, key: str) -> tuple[str, ...]:
    for pattern, span in node.texts(key):
        if not is_valid(pattern):
            fail(span, f"`{pattern}` is not a pattern")
    return tuple("/" + p[2:] if p.startswith("./") else "*" if p == "." else p for p in _words(node, key))


def _options(rule: Rule, details: Mapping) -> Iterator[tuple[str, float | str]]:
    for option in rule.options:
        value = details.scalar(option.name)
        if value and option.type == "quantity":
            quantity = read_quantity(details, option.name, option.name).quantity
            if quantity is None or quantity.nanos < 0:
                fail(value.span, f"`{option.name}` must be a quantity, such as 500m or 2Gi")
            yield option.name, str(quantity)
        elif value and isinstance(value.data, int | float):
            yield option.name, value.data


def _rule_choice(node: Mapping) -> RuleChoice:
    added, ignored = list(_words(node, "extend-select")), list(_words(node, "ignore"))
    levels: dict[str, Level] = {}
    options = {}
    rules = node.mapping("rules")
    for rule in filter(rules.get, rules.values):
        details = rules.mapping(rule)
        level = rules.scalar(rule) or details.scalar("level")
        if level and level.data in ("off", False):
            ignored.append(rule)
            continue
        added.append(rule)
        if level:
            levels[rule] = cast(Level, level.text)
        options[rule] = dict(_options(RULES[rule], details))
    select = _words(node, "select") if node.get("select") else None
    if problem := contradiction({*added, *(select or ())} - set(ignored)):
        fail(node.span, problem)
    return RuleChoice(select, tuple(added), tuple(ignored), levels, options)


def _kubernetes_version(node: Mapping) -> KubernetesVersion | None:
    written = node.located("kubernetes-version")
    try:
        return parse_version(written.value) if written else None
    except UsageError as error:
        fail(node.span_of("kubernetes-version"), str(error))


def _override(node: Mapping) -> Override:
    for key in ("paths", "namespaces", "kinds", "labels", "priority-classes"):
        if key in node.keys and not (node.texts(key) or node.mapping(key).values):
            fail(
                node.keys[key].span, f"`{key}` is empty, so this override would hold for everything; fill or remove it"
            )
    conditions = (_words(node, "namespaces"), _words(node, "kinds"), _labels(node), _words(node, "priority-classes"))
    return Override(_rule_choice(node), _patterns(node, "paths"), *conditions)


def _cluster(name: str, node: Mapping) -> ClusterConfig:
    labels, annotations = (
        {key: text.value for key, text in node.mapping(field).entries().items()} for field in ("labels", "annotations")
    )
    # A template may well use the server as the destination. The name stands for it, and leads back to this cluster.
    return ClusterConfig(name, node.text("server") or name, labels, annotations)


def _workload_kind(node: Mapping) -> WorkloadKind:
    templates = (
        TemplatePath(
            item.text("path"),
            (item.text("replicas"),) if item.text("replicas") else (),
            item.text("max-replicas") or None,
            item.is_true("per-node"),
        )
        for item in node.mappings("templates")
    )
    return WorkloadKind(node.text("group"), node.text("kind"), tuple(templates))


class _Reader:
    def __init__(self, folder: str, config: str, *, cached: bool) -> None:
        self._folder = folder
        self._read_from = [config]
        self._paths = ConfigPaths(folder, config, cached=cached)

    def settings(self, root: Mapping) -> Settings:
        listed = root.mapping("nodes")
        nodes = tuple(node for name in filter(listed.get, listed.values) for node in self._nodes(name, listed))
        environments = root.mapping("environments")
        cgroup, baseline = root.mapping("cgroup"), root.located("baseline")
        return Settings(
            rules=_rule_choice(root),
            overrides=tuple(map(_override, root.mappings("overrides"))),
            fail_on=cast(Level, root.text("fail-on") or "warning"),
            config_folder=self._folder,
            read_from=tuple(self._read_from),
            baseline=relative_path(self._paths.path(baseline, must_exist=False)) if baseline else None,
            exclude=_patterns(root, "exclude"),
            namespace=root.text("namespace") or None,
            environments=tuple(
                self._environment(name, environments.mapping(name), nodes) for name in environments.values
            ),
            mirrors=tuple(self._paths.mirror(start, text) for start, text in _texts_by_key(root.mapping("mirrors"))),
            clusters=tuple(_cluster(name, root.mapping("clusters", name)) for name in root.mapping("clusters").values),
            context=tuple(map(self._paths.path, root.texts("context"))),
            workload_kinds=tuple(map(_workload_kind, root.mappings("workload-kinds"))),
            kubernetes_version=_kubernetes_version(root),
            cgroup=CgroupOptions(
                cgroup.integer("period") or CgroupOptions().period,
                "linear" if cgroup.text("weight-conversion") == "linear" else "quadratic",
            ),
            nodes=nodes,
            node_count=root.integer("node-count"),
        )

    def _nodes(self, name: str, listed: Mapping) -> list[NodeSpec]:
        node = listed.mapping(name)
        place = where(listed.keys[name].span)
        if file := node.located("file"):
            if node.values.keys() - {"file", *POOL_KEYS}:
                fail(file.span, f"`file` gives the whole node, so it takes no other keys but {listing(POOL_KEYS)}")
            self._read_from.append(self._paths.path(file))
            return configured_file(name, node, relative_path(self._paths.path(file)), place)
        return [configured_pool(name, node, place)]

    def _environment(self, name: str, node: Mapping, nodes: tuple[NodeSpec, ...]) -> EnvironmentConfig:
        pools = [text for key in ("node", "nodes") for text in (node.located(key), *node.texts(key)) if text]
        for wanted, span in pools:
            if not any(pool.is_called(wanted) for pool in nodes):
                fail(
                    span,
                    f"`nodes` has no `{wanted}`{nearest(wanted, (pool.listed_under or pool.name for pool in nodes))}",
                )
        charts = (
            ChartConfig(
                self._paths.path(Text(item.text("chart"), item.span_of("chart")), "Chart.yaml"),
                tuple(map(self._paths.path, item.texts("values"))),
                _words(item, "set"),
                item.text("release-name") or None,
            )
            for item in node.mappings("charts")
        )
        overlays = (self._paths.path(text, *KUSTOMIZATION_NAMES) for text in node.texts("overlays"))
        paths, namespace = _patterns(node, "paths"), node.text("namespace") or None
        return EnvironmentConfig(
            name,
            paths,
            tuple(charts),
            tuple(overlays),
            namespace,
            tuple(text.value for text in pools),
            _kubernetes_version(node),
        )
