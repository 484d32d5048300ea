"""The generators of an ApplicationSet that files can answer. Each gives sets of parameters for its template."""

import json
import posixpath
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from reslint.kube.labels import Requirement, meets
from reslint.manifest.flaws import NotReadReason
from reslint.render.argocd import globs
from reslint.render.argocd.clusters import IN_CLUSTER, Clusters
from reslint.render.argocd.data import flattened, mapping_at, mappings_at, merged, parsed, text_at
from reslint.render.argocd.repositories import files_below, locate, title_of
from reslint.render.argocd.templates import Parameters, TemplateEngine, normalized
from reslint.render.excerpt import Read
from reslint.render.renderer import Workbench
from reslint.render.sources import FETCH
from reslint.render.tools import shortened
from reslint.settings import ClusterConfig
from reslint.workspace.paths import folder_of, name_of

MOST_APPLICATIONS = 2_000
# Counts the sets of every inner generator, and each question to one, whether or not an Application comes of it.
_MOST_STEPS = 20_000
_DEEPEST = 3
_LIST_CLUSTERS = "list the clusters under `clusters` in the config"
_FROM_THE_CLUSTER = "save what `argocd appset generate` prints in a file, and check that"


class Generated(NamedTuple):
    parameters: Parameters
    # The files that they are read from.
    files: tuple[str, ...] = ()


class Invalid(Exception):
    """Argo CD refuses the generator, or it is beyond all bounds. The message says why."""


class Unanswered(Exception):
    """The answer is not in the repository."""

    def __init__(self, why: str, remedy: str, reason: NotReadReason = "elsewhere") -> None:
        super().__init__(why)
        self.remedy = remedy
        self.reason = reason


def kind_of(generator: dict[str, Any]) -> str:
    return next((key for key, value in generator.items() if key != "selector" and value is not None), "")


class Generators:
    def __init__(self, bench: Workbench, read: Read, templates: TemplateEngine, file: str) -> None:
        """`file` is the one that the ApplicationSet is written in."""
        self._file = file
        self._bench = bench
        self._read = read
        self._templates = templates
        self._steps = 0
        self._depth = 0
        self._has_missed_clusters = False
        self._files: dict[str, list[str]] = {}
        self._kinds: dict[str, Callable[[dict[str, Any]], list[Generated]]] = {
            "list": self._list,
            "clusters": self._clusters,
            "git": self._git,
            "matrix": self._matrix,
            "merge": self._merge,
        }

    def generate(self, generator: dict[str, Any]) -> list[Generated]:
        """Raises `Invalid`, `Unanswered`, `TemplateFailed` or `ParseError`."""
        found = self._generate(generator)
        # Clusters are often registered outside the repository, so only the config's list is taken to be whole.
        if not found and self._has_missed_clusters and not self._bench.settings.clusters:
            raise Unanswered("it selects none of the clusters that the repository registers", _LIST_CLUSTERS)
        return found

    def _generate(self, generator: dict[str, Any], outer: Parameters | None = None) -> list[Generated]:
        """`outer` are the parameters of a matrix's first generator."""
        kind = kind_of(generator)
        if not kind:
            raise Invalid("a generator is empty")
        if kind not in self._kinds:
            raise Unanswered(f"its {shortened(kind)} generator asks a service", _FROM_THE_CLUSTER)
        if self._depth >= _DEEPEST:
            raise Invalid("its generators are nested more deeply than Argo CD allows")
        self._depth += 1
        options = mapping_at(generator, kind)
        found = self._kinds[kind](options)
        self._depth -= 1
        self._count(found)
        found = self._with_values(found, mapping_at(options, "values"), outer or {})
        if options.get("flatList") is True and kind == "clusters":
            files = tuple(path for one in found for path in one.files)
            found = [Generated({"clusters": [one.parameters for one in found]}, files)]
        selector = _requirements(mapping_at(generator, "selector"))
        return [one for one in found if not selector or meets(flattened(one.parameters), selector)]

    def _count(self, found: Sequence[Generated]) -> None:
        self._steps += len(found) + 1
        if len(found) > MOST_APPLICATIONS or self._steps > _MOST_STEPS:
            raise Invalid(f"it generates more than {MOST_APPLICATIONS:,} Applications")

    def _with_values(self, found: list[Generated], values: dict[str, Any], outer: Parameters) -> list[Generated]:
        """A generator's `values` are templates themselves."""
        if not values:
            return found
        texts = {key: text_at(values, key) for key in values}
        filled = self._templates.fill([(texts, {**outer, **one.parameters}) for one in found])
        return [
            one._replace(parameters={**one.parameters, **self._shaped({"values": own})})
            for one, own in zip(found, filled, strict=True)
        ]

    def _shaped(self, parameters: dict[str, Any]) -> Parameters:
        """Plain templates know only text under dotted names."""
        return parameters if self._templates.is_go else flattened(parameters)

    def _list(self, options: dict[str, Any]) -> list[Generated]:
        written = {"elements": parsed(text_at(options, "elementsYaml"), "")}
        elements = (*mappings_at(options, "elements"), *mappings_at(written, "elements"))
        return [Generated(self._shaped(element)) for element in elements]

    def _clusters(self, options: dict[str, Any]) -> list[Generated]:
        known = self._bench.shared(Clusters)
        selector = _requirements(mapping_at(options, "selector"))
        clusters = [cluster for cluster in known.registered if meets(cluster.labels, selector)]
        if selector and not known.registered:
            raise Unanswered("it selects clusters, and none is known", _LIST_CLUSTERS)
        self._has_missed_clusters |= bool(selector) and not clusters
        # The local cluster needs no Secret. Without one it has no labels, and so no selector matches it.
        if not selector and all(cluster.server != IN_CLUSTER.server for cluster in clusters):
            clusters.append(IN_CLUSTER)
        return [
            Generated(self._shaped(_of_cluster(one)), (known.files[one.name],) if one.name in known.files else ())
            for one in clusters
        ]

    def _git(self, options: dict[str, Any]) -> list[Generated]:
        key = "directories" if mappings_at(options, "directories") else "files"
        items = mappings_at(options, key)
        included = [text_at(item, "path") for item in items if item.get("exclude") is not True]
        excluded = [text_at(item, "path") for item in items if item.get("exclude") is True]
        if not included:
            return []
        url, revision = text_at(options, "repoURL"), text_at(options, "revision")
        places = (locate(self._bench, url, revision, globs.fixed_start(pattern), self._file) for pattern in included)
        if (checkout := next(filter(None, places), None)) is None:
            why = f"its git generator reads {title_of(url, revision)}, which is not here"
            raise Unanswered(why, FETCH, "not-fetched")
        top, matches = checkout.top, globs.matches_folder if key == "directories" else globs.matches_pathspec
        if top not in self._files:
            self._files[top] = [posixpath.relpath(path, top) for path in files_below(self._bench.repository, top)]
        paths = [
            path
            for path in (_folders(self._files[top]) if key == "directories" else self._files[top])
            if any(matches(pattern, path) for pattern in included)
            and not any(matches(pattern, path) for pattern in excluded)
            and self._bench.repository.exists(posixpath.normpath(f"{top}/{path}"))
        ]
        prefix = text_at(options, "pathParamPrefix")
        if key == "directories":
            return [Generated(self._of_path(path, None, prefix)) for path in paths]
        return [one for path in paths for one in self._of_file(posixpath.normpath(f"{top}/{path}"), path, prefix)]

    def _of_file(self, file: str, path: str, prefix: str) -> list[Generated]:
        """A file holds one set of parameters, or a list of them."""
        content = parsed(self._read(file), file)
        sets = content if isinstance(content, list) else [{} if content is None else content]
        if not all(isinstance(one, dict) for one in sets):
            raise Invalid(f"{path} holds neither a mapping nor a list of mappings")
        place = self._of_path(folder_of(path), name_of(path), prefix)
        return [Generated({**self._shaped(one), **place}, (file,)) for one in sets]

    def _of_path(self, folder: str, file_name: str | None, prefix: str) -> Parameters:
        names = {"basename": name_of(folder), **({"filename": file_name} if file_name else {})}
        names |= {f"{key}Normalized": normalized(name) for key, name in names.items()}
        if self._templates.is_go:
            nested = {"path": {"path": folder, "segments": folder.split("/"), **names}}
            return {prefix: nested} if prefix else nested
        key = f"{prefix}.path" if prefix else "path"
        segments = {f"{key}[{index}]": segment for index, segment in enumerate(folder.split("/"))}
        return {key: folder, **segments, **flattened(names, key)}

    def _matrix(self, options: dict[str, Any]) -> list[Generated]:
        generators = mappings_at(options, "generators")
        if len(generators) != 2:
            raise Invalid("a matrix takes exactly two generators")
        first, second = generators
        outer = self._generate(first)
        # The second may use the parameters of the first. Its `values` wait until its own are known too.
        kind = kind_of(second)
        late = {"values": mapping_at(second, kind, "values")}
        early = merged(second, {kind: {"values": None, "template": None}}) if mapping_at(second, kind) else second
        found: list[Generated] = []
        for one, filled in zip(outer, self._templates.fill([(early, one.parameters) for one in outer]), strict=True):
            inner = merged(filled, {kind: late}) if late["values"] else filled
            found += (_combined(other, one) for other in self._generate(inner, one.parameters))
            if len(found) > MOST_APPLICATIONS:
                break
        return found

    def _merge(self, options: dict[str, Any]) -> list[Generated]:
        generators, keys = mappings_at(options, "generators"), options.get("mergeKeys")
        if len(generators) < 2 or not isinstance(keys, list) or not keys:
            raise Invalid("a merge takes `mergeKeys` and at least two generators")
        base = _by_keys(self._generate(generators[0]), keys)
        for generator in generators[1:]:
            overrides = _by_keys(self._generate(generator), keys)
            base = {key: _combined(one, overrides[key]) if key in overrides else one for key, one in base.items()}
        return list(base.values())


def _combined(weak: Generated, strong: Generated) -> Generated:
    return Generated(merged(weak.parameters, strong.parameters), (*weak.files, *strong.files))


def _by_keys(found: Iterable[Generated], keys: list[Any]) -> dict[str, Generated]:
    by_keys = {}
    for one in found:
        key = json.dumps({str(name): one.parameters.get(str(name)) for name in keys}, sort_keys=True)
        if key in by_keys:
            raise Invalid(f"two sets of parameters in a merge have the keys {key}")
        by_keys[key] = one
    return by_keys


def _of_cluster(cluster: ClusterConfig) -> dict[str, Any]:
    metadata = {"labels": dict(cluster.labels), "annotations": dict(cluster.annotations)}
    names = {"name": cluster.name, "nameNormalized": normalized(cluster.name)}
    return {**names, "server": cluster.server, "project": cluster.project, "metadata": metadata}


def _requirements(selector: dict[str, Any]) -> list[Requirement]:
    equal = flattened(mapping_at(selector, "matchLabels"))
    found = [Requirement(key, "In", (value,)) for key, value in equal.items()]
    for item in mappings_at(selector, "matchExpressions"):
        values = tuple(flattened(item.get("values") or []).values())
        found.append(Requirement(text_at(item, "key"), text_at(item, "operator"), values))
    return found


def _folders(files: Iterable[str]) -> list[str]:
    """Argo CD skips those whose name starts with a dot."""
    folders: set[str] = set()
    for path in files:
        while (path := folder_of(path)) != "." and path not in folders:
            folders.add(path)
    return sorted(folder for folder in folders if "/." not in f"/{folder}")
