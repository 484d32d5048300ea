"""Which policies, autoscalers and ConfigMaps apply to a workload, and how sure that is.

docs/matching.md states the rules that this implements.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from reslint.kube.autoscaling import HorizontalAutoscaler, Target, VerticalAutoscaler
from reslint.kube.limitrange import LimitRange, validate_limit_range
from reslint.kube.objects import Namespace, PriorityClass
from reslint.kube.quota import ResourceQuota, validate_quota
from reslint.kube.workload import Workload
from reslint.manifest.policies import CLUSTER_WIDE_KINDS
from reslint.manifest.records import Manifest, SupportingObject
from reslint.model.alternatives import are_copies
from reslint.model.units import Loaded, Source, Unit

T = TypeVar("T")
_ANY = "\0any"
_ELSEWHERE, _CONTEXT = "elsewhere", "context"
_DEFAULT_PRIORITY = ("PriorityClass", None)


class Match(NamedTuple):
    object: SupportingObject
    source: Source
    namespace: str | None
    # The API server refuses it, so it does not take effect.
    refused: bool = False
    # From the config's `context`: never reported on.
    is_context: bool = False
    # Set where the match is only likely.
    assumption: str | None = None


class Scope(NamedTuple):
    matches: tuple[Match, ...] = ()
    # Objects that have alternatives, none of which is known to be the one that applies.
    undecided: tuple[str, ...] = ()

    def all(self, kind: type[T]) -> list[T]:
        return [match.object for match in self.matches if isinstance(match.object, kind) and not match.refused]

    def first(self, kind: type[T]) -> T | None:
        return next(iter(self.all(kind)), None) if self.matches else None

    def without(self, dropped: Iterable[Match]) -> "Scope":
        gone = {id(match) for match in dropped}
        return self._replace(matches=tuple(match for match in self.matches if id(match) not in gone))


def _keys(thing: SupportingObject) -> Iterator[Hashable]:
    if isinstance(thing, LimitRange | ResourceQuota):
        yield "policy"
    elif isinstance(thing, HorizontalAutoscaler | VerticalAutoscaler):
        yield thing.target
    else:
        yield thing.meta.kind, thing.meta.name
        if isinstance(thing, PriorityClass) and thing.global_default:
            yield _DEFAULT_PRIORITY


def _is_refused(manifest: Manifest) -> bool:
    thing = manifest.supporting
    if isinstance(thing, LimitRange):
        return manifest.is_malformed or any(validate_limit_range(thing))
    return isinstance(thing, ResourceQuota) and (manifest.is_malformed or any(validate_quota(thing)))


def config_map_names(workload: Workload) -> list[str]:
    pod = workload.pod
    names = [volume.config_map for volume in pod.volumes]
    for container in pod.containers:
        names += (source.config_map for source in container.env_from)
        names += (variable.config_map_key[0] for variable in container.env if variable.config_map_key)
    return list(dict.fromkeys(filter(None, names)))


class Matcher:
    def __init__(self, loaded: Loaded, namespace: str | None = None) -> None:
        # By what is looked for, where it lies (a source, a unit, elsewhere, the context) and its namespace.
        self._index: dict[tuple[Hashable, object, str | None], list[Match]] = defaultdict(list)
        self._keys: set[Hashable] = set()
        self._namespaces: dict[Unit, set[str]] = defaultdict(set)
        self._workloads: dict[tuple[object, Target], list[Workload]] = defaultdict(list)
        self._units: dict[Source, Unit] = {}
        self._policies: dict[tuple[Unit, Source, str | None], Scope] = {}
        for unit in loaded.units:
            for source, manifest in unit.manifests():
                self._add_to_unit(unit, source, manifest)
        for where, sources in ((_ELSEWHERE, loaded.literal), (_CONTEXT, loaded.context)):
            for source in sources:
                for manifest in source.manifests:
                    named = manifest.meta.namespace or (namespace if where == _ELSEWHERE else None)
                    self._add(manifest, source, named, [where])

    def _add_to_unit(self, unit: Unit, source: Source, manifest: Manifest) -> None:
        if not manifest.workloads and manifest.supporting is None:
            return
        self._units[source] = unit
        namespace = unit.namespace_of(source, manifest.meta)
        named = manifest.meta.name if isinstance(manifest.supporting, Namespace) else namespace
        if named and manifest.meta.kind not in ("RuntimeClass", "PriorityClass"):
            self._namespaces[unit].add(named)
        for workload in manifest.workloads:
            for where in (unit, source):
                self._workloads[where, Target(workload.meta.kind, workload.meta.name)].append(workload)
        is_literal = source.render is None and not unit.is_environment
        self._add(manifest, source, namespace, [(unit, source), unit, *([_ELSEWHERE] if is_literal else [])])

    def _add(self, manifest: Manifest, source: Source, namespace: str | None, places: list[object]) -> None:
        if manifest.supporting is None:
            return
        if manifest.meta.kind in CLUSTER_WIDE_KINDS:
            namespace = None
        match = Match(manifest.supporting, source, namespace, _is_refused(manifest), places == [_CONTEXT])
        for key in _keys(manifest.supporting):
            self._keys.add(key)
            for where in places:
                self._index[key, where, namespace].append(match)
                self._index[key, where, _ANY].append(match)

    def agreed_namespace(self, unit: Unit) -> str | None:
        """The namespace of a unit whose objects name only one."""
        named = self._namespaces.get(unit, ())
        return next(iter(named)) if len(named) == 1 else None

    def policies(self, unit: Unit, source: Source, namespace: str | None) -> Scope:
        """The LimitRanges and ResourceQuotas."""
        if (unit, source, namespace) not in self._policies:
            self._policies[unit, source, namespace] = self._find("policy", unit, source, namespace)
        return self._policies[unit, source, namespace]

    def scope(self, unit: Unit, source: Source, workload: Workload) -> Scope:
        if not self._keys:
            return Scope()
        namespace, pod = unit.namespace_of(source, workload.meta), workload.pod
        keys: list[Hashable] = [
            Target(workload.meta.kind, workload.meta.name),
            ("Namespace", namespace or self.agreed_namespace(unit)),
            ("RuntimeClass", pod.runtime_class),
            ("PriorityClass", pod.priority_class),  # With no name, this is the global default.
            *(("ConfigMap", name) for name in config_map_names(workload)),
        ]
        found = [self.policies(unit, source, namespace)]
        found += (self._find(key, unit, source, namespace) for key in keys if key in self._keys)
        if len(found) == 1:
            return found[0]
        return Scope(sum((scope.matches for scope in found), ()), sum((scope.undecided for scope in found), ()))

    def _find(self, key: Hashable, unit: Unit, source: Source, namespace: str | None) -> Scope:
        """Of objects that share a kind and a name, the nearest applies, unless the nearest differ."""
        chosen: dict[tuple[str, str], Match | None] = {}
        for candidates, is_sure in self._tiers(key, unit, source, namespace):
            rivals = defaultdict(list)
            for match in candidates:
                if self._reaches(match, key, unit, source, is_sure):
                    rivals[match.object.meta.kind, match.object.meta.name].append(match)
            for name, (match, *others) in rivals.items():
                if name in chosen:
                    continue
                if not are_copies([rival.object for rival in (match, *others)]):
                    chosen[name] = None
                elif is_sure:
                    chosen[name] = match
                else:
                    chosen[name] = match._replace(assumption=_assumption(match, namespace))
        return Scope(
            tuple(filter(None, chosen.values())),
            tuple(f"{kind} {name}" for (kind, name), match in chosen.items() if match is None),
        )

    def _tiers(
        self, key: Hashable, unit: Unit, source: Source, namespace: str | None
    ) -> Iterator[tuple[list[Match], bool]]:
        """Candidates, the nearest first, and whether a match among them is sure."""

        def at(where: object, named: str | None) -> list[Match]:
            return self._index.get((key, where, named), [])

        own = (unit, source)
        if isinstance(key, tuple) and not isinstance(key, Target) and key[0] in CLUSTER_WIDE_KINDS:
            yield at(own, None), True
            yield at(unit, None), unit.is_environment
            yield at(_CONTEXT, None), True
            yield at(_ELSEWHERE, None), False
            return
        yield at(own, namespace), True
        if namespace or unit.is_environment:
            yield at(unit, namespace), True
        if namespace:
            # The repository's own version of a policy is about to replace the cluster's.
            newer = [] if unit.is_environment else at(_ELSEWHERE, namespace)
            yield [match for match in at(_CONTEXT, namespace) if not _has_rival(match, newer)], True
        yield at(_CONTEXT, None), True
        agreed = self.agreed_namespace(unit)
        if key != "policy":
            yield at(own, None if namespace else _ANY), False
            yield at(unit, None if namespace else _ANY), False
        elif agreed and namespace:
            # A policy with no namespace never reaches into another plain file.
            yield at(unit if unit.is_environment else own, None), False
        elif agreed:
            yield at(unit, agreed), False
        if namespace:
            yield at(_ELSEWHERE, namespace), False

    def _reaches(self, match: Match, key: Hashable, unit: Unit, source: Source, is_sure: bool) -> bool:
        if match.source is source:
            return True
        # The render has its own version of this file's objects, or has removed them.
        if source.render and match.source.render is None and match.source.path in source.render.inputs:
            return False
        if not isinstance(key, Target):
            return True
        # An autoscaler stays with the target beside it, and a guess needs a single candidate.
        home = self._units.get(match.source)
        if (match.source, key) in self._workloads:
            return False
        if home is not unit:
            return is_sure or (home, key) not in self._workloads
        return is_sure or are_copies(self._workloads[unit, key])


def _has_rival(match: Match, others: list[Match]) -> bool:
    namesakes = (other.object for other in others if other.object.meta[:2] == match.object.meta[:2])
    return not are_copies([match.object, *namesakes])


def _assumption(match: Match, namespace: str | None) -> str:
    meta = match.object.meta
    title = f"{meta.kind} {meta.name}"
    if match.namespace and not namespace:
        return f"this goes to namespace {match.namespace}, with {title}"
    if meta.kind in CLUSTER_WIDE_KINDS or match.namespace:
        return f"{title} is applied to the same cluster"
    return f"{title} is applied to the same namespace"
