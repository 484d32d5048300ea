"""From a place in a build's output to the base or the patch that wrote it."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING

from reslint.kube.objects import Meta
from reslint.manifest.nodes import EMPTY, Node
from reslint.manifest.nodes import Mapping as MappingNode
from reslint.manifest.read import KUSTOMIZE_ORIGIN
from reslint.sources.markers import (
    Candidate,
    Probe,
    is_same,
    probe_for,
    resolved,
    sent_text,
    text_candidates,
    token,
    trace_by_markers,
)
from reslint.sources.spots import RenderedText, Spot, Wanted, root_spots, spots_below
from reslint.sources.units import Traced
from reslint.span import Span

if TYPE_CHECKING:
    from reslint.sources.kustomize.build import Build

# Kustomize merges by these, so they cannot be marked. They are found by structure instead.
_NAMES = ("name", "generateName", "kind", "apiVersion")


def _mapping(node: Node) -> MappingNode:
    return node if isinstance(node, MappingNode) else EMPTY


def _identity(spot: Spot) -> tuple[str, str]:
    root = _mapping(spot.node)
    return root.text("kind"), root.mapping("metadata").text("name")


class Tracer:
    def __init__(self, build: "Build") -> None:
        self._build = build
        self._rendered = RenderedText(build.text, build.path)
        self._read = build.repository.text_or_empty
        self._roots = cache(lambda path: root_spots(self._read(path), path))
        self._overriding = cache(self._overriding_spots)
        self._targeted = cache(self._targeted_patches)

    def _targeted_patches(self) -> dict[str, list[MappingNode]]:
        """The `target` selectors of patches, by the patch's file name."""
        targets: dict[str, list[MappingNode]] = {}
        for root in (
            root for path, role in self._build.files.items() if role in (None, "plugin") for root in self._roots(path)
        ):
            top = _mapping(root.node)
            for entry in (top, *top.mappings("patches"), *top.mappings("patchesJson6902")):
                if entry.get("target"):
                    targets.setdefault(entry.text("path").rpartition("/")[2], []).append(entry.mapping("target"))
        return targets

    def may_patch(self, path: str, meta: Meta) -> bool:
        """Prefixes and suffixes come after a patch, so its name for the object is a part of the final one."""
        if targets := self._targeted().get(path.rpartition("/")[2]):
            aims = [(target.text("kind"), target.text("name")) for target in targets]
        else:
            aims = [_identity(root) for root in self._roots(path)]
        return not aims or any(
            (not kind.isalnum() or kind == meta.kind) and (name in meta.name or not re.fullmatch(r"[\w-]+", name))
            for kind, name in aims
        )

    def _overriding_spots(self) -> list[tuple[Spot, int]]:
        """Every node of the patches and the kustomizations, with its strength."""
        return [
            (spot, strength)
            for strength, (path, role) in enumerate(self._build.files.items(), 1)
            if role in (None, "patch", "plugin")
            for root in self._roots(path)
            for spot in spots_below(root)
        ]

    def _origin(self, wanted: Wanted) -> tuple[str, Spot | None]:
        """The file that the object comes from, and the object in it."""
        root = _mapping(wanted.spot.root.node)
        path = self._build.origin(root.mapping("metadata", "annotations").text(KUSTOMIZE_ORIGIN))
        kind, name = _identity(wanted.spot.root)
        objects = [
            spot._replace(path=(), parent=None)
            for top in self._roots(path)
            for spot in ([top] if "items" not in _mapping(top.node).values else spots_below(top))
            if _identity(spot)[0] == kind
        ]
        # The longest name that the final one is made of; after a rename, the only object of its kind.
        named = [spot for spot in objects if _identity(spot)[1] in name] or objects[: len(objects) == 1]
        return path, max(named, key=lambda spot: len(_identity(spot)[1]), default=None)

    def trace(self, spans: Collection[Span], words: Mapping[Span, str], exact: bool) -> dict[Span, Traced]:
        traced: dict[Span, Traced] = {}
        probes: dict[Span, tuple[Probe, list[Candidate]]] = {}
        for span in spans:
            wanted = self._rendered.find(span)
            if wanted is None:
                traced[span] = Traced(Span(self._build.entry).roughly())
                continue
            is_name = wanted.spot.path[-1:] != () and wanted.spot.path[-1] in _NAMES
            traced[span] = self._by_structure(wanted, is_sure=is_name or (wanted.is_key and not exact))
            probe = probe_for(wanted, words.get(span, "")) if exact and not is_name else None
            if probe:
                candidates = list(self._candidates(probe))
                if len(candidates) == 1 and not self._build.has_replacements:
                    traced[span] = resolved(probe, candidates[0])
                else:
                    probes[span] = probe, candidates
        for is_wide in (False, True):
            if is_wide:
                probes = {span: (probe, [*near, *self._anywhere(probe)]) for span, (probe, near) in probes.items()}
            found = trace_by_markers(probes, self._rendered, self._read, self._build.build)
            traced |= found
            probes = {span: pair for span, pair in probes.items() if span not in found}
        return {s: t._replace(span=t.span.roughly()) if s.approximate else t for s, t in traced.items()}

    def _candidates(self, probe: Probe) -> Iterator[Candidate]:
        """Scalars of the same value, in the same field of the base or in any field that could override it."""
        origin, names = self._origin(probe.wanted)[1], probe.spot.names()
        items = [name for name in names if str(name).startswith("=")]
        spots = [(spot, 0) for spot in spots_below(origin)] if origin else []
        seen = set()
        for spot, strength in (*spots, *self._overriding()):
            text = sent_text(spot)
            if not text or not is_same(text, probe.text) or spot.node.span in seen:
                continue
            key = spot.key.text if spot.key else None
            if key == probe.key:
                own = spot.names()
                is_other_side = {own[-2:][0], names[-2:][0]} == {"requests", "limits"}
                # An item that the base names differently is another container or variable.
                is_other_item = not strength and any(str(n).startswith("=") and n not in items for n in own)
                if is_other_side or is_other_item:
                    continue
            elif not strength or key not in ("value", "count"):
                continue
            seen.add(spot.node.span)
            yield Candidate(spot.node.span, text, strength, spot)

    def _anywhere(self, probe: Probe) -> Iterator[Candidate]:
        """For what a generator or a replacement supplies."""
        for strength, (path, role) in enumerate(self._build.files.items(), 1):
            yield from text_candidates(
                token(probe.word or probe.text), path, self._read(path), strength * (role != "resource")
            )

    def _by_structure(self, wanted: Wanted, *, is_sure: bool) -> Traced:
        """The same path in the base, else in a patch; or else as far down that path as the base goes."""
        path, origin = self._origin(wanted)
        names = wanted.spot.names()

        def place(spot: Spot) -> Span:
            span = spot.key.span if wanted.is_key and spot.key else spot.place
            return span if is_sure else span.roughly()

        nearest, depth = None, 0
        for spot in spots_below(origin) if origin else ():
            if len(spot.path) <= len(names) and (own := spot.names()) == names[: len(own)] and len(own) > depth:
                if len(own) == len(names):
                    return Traced(place(spot))
                nearest, depth = spot, len(own)
        kind, name = _identity(wanted.spot.root)
        added = [
            (spot, strength)
            for spot, strength in self._overriding()
            if spot.path[-1:] == names[-1:] and sent_text(spot) == sent_text(wanted.spot) and _may_add(spot, names)
        ]
        # With a `target`, a patch's own name is a dummy, so one that names the object only goes first.
        added = [
            pair for pair in added if _identity(pair[0].root)[0] == kind and _identity(pair[0].root)[1] in name
        ] or added
        if added:
            span = place(added[0][0])
            return Traced(span if len(added) == 1 else span.roughly(), added[0][1])
        span = nearest.place if nearest else Span(path)
        return Traced(Span(span.path, span.line, span.column, span.line, span.column + 1, approximate=True))


def _may_add(spot: Spot, names: tuple[str | int, ...]) -> bool:
    """Whether this node of a patch may be the one that brought the wanted node into the object."""
    holder: Spot | None = spot
    while holder and "op" not in _mapping(holder.node).values:
        holder = holder.parent
    # A JSON patch spells the first part of the way in its `path`.
    pointer = _mapping(holder.node).text("path").split("/") if holder else []
    return spot.names()[-3:] == names[-3:] or names[-3:][0] in pointer
