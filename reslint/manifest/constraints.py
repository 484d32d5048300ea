"""A pod's node selector, affinity, tolerations, host ports and spread, from nodes."""

from collections.abc import Iterator

from reslint.kube.constraints import (
    UNCONSTRAINED,
    AntiAffinityTerm,
    Constraints,
    HostPort,
    PodSelector,
    SpreadConstraint,
    Toleration,
)
from reslint.kube.labels import Requirement
from reslint.kube.resources import is_qualified_name
from reslint.manifest.nodes import Mapping, Node, Scalar, walk
from reslint.manifest.placeholders import is_placeholder
from reslint.settings import Taint

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_NODE_FIELDS = ("nodeSelector", "affinity", "tolerations")
_FIELDS = frozenset((*_NODE_FIELDS, "topologySpreadConstraints"))


def read_constraints(spec: Mapping) -> Constraints:
    """`spec` is a pod's, or anything else that has the same fields, such as a RuntimeClass's `scheduling`."""
    host_ports = tuple(_host_ports(spec))
    if not host_ports and _FIELDS.isdisjoint(spec.values):
        return UNCONSTRAINED
    affinity = spec.mapping("affinity")
    required = affinity.mapping("nodeAffinity", REQUIRED)
    terms = tuple(
        (*expressions(term, "matchExpressions"), *expressions(term, "matchFields"))
        for term in required.mappings("nodeSelectorTerms")
    )
    return Constraints(
        node_selector=_equalities(spec.mapping("nodeSelector")),
        node_affinity=terms if required.values else None,
        tolerations=tuple(map(_toleration, spec.mappings("tolerations"))),
        host_ports=host_ports,
        anti_affinity=tuple(_anti_affinity(affinity.mapping("podAntiAffinity"))),
        spread=tuple(_spread(spec)),
        has_pod_affinity=bool(affinity.mapping("podAffinity").items(REQUIRED)),
        is_unknown=any(_holds_placeholder(node) for key in _NODE_FIELDS if (node := spec.get(key))),
    )


def label_selector(node: Mapping) -> tuple[Requirement, ...]:
    return (*_equalities(node.mapping("matchLabels")), *expressions(node, "matchExpressions"))


def expressions(parent: Mapping, key: str) -> Iterator[Requirement]:
    for item in parent.mappings(key):
        values = item.texts("values")
        place = values[0].span if values else item.head
        yield Requirement(item.text("key"), item.text("operator"), tuple(text.value for text in values), place)


def _equalities(node: Mapping) -> tuple[Requirement, ...]:
    return tuple(Requirement(key, "In", (text.value,), text.span) for key, text in node.entries().items())


def _holds_placeholder(top: Node) -> bool:
    # A word in capitals, such as ON_DEMAND, is a usual value of a label.
    texts = (node.text for _, node in walk(top) if isinstance(node, Scalar))
    return any(is_placeholder(text) and not is_qualified_name(text) for text in texts)


def _toleration(node: Mapping) -> Toleration:
    return Toleration(node.text("key"), node.text("operator") or "Equal", node.text("value"), node.text("effect"))


def _host_ports(spec: Mapping) -> Iterator[HostPort]:
    # On the host's network, each container port is a host port.
    keys = ("hostPort", "containerPort") if spec.is_true("hostNetwork") else ("hostPort",)
    sidecars = [one for one in spec.mappings("initContainers") if one.text("restartPolicy") == "Always"]
    for container in (*sidecars, *spec.mappings("containers")):
        for port in container.mappings("ports"):
            if number := next(filter(None, map(port.integer, keys)), None):
                yield HostPort(number, port.text("protocol") or "TCP", port.text("hostIP") or "0.0.0.0")


def _pod_selector(node: Mapping) -> PodSelector | None:
    if node.get("labelSelector") is None:
        return None
    requirements = label_selector(node.mapping("labelSelector"))
    return PodSelector(requirements, node.strings("matchLabelKeys"), node.strings("mismatchLabelKeys"))


def _anti_affinity(rules: Mapping) -> Iterator[AntiAffinityTerm]:
    for term in rules.mappings(REQUIRED):
        if (selector := _pod_selector(term)) is not None:
            by_label = label_selector(term.mapping("namespaceSelector")) if term.get("namespaceSelector") else None
            yield AntiAffinityTerm(term.text("topologyKey"), selector, term.strings("namespaces"), by_label)


def _spread(spec: Mapping) -> Iterator[SpreadConstraint]:
    for item in spec.mappings("topologySpreadConstraints"):
        max_skew, key = item.integer("maxSkew"), item.located("topologyKey")
        if max_skew and key and item.text("whenUnsatisfiable") == "DoNotSchedule":
            yield SpreadConstraint(
                key.value,
                max_skew,
                _pod_selector(item),
                min_domains=item.integer("minDomains") or 1,
                honors_node_affinity=item.text("nodeAffinityPolicy") != "Ignore",
                honors_taints=item.text("nodeTaintsPolicy") == "Honor",
                span=key.span,
            )


def read_taint(node: Mapping) -> Taint:
    return Taint(node.text("key"), node.text("value"), node.text("effect") or "NoSchedule")
